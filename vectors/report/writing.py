"""The report's folder: the page, its numbers, its tables in Markdown, and its figures."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from corpora.files import new_file
from vectors.evaluation import Evaluation
from vectors.evaluation.output import record
from vectors.report import published, tables
from vectors.report.claims import Claim, judge
from vectors.report.grid import as_markdown
from vectors.report.measuring import RESAMPLES, Measurements

PAGE, NUMBERS, TABLES = "index.html", "results.json", "tables.md"
_FIGURES = ("agreement.svg", "polajnar-figure-*.svg", "mu-figure-*.svg")


def _earlier_figures(folder: Path) -> list[Path]:
    return [path for pattern in _FIGURES for path in (folder / "figures").glob(pattern)]


def outputs(folder: Path) -> list[Path]:
    """The files that a report would replace."""
    return [folder / PAGE, folder / NUMBERS, folder / TABLES, *_earlier_figures(folder)]


def check_folder(folder: Path, force: bool) -> None:
    """Refuse before the work what would be refused after it."""
    for place in (folder, folder / "figures"):
        if place.exists() and not place.is_dir():
            raise InputError(f"{place} is a file. Name a folder for the report.")
    for path in outputs(folder):
        if path.exists() and not force:
            raise InputError(f"{path} exists. Choose another folder, or add --force to replace it.")


def write_report(measured: Measurements, folder: Path, force: bool) -> list[Claim]:
    from vectors.report.figures import draw
    from vectors.report.page import page

    claims, panels = judge(measured), draw(measured)
    numbers = json.dumps(_numbers(measured, claims), indent=1, ensure_ascii=False, allow_nan=False)
    shown = [tables.verdicts(claims), *tables.all_tables(measured)]
    files = {
        **{folder / "figures" / f"{panel.name}.svg": panel.svg for panel in panels},
        folder / NUMBERS: numbers + "\n",
        folder / TABLES: "\n".join(map(as_markdown, shown)),
        folder / PAGE: page(measured, claims, panels),
    }
    for path, content in files.items():
        with new_file(path, force) as out:
            out.write(content)
    for stale in set(_earlier_figures(folder)) - set(files) if force else ():
        stale.unlink()
    return claims


def _records(evaluation: Evaluation, names: Sequence[str]) -> list[dict[str, Any]]:
    return [record(result) for name in names for result in evaluation.results[name]]


def _numbers(measured: Measurements, claims: Sequence[Claim]) -> dict[str, Any]:
    """All correlations run from -1 to 1, the published ones too."""
    polajnar, mu = measured.polajnar, measured.mu
    sentences = {
        method: {name: {"spearman": figure, "max_n": n} for name, (figure, n) in figures.items()}
        for method, figures in published.SENTENCES.items()
    }
    energies = {
        name: {
            side: {rank: float(shares[:, rank - 1].mean()) for rank in published.ENERGY}
            for side, shares in zip(("real", "random"), both, strict=True)
        }
        for name, both in measured.energies.items()
    }
    return {
        "spaces": measured.spaces,
        "resamples": RESAMPLES,
        "claims": [asdict(claim) | {"verdict": claim.verdict} for claim in claims],
        "polajnar": {
            "published_tokens": published.POLAJNAR_TOKENS,
            "table_1a": {
                "published": published.WORDS,
                "ours": _records(polajnar, published.WORD_SETS),
            },
            "table_1b": {
                "published": published.PHRASES,
                "ours": _records(polajnar, published.PHRASE_SETS),
                "bigram_frequencies": measured.bigram_frequencies,
            },
            "table_2": {
                "published": sentences,
                "ours": _records(polajnar, published.SENTENCE_SETS),
            },
            "figure_1": [
                {"dataset": name, "space": space, "method": method, **asdict(curve)}
                for name, curves in measured.lengths.items()
                for (space, method), curve in curves.items()
            ],
        },
        "mu": {
            "published_corpus": published.MU_CORPUS,
            "table_1": {"published": published.STS, "ours": _records(mu, list(mu.results))},
            "figure_1": [asdict(scene) for scene in measured.scenes],
            "figure_2": {"published": published.ENERGY, "ours": energies},
        },
    }
