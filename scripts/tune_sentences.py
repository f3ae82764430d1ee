"""Score the sentence methods, and each other value of `auto`'s settings, on the tuning sets alone.

    python scripts/tune_sentences.py SPACE --data DIR

The criterion is the mean of Pearson and Spearman over SICK train, SemRel train and the three parts
of STS 2012 train, less what a test set has too. Pearson alone would follow a few outliers.
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr, spearmanr

from corpora.datasets import DATASETS, load
from pipeline.console import guarded
from vectors.composition.composer import Composer
from vectors.composition.matching import AUTO, auto
from vectors.composition.methods import METHODS
from vectors.evaluation.cached import keeping_analyses
from vectors.space import parts_of

RIVALS: dict[str, list[float]] = {
    "repeats": [0, 1],
    "length": [0.75, 1.25, 1.5],
    "power": [0.6, 0.9, 1],
    "kin": [0, 0.6, 1],
    "whole": [0.25, 0.75],
}

Part = tuple[list[tuple[str, str]], np.ndarray]


def tuning_parts(folder: str) -> list[Part]:
    *whole, semeval = (load(f"tuning-{name}", folder) for name in ("sick", "semrel", "sts2012"))
    parts = [(each.pairs, np.asarray(each.gold)) for each in whole]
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("space", help="a space built with --preset best")
    parser.add_argument("--data", required=True, help="a folder filled by fetch-data")
    arguments = parser.parse_args()
    rows, parts = keeping_analyses(parts_of(arguments.space)), tuning_parts(arguments.data)
    for name in METHODS:
        print(f"{criterion(Composer(rows, name, {}), parts):.2f}  {name}", flush=True)
    composer = Composer(rows, "auto", {})
    for setting, values in RIVALS.items():
        for value in values:
            match = partial(auto, recipe=replace(AUTO, **{setting: value}))
            composer.method = replace(composer.method, match=match)
            print(f"{criterion(composer, parts):.2f}  auto, with {setting} {value}", flush=True)


if __name__ == "__main__":
    sys.exit(guarded(main))
