"""Tags and dependencies: how `tokenise` stores them, and how `vocabulary` chooses among them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.readers.shards import Shard
from corpora.store.arrays import map_array, save_arrays
from corpora.store.corpus import Corpus
from corpora.store.lexicon import LEXICON_STEP
from corpora.text.annotations import require_few
from pipeline.settings import Settings
from pipeline.stages.base import Job, Result, Step, chunk_count
from vectors.counting import MOST_COLUMNS
from vectors.counting.targets import positions_of
from vectors.store.vocabulary import DEPENDENCIES_STEP

_Names = Mapping[str, Sequence[str]]


def _no_tags(corpus: str) -> InputError:
    return InputError(
        f"--pos needs parts of speech, but there are none in {corpus}. Give a tagged corpus, as "
        "CoNLL-U, VRT or TEI, or leave out --pos."
    )


def _no_heads(corpus: str) -> InputError:
    return InputError(
        f"Dependency contexts need a parsed corpus, but no word has a head in {corpus}. Give "
        "CoNLL-U with HEAD and DEPREL, as a parser writes it, or choose another kind of context."
    )


def require_annotated(shards: Sequence[Shard], settings: Settings, corpus: str) -> None:
    """Refuse before any text is read, if the plan knows the formats and none of them will do."""
    from corpora.readers.formats import FORMATS

    sources = [span.source for shard in shards for span in shard.spans]
    known = [FORMATS[source.format] for source in sources if source and source.format in FORMATS]
    if not sources or len(known) < len(sources):
        return
    formats = {name for format in known for name in format.names}
    if settings.counts_dependencies and "conllu" not in formats:
        raise _no_heads(corpus)
    if settings.pos and not formats & {"conllu", "vrt", "tei"}:
        raise _no_tags(corpus)


def merged_names(shards: Sequence[_Names], settings: Settings, corpus: str) -> Result:
    """All tags and all relations, in order. The first of each is the empty one."""
    merged = {}
    for kind in ("tags", "relations"):
        merged[kind] = sorted({"", *(name for names in shards for name in names[kind])})
        require_few(len(merged[kind]) - 1, kind)
    if settings.pos and merged["tags"] == [""]:
        raise _no_tags(corpus)
    return merged


def token_annotations(
    job: Job, shard: int, origins: np.ndarray, lengths: np.ndarray
) -> dict[str, np.ndarray]:
    """Those that the corpus has, for each token of a shard.

    `origins` number the scanned sentences that --dedupe left, and `lengths` are theirs, in tokens.
    """
    folder, merged = job.output("scan", shard), job.result(LEXICON_STEP)
    kinds = [kind for kind, names in merged.items() if names[1:]]
    if not kinds:
        return {}
    sentences = map_array(folder, "annotated_sentences")
    taken = np.repeat(np.isin(sentences, origins), map_array(folder, "annotated_sizes"))
    places = np.repeat(np.isin(origins, sentences), lengths)

    def spread(values: np.ndarray) -> np.ndarray:
        whole = np.zeros(len(places), values.dtype)
        whole[places] = values[taken]
        return whole

    found = {"heads": spread(map_array(folder, "heads"))} if "relations" in kinds else {}
    for kind in kinds:
        number_of = {name: number for number, name in enumerate(merged[kind])}
        own = [number_of[name] for name in job.result("scan", shard)["names"][kind]]
        numbers = np.array(own, np.min_scalar_type(len(number_of) - 1))
        found[kind] = spread(numbers[map_array(folder, kind)])
    return found


def require_contexts(corpus: Corpus, settings: Settings) -> None:
    """That the corpus has what each kind of context needs."""
    if settings.counts_dependencies:
        corpus.require_documents("Counting dependencies")
        if not corpus.lexicon.relations[1:]:
            raise _no_heads("this corpus")
    if settings.counts_documents:
        corpus.require_documents("Counting by document")
        if (count := corpus.statistics.documents) > MOST_COLUMNS:
            raise InputError(
                f"Each document would be a column, and the corpus has {count:,}, but the most is "
                f"{MOST_COLUMNS:,}. Choose among them with --where, as in --where "
                f"'number<{MOST_COLUMNS}', or join short texts into longer ones."
            )


def dependency_steps(settings: Settings) -> list[Step]:
    steps = [Step("links", _links, chunk_count), Step(DEPENDENCIES_STEP, _choose, keep=True)]
    return steps if settings.counts_dependencies else []


def _links(job: Job, index: int, out: Path) -> None:
    from vectors.counting.dependencies import tally_links

    built = job.built()
    codes, counts = tally_links(built.corpus.chunk(index), positions_of(built.vocabulary.contexts))
    save_arrays(out, codes=codes, counts=counts)


def _choose(job: Job, _: int, out: Path) -> None:
    """The most frequent links to context words. Ties go by the word's rank, then the relation."""
    folders = [job.output("links", index) for index in range(chunk_count(job))]
    codes, totals = _added(folders)
    if not len(codes):
        raise InputError(
            "No dependency has a context word at either end. Lower --skip-top, or add "
            "--stop-contexts."
        )
    save_arrays(out, codes=codes[np.argsort(-totals, kind="stable")[: job.settings.contexts]])


def _added(folders: Iterable[Path]) -> tuple[np.ndarray, np.ndarray]:
    """One chunk at a time, so that memory follows the distinct links alone."""
    codes, totals = np.zeros((2, 0), np.int64)
    for folder in folders:
        more = map_array(folder, "codes")
        new = more[~np.isin(more, codes, assume_unique=True, kind="sort")]
        places = codes.searchsorted(new)
        codes, totals = np.insert(codes, places, new), np.insert(totals, places, 0)
        totals[codes.searchsorted(more)] += map_array(folder, "counts")
    return codes, totals
