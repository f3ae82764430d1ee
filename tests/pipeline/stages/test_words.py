"""From a corpus to the right words: case, plurals, symbols, languages, and the user's lemmas."""

import json
import lzma
import random
from collections import Counter
from pathlib import Path

import pytest

from corpora.text import TextRules, split_words
from corpora.text.lemmas import case_cues, read_word
from corpora.text.sentences import split_sentences
from phrasespace import Space, build
from tests.commanding import assert_one_message, run
from tests.pipeline.stages.test_tokenise import sentences_of

TINY = {"min_count": 1, "skip_top": 0, "max_n": 3, "dim": 4, "jobs": 1, "quiet": True}
CASES = Path(__file__).parents[2] / "corpora" / "text" / "word_cases.jsonl"
CASES = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def space_of(tmp_path):
    def make(*texts, **settings):
        return build(texts=texts, out=tmp_path / "space", **{**TINY, **settings})

    return make


@pytest.mark.parametrize("language", sorted({case["language"] for case in CASES}))
@pytest.mark.slow
def test_the_word_cases(space_of, language):
    cases = [case for case in CASES if case["language"] == language]
    for case in (case for case in cases if case["kind"] == "sentences"):
        assert len(split_sentences(case["texts"][0], language)) == case["expected"], case["id"]
    if pairs := [case for case in cases if case["kind"] != "sentences"]:
        texts = [f"xx {text} yy" for case in pairs for text in case["texts"]]
        lemmatiser = "none" if language == "he" else "simplemma"
        space = space_of(*texts, language=language, lemmatiser=lemmatiser, stopwords="none")
        stored = sentences_of(space.parts.corpus)
        assert stored == [" ".join(space.segment(text, 1)) for text in texts]
        for case, first, second in zip(pairs, stored[::2], stored[1::2], strict=True):
            assert (first == second) == (case["kind"] == "same"), (case["id"], first, second)


@pytest.mark.slow
def test_the_corpus_says_whether_a_capital_only_starts_the_sentence(space_of):
    nouns = ["Er stellt Fragen.", "Wir hören Fragen.", "Fragen helfen.", "Sie fragen."]
    assert sentences_of(space_of(*nouns, language="de").parts.corpus)[2] == "frage helfen"
    verbs = ["Er stellt Fragen.", "Wir fragen.", "Fragen helfen.", "Sie fragen."]
    found = sentences_of(space_of(*verbs, language="de").parts.corpus)
    assert (found[0], found[2]) == ("er stellen frage", "fragen helfen")


def test_acronyms_are_words_of_their_own_unless_all_is_in_capitals(space_of):
    space = space_of("The US told us of UPS and AIDS.", "GIVE US THE DOGS.", "It aids them.")
    assert sentences_of(space.parts.corpus) == [
        "the us tell we of ups and aids",
        "give we the dog",
        "it aid they",
    ]
    assert "us" in space.contexts and "we" not in space.contexts


def test_a_word_that_no_dictionary_knows_shares_its_plurals_key(space_of):
    space = space_of(
        "a zorblat, a zorblat, two zorblats", "one NGO, an NGO, an NGO, and NGOs", "of xerbos"
    )
    assert (space.frequency("zorblat"), space.frequency("NGO"), space.frequency("xerbos")) == (
        3,
        4,
        1,
    )


@pytest.mark.slow
def test_stored_lemmas_equal_a_slow_settling_of_each_doubt(space_of):
    rng, rules = random.Random(0), TextRules()
    words = "Times times time Burns burns Alps Mannings Manning manning Stones Stone US us UPS ups"
    words = [*words.split(), "zorbs", "zorb", "Zorbs", "Zorb", "the"]
    shares = [rng.random() ** 4 for _ in words]
    lines = [" ".join(rng.choices(words, shares, k=rng.randint(2, 6))) for _ in range(3000)]
    placed = [list(zip(each, case_cues(each), strict=True)) for each in split_words(lines, rules)]
    total = Counter(form for each in placed for form, _ in each)
    inside = Counter(f for each in placed for f, place in each if not place or f.islower())

    def lemma(form, place):
        usual, doubt = read_word(form, place, rules)
        if not doubt:
            return usual
        start = doubt.presumed * (0.25 + 1e6 / total.total())
        witnessed = sum(total[witness] for witness in doubt.witnesses) + start
        return doubt.lemma if doubt.weight * witnessed > inside[form] else usual

    expected = [" ".join(lemma(*word) for word in each) for each in placed]
    assert sentences_of(space_of(*lines, max_n=1).parts.corpus) == expected


def test_a_query_in_lower_case_finds_names_and_nouns(space_of, tmp_path):
    space = space_of(*["We read the New York Times on Mars.", "Good times."] * 2)
    assert space.frequency("new york times") == space.frequency("New York Times") == 2
    space.export(tmp_path / "words.npz")
    for each in (space, Space.load(tmp_path / "words.npz")):
        assert each.segment("we read on mars", 1)[-1] == each.segment("Mars")[0] == "mars"


