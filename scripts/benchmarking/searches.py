"""Time the index against a pass over the tokens.

`python scripts/benchmarking/searches.py SPACE`
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from corpora.store.documents import TEXT_STEP
from corpora.store.postings import POSTINGS_STEP
from phrasespace import Space
from vectors.counting.occurrences import locate
from vectors.counting.targets import Ngrams
from vectors.parts import Parts, open_built

PHRASES = ["red tape", "cold war", "New York", "United States", "as a result of", "of the"]


def _milliseconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return 1000 * (time.perf_counter() - start)


def _scan(space: Parts, phrase: str) -> None:
    corpus = space.require_corpus("This benchmark")
    ids = [corpus.lexicon.lemmas.find(word) or 0 for word in space.analyse([phrase])[0]]
    for chunk in map(corpus.chunk, range(corpus.chunk_count)):
        list(locate(Ngrams.holding([ids]), chunk.tokens, chunk.sentences))


def main(path: Path) -> None:
    rows = open_built(path)
    assert rows.manifest
    space, files = Space(rows), rows.manifest.files
    for step in (TEXT_STEP, POSTINGS_STEP):
        size = sum(facts.size for name, facts in files.items() if f"/{step}/" in name)
        print(f"{step}: {size / rows.manifest.statistics.tokens:.2f} bytes a token")
    print("milliseconds: the first call, then the median of five")
    for phrase in PHRASES:
        jobs: dict[str, Callable[[], object]] = {
            "occurrences": partial(space.occurrences, phrase),
            "20 hits": partial(space.concordance, phrase, 20),
            "pass": partial(_scan, rows, phrase),
        }
        times = {name: [_milliseconds(job) for _ in range(6)] for name, job in jobs.items()}
        shown = (
            f"{name} {first:.1f}, {median(rest):.1f}" for name, (first, *rest) in times.items()
        )
        print(f"{phrase} ({space.occurrences(phrase):,}):", "; ".join(shown))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
