"""Work that is timed as a process of its own: `python jobs.py JOB ARGUMENT...`.

Each job imports only what it needs, as start-up counts.
"""

import json
import statistics
import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

QUERIES = 20


def read_with_wiki_corpus(dump: str, processes: str) -> None:
    from gensim.corpora import WikiCorpus

    # An empty dictionary spares gensim a second pass.
    corpus = WikiCorpus(dump, processes=int(processes), dictionary={})
    print(sum(map(len, corpus.get_texts())), "tokens")


def count_with_scipy(ids: str, out: str) -> None:
    """X.T @ X of the sentence-by-word matrix, for the wanted rows and columns alone."""
    import numpy as np
    from scipy.sparse import csr_array

    tokens, sentences, targets, contexts = (
        np.load(Path(ids, f"{name}.npy")) for name in ("tokens", "sentences", "targets", "contexts")
    )
    offsets = sentences.astype(np.int32) if len(tokens) < 2**31 else sentences
    bags = csr_array((np.ones(len(tokens), np.int32), tokens, offsets))
    bags.sum_duplicates()
    counts = bags[:, targets].T.tocsr() @ bags[:, contexts]
    # An occurrence is not its own context.
    both, *cells = np.intersect1d(targets, contexts, return_indices=True)
    counts[cells[0], cells[1]] -= bags.sum(axis=0)[both].astype(np.int32)
    Path(out).mkdir()
    for name in ("data", "indices", "indptr"):
        np.save(Path(out, name), getattr(counts, name))


def time_queries(space: str, among: str, name: str) -> None:
    """Words from the whole range of frequencies. The first query also maps the files."""
    from phrasespace import Space

    opened = Space.load(space)
    rows, seconds = opened.parts, []
    for index in range(QUERIES + 1):
        word = rows.keys.key(rows.keys.word_count * index // (QUERIES + 1))
        started = time.perf_counter()
        opened.neighbours(word, among=among)
        seconds.append(time.perf_counter() - started)
    first, *later = seconds
    timed = {"first": first, "median": statistics.median(later), "slowest": max(later)}
    print(json.dumps({f"{name}: the {which}": value for which, value in timed.items()}))


def time_composing(space: str, data: str) -> None:
    """CPU seconds a sentence. A first batch also fetches its words, as TF-IDF's fit finds them."""
    from gensim.utils import simple_preprocess
    from sklearn.feature_extraction.text import TfidfVectorizer

    from corpora.datasets import expand, load_all
    from phrasespace import Space

    sets = load_all(expand("sts"), data)
    texts = [text for each in sets for pair in each.pairs for text in pair]
    keyed, opened = Space.load(space).to_gensim(), Space.load(space)

    def mean_vector(text: str) -> object:
        return keyed.get_mean_vector(simple_preprocess(text) or ["a"])

    jobs: dict[str, Callable[[], object]] = {
        "compose, the first batch": lambda: opened.compose(texts),
        "compose, a batch": lambda: opened.compose(texts),
        "TF-IDF, a batch": lambda: TfidfVectorizer().fit_transform(texts),
        "compose, one a call": lambda: deque(map(opened.compose, texts), 0),
        "gensim, one a call": lambda: deque(map(mean_vector, texts), 0),
    }
    seconds = {}
    for name, job in jobs.items():
        started = time.process_time()
        job()
        seconds[name] = (time.process_time() - started) / len(texts)
    print(json.dumps(seconds))


JOBS: dict[str, Callable[..., None]] = {
    "wiki-corpus": read_with_wiki_corpus,
    "scipy": count_with_scipy,
    "queries": time_queries,
    "compose": time_composing,
}

if __name__ == "__main__":
    JOBS[sys.argv[1]](*sys.argv[2:])
