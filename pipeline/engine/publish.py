"""End a build: make its stages the directory's space, and write the file that --export asks for."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from msgspec import structs

from corpora.errors import InputError
from corpora.store.layout import EXPORT_RECEIPT, MANIFEST, SPOOL, STAGE_RECORD, require_harmless
from corpora.store.records import StageRecord, as_json, read_if_whole, read_record, write_record
from corpora.text import TextRules
from corpora.version import __version__
from pipeline.engine import directory
from pipeline.engine.record import BuildRecord, saved_record
from pipeline.engine.withholding import withhold
from pipeline.request import Request
from pipeline.settings import Settings
from pipeline.stages import PIPELINE
from pipeline.stages.sources import are_as_described
from vectors.formats import Export
from vectors.formats.writer import format_of
from vectors.parts import open_built
from vectors.store.manifest import Manifest, Statistics

# A file's name, size and time.
_Stamp = tuple[str, int, int]


def conclude(request: Request, record: BuildRecord) -> None:
    """After the request's last stage. Of several tasks, one at a time may call it."""
    if request.stages[0].reads_inputs:
        directory.remove(request.root / SPOOL)
    if request.publishes and (_publish(request.root, record) or request.options.task is None):
        _write_vector_file(request, record)


def _publish(root: Path, record: BuildRecord) -> bool:
    """Replace space.json, and only then remove the earlier space. False if it was the same."""
    if (saved := saved_record(root)) and saved.folders != record.folders:
        return False  # another task has published a copy, with something withheld
    record = withhold(root, record)
    job = record.job(root, PIPELINE[-1].name)
    built, settings = job.built(), job.settings
    stages = {
        stage: read_record(root / folder / STAGE_RECORD, StageRecord)
        for stage, folder in record.folders.items()
    }
    manifest = Manifest(
        versions={"phrasespace": __version__, **record.versions},
        settings=_shown_settings(settings, built.corpus.lexicon.rules)
        | {"where": record.holding.where or settings.where},
        statistics=Statistics(
            **structs.asdict(built.corpus.statistics),
            lemmas=len(built.corpus.lexicon.lemma_counts),
            words=built.vocabulary.word_count,
            ngrams=len(built.ngrams),
            contexts=built.width,
            seconds={stage: finished.seconds for stage, finished in stages.items()},
        ),
        blocks=list(map(asdict, settings.blocks)),
        weighting=asdict(settings.weighting_rule),
        build=record.stored(root),
        stages=record.folders,
        files={
            f"{record.folders[stage]}/{name}": facts
            for stage, finished in stages.items()
            for name, facts in finished.files.items()
        },
    )
    path = root / MANIFEST
    is_new = not path.is_file() or path.read_bytes() != as_json(manifest).encode()
    if is_new:
        write_record(path, manifest)
    record.save(root)
    for stale in directory.stale_paths(root, record.folders.values()):
        directory.remove(stale)
    return is_new


def _shown_settings(settings: Settings, rules: TextRules) -> dict[str, Any]:
    listed = settings.stopwords
    own_list = f"{len(listed):,} given words" if listed else "none"
    return {
        **asdict(settings),
        "context_kind": settings.blocks[0].kind,
        "language": rules.language,
        "lemmatiser": rules.lemmatiser,
        "splitter": rules.splitter or None,
        "lemmas": f"{len(settings.lemmas):,} given forms" if settings.lemmas else None,
        "ngram_min_count": settings.ngram_threshold,
        "stopwords": "built-in" if listed is None else own_list,
        "templates": f"{len(settings.templates):,} given rules" if settings.templates else "none",
    }


def check_vector_file(request: Request, record: BuildRecord) -> None:
    """Refuse now what would otherwise be refused after the whole build."""
    if not (path := request.options.export):
        return
    if os.path.isdir(path):
        raise InputError(f"--export {path} is a folder. Name a file to write.")
    format_of(path, request.options.export_format)
    # The space may have moved away from its inputs, or have let go of their paths.
    copies = [path for file in record.inputs if are_as_described([path], [file])]
    require_harmless([path], [*_inputs(request, record), *copies], building=request.root)
    if not _may_replace(request, [Path(path)]):
        raise InputError(f"{path} exists. Choose another name, or add --force to replace it.")


def _write_vector_file(request: Request, record: BuildRecord) -> None:
    if path := request.options.export:
        export = Export(open_built(request.root), path, request.options.export_format)
        export.write(_may_replace(request, export.paths), _inputs(request, record))
        receipt = {"files": list(map(_stamp, export.paths))}
        write_record(request.root / EXPORT_RECEIPT, receipt)


def _inputs(request: Request, record: BuildRecord) -> list[str]:
    return [
        *request.inputs,
        *request.setting_files,
        *(file.path for file in record.inputs if file.path),
    ]


def _may_replace(request: Request, paths: Iterable[Path]) -> bool:
    """The same command can run again: it may replace what it wrote, if nobody changed that."""
    receipt = read_if_whole(request.root / EXPORT_RECEIPT, dict[str, list[_Stamp]]) or {}
    written = {stamp for stamps in receipt.values() for stamp in stamps}
    return request.options.force or all(_stamp(p) in written for p in paths if p.is_file())


def _stamp(path: Path) -> _Stamp:
    stat = path.stat()
    return path.name, stat.st_size, stat.st_mtime_ns
