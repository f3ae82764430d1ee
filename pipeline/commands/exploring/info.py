"""`phrasespace info`: what a space holds, and how it was made."""

import argparse
import json
from typing import Any

from pipeline.console import readable_size, show
from vectors.built_rows import StoredRows
from vectors.opening import open_rows
from vectors.rows import Rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help="a built directory or a vector file")
    parser.add_argument("--json", action="store_true", help="for programs")


def run(arguments: argparse.Namespace) -> None:
    facts = _facts(open_rows(arguments.space))
    if arguments.json:
        show(json.dumps(facts, indent=2, ensure_ascii=False))
        return
    for name, value in facts.items():
        if not isinstance(value, dict | list):
            show(f"{name:<20}{readable_size(value) if name == 'size' else _shown(value)}")
        elif value:
            show("\n  ".join([name, *_lines(value)]))


def _facts(rows: Rows) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "path": rows.name,
        "words": rows.word_count,
        "ngrams": rows.row_count - rows.word_count,
        "dim": rows.width("projected"),
    }
    if isinstance(rows, StoredRows):
        manifest = rows.manifest
        for name in ("contexts", "documents", "sentences", "tokens", "lemmas"):
            facts[name] = getattr(manifest.statistics, name)
        facts["size"] = sum(file.size for file in manifest.files.values())
        facts["format_version"] = manifest.format_version
        facts["versions"] = manifest.versions
        facts["inputs"] = [file.path for file in manifest.build.inputs]
        facts.update({name: getattr(manifest.statistics, name) for name in ("notes", "seconds")})
        facts["settings"] = rows.settings
    return facts


def _lines(value: dict[str, Any] | list[str], most: int = 10) -> list[str]:
    if isinstance(value, dict):
        return [
            f"{name:<18}{_shown(each)}" for name, each in value.items() if each not in (None, [])
        ]
    return value if len(value) <= most else [*value[:most], f"and {len(value) - most:,} more"]


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(map(str, value))
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
