"""The words that groups of a space's documents use differently."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from corpora.derived import derived
from corpora.errors import AnyPath, InputError
from corpora.given import distinct_keys, require_limit
from corpora.search.concordance import hits_at
from corpora.search.groups import Groups
from corpora.store.spelling import named_lemmas
from vectors.explore.lookup import unknown_key
from vectors.explore.nearest import ranked
from vectors.parts import Parts, Text
from vectors.rows import unit
from vectors.study.change import require_drawable
from vectors.study.contrasts import (
    FEWEST_OCCURRENCES,
    Contrast,
    Reader,
    Side,
    context_table,
    evenly_weighted,
)
from vectors.study.portions import Portions, lemmas_of, require_few

Row = dict[str, Any]
_TYPICAL_HITS = 3
_COLUMNS = 3000


def compare_groups(
    space: Parts,
    groups: Groups,
    k: int | None,
    words: Iterable[str] | None,
    plot: AnyPath | None,
    force: bool,
) -> list[Row]:
    """The k most changed words; or the given `words`, each with k neighbours in each group."""
    require_limit(k)
    texts = None if words is None else distinct_keys(words)
    require_drawable(plot, [space], k, texts)
    # The documents that lack the field are no group.
    known = [name for name in require_few(groups).names if name is not None]
    groups = Groups(groups.corpus, [*known], np.where(groups.codes < len(known), groups.codes, -1))
    if len(groups) < 2:
        raise InputError(
            f"That makes {len(groups)} group{'s' * (not known)}, and it takes two to compare. "
            "Choose another field, a narrower bin, or more documents."
        )
    corpus, table = groups.corpus, _contexts(space)
    rows = np.arange(len(corpus.lexicon.lemma_counts), dtype=np.int32)
    contrast = Contrast([Side(corpus, groups.units, np.where(rows < len(table), rows, -1))], table)
    if texts is None:
        ids = np.flatnonzero(corpus.lexicon.lemma_counts >= FEWEST_OCCURRENCES)
        ids = ids[ids < space.keys.word_count]
        keys, labels = named_lemmas(corpus, ids).values()
        tested = contrast.tested(keys, [[[id]] for id in ids.tolist()])
        every = [
            {"key": key, "label": label, **figures, "frequency": space.keys.frequency(key)}
            for key, label, figures in zip(keys, labels, tested, strict=True)
            if not figures["note"]
        ]
        found = sorted(every, key=lambda row: -row["change"])[:k]
    else:
        every = found = list(_of_words(space, groups, contrast, texts, k))
    if plot is not None:
        from vectors.study import change_plots

        draw = change_plots.overview if texts is None else change_plots.paths
        draw(space, every, found).write(plot, force)
    return found


@derived
def _contexts(space: Parts) -> np.ndarray:
    built = space.require_built("Comparing")
    read: Reader = built.word_vectors.take
    if not built.by_svd:
        read = evenly_weighted(built, np.argsort(-built.context_totals, kind="stable")[:_COLUMNS])
    return context_table(read, space.keys.word_probabilities())


def _of_words(
    space: Parts, groups: Groups, contrast: Contrast, texts: list[str], k: int | None
) -> Iterator[Row]:
    items, portions = [lemmas_of(space, text) for text in texts], Portions(space, groups)
    for text, lemmas in zip(texts, items, strict=True):
        if not lemmas:
            raise unknown_key(space, Text(space, text))
    keys = [Text(space, text).key for text in texts]
    tested = contrast.tested(keys, [[lemmas] for lemmas in items])
    for text, lemmas, figures in zip(texts, items, tested, strict=True):
        own, asked = portions.of(text), Text(space, text)
        parts = [
            {
                "group": name,
                "frequency": portion.frequency,
                "neighbours": _nearest(space, portion.vectors.sum(axis=0), asked, k),
                **typical,
                "note": portion.doubt(text),
            }
            for name, portion, typical in zip(
                groups.names, own, _typical(groups, contrast, lemmas), strict=True
            )
        ]
        frequency = sum(portion.frequency for portion in own)
        yield {"key": asked.key, "label": text, **figures, "frequency": frequency, "groups": parts}


def _nearest(
    space: Parts, vector: np.ndarray, text: Text, k: int | None
) -> list[tuple[str, float]]:
    if not vector.any():
        return []
    words = space.require_built("Comparing").word_vectors
    cosines, own = words.dots(unit(vector)) / words.norms.clip(1e-30), text.key.split(" ")
    found = ((space.keys.key(row), float(cosines[row])) for row in ranked(cosines))
    return list(islice((it for it in found if it[0] not in own), k))


def _typical(groups: Groups, contrast: Contrast, lemmas: tuple[int, ...]) -> Iterator[Row]:
    """Each group's hits that most point away from the other groups, and its place on a map.

    `x` and `y` are the two main directions in which the groups' mean uses differ.
    """
    places, units, size = contrast.found(0, lemmas)
    uses, codes = (
        contrast.uses(0, places, size, np.arange(len(places) + 1)),
        groups.units.codes[units],
    )
    present, weights = np.unique(codes), np.bincount(units)[units, None] ** -0.5
    means = np.zeros((len(groups), uses.shape[1]))
    np.add.at(means, codes, uses * weights)
    means, plane = unit(means), np.zeros((len(groups), 2))
    if len(present) > 1:
        means[present] -= means[present].mean(axis=0)
        left, values, _ = np.linalg.svd(means, full_matrices=False)
        plane[:, : len(values)] = (left * values * np.where(left[present[0]] > 0, -1, 1))[:, :2]
    for code in range(len(groups)):
        own = np.flatnonzero(codes == code)
        best = own[np.argsort(-unit(uses[own]) @ means[code], kind="stable")]
        # One from each unit, or a repeated formula would fill the list.
        best = best[np.sort(np.unique(units[best], return_index=True)[1])][:_TYPICAL_HITS]
        hits = (
            hits_at(groups.corpus, [places[best]], size) if groups.corpus.documents.has_text else ()
        )
        x, y = plane[code].round(5).tolist() if len(own) else (None, None)
        yield {"hits": list(hits), "x": x, "y": y}
