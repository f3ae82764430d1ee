"""Write the kept documents and their tokens. The text of an unchanged shard is only linked."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from corpora.files.write import link
from corpora.store.arrays import map_array, save_arrays
from corpora.store.corpus import Corpus
from corpora.store.documents import FIELD_FILES, TEXT_FILES, TEXT_STEP, DocumentWriter
from corpora.store.layout import unit_name
from corpora.store.lexicon import LEXICON_STEP
from corpora.store.records import CorpusStatistics
from corpora.store.tokens import STREAM_STEP, Chunk, TokenIndex, list_chunks
from corpora.text.packed import offsets_of
from pipeline.stages.assembly.choosing import parts_of, shard_count
from pipeline.stages.assembly.renumbering import first_words, new_words
from pipeline.stages.base import Job, Result
from pipeline.stages.tokenise.storing import stored_field_types


def _kept_chunks(
    source: Corpus, shard: int, kept: np.ndarray
) -> Iterator[tuple[Chunk, np.ndarray]]:
    """As word ids, with their sentences' origins."""
    tokens, numbers = source.tokens, source.documents.shard_numbers(shard)
    for stored in tokens.chunks_of(shard):
        is_kept = kept[numbers.searchsorted(tokens.sentence_documents(stored))]
        if is_kept.any():
            only = None if is_kept.all() else np.flatnonzero(is_kept)
            yield tokens.read(stored, only, as_words=True), tokens.origins(stored)[is_kept]


def copy_documents(job: Job, index: int, out: Path) -> Result:
    """One new shard's fields and text, and how often it has each of the sources' words."""
    parts, firsts = list(parts_of(job, index)), first_words(job)
    words, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for at, source, shard, kept in parts:
        for chunk, _ in _kept_chunks(source, shard, kept):
            own, times = np.unique(chunk.tokens, return_counts=True)
            words.append(own + firsts[at])
            counts.append(times)
    save_arrays(out, words=np.concatenate(words), counts=np.concatenate(counts))
    _, source, shard, kept = parts[0]
    if len(parts) == 1 and kept.all():
        for step, prefix in (STREAM_STEP, FIELD_FILES), (TEXT_STEP, TEXT_FILES):
            for path in source.files.sound_files(unit_name(step, shard), prefix):
                link(path, out / path.name)
        return {"documents": len(kept), "fields": source.documents.evidence(shard), "moved": False}
    writer = DocumentWriter(source.documents.has_text)
    for part, (_, source, shard, kept) in enumerate(parts):
        save_arrays(out, **{f"origins_{part}": source.documents.copy(shard, kept, writer)})
    writer.save(out)
    return {"documents": len(writer), "fields": writer.evidence(), "moved": True}


def write_stream(job: Job, index: int, out: Path) -> Result:
    copied, names, firsts = job.output("copy", index), job.result(LEXICON_STEP), first_words(job)
    is_moved, parts = job.result("copy", index)["moved"], list(parts_of(job, index))

    def chunks() -> Iterator[tuple[Chunk, np.ndarray]]:
        for part, (at, source, shard, kept) in enumerate(parts):
            for chunk, origins in _kept_chunks(source, shard, kept):
                tokens = new_words(job, chunk.tokens + firsts[at])
                origins = map_array(copied, f"origins_{part}")[origins] if is_moved else origins
                yield _annotated(chunk._replace(tokens=tokens), source, names), origins

    listed = _joined(list(chunks())) if len(parts) > 1 else chunks()
    sizes = [chunk.save(out, part, origins) for part, (chunk, origins) in enumerate(listed)]
    _link(copied, FIELD_FILES, out)
    return {"chunks": sizes}


def _annotated(chunk: Chunk, source: Corpus, names: Result) -> Chunk:
    """By the new numbers of tags and relations. What the source lacks is empty."""
    found = {}
    for kind in (kind for kind in ("tags", "relations") if names[kind][1:]):
        numbers = np.searchsorted(names[kind], getattr(source.lexicon, kind) or [""])
        own = np.zeros(len(chunk.tokens), int) if (it := getattr(chunk, kind)) is None else it
        found[kind] = numbers.astype(np.min_scalar_type(len(names[kind]) - 1))[own]
    if "relations" in found and chunk.heads is None:
        found["heads"] = np.zeros(len(chunk.tokens), np.int16)
    return chunk._replace(**found)


def _joined(small: list[tuple[Chunk, np.ndarray]]) -> Iterator[tuple[Chunk, np.ndarray]]:
    if small:
        chunks, origins = zip(*small, strict=True)
        arrays = {
            kind: np.concatenate([getattr(chunk, kind) for chunk in chunks])
            for kind in ("tokens", "tags", "heads", "relations")
            if getattr(chunks[0], kind) is not None
        }
        sentences = offsets_of(np.concatenate([np.diff(chunk.sentences) for chunk in chunks]))
        yield chunks[0]._replace(sentences=sentences, **arrays), np.concatenate(origins)


def _link(folder: Path, prefix: str, out: Path) -> None:
    for path in folder.glob(f"{prefix}*.npy"):
        link(path, out / path.name)


def link_text(job: Job, index: int, out: Path) -> None:
    _link(job.output("copy", index), TEXT_FILES, out)


def text_count(job: Job) -> int:
    return shard_count(job) * job.sources()[0].documents.has_text


def write_index(job: Job, _: int, out: Path) -> Result:
    """The sources' notes are not passed on, but for a new input's: they may quote any document."""
    sources, matched, shards = job.sources(), job.result("match"), range(shard_count(job))
    numbers, first = map_array(job.output("match"), "numbers"), sources[0]
    chunks, places, tokens = list_chunks([job.result(STREAM_STEP, it)["chunks"] for it in shards])
    fields = stored_field_types(job, "copy", len(shards))
    if job.revision:
        notes = list(_revision_notes(job, matched))
        notes += sources[-1].statistics.notes if job.revision.reads_inputs else []
        notes += [
            f"warning: the field {name!r}: {it.doubt}" for name, it in fields.items() if it.doubt
        ]
    else:  # a part of a corpus may not show how its dates are written
        notes = [f"Documents that meet --where: {len(numbers):,} of {len(first.documents):,}."]
        fields = {name: first.documents.types[name] for name in fields}
    save_arrays(out, numbers=numbers)
    index = TokenIndex(
        replace(first.lexicon.rules, lemmas=()),
        CorpusStatistics(len(numbers), places[-1] - tokens, tokens, 0, 0, [*dict.fromkeys(notes)]),
        chunks,
        places,
        offsets_of([job.result("copy", it)["documents"] for it in shards]).tolist(),
        fields,
        numbered=True,
        numbers_given=matched["numbers_given"],
    )
    return msgspec.to_builtins(index)


def _revision_notes(job: Job, matched: Result) -> Iterator[str]:
    if matched["left_out"]:
        yield f"Documents removed: {matched['left_out']:,}."
    else:
        yield f"Documents added: {matched['added']:,}."
    if matched["held"]:
        yield f"warning: documents that it held already, and did not add: {matched['held']:,}."
    if job.settings.dedupe and matched["added"]:
        yield "warning: --dedupe compared the new paragraphs with each other, not with old ones."
