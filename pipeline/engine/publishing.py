"""Make the finished stages the directory's space, in one step that cannot half happen."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipeline.engine import directory
from pipeline.engine.record import BuildRecord
from vectors.store.layout import read_json, replace_json
from vectors.store.manifest import HEADER, MANIFEST


def publish(root: Path, record: BuildRecord) -> None:
    """Replace space.json, and only then remove what the earlier space was made of."""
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
    replace_json(root / MANIFEST, manifest)
    for path in directory.stale_paths(root, record.folders.values()):
        directory.remove(path)


def _shown_settings(record: BuildRecord, language: str) -> dict[str, Any]:
    settings, listed = record.settings, record.settings.stopwords
    own_list = f"{len(listed):,} given words" if listed else "none"
    return {
        **asdict(settings),
        "language": language,
        "ngram_min_count": settings.ngram_threshold,
        "stopwords": "built-in" if listed is None else own_list,
    }
