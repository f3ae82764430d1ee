"""A space beside a trained sentence model: `python supervised.py OUT SPACE DATA COLLECTIONS`."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from retrieval import K, cisi, cranfield, ndcg
from sentence_transformers import SentenceTransformer
from tabulate import tabulate

from corpora.datasets import load
from phrasespace import Space, build, evaluate
from pipeline.console import guarded

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_SETS = {"sts mean": "19 STS sets", "stsb": "STS Benchmark", "sick": "SICK"}


def compare(out: Path, path: Path, data: Path, collections: Path) -> None:
    space, model = Space.load(path), SentenceTransformer(MODEL, device="cpu")
    encoders: dict[str, Callable[[list[str]], np.ndarray]] = {
        "embed": lambda texts: space.compose(texts, method="embed"),
        "supervised": lambda texts: model.encode(texts, show_progress_bar=False),
    }
    table: dict[str, dict[str, float]] = defaultdict(dict)
    texts = list(dict.fromkeys(text for pair in load("stsb", data).pairs for text in pair))
    for name, encode in encoders.items():
        encode(["Each system loads what it needs before it is timed."])
        started = time.perf_counter()
        encode(texts)
        table[name]["texts a second"] = len(texts) / (time.perf_counter() - started)
    how = {"methods": ["auto", "embed"], "sentence_model": MODEL, "mean": True, "resamples": 0}
    for row in evaluate(space, ["sts", "stsb", "sick"], data=data, **how):  # type: ignore[arg-type]
        if row["dataset"] in _SETS:
            table[row["method"]][_SETS[row["dataset"]]] = row["pearson"]
    for title, read in ("Cranfield", cranfield), ("CISI", cisi):
        texts, queries, relevant = read(collections)
        records = ({"text": text, "place": place} for place, text in enumerate(texts))
        own = build(texts=records, out=out / title, preset="best", quiet=True)
        found = {"retrieve": [[it.document["place"] for it in q] for q in own.retrieve(queries, K)]}
        for name, encode in encoders.items():
            vectors = encode(texts)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
            found[name] = np.argsort(-encode(queries) @ vectors.T)[:, :K].tolist()
        for name, ranked in found.items():
            table[name][title] = float(np.mean([ndcg(ranked[q], relevant[q]) for q in relevant]))
    rows = [{"system": name, **figures} for name, figures in table.items()]
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))


if __name__ == "__main__":
    sys.exit(guarded(lambda: compare(*map(Path, sys.argv[1:]))))
