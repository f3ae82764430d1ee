"""From a set's name to its pairs."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from corpora.datasets.catalogue import DATASETS, GROUPS, require_name
from corpora.datasets.download import cache_folder, fetch
from corpora.datasets.pairs import Pairs
from corpora.errors import InputError, MissingFileError


def load_all(
    names: Sequence[str], folder: str | Path | None, say: Callable[[str], None]
) -> list[Pairs]:
    """These sets from `folder` or, with none, from the user's cache, which is filled as needed."""
    if folder is None:
        folder = cache_folder()
        fetch(names, folder, say, force=True)
    return [load(name, folder) for name in names]


def load(name: str, folder: str | Path) -> Pairs:
    """One set of the catalogue, from a folder laid out as `fetch` leaves it."""
    name = require_name(name)
    if name in GROUPS:
        raise InputError(f"{name} is a group. Name one of {', '.join(GROUPS[name])}.")
    dataset = DATASETS[name]
    paths = [Path(folder, file) for file in dataset.files]
    for path in paths:
        if not path.is_file():
            raise MissingFileError(
                f"{path} is missing, and {name} needs it. Give --data a folder filled by "
                "`phrasespace fetch-data DIR`, or leave --data out to download the set."
            )
    held_out = {frozenset(pair) for other in dataset.without for pair in load(other, folder).pairs}
    judgements = [each for each in dataset.read(paths) if frozenset(each[:2]) not in held_out]
    if not judgements:
        raise InputError(
            f"{paths[0]} has no scored pair. Restore it with `phrasespace fetch-data`."
        )
    pairs = [(first, second) for first, second, _ in judgements]
    scores = np.array([score for _, _, score in judgements])
    if dataset.kind != "phrases":
        return Pairs(name, dataset.kind, pairs, scores)
    index = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
    rated = np.array([index[pair] for pair in pairs])
    means = np.bincount(rated, scores) / np.bincount(rated)
    return Pairs(name, dataset.kind, list(index), means, scores, rated)
