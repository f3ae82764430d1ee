"""Write the tokens as word ids, with their index, and sum up what was read."""

import os
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.fields import Evidence, FieldType, field_types
from corpora.files.write import link
from corpora.readers.faults import ReadReport
from corpora.store.arrays import StageFiles, map_array
from corpora.store.corpus import Corpus
from corpora.store.documents import FIELD_FILES
from corpora.store.lexicon import LEXICON_STEP, Lexicon
from corpora.store.postings import POSTINGS_STEP, segment_bounds, write_segment
from corpora.store.records import typed
from corpora.store.tokens import CHUNK_SIZE, INDEX_STEP, STREAM_STEP, Chunk, list_chunks
from corpora.text import MAX_SENTENCE_TOKENS, TextRules, stop_words
from corpora.text.languages import language_name, likelier_language
from corpora.text.packed import offsets_of
from corpora.text.splitters import OWN
from pipeline.stages.annotations import token_annotations
from pipeline.stages.base import MB, Job, Result, Step
from pipeline.stages.tokenise.buckets import shard_count, shard_part
from pipeline.stages.tokenise.joining import joining_notes
from pipeline.stages.tokenise.repeats import kept_output
from pipeline.stages.tokenise.scanning import named_inputs, planned_rules
from pipeline.stages.tokenise.words import analysed_folders
from vectors.store.manifest import InputFile

_FORMS_THAT_TELL = 1000
_RAREST_THAT_TELLS = 10**6  # once in so many tokens


def write_stream(job: Job, index: int, out: Path) -> Result:
    """Rewrite one shard's stream as word ids, in chunks of whole sentences."""
    from corpora.text.pieces import expand_pieces

    kept = kept_output(job, index)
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
    for part, (first, last) in enumerate(pairwise(chunk_bounds(sentences))):
        offsets = sentences[first : last + 1]
        own = slice(offsets[0], offsets[-1])
        more = {kind: each[own] for kind, each in annotated.items()}
        chunk = Chunk(tokens[own], offsets - offsets[0], 0, **more)
        chunks.append(chunk.save(out, part, origins[first:last]))
    link_scanned(FIELD_FILES, job, index, out)
    return {"chunks": chunks, "cut_sentences": int(np.count_nonzero(parts > 1))}


def link_scanned(prefix: str, job: Job, index: int, out: Path) -> None:
    for path in job.output("scan", index).glob(f"{prefix}*.npy"):
        link(path, out / path.name)


def _piece_words(job: Job, shard: int, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The word ids of all the corpus's pieces, and the span among them of each of the shard's."""
    lexicon = job.output(LEXICON_STEP)
    bases = map_array(lexicon, "partition_starts")
    parts = []
    for folder, base in zip(analysed_folders(job), bases[:-1], strict=True):
        ids = shard_part(folder, "piece_ids", shard)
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


def chunk_bounds(sentences: np.ndarray) -> list[int]:
    """They part the sentences into runs of nearly equal size."""
    sizes = sentences + np.arange(len(sentences))
    count = -(-sizes[-1] // (CHUNK_SIZE - MAX_SENTENCE_TOKENS - 2))
    return np.unique(np.searchsorted(sizes, np.linspace(0, sizes[-1], count + 1))).tolist()


def write_index(job: Job, index: int, out: Path) -> Result:
    """List the chunks in corpus order, and sum up what was read."""
    shards = range(shard_count(job))
    streams = [job.result(STREAM_STEP, shard) for shard in shards]
    chunks, places, tokens = list_chunks([stream["chunks"] for stream in streams])

    reports = (ReadReport.from_json(job.result("scan", shard)["report"]) for shard in shards)
    report = sum(reports, ReadReport())
    try:
        report.check()
    except InputError as error:
        raise InputError(f"{named_inputs(job.inputs)}: {error}") from None
    if not tokens:
        raise InputError(
            f"{named_inputs(job.inputs)}: the text holds no word. Give a corpus of prose."
        )

    fields = stored_field_types(job, "scan", len(shards))
    notes = _without_folders(report.notes(), job.inputs) + _language_notes(job, tokens)
    notes += joining_notes(job, report.documents)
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


def stored_field_types(job: Job, step: str, shards: int) -> dict[str, FieldType]:
    results = (job.result(step, shard)["fields"] for shard in range(shards))
    return field_types(typed(it, dict[str, Evidence], job.folder()) for it in results)


def _without_folders(notes: list[str], inputs: tuple[InputFile, ...]) -> list[str]:
    """Notes stay in the space, and a path may hold the user's name."""
    folders = {os.path.join(os.path.dirname(file.path), "") for file in inputs}
    for folder in sorted((each for each in folders if len(each) > 1), reverse=True):
        notes = [note.replace(folder, "") for note in notes]
    return notes


def _segment_count(job: Job) -> int:
    return len(segment_bounds(job.result(INDEX_STEP)["places"])) - 1


def _postings(job: Job, index: int, out: Path) -> None:
    store, places = Corpus(StageFiles(job.folder())), job.result(INDEX_STEP)["places"]
    first, stop = segment_bounds(places)[index : index + 2]
    chunks = (store.chunk(number)[:2] for number in range(first, stop))
    write_segment(out, chunks, places[stop] - places[first])


POSTINGS = Step(POSTINGS_STEP, _postings, _segment_count, memory=384 * MB, keep=True)


def _language_notes(job: Job, tokens: int) -> list[str]:
    rules, notes = planned_rules(job), []
    if job.revision:  # it was all said of the space
        return _language_warning(job, rules, tokens)
    if job.result("plan")["is_guessed"] and rules.language != "en":
        notes.append("That language was told from the text. If it is wrong, give --language.")
    if rules.lemmatiser == "none" != job.settings.lemmatiser:
        notes.append("There is no lemmatiser for this language, so each form is a word of its own.")
    if rules.splitter.startswith(OWN):
        notes.append("Queries need your tokeniser too: Space.load(path, tokeniser=function).")
    if job.settings.stopwords is None and not stop_words(rules.language):
        notes.append("There is no stop list for this language. --stopwords FILE gives one.")
    return notes + _language_warning(job, rules, tokens)


def _language_warning(job: Job, rules: TextRules, tokens: int) -> list[str]:
    lexicon, language = Lexicon(StageFiles(job.folder()), rules), rules.language
    commonest = Counter[str]()
    frequent = np.flatnonzero(lexicon.form_counts >= tokens // _RAREST_THAT_TELLS)
    for form in frequent[np.argsort(-lexicon.form_counts[frequent])[:_FORMS_THAT_TELL]].tolist():
        commonest[lexicon.forms[form].lower()] += int(lexicon.form_counts[form])
    if not (other := likelier_language(commonest, tokens, language)):
        return []
    return [
        f"warning: the text was read as {language_name(language)}, but looks like "
        f"{language_name(other)}. If it is, build again with --language {other}."
    ]
