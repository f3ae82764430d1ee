"""Stage 1: from the inputs to a stream of word ids, with the tables of forms and lemmas.

Each shard is cut into pieces, and only the distinct pieces are analysed. Work across shards is
divided by hash, so that equal things meet in one unit. Only a unit that runs imports the
readers and numba.
"""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np

from corpora.document import Document
from corpora.errors import InputError
from corpora.fields import Evidence, FieldType
from corpora.readers.faults import ReadReport
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Shard
from corpora.text import MAX_SENTENCE_TOKENS, TextRules, stop_words
from corpora.text.annotations import Annotations
from corpora.text.languages import WITHOUT_SPACES, language_code, language_name, likelier_language
from corpora.text.lemmas import require_lemmatiser
from corpora.text.packed import PackedStrings, offsets_of
from pipeline.settings import Settings
from pipeline.stages.annotations import merged_names, require_annotated, token_annotations
from pipeline.stages.base import MB, Job, Result, Stage, Step
from pipeline.stages.sources import installed_versions, unchanging
from vectors.store.arrays import StageFiles, map_array, save_arrays
from vectors.store.documents import FIELD_FILES, TEXT_FILES, TEXT_STEP, DocumentWriter
from vectors.store.layout import UNIT_RECORD, require_inside
from vectors.store.lexicon import LEXICON_STEP, save_lexicon, save_pairs
from vectors.store.postings import POSTINGS_STEP, segment_bounds, write_segment
from vectors.store.records import InputFile, typed
from vectors.store.strings import map_packed, save_packed
from vectors.store.tokens import CHUNK_SIZE, INDEX_STEP, STREAM_STEP, Chunk, TokenStore, list_chunks

_BUCKETS = 64
PIECES_A_UNIT = 400_000
FEW_PIECES = 30_000  # less work than loading a second lemmatiser
PARAGRAPHS_A_UNIT = 2_000_000
_INPUTS_NAMED = 3
_FORMS_THAT_TELL = 1000
_RAREST_THAT_TELLS = 10**6  # once in so many tokens


def _plan(job: Job, index: int, out: Path) -> Result:
    """Divide the inputs into shards, and settle the rules that their text is read by."""
    from corpora.readers.shard_plan import plan_shards

    options = _read_options(job.settings)
    if job.settings.language:  # refuse before any input is unpacked
        _rules(job.settings, job.settings.language)
    with unchanging(job.inputs):
        planned = plan_shards([file.path for file in job.inputs], options, out, job.cores)
    require_annotated(planned.shards, job.settings, _named(job.inputs))
    try:
        rules = _rules(job.settings, job.settings.language or planned.language or "en")
    except InputError as error:
        if not planned.language:
            raise
        raise InputError(
            f"{planned.declared_in} declares its language as {planned.language!r}; if that is "
            f"wrong, give --language. {error}"
        ) from None
    return {"rules": asdict(rules), "shards": msgspec.to_builtins(planned.shards)}


def _read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(
        text_fields=tuple(settings.text_fields),
        lines=settings.lines,
        encoding=settings.encoding,
        on_error=settings.on_error,
        pretokenised=settings.pretokenised,
        format=settings.format,
        templates=tuple(settings.templates),
        language=settings.language,
    )


def _planned_rules(job: Job) -> TextRules:
    """For a unit that applies them, which may run days later or on another host."""
    for name, found in installed_versions(job.settings).items():
        if found != (wanted := job.versions.get(name)):
            raise InputError(
                f"This build was begun with {name} {wanted}, but a worker has {found}. Install one "
                "version on every machine, then run the same command again."
            )
    return TextRules(**{**job.result("plan")["rules"], "lemmas": job.settings.lemmas or ()})


def _shard_count(job: Job) -> int:
    return len(job.result("plan")["shards"])


