"""From a set's name to its pairs."""

from pathlib import Path

import numpy as np

from corpora.datasets.catalogue import DATASETS, GROUPS, require_name
from corpora.datasets.pairs import Pairs
from corpora.errors import InputError, MissingFileError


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
    judgements = dataset.read(paths)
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
