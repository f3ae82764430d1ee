"""What is set against what. A new comparison is one function and one line in the table."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from benchmarking.workbench import OUT, Comparison, Run, Word, Workbench, python
from corpora.errors import InputError, PhrasespaceError
from corpora.extras import require_extra
from corpora.store.arrays import map_array, save_arrays
from corpora.store.records import stage_record
from pipeline.stages import STAGES
from vectors.evaluation.baselines import MODELS, baseline_path
from vectors.evaluation.baselines.gensim_training import word_codes, write_corpus_file
from vectors.formats import load_vectors
from vectors.formats.describing import describe
from vectors.formats.selection import select
from vectors.formats.writer import write_npz
from vectors.parts import Parts
from vectors.space import parts_of

# Small enough for text2vec to take minutes, and at its default rate, which suits so few epochs.
_GLOVE_SETTINGS = {"dim": 50, "epochs": 5, "rate": 0.15}


def _tokenise(bench: Workbench) -> Comparison:
    """--until tokenise on the dump, against one pass of gensim's WikiCorpus"""
    ours = bench.build("tokenise the dump", bench.dump, "--until", "tokenise")
    return _against(ours, _wiki_corpus(bench))


def _extract(bench: Workbench) -> Comparison:
    """extract on the dump, against WikiExtractor"""
    if not find_spec("wikiextractor"):
        raise InputError("WikiExtractor is not installed. Run: pip install wikiextractor")
    ours = python("phrasespace", "extract", bench.dump, "--jobs", bench.cores)
    options = ("--no-templates", "--json", "--quiet", "--processes", str(bench.cores), "-o", OUT)
    theirs = python("wikiextractor.WikiExtractor", bench.dump, *options)
    return _against(Run("extract", ours, bench.cores), Run("WikiExtractor", theirs, bench.cores))


def _build(bench: Workbench) -> Comparison:
    """the default build of the dump, against gensim's pass, lbzip2 and bzip2"""
    ours = bench.build("build the dump", bench.dump)
    peers = [_wiki_corpus(bench)]
    # Testing an archive unpacks it, and spares the peer the writing.
    for program, *options in (["lbzip2", f"-n{bench.cores}"], ["bzip2"]):
        if not shutil.which(program):
            raise InputError(f"{program} is not installed. Install the system's package {program}.")
        peers.append(Run(program, [program, *options, "-t", bench.dump], bench.cores))
    bench.warm_up("paper")
    return Comparison([ours, *peers], [(ours.name, peer.name) for peer in peers])


def _count(bench: Workbench) -> Comparison:
    """the count stage on the prose, against scipy's X.T @ X, on one core each"""
    # No later stage bears on word counts, so the space to check them against is a cheap one.
    words: list[Word] = [*bench.prose, "--max-n", 1, "--dim", 8]
    ready = bench.prepare(bench.build("vocabulary", *words, "--until", "vocabulary"))
    space = bench.prepare(bench.build("counted space", *words, start_from=ready))
    ids = save_token_ids(space, bench.folder / "token-ids")

    def check(out: Path, printed: Path) -> dict[str, float]:
        require_same_counts(space, out)
        return {}

    ours = Run("count", python("pipeline.count", "-o", OUT, "--jobs", 1), 1, ready)
    return _against(ours, Run("scipy X.T @ X", _job("scipy", ids, OUT), 1, afterwards=check))


def _cores(bench: Workbench) -> Comparison:
    """the default build of the prose on all the cores, against one"""
    ours = bench.build("build the prose", *bench.prose)
    bench.warm_up("paper")
    return _against(ours, bench.build("build the prose on one core", *bench.prose, cores=1))


def _growth(bench: Workbench) -> Comparison:
    """each stage of the default build of --large, against that of the prose"""
    if not bench.large:
        raise InputError("This comparison reads a larger corpus too. Name one with --large.")

    def staged(name: str, *inputs: Path) -> Run:
        def recorded(out: Path, printed: Path) -> dict[str, float]:
            found = {stage: stage_record(next(out.glob(f"{stage}-*"))) for stage in STAGES}
            return {f"{name}, {stage}": each.seconds for stage, each in found.items() if each}

        return replace(bench.build(name, *inputs), afterwards=recorded)

    runs = [staged("prose", *bench.prose), staged("large", bench.large)]
    bench.warm_up("paper")
    parts = ["", *(f", {stage}" for stage in STAGES)]
    return Comparison(runs, [(f"large{part}", f"prose{part}") for part in parts])