def _rules(settings: Settings, language: str) -> TextRules:
    code = language_code(language)
    if code in WITHOUT_SPACES and not settings.pretokenised:
        raise InputError(
            f"The language {code!r} is written without spaces, so its words cannot be found here. "
            "Split the text with a word segmenter (`phrasespace extract` gives a dump's prose), "
            "save one sentence a line with spaces between the words, and use --pretokenised."
        )
    rules = TextRules(
        code, settings.lemmatiser, settings.keep_case, settings.pretokenised, pos=settings.pos
    )
    checks: list[Callable[[], object]] = [partial(require_lemmatiser, rules)]
    if settings.stopwords is None:  # wanted only by the next stage, but that may be hours away
        checks.append(partial(stop_words, code))
    problems = []
    for check in checks:
        try:
            check()
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError(" ".join(problems))
    return rules


def _piece_partitions(job: Job) -> int:
    pieces = _total(job, "pieces")
    return 1 if pieces <= FEW_PIECES else max(2, _partitions(pieces, PIECES_A_UNIT))


def _paragraph_partitions(job: Job) -> int:
    return _partitions(_total(job, "paragraphs"), PARAGRAPHS_A_UNIT)


def _stretch(bucket_starts: np.ndarray, partition: int, partitions: int) -> slice:
    """Where a partition lies among a shard's items, which are sorted by bucket."""
    width = _BUCKETS // partitions
    return slice(*bucket_starts[[partition * width, (partition + 1) * width]].tolist())


def _shard_part(folder: Path, name: str, shard: int) -> np.ndarray:
    """One shard's share of an array that a partition wrote for all shards."""
    start, stop = map_array(folder, "shard_starts")[shard : shard + 2]
    return map_array(folder, name)[start:stop].copy()


def _total(job: Job, name: str) -> int:
    return sum(job.result("scan", shard)[name] for shard in range(_shard_count(job)))


