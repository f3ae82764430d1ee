"""Choose the `best` preset's sentence methods and their recipes, on the tuning sets alone.

    python scripts/tune_sentences.py SPACE --data DIR

The criterion is the mean of Pearson and Spearman over SICK train and the three parts of STS 2012
train, less the pairs that a test set has too. Pearson alone would follow a few outliers in
SMTeuroparl. From the plainest recipe, each setting in turn takes its best value, until none moves.
"""

import argparse
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import pearsonr, spearmanr

from corpora.datasets import DATASETS, load
from pipeline.console import guarded
from vectors.composition import METHODS, Composer
from vectors.composition.matching import PairRecipe, Recipe
from vectors.space import open_rows

WEIGHTS = {"smoothing": [1e-3, 3e-4, 3e-3, 1e-2], "surprisal": [0, 0.5, 1], "repeats": [1, 0.5, 0]}
# Each setting's values, the plainest first.
GRIDS: dict[str, dict[str, Any]] = {
    "blend": {
        "spelling": [0, 0.5, 1],
        "exact_numbers": [False, True],
        "whole": [0, 0.25, 0.5, 0.75, 1],
        "weaker": [0.5, 0.75, 1],
        **WEIGHTS,
    },
    "blend-sum": {"spelling": [0, 0.25, 0.5, 0.75], **WEIGHTS},
}
# A smaller gain is noise, and no reason to change a setting.
LEAST_GAIN = 0.05

Part = tuple[list[tuple[str, str]], np.ndarray]


def tuning_parts(folder: str) -> list[Part]:
    sick, semeval = load("tuning-sick", folder), load("tuning-sts2012", folder)
    parts = [(sick.pairs, np.asarray(sick.gold))]
    source = DATASETS["tuning-sts2012"]
    paths = [Path(folder, file) for file in source.files]
    for files in zip(paths[::2], paths[1::2], strict=True):
        own = {(left, right) for left, right, _ in source.read(files)}
        kept = [place for place, pair in enumerate(semeval.pairs) if pair in own]
        parts.append(([semeval.pairs[place] for place in kept], np.asarray(semeval.gold)[kept]))
    return parts


def criterion(composer: Composer, parts: list[Part]) -> float:
    scored = [(composer.similarities(pairs), gold) for pairs, gold in parts]
    return 100 * float(
        np.mean([test(*part)[0] for part in scored for test in (pearsonr, spearmanr)])
    )


def tune(composer: Composer, parts: list[Part]) -> float:
    """Print each better recipe, so that the last is the choice, and return its score."""
    grid, method = GRIDS[composer.name], composer.method
    role, kind = ("match", PairRecipe) if method.match else ("compose", Recipe)

    @cache
    def judge(recipe: Recipe) -> float:
        changed: dict[str, Any] = {role: partial(getattr(method, role), recipe=recipe)}
        composer.method = replace(method, **changed)
        return criterion(composer, parts)

    best, last = kind(**{name: values[0] for name, values in grid.items()}), None
    while best != last:
        last = best
        for name, values in grid.items():
            changes = [{name: value} for value in values]
            if name == "smoothing":
                # Both favour rare words, so a step in one pays only with a step in the other.
                changes = [{**each, "surprisal": s} for each in changes for s in grid["surprisal"]]
            rival = max((replace(best, **change) for change in changes), key=judge)
            if judge(rival) > judge(best) + LEAST_GAIN:
                best = rival
                print(f"  {judge(best):.2f}  {best}", flush=True)
    return judge(best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("space", help="a space built with --preset best")
    parser.add_argument("--data", required=True, help="a folder filled by fetch-data")
    arguments = parser.parse_args()
    rows, parts = open_rows(arguments.space), tuning_parts(arguments.data)
    scores = {}
    for name in ("lex", "average", "subspace", "sif", "dynamax", "align", *GRIDS):
        composer = Composer(rows, name, {})
        if name in GRIDS:
            scores[name] = tune(composer, parts)
        else:
            scores[name] = criterion(composer, parts)
        print(f"{scores[name]:.2f}  {name}", flush=True)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    print(f"for similarities: {ranked[0]}")
    print(f"for vectors: {next(name for name in ranked if METHODS[name].gives_vector)}")


if __name__ == "__main__":
    sys.exit(guarded(main))
