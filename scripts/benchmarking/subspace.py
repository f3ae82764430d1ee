"""Time `subspace` on the 19 STS sets against a plain loop of NumPy SVDs, on one core.

    python scripts/benchmarking/subspace.py SPACE --data DIR

All sides start from the texts. The plain loop takes one pair at a time. The prepared loop first
tokenises a whole set and fetches each of its rows once, so only its SVDs are left to batch.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import replace
from itertools import chain

import numpy as np
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from corpora.datasets import expand, load
from pipeline.console import guarded
from vectors.composition.composer import similarities
from vectors.composition.terms import words_to_compose
from vectors.parts import Parts
from vectors.space import parts_of
from vectors.store.manifest import Methods


def basis(vectors: np.ndarray) -> np.ndarray:
    directions, values, _ = np.linalg.svd(vectors.T, full_matrices=False)
    return directions[:, : min(4, np.sum(values > 1e-5 * values.max(initial=0)))]


def plain_loop(space: Parts, pairs: list[tuple[str, str]]) -> np.ndarray:
    def vectors(words: list[str]) -> np.ndarray:
        found = [row for row in map(space.keys.find, words) if row is not None]
        return space.vectors.matrix(np.array(found, np.int64), "projected")

    sides = (words_to_compose(space, pair) for pair in pairs)
    return np.array([np.linalg.norm(basis(vectors(a)).T @ basis(vectors(b))) for a, b in sides])


def prepared_loop(space: Parts, pairs: list[tuple[str, str]]) -> np.ndarray:
    texts = words_to_compose(space, list(chain.from_iterable(pairs)))
    known = {word: row for word in set(chain(*texts)) if (row := space.keys.find(word)) is not None}
    table = space.vectors.matrix(np.array(list(known.values())), "projected")
    places = {word: place for place, word in enumerate(known)}
    bases = (basis(table[[places[word] for word in text if word in places]]) for text in texts)
    return np.array([np.linalg.norm(a.T @ b) for a, b in zip(bases, bases, strict=True)])


def batched(space: Parts, pairs: list[tuple[str, str]]) -> np.ndarray:
    return similarities(space, pairs, "subspace")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("space", help="a built space, or a vector file")
    parser.add_argument("--data", required=True, help="a folder filled by fetch-data")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    # Every side reads the projected vectors, though `best` would whiten them.
    rows = replace(parts_of(arguments.space), methods=Methods("subspace", "average"))
    sets = [load(name, arguments.data).pairs for name in expand("sts")]
    # Neither side should pay for loading the lemmatiser.
    rows.analyse([text for pairs in sets for pair in pairs for text in pair])
    seconds: dict[str, list[float]] = defaultdict(list)
    scores = {}
    with threadpool_limits(1):
        for side in [plain_loop, prepared_loop, batched] * max(1, arguments.runs):
            start = time.process_time()
            scores[side.__name__] = np.concatenate([side(rows, pairs) for pairs in sets])
            seconds[side.__name__].append(time.process_time() - start)
    print(f"{sum(map(len, sets)):,} pairs: median CPU seconds, their range, and the ratio")
    lines = []
    for name, runs in seconds.items():
        median = statistics.median(runs)
        ratio = median / statistics.median(seconds["batched"])
        lines.append([name, median, f"{min(runs):.2f} to {max(runs):.2f}", ratio])
    print(tabulate(lines, tablefmt="plain", floatfmt=["", ".2f", "", ".1f"]))
    difference = max(np.abs(found - scores["batched"]).max() for found in scores.values())
    print(f"largest difference in a score: {difference:.1e}")
    return int(difference > 1e-3)


if __name__ == "__main__":
    sys.exit(guarded(main))
