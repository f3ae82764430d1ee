"""List the chunks in corpus order, and sum up what was read."""

from pathlib import Path

from corpora.errors import InputError
from corpora.readers import ReadReport
from corpora.text import MAX_SENTENCE_TOKENS
from pipeline.engine.stage import Job, Result
from pipeline.tokenising.plan import shard_count
from vectors.store.records import InputFile
from vectors.store.tokens import STREAM_STEP

_INPUTS_NAMED = 3


def index(job: Job, index: int, out: Path) -> Result:
    shards = range(shard_count(job))
    streams = [job.result(STREAM_STEP, shard) for shard in shards]
    chunks, tokens = [], 0
    for shard, stream in enumerate(streams):
        for part, size in enumerate(stream["chunks"]):
            chunks.append([shard, part, tokens])
            tokens += size

    reports = (ReadReport.from_json(job.result("scan", shard)["report"]) for shard in shards)
    report = sum(reports, ReadReport())
    try:
        report.check()
    except InputError as error:
        raise InputError(f"{_named(job.inputs)}: {error}") from None
    if not tokens:
        raise InputError(f"{_named(job.inputs)}: the text holds no word. Give a corpus of prose.")

    notes = report.notes()
    if cut := sum(stream["cut_sentences"] for stream in streams):
        notes.append(f"Sentences cut into parts of {MAX_SENTENCE_TOKENS:,} tokens: {cut:,}.")
    repeated = 0
    if job.settings.dedupe:
        repeated = sum(job.result("dedupe", shard)["repeated"] for shard in shards)
        notes.append(f"Repeated paragraphs dropped: {repeated:,}.")
    statistics = {
        "documents": report.documents,
        "sentences": sum(stream["sentences"] for stream in streams),
        "tokens": tokens,
        "cut_sentences": cut,
        "repeated_paragraphs": repeated,
        "notes": notes,
    }
    return {"rules": job.result("plan")["rules"], "statistics": statistics, "chunks": chunks}


def _named(inputs: tuple[InputFile, ...]) -> str:
    more = len(inputs) - _INPUTS_NAMED
    return ", ".join(file.path for file in inputs[:_INPUTS_NAMED]) + (
        f" and {more:,} more" if more > 0 else ""
    )
