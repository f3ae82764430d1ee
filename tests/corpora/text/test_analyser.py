import pytest

from corpora.text import TextRules
from corpora.text.analyser import Analyser

TOKENS = "what is a dog cat , ? e.g. c++ c do n't 's US us Paris ... l' uomo"


class Tokens:
    """A corpus in which each form is its own lemma."""

    tags = ()

    def __init__(self, text, contractions=None):
        self.forms, self.contractions = text.split(), contractions or {}

    def form_entry(self, form):
        return (form, self.forms.count(form)) if form in self.forms else None

    def lemma_frequency(self, lemma):
        return self.forms.count(lemma)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("What is a dog?", "what is a dog"),
        ("what is a dog ?", "what is a dog ?"),
        ("?", "?"),
        ("“Dog!?”", "dog"),
        ("¿DOG… (cat)。", "dog cat"),
        ("dog, cat; dog... cat", "dog , cat dog ... cat"),
        ("(E.g., C++?)", "e.g. , c++"),
        ("c#?", "c#"),
        ("us? US? paris.", "us ? US ? Paris"),
        ("a zebra?", "a zebra"),
        ("Don’t dog's l'uomo o'clock", "do n't dog 's l' uomo o'clock"),
    ],
)
def test_a_query_is_cut_into_the_tokens_of_a_pretokenised_corpus(query, expected):
    analyser = Analyser(TextRules(lemmatiser="none", pretokenised=True), Tokens(TOKENS))
    assert analyser.analyse([query]) == [expected.split()]


def test_forms_are_as_written_with_contractions_split():
    analyser = Analyser(TextRules("de", "none"), Tokens("zu dem", {"zum": ["zu", "dem"]}))
    assert analyser.forms(["Zum Haus!", ""]) == [["zu", "dem", "Haus"], []]
