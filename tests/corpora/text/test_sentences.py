import random

import pytest

from corpora.text import TextRules
from corpora.text.rules import normalise
from corpora.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Lee met Ms. Day on Mt. Fuji. |They paid $3.50. |Was it fair? |Yes!"),
        ("en", "J. R. R. Tolkien read É. Zola. |George W. Bush did not."),
        ("en", "It has approx. ten parts, e.g. this one. |See Vol. 2, pp. 4-5, at 9 a.m. today."),
        ("en", "He joined the U.S. Army in 1990. |20 others did too."),
        ("en", 'She said "Go home." |He left.'),
        ("en", "the cat sat. |the dog ran."),
        ("de", "Im 19. Jahrhundert kam z. B. Dr. Müller. |Er starb 1890. |Dann kam der 1. FC."),
        ("it", "Il dott. Rossi nacque nel 44 a.C. |Vedi pag. 3."),
        ("fr", "Il lit J.-P. Sartre et J.S. Mill. |Il part."),
        ("en", "Lee et al. [2001] agree. |So do we."),
        ("fr", "Mme. Roux voit le Dr. Petit. |Il part."),
    ],
)
def test_abbreviations_initials_and_decimals_end_no_sentence(language, marked):
    assert split_sentences(marked.replace("|", ""), language) == marked.split("|")


def test_a_long_paragraph_is_split_as_a_short_one():
    rng = random.Random(0)
    sentences = [f"Dr. Lee saw {'many ' * rng.choice([0, 3, 9, 4000])}cats. " for _ in range(200)]
    assert split_sentences("".join(sentences), "en") == sentences


def test_any_normalised_text_is_split_without_loss():
    rng = random.Random(1)
    alphabet = "ab AZ. .!?\"'()[]“”«»é。…—,;:1İß😀\u0301।-\xa0\u2009\t\x85\u3000¨"
    for _ in range(3000):
        text = "".join(rng.choices(alphabet, k=rng.choice([3, 30] * 200 + [20_000])))
        text = normalise(text, TextRules()).strip()
        assert "".join(split_sentences(text, rng.choice(["en", "de", "it", "fo"]))) == text


@pytest.mark.parametrize("opening", ["(3) A list", "(Open", '"Quoted', "“Quoted"])
def test_no_mark_holds_pages_together(opening):
    text = (
        f"{opening} begins. " + "This is one more sentence. " * 200 + 'It (4) ends.”" Done) here.'
    )
    sentences = split_sentences(text, "en")
    assert "".join(sentences) == text and len(sentences) > 200