def _skip_gram(bench: Workbench) -> Comparison:
    """--preset best, against gensim's skip-gram, both from the prose's stored tokens"""
    require_extra("gensim", "gensim", "This comparison")
    words: list[Word] = [*bench.prose, "--preset", "best"]
    tokens = bench.prepare(bench.build("tokens", *words, "--until", "tokenise"))
    ours = bench.build("best from tokens", *words, start_from=tokens)
    space = bench.prepare(replace(ours, name="space for skip-gram"))
    training = "skip-gram, training alone"

    def recorded(out: Path, printed: Path) -> dict[str, float]:
        record = load_vectors(baseline_path(out, "skip-gram")).training
        return {training: record["seconds"]}

    options = ("--models", "skip-gram", "--jobs", str(bench.cores), "-o", OUT)
    command = python("phrasespace", "baseline", space, *options)
    theirs = Run("skip-gram", command, bench.cores, afterwards=recorded)
    return Comparison([ours, theirs], [(ours.name, theirs.name), (ours.name, training)])


def _glove(bench: Workbench) -> Comparison:
    """GloVe on the best space's tokens, against R's text2vec; --work keeps both for evaluate"""
    if not shutil.which("Rscript"):
        raise InputError("This comparison needs Rscript, with the package text2vec, on the PATH.")
    space, text = bench.space("best"), bench.folder / "text"
    settings = {**MODELS["glove"].defaults, **_GLOVE_SETTINGS}
    flags = ["--models=glove", "-o", OUT, *(f"--{name}={each}" for name, each in settings.items())]
    sample = bench.prepare(bench.build("sample for GloVe", "--max-n", 1, "--dim", 8))
    bench.prepare(Run("GloVe warm-up", python("phrasespace", "baseline", sample, *flags), 1))
    own: Parts

    def ours_timed(out: Path, printed: Path) -> dict[str, float]:
        nonlocal own
        own = load_vectors(baseline_path(out, "glove"))
        if not text.exists():
            _save_coded_text(space, own.keys.word_count, text)
        record = own.training
        whole = np.array([record["seconds"], record["cpu_seconds"]])
        counting = np.array([record["counting_seconds"], record["counting_cpu_seconds"]])
        return _stage_times("GloVe", counting, whole - counting)

    def theirs_timed(out: Path, printed: Path) -> dict[str, float]:
        said, cells = json.loads(printed.read_bytes()), own.training["cells"]
        if said["cells"] != cells:
            raise PhrasespaceError(f"text2vec counted {said['cells']:,} cells, and we {cells:,}.")
        words = select(own)
        vectors = np.fromfile(out / "vectors.bin").reshape(len(words.keys), -1).astype(np.float32)
        with open(out / "text2vec.npz", "wb") as file:
            write_npz(file, words.keys, [vectors], describe(words))
        return _stage_times("text2vec", said["counting"], said["fitting"])

    command = python("phrasespace", "baseline", space, *flags, "--jobs", bench.cores)
    ours = Run("GloVe", command, bench.cores, afterwards=ours_timed)
    numbers = (str(settings[name]) for name in ("dim", "window", "epochs", "rate"))
    command = ["Rscript", Path(__file__).with_name("text2vec.R"), text, OUT, *numbers, bench.cores]
    theirs = Run("text2vec", command, bench.cores, afterwards=theirs_timed)
    stages = ("", ", counting", ", fitting")
    return Comparison([ours, theirs], [(f"text2vec{stage}", f"GloVe{stage}") for stage in stages])


def _stage_times(name: str, counting: Any, fitting: Any) -> dict[str, float]:
    return {
        f"{name}, {stage}{clock}": float(seconds)
        for stage, times in (("counting", counting), ("fitting", fitting))
        for clock, seconds in zip(("", ", CPU"), times, strict=True)
    }


def _save_coded_text(space: Path, word_count: int, folder: Path) -> None:
    """Rare words stay in the text, as they keep their places in our windows."""
    rows = parts_of(space)
    corpus = rows.require_built("This benchmark").corpus
    every = len(corpus.lexicon.lemma_counts)
    folder.mkdir()
    write_corpus_file(corpus, every, 1, folder / "corpus.txt")
    (folder / "words.txt").write_text("\n".join(word_codes(every)[:word_count]) + "\n")


def _start_up(bench: Workbench) -> Comparison:
    """phrasespace --help, and phrasespace neighbours on the paper space"""
    query = python("phrasespace", "neighbours", bench.space("paper"), "new york")
    helping = python("phrasespace", "--help")
    return Comparison([Run("--help", helping, bench.cores), Run("neighbours", query, bench.cores)])


def _queries(bench: Workbench) -> Comparison:
    """neighbour queries on open spaces: best words, paper words, all paper rows"""
    runs = []
    for preset, among in (("best", "words"), ("paper", "words"), ("paper", "all")):
        name = f"queries among {preset} {among}"
        command = _job("queries", bench.space(preset), among, name)
        runs.append(Run(name, command, bench.cores, afterwards=_printed_seconds))
    return Comparison(runs)


def _compose(bench: Workbench) -> Comparison:
    """compose on the best space, over the STS sentences in --data, against TF-IDF and gensim"""
    require_extra("gensim", "gensim", "This comparison")
    if not bench.data:
        raise InputError("Name a folder that `phrasespace fetch-data` filled, with --data.")
    command = _job("compose", bench.space("best"), bench.data)
    ratios = [(f"compose, {which} batch", "TF-IDF, a batch") for which in ("the first", "a")]
    ratios.append(("compose, one a call", "gensim, one a call"))
    return Comparison([Run("composing", command, 1, afterwards=_printed_seconds)], ratios)


