"""Make the finished stages the directory's space, in one step that cannot half happen."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from pipeline.engine.requests.record import BuildRecord
from pipeline.engine.storage import directory
from vectors.store.layout import read_json, replace_json
from vectors.store.manifest import HEADER, MANIFEST


def publish(root: Path, record: BuildRecord) -> bool:
    """Replace space.json, and only then remove the earlier space. False if it was the same."""
    settings, parts = record.settings, record.job(root, "export").parts()
    stages = {
        stage: read_json(root / folder / directory.STAGE_RECORD)
        for stage, folder in record.folders.items()
    }
    statistics = {
        **parts.tokens.statistics,
        "lemmas": len(parts.tokens.lemmas),
        "words": parts.vocabulary.word_count,
        "ngrams": len(parts.ngrams),
        "contexts": parts.width,
        "seconds": {stage: finished["seconds"] for stage, finished in stages.items()},
    }
    manifest = {
        **HEADER,
        "settings": _shown_settings(record, parts.tokens.rules.language),
        "statistics": statistics,
        "blocks": [block._asdict() for block in settings.blocks],
        "weighting": settings.weighting_rule._asdict(),
        "build": record.as_json(),
        "stages": record.folders,
        "files": {
            f"{record.folders[stage]}/{name}": facts
            for stage, finished in stages.items()
            for name, facts in finished["files"].items()
        },
    }
    is_new = not _holds(root / MANIFEST, manifest)
    if is_new:
        replace_json(root / MANIFEST, manifest)
    for path in directory.stale_paths(root, record.folders.values()):
        directory.remove(path)
    return is_new


def _holds(path: Path, data: object) -> bool:
    try:
        return read_json(path) == json.loads(json.dumps(data))
    except (InputError, FileNotFoundError):
        return False


def _shown_settings(record: BuildRecord, language: str) -> dict[str, Any]:
    settings, listed = record.settings, record.settings.stopwords
    own_list = f"{len(listed):,} given words" if listed else "none"
    return {
        **asdict(settings),
        "language": language,
        "ngram_min_count": settings.ngram_threshold,
        "stopwords": "built-in" if listed is None else own_list,
    }
