"""`retrieve` beside bm25s, with its English stop words and Snowball stems.

`python scripts/benchmarking/retrieval.py relevance OUT COLLECTIONS [SPACE]` prints nDCG@10.
`python scripts/benchmarking/retrieval.py speed OUT PROSE...` prints CPU seconds a query, as JSON.
"""

import json
import os
import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import bm25s
import numpy as np
import Stemmer
from tabulate import tabulate

from corpora.errors import InputError
from corpora.files import read_lines
from phrasespace import Space, build
from pipeline.console import guarded

DOCUMENTS, QUERIES, K = 100_000, 300, 10


class Collection(NamedTuple):
    """Documents and queries are numbered by their places, from 0."""

    texts: list[str]
    queries: list[str]
    relevant: dict[int, set[int]]


def cranfield(folder: Path) -> Collection:
    """A text starts with its title. The judgements number the queries by place, not by <num>."""
    texts, queries = (
        re.findall(rf"(?s)<{tag}>(.*?)</{tag}>", (folder / name).read_text("utf-8"))
        for name, tag in (("cran.all.1400.xml", "text"), ("cran.qry.xml", "title"))
    )
    relevant = defaultdict(set)
    for query, _, text, grade in np.loadtxt(folder / "cranqrel.trec.txt", int).tolist():
        if grade > 0:
            relevant[query - 1].add(text - 1)
    return Collection(_unwrapped(texts), _unwrapped(queries), relevant)


def cisi(folder: Path) -> Collection:
    """Documents and queries are their titles and abstracts."""
    texts, queries = (
        [
            " ".join(re.findall(r"(?ms)^\.[TW] *$(.*?)(?=^\.[A-Z] *$|\Z)", record))
            for record in re.split(r"(?m)^\.I \d+", (folder / name).read_text("utf-8"))[1:]
        ]
        for name in ("CISI.ALL", "CISI.QRY")
    )
    relevant = defaultdict(set)
    for query, text in np.loadtxt(folder / "CISI.REL", int, delimiter=",", usecols=(0, 1)).tolist():
        relevant[query - 1].add(text - 1)
    return Collection(_unwrapped(texts), _unwrapped(queries), relevant)


def _unwrapped(texts: list[str]) -> list[str]:
    return [" ".join(text.split()) for text in texts]


def ndcg(ranked: list[int], relevant: set[int]) -> float:
    gains = 1 / np.log2(np.arange(K) + 2)
    return gains[: len(ranked)] @ [at in relevant for at in ranked] / gains[: len(relevant)].sum()


def _bm25s(texts: list[str], backend: str = "numpy") -> Callable[[list[str]], list[list[int]]]:
    reading = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25(backend=backend)
    index.index(bm25s.tokenize(texts, **reading), show_progress=False)
    return lambda queries: index.retrieve(
        bm25s.tokenize(queries, **reading), k=K, show_progress=False
    ).documents.tolist()


def relevance(out: Path, folder: Path, other: Path | None = None) -> None:
    table: dict[str, dict[str, float]] = defaultdict(dict)
    for name, (texts, queries, relevant) in (
        ("Cranfield", cranfield(folder)),
        ("CISI", cisi(folder)),
    ):
        records = ({"text": text, "place": place} for place, text in enumerate(texts))
        space = build(texts=records, out=out / name, preset="best", jobs=1, quiet=True)
        found = [[hit.document["place"] for hit in hits] for hits in space.retrieve(queries, K)]
        systems = {"retrieve": found, "bm25s": _bm25s(texts)(queries)}
        if other:
            matches = Space.load(other).search(queries, texts, K)
            systems[f"search, with {other.name}"] = [[m.position for m in each] for each in matches]
        for system, ranked in systems.items():
            scores = [ndcg(ranked[query], relevant[query]) for query in sorted(relevant)]
            parts = {name: scores}
            if name == "Cranfield":
                parts |= {"its odd queries": scores[::2], "its even queries": scores[1::2]}
            table[system] |= {part: float(np.mean(own)) for part, own in parts.items()}
    rows = [{f"nDCG@{K}": system, **scores} for system, scores in table.items()]
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))


def speed(out: Path, *prose: Path) -> None:
    """The documents are paragraphs. A query is 2 to 12 running words of one."""
    files = (
        file for path in prose for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    )
    articles = (json.loads(line)["text"] for file in files for _, line in read_lines(file))
    paragraphs = (text for article in articles for text in article.split("\n"))
    texts = list(islice((text for text in paragraphs if 15 <= len(text.split()) <= 80), DOCUMENTS))
    if len(texts) < DOCUMENTS:
        raise InputError(f"The prose has under {DOCUMENTS:,} paragraphs. Name a larger corpus.")
    # Retrieval reads no word vectors.
    space = build(texts=texts, out=out / "space", dim=8, contexts=100, max_n=1, jobs=1, quiet=True)
    systems: dict[str, Callable[[list[str]], object]] = {
        "retrieve": space.retrieve,
        "with passages": lambda queries: space.retrieve(queries, passages=True),
        "bm25s": _bm25s(texts),
        "bm25s on numba": _bm25s(texts, "numba"),
    }
    rng, seconds = random.Random(0), {}
    for search in systems.values():
        search(texts[:10])
    for way, step in ("one a call", 1), ("in a batch", QUERIES):
        runs = (text.split()[3 : 3 + rng.randint(2, 12)] for text in rng.sample(texts, DOCUMENTS))
        # On numba, bm25s refuses a query of stop words alone.
        usable = (q for q in map(" ".join, runs) if bm25s.tokenize(q, show_progress=False).ids[0])
        queries = list(islice(usable, QUERIES))
        for system, search in systems.items():
            start = time.process_time()
            for first in range(0, QUERIES, step):
                search(queries[first : first + step])
            seconds[f"{system}, {way}"] = (time.process_time() - start) / QUERIES
    print(json.dumps(seconds))


if __name__ == "__main__":
    jobs: dict[str, Callable[..., None]] = {"relevance": relevance, "speed": speed}
    os.environ["PHRASESPACE_CACHE"] = str(Path(sys.argv[2], "cache"))
    sys.exit(guarded(lambda: jobs[sys.argv[1]](*map(Path, sys.argv[2:]))))
