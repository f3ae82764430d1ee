import math
import zipfile

import numpy as np
import pytest

from corpora.version import __version__
from phrasespace import PhrasespaceError, Space, build
from tests.release.replay import ARCHIVE
from vectors.built import Built
from vectors.study.norms import norms

COMMON = ["red dog chases cat", "blue car passes bus", "cat sees red bus", "dog likes blue car"]
RARE = ["okapi chases cat", "okapi sees bus", "red car passes dog", "red car likes cat", "hermit"]
OPTIONS = {"pretokenised": True, "lemmatiser": "none", "skip_top": 0, "contexts": 9, "dim": 64}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    out = tmp_path_factory.mktemp("norms") / "space"
    return build(texts=COMMON * 10 + RARE, out=out, min_count=5, jobs=1, **OPTIONS).parts


def slow_vector(rows, phrase):
    """The tTest row of a phrase, from the sentences themselves."""

    def counts(target):
        row = dict.fromkeys(rows.vectors.contexts, 0)
        for sentence in COMMON * 10 + RARE:
            if f" {target} " in f" {sentence} ":
                for word in f" {sentence} ".replace(f" {target} ", " ").split():
                    if word in row:
                        row[word] += 1
        return list(row.values())

    margins = [
        sum(column)
        for column in zip(*map(counts, rows.keys.tolist()[: rows.keys.word_count]), strict=True)
    ]
    total, own = sum(margins), counts(phrase)
    expected = [sum(own) * margin / total**2 for margin in margins]
    return [(n / total - e) / math.sqrt(e) for n, e in zip(own, expected, strict=True)]


def test_rare_items_get_frequencies_and_vectors_from_one_pass(rows, monkeypatch):
    passes, count_phrases = [], Built.count_phrases
    monkeypatch.setattr(
        Built, "count_phrases", lambda *given: passes.append(1) or count_phrases(*given)
    )
    added = norms(rows, {"a": ["red car", "okapi"], "b": ["okapi", "dog"]}, "sum")
    assert len(passes) == 1
    assert (added["a_frequency"], added["b_frequency"]) == ([2, 2], [2, 21])
    assert added["a_per_million"][0] == pytest.approx(2e6 / 175)
    assert added["a_zipf"][0] == pytest.approx(math.log10(2e9 / 175))
    pairs = [("red car", "okapi"), ("okapi", "dog")]
    for pair, found in zip(pairs, added["a_b_similarity"], strict=True):
        left, right = (slow_vector(rows, item) for item in pair)
        dot = sum(x * y for x, y in zip(left, right, strict=True))
        assert found == pytest.approx(dot / math.hypot(*left) / math.hypot(*right), abs=1e-5)


def test_an_unknown_item_gets_a_reason_and_never_zero(rows):
    items = ["zork", "", "bus dog", "red zork", "hermit"]
    added = norms(rows, {"a": items, "b": ["cat"] * 5}, "sum")
    assert added["a_frequency"] == [None, None, None, None, 1]
    assert added["a_b_similarity"] == [None] * 5
    assert added["a_note"] == [
        "not in the corpus",
        "empty",
        "not in the corpus as a phrase",
        "not in the corpus: zork",
        "never occurs with a context word",
    ]
    assert [score is None for score in added["a_b_composed"]] == [True, True, False, False, True]
    assert added["a_b_note"][3] == "no own vector for a; sum has no vector for zork"


def test_a_table_comes_back_as_it_came_with_more_columns(rows):
    table = {"a_note": [1, 2], "a": ["red car", None], "b": ["dog", math.nan]}
    added = norms(rows, {"a": ["red car", ""], "b": ["dog", ""]})
    found = Space(rows).norms(table, ["a", "b"])
    assert list(found.values()) == [*table.values(), *added.values()]
    assert found["a_note_2"][1] == "empty" and len(table) == 3

    pandas = pytest.importorskip("pandas")
    for frame in (plain := pandas.DataFrame(table, index=[7, 3]), plain.convert_dtypes()):
        extended = Space(rows).norms(frame, ["a", "b"])
        assert list(extended) == list(found) and extended[list(table)].equals(frame)
        assert extended.loc[7, "b_frequency"] == 21 and extended.loc[3, "b_note"] == "empty"


