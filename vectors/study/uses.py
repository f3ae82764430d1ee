"""A query's hits, sorted into groups by what their sentences are about."""

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from corpora.given import require_count, require_limit
from corpora.search.concordance import hits_at, require_text_of
from corpora.search.groups import grouped
from corpora.search.queries import Query
from corpora.store.spelling import named_lemmas
from vectors.parts import Parts
from vectors.rows import unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_GROUPS = 100
_DIRECTIONS = 20
_FITTED_HITS = 5000
_HITS_AT_ONCE, _WORDS_AT_ONCE = 1 << 15, 2048
_SMOOTHING = 1e-3  # of SIF's weights (Arora, Liang and Ma 2017)
_TYPICAL_WORDS = 10


def uses(
    space: Parts, query: Query, groups: int, k: int | None, where: str | None
) -> list[dict[str, Any]]:
    """The largest first, each with its `k` most typical hits."""
    require_count("groups", groups, MOST_GROUPS)
    require_limit(k)
    require_text_of(corpus := query.corpus, "Grouping hits")
    places = np.concatenate([np.zeros(0, np.int64), *grouped(corpus, where).within(query.places())])
    if not len(places):
        return []
    drawn = np.sort(np.random.default_rng(0).permutation(places)[:_FITTED_HITS])
    mean, axes = _main_directions(space, next(_bags(query, drawn)))
    points = np.vstack([_summed(space, bags, axes) - mean @ axes for bags in _bags(query, places)])
    labels, typicality = _clustered(unit(points), places.searchsorted(drawn), groups)
    sizes = np.bincount(labels)
    members = [
        np.flatnonzero(labels == it) for it in np.argsort(-sizes, kind="stable") if sizes[it]
    ]
    holding = [
        reduce(np.add, ((it > 0).sum(axis=0) for it in _bags(query, places[own])))
        for own in members
    ]
    in_all = reduce(np.add, holding)
    found, documents = [], corpus.tokens.documents_at(places)
    for own, counts in zip(members, holding, strict=True):
        best = own[np.argsort(-typicality[own], kind="stable")]
        # Each document's best comes first, or one document might fill the list.
        firsts = np.sort(np.unique(documents[best], return_index=True)[1])
        best = np.append(best[firsts], np.delete(best, firsts))[:k]
        words = _typical_words(space, query, counts, in_all * len(own) / len(places))
        hits = list(hits_at(corpus, [places[best]], len(query)))
        found.append({"size": len(own), "words": words, "hits": hits})
    return found


def _bags(query: Query, places: np.ndarray) -> Iterator["csr_array"]:
    """The lemmas of each hit's sentence, less those of the hit."""
    from scipy.sparse import csr_array, vstack

    tokens, width = query.corpus.tokens, len(query.corpus.lexicon.lemma_counts)
    for start in range(0, len(places), _HITS_AT_ONCE):
        parts = []
        for chunk, sentences, offsets in tokens.sites(places[start : start + _HITS_AT_ONCE]):
            lemmas, bounds = tokens.read(chunk, sentences)[:2]
            rows, firsts = np.arange(len(offsets)).repeat(np.diff(bounds)), bounds[:-1] + offsets
            is_other = np.ones(len(lemmas), bool)
            for step in range(len(query)):
                is_other &= lemmas != lemmas[firsts + step][rows]
            cells = np.ones(is_other.sum(), np.float32), (rows[is_other], lemmas[is_other])
            parts.append(csr_array(cells, (len(offsets), width)))
        yield vstack(parts, format="csr")


def _summed(space: Parts, bags: "csr_array", axes: np.ndarray | None = None) -> np.ndarray:
    """Each bag's mean unit vector, in which rare words count more."""
    bags = bags[:, : space.keys.word_count].tocsc()
    weights = _SMOOTHING / (_SMOOTHING + space.keys.word_probabilities())
    rows = np.flatnonzero(np.diff(bags.indptr))
    width = space.vectors.width("projected") if axes is None else axes.shape[1]
    sums = np.zeros((bags.shape[0], width), np.float32)
    for start in range(0, len(rows), _WORDS_AT_ONCE):
        some = rows[start : start + _WORDS_AT_ONCE]
        vectors = unit(space.vectors.matrix(some, "projected")) * weights[some, None].astype("f4")
        sums += bags[:, some].tocsr() @ (vectors if axes is None else vectors @ axes)
    return sums / np.maximum(bags @ weights, 1e-9)[:, None].astype("f4")


def _main_directions(space: Parts, bags: "csr_array") -> tuple[np.ndarray, np.ndarray]:
    from sklearn.utils.extmath import randomized_svd

    vectors = _summed(space, bags)
    mean = vectors.mean(axis=0)
    return mean, randomized_svd(vectors - mean, min(_DIRECTIONS, *vectors.shape), random_state=0)[
        2
    ].T


def _clustered(
    points: np.ndarray, fitted: np.ndarray, groups: int
) -> tuple[np.ndarray, np.ndarray]:
    """By k-means. Each point's group, and its cosine with that group's centre."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    groups = min(groups, len(np.unique(points[fitted].round(4), axis=0)))
    with threadpool_limits(1):  # threads would add in any order
        model = KMeans(groups, n_init=10, random_state=0).fit(points[fitted])
        labels = model.predict(points)
    return labels, np.vecdot(points, unit(model.cluster_centers_)[labels])


def _typical_words(
    space: Parts, query: Query, counts: np.ndarray, expected: np.ndarray
) -> list[str]:
    """Those that most exceed their share of all the hits' sentences, and then the commonest."""
    ids = np.flatnonzero(counts)
    excess = (counts[ids] * np.log(counts[ids] / expected[ids])).round(6)
    best = ids[np.lexsort((-counts[ids], -excess))[: 20 * _TYPICAL_WORDS]]
    named = zip(*named_lemmas(query.corpus, best).values(), strict=True)
    return [label for key, label in named if key not in space.analyser.stop_words][:_TYPICAL_WORDS]
