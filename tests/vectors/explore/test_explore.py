import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from corpora.errors import InputError, UnknownKeyError
from vectors.composition.composer import compose
from vectors.explore.labels import shown_keys
from vectors.explore.lookup import require_row
from vectors.explore.maps import draw_map
from vectors.explore.nearest import analogy, neighbours, ranked, top_contexts
from vectors.formats import load_vectors
from vectors.parts import Text
from vectors.space import Space, parts_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rows(sample_space):
    return parts_of(sample_space)


@pytest.fixture
def royals(tmp_path):
    lines = ["man 1 0 0", "woman 0 1 0", "king 9 0 9", "queen 0 2 2", "prince 1 0 2", "$^$ 1 1 1"]
    (tmp_path / "royals.txt").write_text("\n".join(lines))
    return load_vectors(tmp_path / "royals.txt")


def vector(rows, key, view):
    return rows.vectors.matrix(np.array([rows.keys.find(key)]), view)[0]


def slow_neighbours(rows, query, among, is_wanted):
    first = rows.keys.word_count if among == "ngrams" else 0
    numbers = np.arange(first, rows.keys.word_count if among == "words" else rows.keys.row_count)
    cosines = (
        1
        - cdist([query], rows.vectors.matrix(numbers, rows.vectors.search_view(among)), "cosine")[0]
    )
    scored = zip(map(rows.keys.key, numbers), np.nan_to_num(cosines), strict=True)
    return sorted((pair for pair in scored if is_wanted(pair[0])), key=lambda pair: -pair[1])[:10]


def assert_same(found, expected):
    assert len(found) == len(expected)
    assert dict(found) == pytest.approx(dict(expected), abs=1e-4)
    assert found == sorted(found, key=lambda pair: -pair[1])


def test_ranking_equals_a_stable_sort():
    scores = np.random.default_rng(0).integers(0, 500, 9000).astype(float)
    assert list(ranked(scores)) == np.argsort(-scores, kind="stable").tolist()


@pytest.mark.parametrize("among", ["words", "ngrams", "all"])
def test_neighbours_equal_a_plain_search(rows, among):
    def is_informative(key):
        words = key.split()
        has_clean_edges = (
            words[0] not in rows.analyser.stop_words and words[-1] not in rows.analyser.stop_words
        )
        return "war" not in words and (len(words) == 1 or has_clean_edges)

    query = vector(rows, "war", rows.vectors.search_view(among))
    expected = slow_neighbours(rows, query, among, is_informative)
    assert_same(neighbours(rows, "Wars", among=among), expected)
    expected = slow_neighbours(rows, query, among, lambda key: key != "war")
    assert_same(neighbours(rows, "war", among=among, all_ngrams=True), expected)


@pytest.mark.parametrize("among", ["words", "all"])
def test_a_text_is_composed_in_the_view_that_is_searched(rows, among, caplog):
    query = sum(vector(rows, word, rows.vectors.search_view(among)) for word in ("water", "army"))
    found = neighbours(rows, "The water of qqqzz armies", among=among, all_ngrams=True)
    assert_same(found, slow_neighbours(rows, query, among, lambda key: True))
    assert "qqqzz" in caplog.text


def test_a_method_must_suit_the_view(rows):
    query = compose(rows, ["water army"], "conv")[0]
    found = neighbours(rows, "water army", method="conv")
    assert_same(found, slow_neighbours(rows, query, "words", lambda key: True))
    with pytest.raises(InputError, match="compares projected vectors.*'prod'"):
        neighbours(rows, "water army", method="prod")


@pytest.mark.parametrize("find", [require_row, neighbours, top_contexts])
@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("govrenment", "Did you mean 'government'"),
        ("new yrok", "Did you mean 'new york'"),
        ("qqqzzqqq", "No key is spelt like it"),
        ("", "holds no word"),
    ],
)
def test_an_unknown_key_is_explained(rows, find, key, message):
    with pytest.raises(UnknownKeyError, match=message):
        find(rows, key)


def test_a_rare_word_is_told_its_frequency(rows):
    with pytest.raises(UnknownKeyError, match="occurs only .*--min-count"):
        require_row(rows, rows.corpus.lexicon.lemmas[rows.keys.word_count + 1])


def test_k_is_a_positive_whole_number(royals):
    assert len(neighbours(royals, "man", k=10**30)) == 5
    for k in (0, -1, 2.5):
        with pytest.raises(InputError, match="k must be"):
            neighbours(royals, "man", k)


