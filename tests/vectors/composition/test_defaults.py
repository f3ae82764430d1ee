"""With no option, a corpus of a few sentences gives sensible answers."""

import pytest

from phrasespace import build
from tests.commanding import run
from tests.vectors.composition.small_space import cosine

pytestmark = pytest.mark.slow

TEXTS = [
    *["A cat sleeps.", "The dog runs in the park.", "A man is slicing an onion.", "Hello"],
    *["A man is riding a horse.", "The food is good.", "The dog is not in the park."] * 3,
]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    return build(texts=TEXTS, out=tmp_path_factory.mktemp("few") / "space", jobs=1, quiet=True)


def both_ways(space, *pair):
    return [space.similarity(*pair), cosine(*space.compose(pair))]


@pytest.mark.parametrize(
    "text",
    ["A cat sleeps.", "hello", "the of", "zork", "cat zork", "not", "1 2 3 4 5", *TEXTS[1:3]],
)
def test_a_text_scores_one_with_itself(space, text):
    assert both_ways(space, text, text) == pytest.approx([1, 1], abs=1e-5)


@pytest.mark.parametrize(
    "pair",
    [
        ("good", "not good"),
        ("good", "never good"),
        ("cat zork", "cat quux"),
        ("A man is slicing an onion.", "A man is riding a horse."),
    ],
)
def test_texts_that_differ_score_clearly_less(space, pair):
    assert max(both_ways(space, *pair)) < 0.9


def test_a_composed_text_has_neighbours_among_words_and_ngrams(space):
    assert space.neighbours(space.compose("horse"), 1)[0] == ("horse", pytest.approx(1))
    (nearest, _), *_ = space.neighbours(space.compose("dog park"), among="ngrams", all_ngrams=True)
    assert set(nearest.split()) <= {"the", "dog", "be", "not", "in", "park"}


def test_the_summary_tells_of_the_preset_best(tmp_path, capsys):
    (tmp_path / "few.txt").write_text("\n".join(TEXTS))
    run("build", str(tmp_path / "few.txt"), "-o", str(tmp_path / "space"), status=0)
    assert "--preset best" in "".join(capsys.readouterr())


@pytest.mark.parametrize("method", ["auto", "embed", "sum", "lex"])
def test_a_hashtag_or_handle_with_no_row_means_its_bare_word(space, method):
    tagged, bare = "#Dogs run in the @park", "Dogs run in the park"
    assert space.similarity(tagged, bare, method) == pytest.approx(1, abs=1e-5)
    assert space.explain(tagged, method) == space.explain(bare, method)
    assert not space.concordance("#dog")  # counting takes no such liberty


@pytest.mark.parametrize(
    "address", ["dog...@park.com", "https://cat.org/#park", "www.cat.org/@dog", "cat@park.com"]
)
def test_the_signs_in_an_address_start_no_tag(space, address):
    assert space.segment(f"A @dog wrote to {address} today", 1) == space.segment(
        "A dog wrote to today", 1
    )


@pytest.mark.parametrize("tag", ["#park", "#भारत"])
def test_a_hashtag_with_a_row_keeps_its_own_meaning(tmp_path, tag):
    texts = [*TEXTS, *[f"Vote for the {tag} today."] * 3]
    space = build(texts=texts, out=tmp_path / "space", jobs=1, quiet=True)
    assert [it.key for it in space.explain(f"{tag} #dog")] == [tag, "dog"]