def test_the_first_columns_keep_their_places_and_a_record_comes_last(rows):
    added = norms(rows, {"a": ["red car"], "b": ["dog"]}, "prod", max_n=2, rank=None)
    first = ["lemmas", "frequency", "per_million", "zipf", "note"]
    assert list(added) == [
        *(f"{name}_{title}" for name in "ab" for title in first),
        *("a_b_similarity", "a_b_composed", "a_b_note"),
        *(f"{n}_{title}" for n in "ab" for title in ("form_frequency", "diversity", "density")),
        *("a_b_rank", "a_forms", "b_forms", "made_with"),
    ]
    (record,) = added["made_with"]
    assert record.startswith(f"phrasespace {__version__}; space space (fingerprint ")
    assert "175 tokens" in record and record.endswith("composed by prod, max_n=2")


def test_forms_are_counted_as_written_and_documents_once(tmp_path):
    texts = ["A dog saw two dogs. The dogs ran.", "The dog ran.", "A cat saw two cats."]
    space = build(texts=texts, out=tmp_path, min_count=1, skip_top=0, dim=8, jobs=1)
    found = space.norms({"a": ["dogs", "cat", "dogs ran", "runs", "zork", ""]}, ["a"])
    assert found["a_frequency"] == [4, 2, 2, 2, None, None]
    assert found["a_form_frequency"] == [2, 1, 1, 0, None, None]
    assert found["a_diversity"] == [2, 1, 2, 2, None, None]


@pytest.mark.slow
def test_density_and_rank_are_those_of_neighbours_over_several_blocks(tmp_path):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(2500, 6)).round(4)
    vectors[7] = 0
    lines = (f"w{row} {' '.join(map(str, vector))}\n" for row, vector in enumerate(vectors))
    (tmp_path / "v.txt").write_text("".join(lines))
    space = Space.load(tmp_path / "v.txt")
    first, second = space.keys, [f"w{row}" for row in random.permutation(2500)]
    second[3], second[4] = "w3", "w7"
    found = space.norms({"a": first, "b": second}, ["a", "b"])
    for row in range(50, 2500, 100):
        keys, cosines = zip(*space.neighbours(first[row], 2500), strict=True)
        assert found["a_density"][row] == pytest.approx(np.mean(cosines[:20]), abs=1e-6)
        assert found["a_b_rank"][row] == keys.index(second[row]) + 1
    assert [found["a_b_rank"][row] for row in (3, 4, 7)] == [0, None, None]
    assert found["a_density"][7] is None


def test_an_item_with_no_row_has_a_neighbourhood_too(rows):
    space, words = Space(rows), rows.keys.tolist()[: rows.keys.word_count]
    vectors = np.vstack([space.phrase_vectors(["red car", "okapi"])[0], space.vectors(words)])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    okapi, *cosines = vectors[1:] @ vectors[0]
    added = norms(rows, {"a": ["red car"], "b": ["okapi"]})
    assert added["a_density"] == [pytest.approx(np.mean(cosines), abs=1e-6)]
    assert added["a_b_rank"] == [1 + sum(cosine > okapi for cosine in cosines)]


def test_no_new_column_hides_another(rows):
    added = norms(rows, {"a": ["zork"], "b": ["dog"], "a_b": [""]})
    assert (added["a_b_note"], added["a_b_note_2"]) == (["empty"], ["no own vector for a"])


@pytest.mark.parametrize(
    "table, columns, message",
    [
        (["dog"], ["a"], "DataFrame or a dict"),
        ({"a": ["dog"]}, ["b"], "0 columns 'b'"),
        ({"a": ["dog"]}, [], "from 1 to 50"),
        ({"a": "dog"}, ["a"], "Put it in a list"),
        ({"a": [3.5]}, ["a"], "not a string"),
        ({"a": ["dog"], "b": []}, ["a", "b"], "differ in length"),
    ],
)
def test_a_bad_table_is_explained(rows, table, columns, message):
    with pytest.raises(PhrasespaceError, match=message):
        Space(rows).norms(table, columns)


def test_a_format_1_space_says_what_it_cannot_give(tmp_path, caplog):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path, [n for n in archive.namelist() if n.startswith("paper/")])
    space = Space.load(tmp_path / "paper")
    found = space.norms({"a": space.keys[:1]}, ["a"])
    assert list(found)[-3:] == ["a_note", "a_density", "made_with"]
    assert "format 1" in found["made_with"][0]
    assert "in format 1. Name its inputs again: phrasespace build" in caplog.text
    assert space.phrases(k=1, all_ngrams=True)[0]["key"] in space