def _retrieve(bench: Workbench) -> Comparison:
    """a query over 100,000 paragraphs of the prose, in JSON lines, against bm25s"""
    run = Run("retrieval", _retrieval("speed", *bench.prose), 1, afterwards=_printed_seconds)
    ways, peers = ("one a call", "in a batch"), ("bm25s", "bm25s on numba")
    ratios = [(f"retrieve, {way}", f"{peer}, {way}") for peer in peers for way in ways]
    ratios += [(f"with passages, {way}", f"retrieve, {way}") for way in ways]
    bench.warm_up("paper")
    return Comparison([run], ratios)


def _relevance(bench: Workbench) -> Comparison:
    """nDCG@10 on --collections: of retrieve, of bm25s, and of search with any --best space"""
    if not bench.collections:
        raise InputError("Name the folder of Cranfield's and CISI's files with --collections.")
    command = _retrieval(
        "relevance", bench.collections, *filter(None, [bench.given_spaces["best"]])
    )
    return Comparison([Run("relevance", command, bench.cores, is_shown=True)])


def _supervised(bench: Workbench) -> Comparison:
    """the best space beside all-MiniLM-L6-v2: scores on --data and --collections, and speed"""
    require_extra("sentence_transformers", "transformers", "This comparison")
    if not (bench.data and bench.collections):
        raise InputError("Name the sets' folder with --data, and Cranfield's with --collections.")
    inputs = bench.space("best"), bench.data, bench.collections
    command: list[Word] = [sys.executable, Path(__file__).with_name("supervised.py"), OUT, *inputs]
    return Comparison([Run("supervised", command, bench.cores, is_shown=True)])


def _compile(bench: Workbench) -> Comparison:
    """numba's first compilation: the built-in sample's build, with and without its cache"""
    bench.warm_up("paper")
    cold = replace(bench.build("build the sample, compiling"), compiles=True)
    return _against(bench.build("build the sample"), cold)


COMPARISONS: dict[str, Callable[[Workbench], Comparison]] = {
    "tokenise": _tokenise,
    "extract": _extract,
    "build": _build,
    "count": _count,
    "cores": _cores,
    "growth": _growth,
    "skip-gram": _skip_gram,
    "glove": _glove,
    "start-up": _start_up,
    "queries": _queries,
    "compose": _compose,
    "retrieve": _retrieve,
    "relevance": _relevance,
    "supervised": _supervised,
    "compile": _compile,
}


def _against(ours: Run, theirs: Run) -> Comparison:
    return Comparison([ours, theirs], [(theirs.name, ours.name)])


def _wiki_corpus(bench: Workbench) -> Run:
    require_extra("gensim", "gensim", "This comparison")
    return Run("gensim WikiCorpus", _job("wiki-corpus", bench.dump, bench.cores), bench.cores)


def _job(*words: Word) -> list[Word]:
    return [sys.executable, Path(__file__).with_name("jobs.py"), *words]


def _retrieval(job: str, *words: Word) -> list[Word]:
    if not (find_spec("bm25s") and find_spec("Stemmer")):
        raise InputError("This comparison needs bm25s. Run: pip install -e '.[benchmark]'")
    return [sys.executable, Path(__file__).with_name("retrieval.py"), job, OUT, *words]


def _printed_seconds(out: Path, printed: Path) -> dict[str, float]:
    return json.loads(printed.read_bytes())


def save_token_ids(space: Path, folder: Path) -> Path:
    rows = parts_of(space)
    corpus = rows.require_built("This benchmark").corpus
    chunks = [corpus.chunk(index) for index in range(corpus.chunk_count)]
    folder.mkdir()
    save_arrays(
        folder,
        tokens=np.concatenate([chunk.tokens for chunk in chunks]),
        sentences=np.concatenate([[0], *(c.first_token + c.sentences[1:] for c in chunks)]),
        targets=np.array(
            [corpus.lexicon.lemmas.find(rows.keys.key(row)) for row in range(rows.keys.word_count)]
        ),
        contexts=np.array(
            [corpus.lexicon.lemmas.find(context) for context in rows.vectors.contexts]
        ),
    )
    return folder


def require_same_counts(space: Path, folder: Path) -> None:
    from scipy.sparse import csr_array

    rows = parts_of(space)
    ours = rows.vectors.sparse(np.arange(rows.keys.word_count), "counts")
    arrays = tuple(np.array(map_array(folder, name)) for name in ("data", "indices", "indptr"))
    if differing := (csr_array(arrays, shape=ours.shape) - ours).count_nonzero():
        raise PhrasespaceError(f"scipy's counts differ from ours in {differing:,} cells.")
