"""Divide the inputs into shards, and read each into a stream of pieces."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import msgspec
import numpy as np

from corpora.document import Document
from corpora.errors import InputError
from corpora.readers.faults import ReadReport
from corpora.readers.inputs import ReadOptions
from corpora.readers.shards import Shard
from corpora.store.arrays import save_arrays
from corpora.store.documents import DocumentWriter
from corpora.store.layout import SPOOL, UNIT_RECORD, require_inside
from corpora.store.records import typed
from corpora.store.strings import save_packed
from corpora.text import TextRules
from corpora.text.annotations import Annotations
from corpora.text.guessing import guess_language
from corpora.text.packed import PackedStrings
from pipeline.settings import Settings
from pipeline.stages.annotations import require_annotated
from pipeline.stages.base import Job, Result
from pipeline.stages.sources import installed_versions, text_rules, unchanging
from pipeline.stages.tokenise.buckets import by_bucket
from pipeline.stages.tokenise.joining import Joiner, metadata_of
from vectors.store.manifest import InputFile

_INPUTS_NAMED = 3
_SAMPLED_SPANS, _SAMPLED_CHARACTERS = 6, 60_000


def plan_inputs(job: Job, index: int, out: Path) -> Result:
    """Divide the inputs into shards, and settle the rules that their text is read by."""
    from corpora.readers.shard_plan import plan_shards

    options = _read_options(job.settings)
    metadata_of(job)
    files = [file for file in job.inputs if not file.is_metadata]
    paths = [file.path for file in files]
    revised = job.revised_corpus()
    # One more file for a space of files is a document as they are, with its name.
    is_named = revised is not None and "file" in revised.documents.types
    among_others = is_named and SPOOL not in Path(paths[0]).parts
    with unchanging(job.inputs):
        folders = [file.folder for file in files]
        planned = plan_shards(paths, options, out, job.cores, folders, among_others)
    require_annotated(planned.shards, job.settings, named_inputs(job.inputs))
    shards = msgspec.to_builtins(planned.shards)
    if revised:
        return {"rules": asdict(replace(revised.lexicon.rules, lemmas=())), "shards": shards}
    stated = job.settings.language or planned.language
    language = stated or guess_language(_sample(planned.shards, options, out))
    if not job.settings.language and planned.language and language.lower()[:3] in ("en", "en-"):
        with suppress(InputError):  # English is what a file declares when nobody has set it
            language = guess_language(_sample(planned.shards, options, out))
    try:
        rules = text_rules(job.settings, language)
    except InputError as error:
        if not planned.language:
            raise
        raise InputError(
            f"{planned.declared_in} declares its language as {planned.language!r}; if that is "
            f"wrong, give --language. {error}"
        ) from None
    return {"rules": asdict(rules), "shards": shards, "is_guessed": language != stated}


def _sample(shards: list[Shard], options: ReadOptions, scratch: Path) -> list[str]:
    """The start of some documents, from several places in the corpus. Faults are met later."""
    from corpora.readers.shard_reader import read_shard

    spans, texts = [span for shard in shards for span in shard.spans], list[str]()
    chosen = spans[:: -(-len(spans) // _SAMPLED_SPANS) or 1]
    for span in chosen:
        room = _SAMPLED_CHARACTERS // len(chosen)
        with suppress(InputError):
            for document in read_shard(Shard([span], 0), options, scratch, ReadReport()):
                # A long text may open with a title page in another language.
                start = max(len(document.text) - room, 0) // 2
                texts.append(document.text[start : start + room])
                if (room := room - len(texts[-1])) <= 0:
                    break
    return texts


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
        verbatim=settings.verbatim,
    )


def planned_rules(job: Job) -> TextRules:
    """For a unit that applies them, which may run days later or on another host."""
    for name, found in installed_versions(job.settings).items():
        if found != (wanted := job.versions.get(name)):
            raise InputError(
                f"This build was begun with {name} {wanted}, but a worker has {found}. Install one "
                "version on every machine, then run the same command again."
            )
    return TextRules(**{**job.result("plan")["rules"], "lemmas": job.settings.lemmas or ()})


def scan(job: Job, index: int, out: Path) -> Result:
    """Read one shard into a stream of piece numbers, with its own table of pieces."""
    from corpora.readers.shard_reader import read_shard
    from corpora.text.pieces import scan_documents

    report, kept = ReadReport(), DocumentWriter(keeps_text=True)
    shard = typed(job.result("plan")["shards"][index], Shard, job.output("plan"))
    annotations, joiner = Annotations(rules := planned_rules(job)), Joiner(job)

    def keep(document: Document, written: list[str]) -> None:
        kept.add(joiner.fields(document), written)
        annotations.add(document, len(written))

    with unchanging(_files_of(shard, job)):
        options = replace(
            _read_options(job.settings), language=job.settings.language or rules.language
        )
        documents = read_shard(shard, options, job.output("plan"), report)
        scanned = scan_documents(documents, rules, job.settings.dedupe, keep=keep)
    kept.save(out)
    save_arrays(out, **annotations.arrays)
    _save_pieces(out, scanned.pieces, scanned.stream)
    save_packed(out, "contractions", PackedStrings.of(scanned.contractions))
    save_arrays(out, contraction_counts=np.array(list(scanned.contractions.values()), np.int64))
    if job.settings.dedupe:
        order, starts = by_bucket(scanned.paragraph_hashes)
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
        "missed": joiner.save(out),
        "report": report.to_json(),
    }


def compilations(job: Job) -> list[Callable[[], object]]:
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

    order, starts = by_bucket(word_hashes(pieces))
    save_packed(out, "pieces", pieces.take(order))
    counts = count_pieces(stream, len(pieces))[order]
    save_arrays(out, stream=stream, piece_order=order, piece_buckets=starts, piece_counts=counts)


def named_inputs(inputs: tuple[InputFile, ...]) -> str:
    more = len(inputs) - _INPUTS_NAMED
    return ", ".join(file.path for file in inputs[:_INPUTS_NAMED]) + (
        f" and {more:,} more" if more > 0 else ""
    )
