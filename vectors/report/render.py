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
from vectors.evaluation.systems import is_tuned
from vectors.report import papers
from vectors.report.claims import Check, Claim
from vectors.report.experiments import RESAMPLES, Measurements
from vectors.report.figures import Panel, rounded
from vectors.report.grids import Grid, all_grids, number, verdicts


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
        return f"{check.value:.0%}"
    ends = " to ".join(number(end, "+.3f") for end in check.interval or ())
    return number(check.value, "+.3f") + (f" ({ends})" if ends else "")


def as_markdown(measured: Measurements, claims: Sequence[Claim]) -> str:
    return "\n".join(map(_markdown_table, [verdicts(claims), *all_grids(measured).values()]))


def _markdown_table(grid: Grid) -> str:
    titles = [_plain(": ".join(filter(None, (each.group, each.title)))) for each in grid.columns]
    rows = [
        [_plain(label), *(f"**{_plain(c.text)}**" if c.strong else _plain(c.text) for c in cells)]
        for label, cells in grid.body()
    ]
    # tabulate cannot align the columns of an empty table.
    sides = ["left", *["left" if grid.is_prose else "right"] * len(titles)] if rows else None
    table = tabulate(rows, [grid.corner, *titles], "pipe", colalign=sides, disable_numparse=True)
    return f"### {_plain(grid.title)}\n\n{table}\n\n{_plain(grid.note)}\n"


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
            "table_1a": {"published": papers.WORDS, "ours": polajnar.records(papers.WORD_SETS)},
            "table_1b": {
                "published": papers.PHRASES,
                "ours": polajnar.records(papers.PHRASE_SETS),
                "bigram_frequencies": measured.bigram_frequencies,
            },
            "table_2": {"published": sentences, "ours": polajnar.records(papers.SENTENCE_SETS)},
            "figure_1": [
                {"dataset": name, "space": space, "method": method, **asdict(curve)}
                for name, curves in measured.lengths.items()
                for (space, method), curve in curves.items()
            ],
        },
        "mu": {
            "published_corpus": papers.MU_CORPUS,
            "table_1": {"published": papers.STS, "ours": mu.records()},
            "figure_1": [asdict(scene) for scene in measured.scenes],
            "figure_2": {"published": papers.ENERGY, "ours": energies},
        },
    }
    return json.dumps(numbers, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