def _partitions(items: int, items_a_unit: int) -> int:
    """A power of two, which shares the buckets evenly."""
    return min(_BUCKETS, 1 << (items // items_a_unit).bit_length())


def _scan(job: Job, index: int, out: Path) -> Result:
    """Read one shard into a stream of piece numbers, with its own table of pieces."""
    from corpora.readers.shard_reader import read_shard
    from corpora.text.pieces import scan_documents

    report, kept = ReadReport(), DocumentWriter(keeps_text=True)
    shard = typed(job.result("plan")["shards"][index], Shard, job.output("plan"))
    annotations = Annotations(rules := _planned_rules(job))

    def keep(document: Document, written: list[str]) -> None:
        fields = document.fields or {}
        kept.add({**fields, "title": document.title} if document.title else fields, written)
        annotations.add(document, len(written))

    with unchanging(_files_of(shard, job)):
        documents = read_shard(shard, _read_options(job.settings), job.output("plan"), report)
        scanned = scan_documents(documents, rules, job.settings.dedupe, keep=keep)
    kept.save(out)
    save_arrays(out, **annotations.arrays)
    _save_pieces(out, scanned.pieces, scanned.stream)
    save_packed(out, "contractions", PackedStrings.of(scanned.contractions))
    save_arrays(out, contraction_counts=np.array(list(scanned.contractions.values()), np.int64))
    if job.settings.dedupe:
        order, starts = _by_bucket(scanned.paragraph_hashes)
        save_arrays(
            out,
            paragraph_sizes=scanned.paragraph_sizes,
            paragraph_order=order,
            paragraph_hashes=scanned.paragraph_hashes[order],
            paragraph_buckets=starts,
        )
    return {
        "documents": len(kept),
        "names": annotations.names,
        "fields": kept.evidence(),
        "pieces": len(scanned.pieces),
        "paragraphs": len(scanned.paragraph_sizes),
        "report": report.to_json(),
    }


def _compilations(job: Job) -> list[Callable[[], object]]:
    from corpora.text.pieces import compilations

    shards = typed(job.result("plan")["shards"], list[Shard], job.output("plan"))
    formats = {span.source.format for shard in shards for span in shard.spans if span.source}
    if "mediawiki" not in formats:
        return compilations()
    from corpora.wikitext import cleaner

    return cleaner.compilations() + compilations()


def _files_of(shard: Shard, job: Job) -> list[InputFile]:
    """The plan may be a stranger's, so it may name only the build's own inputs."""
    plan, named = job.output("plan") / UNIT_RECORD, set(shard.files)
    require_inside(plan, shard.staged)
    files = [file for file in job.inputs if os.path.abspath(file.path) in named]
    if len(files) != len(named):
        raise InputError(
            f"{plan} names files that are not this build's inputs: the directory was moved, or is "
            f"someone else's. Delete {job.folder()}, then run the same command again."
        )
    return files


def _save_pieces(out: Path, pieces: PackedStrings, stream: np.ndarray) -> None:
    """The table is saved by bucket, so that a partition reads one stretch of it."""
    from corpora.text.pieces import count_pieces, word_hashes

    order, starts = _by_bucket(word_hashes(pieces))
    save_packed(out, "pieces", pieces.take(order))
    counts = count_pieces(stream, len(pieces))[order]
    save_arrays(out, stream=stream, piece_order=order, piece_buckets=starts, piece_counts=counts)


def _by_bucket(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that groups hashes by bucket, and where each bucket starts in it."""
    buckets = (hashes % _BUCKETS).astype(np.uint8)
    order = np.argsort(buckets, kind="stable").astype(np.int32)
    return order, offsets_of(np.bincount(buckets, minlength=_BUCKETS))


def _repeats(job: Job, index: int, out: Path) -> Result:
    """Mark each paragraph of one partition whose hash has come before."""
    partitions = _paragraph_partitions(job)
    hashes = [np.empty(0, np.uint64)]
    for shard in range(_shard_count(job)):
        folder = job.output("scan", shard)
        part = _stretch(map_array(folder, "paragraph_buckets"), index, partitions)
        hashes.append(map_array(folder, "paragraph_hashes")[part].copy())
    starts = offsets_of([len(part) for part in hashes[1:]])
    repeated = np.ones(starts[-1], bool)
    repeated[np.unique(np.concatenate(hashes), return_index=True)[1]] = False
    save_arrays(out, repeated=repeated, shard_starts=starts)
    return {"partitions": partitions}


def _dedupe(job: Job, index: int, out: Path) -> Result:
    """Write a shard's stream and counts again, without its repeated paragraphs."""
    from corpora.text.pieces import SENTENCE_END, count_pieces

    scanned = job.output("scan", index)
    order = map_array(scanned, "paragraph_order")
    repeated = np.empty(len(order), bool)
    repeated[order] = np.concatenate(
        [
            _shard_part(job.output("repeats", partition), "repeated", index)
            for partition in range(job.result("repeats", 0)["partitions"])
        ]
    )
    stream = map_array(scanned, "stream")
    sentence_starts = np.append(0, np.flatnonzero(stream == SENTENCE_END) + 1)
    sizes = map_array(scanned, "paragraph_sizes")
    starts = sentence_starts[offsets_of(sizes)]
    save_arrays(out, origins=np.flatnonzero(np.repeat(~repeated, sizes)))
    stream = stream[np.repeat(~repeated, np.diff(starts))]
    pieces = map_array(scanned, "piece_order")
    save_arrays(out, stream=stream, piece_counts=count_pieces(stream, len(pieces))[pieces])
    return {"repeated": int(repeated.sum())}


def _kept_output(job: Job, shard: int) -> Path:
    """The folder with the shard's final `stream` and `piece_counts`."""
    return job.output("dedupe" if job.settings.dedupe else "scan", shard)


def _analyse(job: Job, index: int, out: Path) -> Result:
    """Merge one partition of all shards' pieces, and find the words and lemmas of each, once."""
    from corpora.text.pieces import analyse_pieces

    partitions = _piece_partitions(job)
    pieces, counts = _merge_pieces(job, index, partitions, out)
    sizes, analysis = analyse_pieces(pieces.tolist(), counts, _planned_rules(job))
    arrays = analysis._asdict()
    for name in ("forms", "lemmas"):
        save_packed(out, name, arrays.pop(name))
    save_arrays(out, word_starts=offsets_of(sizes), **arrays)
    return {"partitions": partitions}


def _merge_pieces(
    job: Job, index: int, partitions: int, out: Path
) -> tuple[PackedStrings, np.ndarray]:
    """The distinct pieces and their counts. Saves which of them each shard's pieces are."""
    from corpora.text.interner import Interner

    interner = Interner()
    counts = np.zeros(0, np.int64)
    ids = []
    for shard in range(_shard_count(job)):
        folder = job.output("scan", shard)
        part = _stretch(map_array(folder, "piece_buckets"), index, partitions)
        ids.append(interner.add(map_packed(folder, "pieces").between(part.start, part.stop)))
        if len(counts) < len(interner):
            counts = np.append(counts, np.zeros(len(interner), np.int64))
        counts[ids[-1]] += map_array(_kept_output(job, shard), "piece_counts")[part]
    save_arrays(
        out,
        piece_ids=np.concatenate([np.empty(0, np.int32), *ids]),
        shard_starts=offsets_of(list(map(len, ids))),
    )
    return interner.strings(), counts[: len(interner)]


def _analysed_folders(job: Job) -> list[Path]:
    return [job.output("analyse", i) for i in range(job.result("analyse", 0)["partitions"])]


def _lexicon(job: Job, index: int, out: Path) -> Result:
    """Settle the lemmas by the whole corpus's frequencies, and number forms, lemmas and words."""
    from corpora.text.lexicon import Analysis, merge_analyses
    from corpora.text.spilled import Room

    parts = [
        Analysis(
            map_packed(folder, "forms"),
            map_packed(folder, "lemmas"),
            *(map_array(folder, name) for name in Analysis._fields[2:]),
        )
        for folder in _analysed_folders(job)
    ]
    save_lexicon(out, merge_analyses(parts, Room(job.folder())))
    save_arrays(out, partition_starts=offsets_of([len(part.counts) for part in parts]))
    save_pairs(out, "own_lemmas", job.settings.lemmas or ())
    save_pairs(out, "contractions", _contractions(job))
    names = [job.result("scan", shard)["names"] for shard in range(_shard_count(job))]
    return merged_names(names, job.settings, _named(job.inputs))


def _contractions(job: Job) -> Iterator[Sequence[str]]:
    """Each that a source splits, with its words and its frequency, the commonest last."""
    counts = Counter[str]()
    for folder in (job.output("scan", shard) for shard in range(_shard_count(job))):
        found = map_packed(folder, "contractions").tolist()
        counts.update(
            dict(zip(found, map_array(folder, "contraction_counts").tolist(), strict=True))
        )
    return ([*pair.split("\t"), str(count)] for pair, count in reversed(counts.most_common()))


def _stream(job: Job, index: int, out: Path) -> Result:
    """Rewrite one shard's stream as word ids, in chunks of whole sentences."""
    from corpora.text.pieces import expand_pieces

    kept = _kept_output(job, index)
    order = map_array(job.output("scan", index), "piece_order")
    words, spans = _piece_words(job, index, order)
    sizes = (spans[:, 1] - spans[:, 0])[order]
    total = int((sizes * map_array(kept, "piece_counts")).sum())
    tokens, ends = expand_pieces(map_array(kept, "stream"), spans, words, total)

    sentences, parts = _cut_long_sentences(np.diff(ends, prepend=0))
    origins = map_array(kept, "origins") if job.settings.dedupe else np.arange(len(parts))
    annotated = token_annotations(job, index, origins, np.diff(ends, prepend=0))
    origins = np.repeat(origins.astype(np.int32), parts)
    chunks = []
    for part, (first, last) in enumerate(pairwise(_chunk_bounds(sentences))):
        offsets = sentences[first : last + 1]
        own = slice(offsets[0], offsets[-1])
        more = {kind: each[own] for kind, each in annotated.items()}
        chunk = Chunk(tokens[own], offsets - offsets[0], 0, **more)
        chunks.append(chunk.save(out, part, origins[first:last]))
    _copy_scanned(FIELD_FILES, job, index, out)
    return {"chunks": chunks, "cut_sentences": int(np.count_nonzero(parts > 1))}


def _copy_scanned(prefix: str, job: Job, index: int, out: Path) -> None:
    for path in job.output("scan", index).glob(f"{prefix}*.npy"):
        shutil.copyfile(path, out / path.name)


def _piece_words(job: Job, shard: int, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The word ids of all the corpus's pieces, and the span among them of each of the shard's."""
    lexicon = job.output(LEXICON_STEP)
    bases = map_array(lexicon, "partition_starts")
    parts = []
    for folder, base in zip(_analysed_folders(job), bases[:-1], strict=True):
        ids = _shard_part(folder, "piece_ids", shard)
        parts.append(base + map_array(folder, "word_starts")[ids[:, None] + [0, 1]])
    spans = np.empty((len(order), 2), np.int64)
    spans[order] = np.concatenate(parts)
    return map_array(lexicon, "analysed_words"), spans


def _cut_long_sentences(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of sentences that are neither empty nor too long, and how many each one gave."""
    parts = -(-lengths // MAX_SENTENCE_TOKENS)
    cut = np.full(parts.sum(), MAX_SENTENCE_TOKENS)
    cut[np.cumsum(parts)[parts > 0] - 1] = (lengths[parts > 0] - 1) % MAX_SENTENCE_TOKENS + 1
    return offsets_of(cut), parts


def _chunk_bounds(sentences: np.ndarray) -> list[int]:
    """They part the sentences into runs of nearly equal size."""
    sizes = sentences + np.arange(len(sentences))
    count = -(-sizes[-1] // (CHUNK_SIZE - MAX_SENTENCE_TOKENS - 2))
    return np.unique(np.searchsorted(sizes, np.linspace(0, sizes[-1], count + 1))).tolist()


def _index(job: Job, index: int, out: Path) -> Result:
    """List the chunks in corpus order, and sum up what was read."""
    shards = range(_shard_count(job))
    streams = [job.result(STREAM_STEP, shard) for shard in shards]
    chunks, places, tokens = list_chunks([stream["chunks"] for stream in streams])

    reports = (ReadReport.from_json(job.result("scan", shard)["report"]) for shard in shards)
    report = sum(reports, ReadReport())
    try:
        report.check()
    except InputError as error:
        raise InputError(f"{_named(job.inputs)}: {error}") from None
    if not tokens:
        raise InputError(f"{_named(job.inputs)}: the text holds no word. Give a corpus of prose.")

    fields = _field_types(job)
    notes = _without_folders(report.notes(), job.inputs) + _language_warning(job, tokens)
    notes += [f"warning: the field {name!r}: {it.doubt}" for name, it in fields.items() if it.doubt]
    if cut := sum(stream["cut_sentences"] for stream in streams):
        notes.append(f"Sentences cut into parts of {MAX_SENTENCE_TOKENS:,} tokens: {cut:,}.")
    repeated = 0
    if job.settings.dedupe:
        repeated = sum(job.result("dedupe", shard)["repeated"] for shard in shards)
        notes.append(f"Repeated paragraphs dropped: {repeated:,}.")
    statistics = {
        "documents": report.documents,
        "sentences": places[-1] - tokens,
        "tokens": tokens,
        "cut_sentences": cut,
        "repeated_paragraphs": repeated,
        "notes": notes,
    }
    documents = offsets_of([job.result("scan", shard)["documents"] for shard in shards])
    return {
        "rules": job.result("plan")["rules"],
        "statistics": statistics,
        "chunks": chunks,
        "places": places,
        "documents": documents.tolist(),
        "fields": fields,
    }


def _field_types(job: Job) -> dict[str, FieldType]:
    found: dict[str, Evidence] = {}
    for shard in range(_shard_count(job)):
        own = typed(job.result("scan", shard)["fields"], dict[str, Evidence], job.folder())
        found |= {name: found[name] + it if name in found else it for name, it in own.items()}
    return {name: evidence.field_type() for name, evidence in found.items()}


def _without_folders(notes: list[str], inputs: tuple[InputFile, ...]) -> list[str]:
    """Notes stay in the space, and a path may hold the user's name."""
    folders = {os.path.join(os.path.dirname(file.path), "") for file in inputs}
    for folder in sorted((each for each in folders if len(each) > 1), reverse=True):
        notes = [note.replace(folder, "") for note in notes]
    return notes


def _segment_count(job: Job) -> int:
    return len(segment_bounds(job.result(INDEX_STEP)["places"])) - 1


def _postings(job: Job, index: int, out: Path) -> None:
    store, places = TokenStore(StageFiles(job.folder())), job.result(INDEX_STEP)["places"]
    first, stop = segment_bounds(places)[index : index + 2]
    chunks = (store.chunk(number)[:2] for number in range(first, stop))
    write_segment(out, chunks, places[stop] - places[first])


POSTINGS = Step(POSTINGS_STEP, _postings, _segment_count, memory=384 * MB, keep=True)


def _language_warning(job: Job, tokens: int) -> list[str]:
    store, language = TokenStore(StageFiles(job.folder())), job.result("plan")["rules"]["language"]
    commonest = Counter[str]()
    frequent = np.flatnonzero(store.form_counts >= tokens // _RAREST_THAT_TELLS)
    for form in frequent[np.argsort(-store.form_counts[frequent])[:_FORMS_THAT_TELL]].tolist():
        commonest[store.forms[form].lower()] += int(store.form_counts[form])
    if not (other := likelier_language(commonest, tokens, language)):
        return []
    return [
        f"warning: the text was read as {language_name(language)}, but looks like "
        f"{language_name(other)}. If it is, build again with --language {other}."
    ]


def _named(inputs: tuple[InputFile, ...]) -> str:
    more = len(inputs) - _INPUTS_NAMED
    return ", ".join(file.path for file in inputs[:_INPUTS_NAMED]) + (
        f" and {more:,} more" if more > 0 else ""
    )


def _steps(settings: Settings) -> list[Step]:
    deduping = [
        Step("repeats", _repeats, _paragraph_partitions),
        Step("dedupe", _dedupe, _shard_count),
    ]
    return [
        Step("plan", _plan),
        Step(
            "scan", _scan, _shard_count, memory=512 * MB, holds_gil=True, compilations=_compilations
        ),
        *(deduping if settings.dedupe else []),
        Step("analyse", _analyse, _piece_partitions, memory=512 * MB, holds_gil=True),
        Step(LEXICON_STEP, _lexicon, memory=512 * MB, keep=True),
        Step(STREAM_STEP, _stream, _shard_count, keep=True),
        Step(INDEX_STEP, _index, keep=True),
        Step(TEXT_STEP, partial(_copy_scanned, TEXT_FILES), _shard_count, keep=True),
        POSTINGS,
    ]


STAGE = Stage(
    name="tokenise",
    version=1,  # its own version is among those that sources.py records
    settings=(
        "language",
        "lemmatiser",
        "keep_case",
        "pretokenised",
        "dedupe",
        "text_fields",
        "lines",
        "encoding",
        "on_error",
        "format",
        "lemmas",
        "templates",
        "pos",
    ),
    needs=(),
    steps=_steps,
    reads_inputs=True,
    tally=lambda parts: {
        name: getattr(parts.tokens.statistics, name)
        for name in ("documents", "sentences", "tokens")
    },
)
