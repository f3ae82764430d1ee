"""`--where`: the steps that copy the chosen documents into a corpus of their own.

It takes the place of the whole one when the space is published. The documents keep their numbers,
their lemmas and their fields' types.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from corpora.errors import InputError
from corpora.search.selection import chosen_by, none_meets
from corpora.store.arrays import StageFiles, map_array, save_arrays
from corpora.store.corpus import Corpus
from corpora.store.documents import TEXT_FILES, TEXT_STEP, DocumentWriter
from corpora.store.lexicon import LEXICON_STEP, save_lexicon, save_pairs
from corpora.store.records import CorpusStatistics
from corpora.store.tokens import INDEX_STEP, STREAM_STEP, TokenIndex, list_chunks
from corpora.text.packed import offsets_of
from pipeline.stages.base import MB, Job, Result, Step
from pipeline.stages.tokenise.storing import POSTINGS
from vectors.store.migrate import open_corpus


def _whole(job: Job) -> Corpus:
    return open_corpus(StageFiles(job.folder("tokenise")))


def _match(job: Job, _: int, out: Path) -> Result:
    """Lists the shards that hold any chosen document."""
    corpus, condition = _whole(job), job.settings.where or ""
    corpus.require_documents("--where")
    documents = corpus.documents
    chosen = documents.numbers[chosen_by(documents, condition)]
    if not len(chosen):
        raise InputError(none_meets(documents, condition))
    save_arrays(out, numbers=chosen)
    starts = np.searchsorted(
        corpus.index.documents, documents.numbers.searchsorted(chosen), "right"
    )
    return {"shards": np.unique(starts - 1).tolist()}


def _shard_count(job: Job) -> int:
    return len(job.result("match")["shards"])


def _are_chosen(job: Job, numbers: np.ndarray) -> np.ndarray:
    chosen = map_array(job.output("match"), "numbers")
    return chosen.take(chosen.searchsorted(numbers), mode="clip") == numbers


def _copy(job: Job, index: int, out: Path) -> Result:
    """One shard's chosen documents, whose tokens are still the whole corpus's word ids."""
    whole, shard = _whole(job), job.result("match")["shards"][index]
    writer = DocumentWriter(whole.documents.has_text)
    kept = _are_chosen(job, whole.documents.shard_numbers(shard))
    origins, chunks = whole.documents.copy(shard, kept, writer), list[list[int]]()
    writer.save(out)
    for stored in whole.tokens.chunks_of(shard):
        sentences = np.flatnonzero(_are_chosen(job, whole.tokens.sentence_documents(stored)))
        if len(sentences):
            chunk = whole.tokens.read(stored, sentences, as_words=True)
            own_origins = origins[whole.tokens.origins(stored)[sentences]]
            chunks.append(chunk.save(out, len(chunks), own_origins))
    return {"chunks": chunks, "documents": len(writer), "fields": list(writer.evidence())}


def _tally(job: Job, _: int, out: Path) -> None:
    """The words that the chosen documents have, their counts, and each word's place among them."""
    from corpora.text.spilled import Room

    room = Room(job.folder())
    counts = room.zeros(len(_whole(job).lexicon.word_forms), np.int64)
    for index in range(_shard_count(job)):
        for part in range(len(job.result("copy", index)["chunks"])):
            np.add.at(counts, map_array(job.output("copy", index), f"tokens_{part}"), 1)
    met = room.order(len(counts), lambda span: counts[span] == 0)[0][: np.count_nonzero(counts)]
    if not len(met):
        raise InputError("The documents that meet --where hold no word. Widen the condition.")
    places = room.zeros(len(counts), np.int32)
    for span in room.spans(len(met)):
        places[met[span]] = np.arange(span.start, span.stop)
    save_arrays(out, words=met, counts=room.picked(counts, met), places=places)


def _lexicon(job: Job, _: int, out: Path) -> Result:
    from corpora.text.lexicon import number_words
    from corpora.text.spilled import Room

    whole, room = _whole(job).lexicon, Room(job.folder())
    met, counts = (map_array(job.output("tally"), name) for name in ("words", "counts"))
    forms, lemmas = room.picked(whole.word_forms, met), room.picked(whole.word_lemmas, met)
    tables = number_words(whole.forms.packed, forms, whole.lemmas.packed, lemmas, counts, room)
    save_lexicon(out, tables)
    save_pairs(out, "own_lemmas", whole.rules.lemmas)

    def is_met(form: str) -> bool:
        id = whole.forms.find(form)
        return id is not None and id in forms[forms.searchsorted(id) :][:1]

    contractions = (row for row in whole.pairs("contractions") if all(map(is_met, row[1].split())))
    save_pairs(out, "contractions", contractions)
    return {"tags": whole.tags, "relations": whole.relations}


def _stream(job: Job, index: int, out: Path) -> None:
    places = map_array(job.output("tally"), "places")
    words = map_array(job.output(LEXICON_STEP), "analysed_words")
    for path in job.output("copy", index).glob("*.npy"):
        if path.name.startswith("tokens_"):
            save_arrays(out, **{path.stem: words[places[map_array(path.parent, path.stem)]]})
        elif not path.name.startswith(TEXT_FILES):
            shutil.copyfile(path, out / path.name)


def _text(job: Job, index: int, out: Path) -> None:
    for path in job.output("copy", index).glob(f"{TEXT_FILES}*.npy"):
        shutil.copyfile(path, out / path.name)


def _text_count(job: Job) -> int:
    return _shard_count(job) * _whole(job).documents.has_text


def _index(job: Job, _: int, out: Path) -> Result:
    """The whole corpus's notes are not passed on: they may quote any document."""
    whole, numbers = _whole(job), map_array(job.output("match"), "numbers")
    shards = [job.result("copy", index) for index in range(_shard_count(job))]
    chunks, places, tokens = list_chunks([shard["chunks"] for shard in shards])
    note = f"Documents that meet --where: {len(numbers):,} of {len(whole.documents):,}."
    statistics = CorpusStatistics(len(numbers), places[-1] - tokens, tokens, 0, 0, [note])
    starts = offsets_of([shard["documents"] for shard in shards]).tolist()
    fields = {name: whole.documents.types[name] for shard in shards for name in shard["fields"]}
    save_arrays(out, numbers=numbers)
    rules = replace(whole.lexicon.rules, lemmas=())
    index = TokenIndex(rules, statistics, chunks, places, starts, fields, numbered=True)
    return msgspec.to_builtins(index)


STEPS = [
    Step("match", _match),
    Step("copy", _copy, _shard_count),
    Step("tally", _tally),
    Step(LEXICON_STEP, _lexicon, memory=512 * MB, keep=True),
    Step(STREAM_STEP, _stream, _shard_count, keep=True),
    Step(INDEX_STEP, _index, keep=True),
    Step(TEXT_STEP, _text, _text_count, keep=True),
    POSTINGS,
]
