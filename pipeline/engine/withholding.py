"""Before a space is published, take out of it all that --where and --no-text leave out.

A stage's folder never changes, since other spaces may share its files. So each that loses
something is copied, by hard links where it can be, under a new name.
"""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from corpora.files.write import link
from corpora.search.conditions import Test
from corpora.search.selection import passing
from corpora.search.veiling import veiled, veiled_like
from corpora.store.layout import STAGE_RECORD, UNIT_RECORD, temporary_name
from corpora.store.records import (
    FileFacts,
    FileList,
    StageRecord,
    UnitRecord,
    as_json,
    read_record,
    write_record,
)
from pipeline.engine import directory
from pipeline.engine.record import BuildRecord, fingerprint
from pipeline.engine.revising import revised_record
from pipeline.stages import PIPELINE, assembly
from pipeline.stages.base import Job
from vectors.sealing import FEWEST_OCCURRENCES, Rewriting, rewritings
from vectors.store.manifest import Holding
from vectors.store.migrate import hides_documents

WITHOUT_TEXT = (
    "The space holds no text, tokens, fields or paths, and names no word below its threshold.\n"
    "So concordance, occurrences, retrieve, baseline, --where and new counting stop working,\n"
    "and words and phrases with no row lose their own counts. Only the inputs bring those back."
)


def withhold(root: Path, record: BuildRecord) -> BuildRecord:
    """The record of the space as it is to be published."""
    is_masked = hides_documents(root / record.folders["vocabulary"])
    if record.revision:
        return revised_record(root, record, _moved_corpus(record.job(root, PIPELINE[-1].name)))
    if record.settings.where and not is_masked:
        record = _selected(record.job(root, PIPELINE[-1].name), record)
    has_tokens = record.job(root, PIPELINE[-1].name).built().corpus.has_tokens
    if not record.holding.sealed and (record.settings.no_text or (is_masked and not has_tokens)):
        record = _sealed(record.job(root, PIPELINE[-1].name), record)
    if record.holding == Holding():
        return record
    # A file's name may say as much as a field does.
    keeps_paths = not record.holding.sealed and len(record.inputs) == 1
    naming = record.naming
    inputs = tuple(
        structs.replace(file, path=file.path * keeps_paths, folder="", naming=naming)
        for file in record.inputs
    )
    named = record.named if keeps_paths or all(map(os.path.isdir, record.named)) else ()
    where = veiled_like(record.given.get("where") or "", record.holding.where)
    given = {**record.given, "where": where} if where else record.given
    changed = replace(record, given=given, inputs=inputs, named=named * (not record.holding.sealed))
    return changed.placed(record.folders)


def _moved_corpus(job: Job) -> dict[str, str]:
    """A corpus that was put together moves from the vocabulary's folder into the corpus's place."""
    steps, source = {step.name for step in assembly.STEPS}, job.folder("vocabulary")

    read = read_record(job.folder("tokenise") / STAGE_RECORD, StageRecord)

    def is_corpus(name: str) -> bool:
        return name.partition("/")[0] in steps

    return {
        "tokenise": _rewrite(source, "tokenise", Rewriting(is_corpus), read.seconds),
        "vocabulary": _rewrite(source, "vocabulary", Rewriting(lambda name: not is_corpus(name))),
    }


def _selected(job: Job, record: BuildRecord) -> BuildRecord:
    documents = job.built().corpus.documents

    def is_harmless(test: Test) -> bool:
        """A value that no chosen document has may be that of one which is left out."""
        asking = test._replace(sign="=") if test.sign == "!=" else test
        is_known = any(name.casefold() == test.field.casefold() for name in documents.field_types)
        return test.sign[0] in "<>" or (is_known and bool(passing(documents, asking).any()))

    holding = Holding(veiled(record.settings.where or "", is_harmless))
    return replace(record, holding=holding).placed(record.folders | _moved_corpus(job))


def _sealed(job: Job, record: BuildRecord) -> BuildRecord:
    settings, given = job.settings, {**record.given, "no_text": True}
    least = settings.min_count
    if "min_count" not in given and least < min(FEWEST_OCCURRENCES, settings.ngram_threshold):
        least = min(FEWEST_OCCURRENCES, settings.ngram_threshold)
        given |= {"min_count": least, "ngram_min_count": settings.ngram_threshold}
    folders = {
        stage: _rewrite(job.folder(stage), stage, rewriting)
        for stage, rewriting in rewritings(job.built(), least).items()
    }
    if where := given.get("where"):
        given["where"] = where = veiled(where, lambda test: False)
    sealed = replace(record, given=given, holding=Holding(where or "", sealed=True))
    return sealed.placed(record.folders | folders)


def _rewrite(source: Path, stage: str, rewriting: Rewriting, seconds: float = 0) -> str:
    """The name of the revised copy, which is that of the source if nothing differs."""
    record = read_record(source / STAGE_RECORD, StageRecord)
    staging = temporary_name(source)
    try:
        results = rewriting.write(lambda unit: _made(staging / unit)) or {}
        files = {
            path.relative_to(staging).as_posix(): FileFacts.of(path)
            for path in sorted(staging.rglob("*.npy"))
        }
        # Rows that were written anew may be packed in another way, with other files.
        anew = {unit for name in files if (unit := name.rpartition("/")[0]).startswith("rows/")}
        kept = {
            name: facts
            for name, facts in record.files.items()
            if rewriting.keeps(name)
            and (name.endswith(UNIT_RECORD) or name.rpartition("/")[0] not in anew)
        }
        if not (files or results) and kept == record.files:
            return source.name
        for name in kept.keys() - files.keys():
            if not name.endswith(UNIT_RECORD):
                link(source / name, staging / name)
        files = dict(sorted({**kept, **files}.items()))
        for name in [name for name in files if name.endswith(UNIT_RECORD)]:
            files[name] = _list_unit(source, staging, name.rpartition("/")[0], files, results)
        write_record(
            staging / STAGE_RECORD, StageRecord(seconds or record.seconds, record.units, files)
        )
        arrays = {name: it.xxh3_128 for name, it in files.items() if name.endswith(".npy")}
        target = source.with_name(f"{stage}-{fingerprint([source.name, arrays, results])}")
        directory.remove(target)
        staging.rename(target)
        return target.name
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _list_unit(
    source: Path, staging: Path, unit: str, files: FileList, results: Mapping[str, dict]
) -> FileFacts:
    old = read_record(source / unit / UNIT_RECORD, UnitRecord)
    own = {
        name.removeprefix(f"{unit}/"): facts
        for name, facts in files.items()
        if name.startswith(f"{unit}/") and not name.endswith(UNIT_RECORD)
    }
    path = _made(staging / unit) / UNIT_RECORD
    path.write_text(as_json(UnitRecord(results.get(unit, old.result), own, old.seconds)), "utf-8")
    return FileFacts.of(path)