@pytest.mark.parametrize("view", ["weighted", "counts"])
def test_top_contexts_are_the_largest_cells(rows, view):
    cells = zip(rows.vectors.contexts, vector(rows, "new york", view).tolist(), strict=True)
    assert top_contexts(rows, "New York", 5, view) == sorted(cells, key=lambda cell: -cell[1])[:5]


def test_a_vector_file_has_no_contexts_or_ngrams(royals):
    with pytest.raises(InputError, match="is a vector file"):
        top_contexts(royals, "man")
    with pytest.raises(InputError, match="no n-grams"):
        neighbours(royals, "man", among="ngrams")


def test_analogy_adds_unit_vectors_and_leaves_out_its_words(royals):
    answers = analogy(royals, "man", "king", "woman")
    assert [key for key, _ in answers] == ["queen", "$^$", "prince"]
    target = np.array([0.5**0.5 - 1, 1, 0.5**0.5])
    assert answers[0][1] == pytest.approx(1 - cdist([target], [[0, 1, 1]], "cosine").item())


def test_a_map_of_three_keys_keeps_their_distances(royals, tmp_path):
    places = draw_map(royals, ["man", "woman", "$^$", "man"], tmp_path / "map.png")
    assert pdist(places) == pytest.approx(pdist([[1, 0, 0], [0, 1, 0], [3**-0.5] * 3]))
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="exists"):
        draw_map(royals, ["man", "woman"], tmp_path / "map.png")
    with pytest.raises(InputError, match="2 to 500"):
        draw_map(royals, ["man"], tmp_path / "one.png")


def test_a_map_without_a_path_shows_in_a_notebook(royals):
    figure = Space(royals).draw_map(["man", "woman", "$^$"])
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert {"man", "woman", "$^$"} <= {text.get_text() for text in figure.axes[0].texts}


def test_what_is_shown_leads_back_to_its_row(rows):
    shown = shown_keys(rows, rows.keys.tolist())
    assert [Text(rows, label).row for label in shown] == list(range(rows.keys.row_count))
    assert "New York" in shown and shown_keys(rows, ["war/left"]) == ["war/left"]


def test_a_label_that_is_another_key_is_not_shown(royals, monkeypatch):
    monkeypatch.setattr("vectors.explore.labels.labels", lambda space, keys: ["Man", "queen"])
    assert shown_keys(royals, ["man", "king"]) == ["Man", "king"]


def test_only_a_composed_phrase_is_said_to_be(rows, caplog):
    neighbours(rows, "New York")
    assert not caplog.text
    neighbours(rows, "water army")
    assert "'water army' has no row" in caplog.text and "by sum" in caplog.text


@pytest.mark.parametrize(
    ("view", "among"), [("projected", "words"), ("weighted", "words"), ("weighted", "all")]
)
def test_neighbours_of_a_vector(rows, view, among):
    query = vector(rows, "war", rows.vectors.search_view(among))
    found = neighbours(rows, vector(rows, "war", view).tolist(), among=among, all_ngrams=True)
    assert_same(found, slow_neighbours(rows, query, among, lambda key: True))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ([1, 2], "3 values, and this has 2"),
        ([0, 0, 0], "all zeros"),
        ([1, np.nan, 0], "NaN"),
        *((bad, "one vector") for bad in (None, 5, ["man"], np.eye(3), [[1], [1, 2]])),
    ],
)
def test_a_vector_that_cannot_be_searched_for(royals, query, message):
    with pytest.raises(InputError, match=message):
        neighbours(royals, query)


def test_vectors_can_skip_unknown_keys(royals, caplog):
    found = Space(royals).vectors(["Kings", "qqq", np.nan, "man"], skip_unknown=True)
    assert found.tolist() == [[9, 0, 9], [1, 0, 0]] and "2 of 4 keys" in caplog.text
    assert Space(royals).vectors(["qqq"], skip_unknown=True).shape == (0, 3)


def test_similarities_of_a_data_frame(royals):
    pandas, space = pytest.importorskip("pandas"), Space(royals)
    table = pandas.DataFrame({"rating": [1, 2], "a": ["man", None], "b": ["king", "man"]})
    assert space.similarities(table) == pytest.approx([0.5**0.5, np.nan], nan_ok=True)
    with pytest.raises(InputError, match="two columns of text"):
        space.similarities(table.assign(c="x"))
