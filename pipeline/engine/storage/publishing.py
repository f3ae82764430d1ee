"""Make the finished stages the directory's space, in one step that cannot half happen."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from msgspec import structs

from corpora.version import __version__
from pipeline.engine.requests.record import BuildRecord
from pipeline.engine.storage import directory
from pipeline.settings.catalogue import PRESETS
from vectors.store.layout import MANIFEST, STAGE_RECORD
from vectors.store.records import (
    Manifest,
    StageRecord,
    Statistics,
    as_json,
    read_record,
    write_record,
)


def publish(root: Path, record: BuildRecord) -> bool:
    """Replace space.json, and only then remove the earlier space. False if it was the same."""
    settings, parts = record.settings, record.job(root, "export").parts()
    stages = {
        stage: read_record(root / folder / STAGE_RECORD, StageRecord)
        for stage, folder in record.folders.items()
    }
    manifest = Manifest(
        versions={"phrasespace": __version__, **record.versions},
        settings=_shown_settings(record, parts.tokens.rules.language),
        methods=PRESETS[settings.preset].methods,
        statistics=Statistics(
            **structs.asdict(parts.tokens.statistics),
            lemmas=len(parts.tokens.lemma_counts),
            words=parts.vocabulary.word_count,
            ngrams=len(parts.ngrams),
            contexts=parts.width,
            seconds={stage: finished.seconds for stage, finished in stages.items()},
        ),
        blocks=settings.blocks,
        weighting=settings.weighting_rule,
        build=record.stored,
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
    for stale in directory.stale_paths(root, record.folders.values()):
        directory.remove(stale)
    return is_new


def _shown_settings(record: BuildRecord, language: str) -> dict[str, Any]:
    settings, listed = record.settings, record.settings.stopwords
    own_list = f"{len(listed):,} given words" if listed else "none"
    return {
        **asdict(settings),
        "language": language,
        "ngram_min_count": settings.ngram_threshold,
        "stopwords": "built-in" if listed is None else own_list,
    }
