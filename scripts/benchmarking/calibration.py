"""Whether intervals cover, and tests reject, as often as they claim."""

import argparse
import json
import logging
import lzma
import random
import re
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import bootstrap, spearmanr

from phrasespace import Space, build

_PRESETS = ("paper", "best")
_CORPORA, _WORDS_IN_EACH, _PAIRS, _HALVES = 6, 1_030_000, 300, 8
_SWAPS = ["tax army", "school treaty", "land health", "bank family", "trade justice"]

Records = list[dict[str, Any]]


def _read(*paths: Path) -> Records:
    return [
        json.loads(line)
        for path in paths
        for line in lzma.decompress(path.read_bytes()).splitlines()
    ]


def _spaces(texts: Records, out: Path, **settings: Any) -> list[Space]:
    first = build(texts=texts, out=f"{out}-{_PRESETS[0]}", max_n=1, quiet=True, **settings)
    source = first.parts.name
    return [first, build(source=source, out=f"{out}-best", preset="best", max_n=1, quiet=True)]


def _disjoint(records: Records) -> Iterator[Records]:
    random.Random(0).shuffle(records)
    owners = np.cumsum([len(each["text"].split()) for each in records]) // _WORDS_IN_EACH
    return ([records[at] for at in np.flatnonzero(owners == it)] for it in range(_CORPORA))


def coverage(prose: Path, scratch: Path) -> None:
    corpora = _disjoint(_read(*sorted(prose.glob("*.xz"))[3::3]))
    built = [_spaces(texts, scratch / f"part{n}") for n, texts in enumerate(corpora)]
    for preset, spaces in zip(_PRESETS, zip(*built, strict=True), strict=True):
        frequent = set.intersection(*(set(space.keys[:1000]) for space in spaces))
        rng = random.Random(0)
        words = rng.sample(sorted(frequent), 120)
        pairs = [(a, b) for a, b in (rng.sample(words, 2) for _ in range(_PAIRS))]
        rows = [
            [(it["similarity"], it["high"] - it["low"]) for it in each.estimate(pairs)]
            for each in spaces
        ]
        inside = [
            abs(a[0] - b[0]) <= np.hypot(a[1], b[1]) / 2
            for one, other in combinations(rows, 2)
            for a, b in zip(one, other, strict=True)
        ]
        print(f"{preset}: differences within the intervals: {np.mean(inside):.1%}")


def false_alarms(speeches: Path, scratch: Path) -> None:
    records = _read(speeches)
    for half in range(_HALVES):
        chosen = random.Random(half).sample(range(len(records)), len(records) // 2)
        for number, record in enumerate(records):
            record[f"half{half}"] = int(number in chosen)
    spaces = _spaces(records, scratch / "halves")
    for preset, space in zip(_PRESETS, spaces, strict=True):
        lists = [space.compare(by=f"half{half}", k=None) for half in range(_HALVES)]
        share = np.mean([it["p"] < 0.05 for rows in lists for it in rows if it["frequency"] >= 100])
        passing = sum(it["q"] < 0.05 for rows in lists for it in rows)
        print(f"{preset}: compare has p < .05 for {share:.1%}, and q < .05 for {passing} in all")
    lists = [spaces[0].keywords(f"half{half} = 1", None) for half in range(_HALVES)]
    seen = [it for rows in lists for it in rows if it["frequency"] + it["other_frequency"] >= 100]
    by_tokens = np.mean([abs(it["log_likelihood"]) > 3.841 for it in seen])
    by_documents = np.mean([it["p"] < 0.05 for it in seen])
    print(f"keywords has p < .05 for {by_documents:.1%}; G² for {by_tokens:.1%}")

    swaps = {a: b for pair in map(str.split, _SWAPS) for a, b in (pair, pair[::-1])}
    forms = {
        form: b
        for a, b in swaps.items()
        for form in spaces[0].frequencies(a)[0]["forms"].split("|")
    }
    for record in (each for each in records if each["half0"]):
        record["text"] = re.sub(r"\w+", lambda it: forms.get(it[0].lower(), it[0]), record["text"])
    for preset, space in zip(_PRESETS, _spaces(records, scratch / "swapped"), strict=True):
        found = sum(it["key"] in swaps and it["q"] < 0.05 for it in space.compare(by="half0"))
        print(f"{preset}: swapped words among the first twenty, with q < .05: {found}")


def graded_change(folder: Path, scratch: Path) -> None:
    for language, code in {"english": "en", "german": "de"}.items():
        texts = [
            {"period": period, "text": line}
            for period in ("early", "late")
            for line in lzma.decompress((folder / language / f"{period}.txt.xz").read_bytes())
            .decode()
            .splitlines()
        ]
        lines = (folder / language / "graded.tsv").read_text("utf-8").splitlines()
        words, grades = zip(*(line.split("\t") for line in lines), strict=True)
        spaces = _spaces(texts, scratch / language, pretokenised=True, language=code)
        for preset, space in zip(_PRESETS, spaces, strict=True):
            changes = [it["change"] for it in space.compare(by="period", words=words, k=1)]
            both = np.array(changes), np.array(grades, float)
            how = {"paired": True, "n_resamples": 1000, "method": "percentile", "random_state": 0}
            low, high = bootstrap(both, lambda a, b: spearmanr(a, b)[0], **how).confidence_interval
            rho = spearmanr(*both)[0]
            print(f"{preset}, {language}: Spearman {rho:.2f} ({low:.2f} to {high:.2f})")


def resampling(speeches: Path, scratch: Path) -> None:
    from gensim.models import Word2Vec

    space = _spaces(records := _read(speeches), scratch / "speeches")[1]
    texts = [space.parts.analyser.analyse(record["text"].split(". ")) for record in records]
    started = time.perf_counter()
    for seed in range(10):
        drawn = random.Random(seed).choices(texts, k=len(texts))
        Word2Vec([words for text in drawn for words in text], sg=1, workers=2, seed=seed)
    trained = time.perf_counter()
    space.estimate([("war", "peace")])
    ours = time.perf_counter() - trained
    print(f"ten skip-gram resamples: {trained - started:.0f} s; ours: {ours:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("prose", "speeches", "change"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument(
        "--gensim", type=Path, metavar="SPEECHES", help="time resampling by training"
    )
    parser.add_argument("-o", "--scratch", type=Path, required=True)
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    jobs = coverage, false_alarms, graded_change, resampling
    for job, path in zip(
        jobs, (given.prose, given.speeches, given.change, given.gensim), strict=True
    ):
        if path:
            job(path, given.scratch)


if __name__ == "__main__":
    main()