def test_a_key_that_is_spelt_like_another_words_form_is_remarked_on(space_of, caplog):
    space = space_of("They founded it, and we found it.")
    space.vector("founded"), space.vector("find"), space.vectors(space.keys)
    assert not caplog.messages
    space.vector("found"), space.neighbours("found")
    assert len(caplog.messages) == 2 and "a form of 'find'" in caplog.text


@pytest.mark.parametrize(
    "saved",
    [
        "saw\tsaw\nDogs\thound\n",
        "saw saw\r\n\r\nDogs hound\r\n",
        "\ufeffMy lemmas\nLemma;Tag;Form\nsaw;N;saw\nhound;N;Dogs\n",
        "# mine\nsaw -> saw,sawz\nhound -> Dogs\n",
    ],
)
@pytest.mark.slow
def test_the_users_lemmas_have_the_last_word(space_of, tmp_path, saved):
    (tmp_path / "lemmas.txt").write_text(saved, encoding="utf-8", newline="")
    space = space_of("Saw the Dogs and dogs.", lemmas=tmp_path / "lemmas.txt")
    (tmp_path / "lemmas.txt").unlink()
    assert sentences_of(space.parts.corpus) == ["saw the hound and dog"]
    wider = build(source=tmp_path / "space", out=tmp_path / "wider", window=2, quiet=True)
    assert wider.segment("a SAW for Dogs", 1) == ["a", "saw", "for", "hound"]


@pytest.mark.parametrize(
    "saved, message",
    [("go\tgoes\ngo\twent\n", "line 2"), ("goes\n", "line 1"), ("\n", "no lemma")],
)
def test_a_bad_list_of_lemmas_gets_one_message(tmp_path, saved, message):
    (tmp_path / "lemmas.txt").write_text(saved)
    said = run("build", __file__, "-o", tmp_path / "s", "--lemmas", tmp_path / "lemmas.txt")
    assert_one_message(*said, "lemmas.txt", message)


def test_a_query_for_a_contraction_finds_its_words(tmp_path):
    rows = ["1 Geh gehen", "2-3 zum _", "2 zu zu", "3 dem der", "4 Haus Haus"]
    text = "\n".join(row.replace(" ", "\t") + "\t_" * 7 for row in rows) + "\n\n"
    (tmp_path / "a.conllu").write_text(text * 2)
    space = build(tmp_path / "a.conllu", tmp_path / "space", language="de", **TINY)
    assert space.segment("Zum Haus", 1) == ["zu", "der", "haus"] and space.frequency("zum") == 2


GERMAN = "Der Hund ist in dem Haus, und die Katze ist nicht mit ihm auf der Wiese. " * 4
ENGLISH = "The dog is in the house, and the cat is not with it on the meadow. " * 4


@pytest.mark.parametrize(
    "text, language, meant", [(GERMAN, "en", "de"), (ENGLISH, "de", "en"), (GERMAN, "de", None)]
)
def test_text_in_another_language_is_warned_of(tmp_path, text, language, meant):
    (tmp_path / "a.txt").write_text(text)
    flags = ("--language", language, "--until", "tokenise")
    code, said = run("build", tmp_path / "a.txt", "-o", tmp_path / "space", *flags)
    assert code == 0 and f"({language})" in said
    assert f"--language {meant}" in said if meant else "warning" not in said


@pytest.mark.parametrize(
    "name, least, least_of_nouns",
    [("en_ewt", 0.975, 0), ("de_gsd", 0.965, 0.94), ("fr_gsd", 0.95, 0)],
)
@pytest.mark.slow
def test_lemmas_of_the_treebanks(shared_data, space_of, name, least, least_of_nouns):
    with lzma.open(shared_data / "treebanks" / f"{name}-ud-dev.conllu.xz", "rt") as file:
        blocks = [[line.split("\t") for line in b.splitlines()] for b in file.read().split("\n\n")]
    sentences = [[row for row in block if row[0].isdigit()] for block in blocks if block]
    texts = [" ".join(row[1] for row in rows) for rows in sentences]
    space = space_of(*texts, language=name[:2], lines="sentence", max_n=1)
    right = {True: [], False: []}
    for rows, text in zip(sentences, texts, strict=True):
        forms = split_words([text], space.parts.corpus.lexicon.rules)[0]
        lemmas = dict(zip(forms, space.segment(text, 1), strict=True))
        for _, form, lemma, tag, *_ in (row for row in rows if row[1].isalpha()):
            ours = lemmas.get(form) or "".join(space.segment(form, 1))
            right[tag == "NOUN"].append(ours == lemma.lower())
    every, nouns = right[True] + right[False], right[True]
    print(f"{name}: {sum(every) / len(every):.2%}, nouns {sum(nouns) / len(nouns):.2%}")
    assert sum(every) / len(every) >= least and sum(nouns) / len(nouns) >= least_of_nouns
