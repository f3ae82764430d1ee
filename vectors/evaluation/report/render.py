"""The report's three documents: the page in HTML, its tables in Markdown, its numbers in JSON."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import jinja2
from tabulate import tabulate

from corpora.datasets import DATASETS
from vectors.evaluation.report import papers
from vectors.evaluation.report.experiments import RESAMPLES, Measurements
from vectors.evaluation.report.figures import Panel, rounded
from vectors.evaluation.report.grids import Column, Grid, all_grids, number, verdicts
from vectors.evaluation.report.lengths import plain_numbers
from vectors.evaluation.report.verdicts import Check, Claim
from vectors.evaluation.systems import is_tuned


def as_html(measured: Measurements, claims: Sequence[Claim], panels: Sequence[Panel]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    tokens, settings = (measured.spaces[papers.OWN][key] for key in ("tokens", "settings"))
    credits: dict[str, list[str]] = {}
    for name in papers.SETS:
        credits.setdefault(DATASETS[name].credit, []).append(papers.set_label(name))
    results = [*measured.polajnar.records(), *measured.mu.records()]
    return templates.get_template("page.html").render(
        source=f"vectors from {rounded(tokens)} tokens" if tokens else "a vector file",
        settings=settings,
        tuned=is_tuned(settings),
        departures=[
            f"{name} is {settings.get(name)}, not {value}"
            for name, value in papers.POLAJNAR_SETTINGS.items()
            if settings.get(name) != value
        ],
        claims=claims,
        grids=all_grids(measured),
        panels=panels,
        drawn=measured.scenes[0].space if measured.scenes else "",
        spaces=measured.spaces,
        undefined_results=[result for result in results if result["undefined"]],
        credits=credits,
        resamples=RESAMPLES,
        papers=papers,
        finding=_finding,
        base64=lambda text: b64encode(text.encode()).decode(),
    )


def _finding(check: Check) -> str:
    if check.is_share:
        return f"{check.value:.1%}"
    ends = " to ".join(number(end, "+.3f") for end in check.interval or ())
    return number(check.value, "+.3f") + (f" ({ends})" if ends else "")


def as_markdown(measured: Measurements, claims: Sequence[Claim]) -> str:
    grids = [verdicts(claims), *all_grids(measured).values()]
    return "\n".join(_markdown_table(grid) for grid in grids if grid.rows)


def _heading(column: Column) -> str:
    title = ": ".join(filter(None, (column.group, column.title)))
    return _plain(f"{title} ({column.detail})" if column.detail else title)


def _markdown_table(grid: Grid) -> str:
    titles = [*map(_heading, grid.columns)]
    rows = [
        [_plain(label), *(f"**{_plain(c.text)}**" if c.strong else _plain(c.text) for c in cells)]
        for label, cells in grid.body()
    ]
    sides = ["left", *["left" if grid.is_prose else "right"] * len(titles)]
    table = tabulate(rows, [grid.corner, *titles], "pipe", colalign=sides, disable_numparse=True)
    note = f"{_plain(grid.note)} {grid.remedy}".rstrip()
    return f"### {_plain(grid.title)}\n\n{table}\n\n{note}\n"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def as_json(measured: Measurements, claims: Sequence[Claim]) -> str:
    """All correlations run from -1 to 1, the published ones too."""
    polajnar, mu = measured.polajnar, measured.mu
    sentences = {
        method: {name: {"spearman": figure, "max_n": n} for name, (figure, n) in figures.items()}
        for method, figures in papers.SENTENCES.items()
    }
    energies = {
        name: {
            side: {rank: float(shares[:, rank - 1].mean()) for rank in papers.ENERGY}
            for side, shares in zip(("real", "random"), both, strict=True)
        }
        for name, both in measured.energies.items()
    }
    numbers = {
        "spaces": measured.spaces,
        "resamples": RESAMPLES,
        "claims": [claim.record() for claim in claims],
        "polajnar": {
            "published_tokens": papers.POLAJNAR_TOKENS,
            "table_1a": {
                "published": papers.WORDS,
                "published_original": papers.ORIGINAL_WORDS,
                "ours": polajnar.records(papers.WORD_SETS),
            },
            "table_1b": {
                "published": papers.PHRASES,
                "published_original": papers.ORIGINAL_PHRASES,
                "ours": polajnar.records(papers.PHRASE_SETS),
                "bigram_frequencies": measured.bigram_frequencies,
            },
            "table_2": {"published": sentences, "ours": polajnar.records(papers.SENTENCE_SETS)},
            "figure_1": [
                {"dataset": name, "space": space, "method": method, **curve.record()}
                for name, curves in measured.lengths.items()
                for (space, method), curve in curves.items()
            ],
        },
        "mu": {
            "published_corpus": papers.MU_CORPUS,
            "table_1": {"published": papers.STS, "ours": mu.records()},
            "lengths": {
                "published": dict(zip(papers.STS_SETS, papers.STS_LENGTHS, strict=True)),
                "ours": dict(zip(papers.STS_SETS, measured.sts_lengths, strict=True)),
            },
            "shorter_and_longer": {
                name: {method: plain_numbers(both[:, 0]) for method, both in halves.items()}
                for name, halves in measured.halves.items()
            },
            "figure_1": [asdict(scene) for scene in measured.scenes],
            "figure_2": {"published": papers.ENERGY, "ours": energies},
        },
    }
    return json.dumps(numbers, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
