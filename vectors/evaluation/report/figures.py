"""The papers' figures, drawn from our measurements as SVG. Each panel is a file of its own."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from vectors.evaluation.report import papers
from vectors.evaluation.report.experiments import Measurements, Scene
from vectors.evaluation.report.papers import CLIPPED, OWN, method_label, set_label

# Okabe and Ito's colours, which stay apart under colour blindness.
_BLUE, _GREEN, _RED, _PINK = "#0072b2", "#009e73", "#d55e00", "#cc79a7"
_INK, _GREY = "#222222", "#8a8a8a"
_COLOURS = {"sum": _BLUE, "prod": _RED, "conv": _GREEN, "pconv": _PINK, "lex": _INK}
_LENGTH_PANELS = (("msrpar", "spearman"), ("smt", "spearman"), ("smt", "mse"), ("msrpar", "mse"))
_STYLE: Any = {
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "phrasespace",
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Panel:
    """`figure` is the part of the page that shows it, and `name` its file's, less the suffix."""

    figure: str
    name: str
    description: str
    svg: str


def draw(measured: Measurements) -> list[Panel]:
    panels = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib may lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for part, suffix, description, figure in _figures(measured):
            svg = io.StringIO()
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
            panels.append(Panel(part, part + suffix, description, svg.getvalue()))
    return panels


def _figures(measured: Measurements) -> Iterator[tuple[str, str, str, Figure]]:
    yield "agreement", "", "Our correlations against the published ones", _agreement(measured)
    for name, measure in _LENGTH_PANELS:
        title = f"{'Spearman' if measure == 'spearman' else 'MSE'} on {set_label(name)}"
        figure = _lengths(measured, name, measure, title)
        yield "polajnar-figure-1", f"-{name}-{measure}", f"{title}, by sentence length", figure
    for number, scene in enumerate(measured.scenes, 1):
        description = f"The words and planes of “{'” and “'.join(scene.sentences)}”"
        yield "mu-figure-1", f"-{number}", description, _planes(scene)
    for number, (name, both) in enumerate(measured.energies.items(), 1):
        description = f"The energy of real and of random sentences in {name}"
        yield "mu-figure-2", f"-{number}", description, _energies(name, *both)


def _canvas(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def _agreement(measured: Measurements) -> Figure:
    find = measured.polajnar.find
    pairs: dict[str, list[tuple[float, Any]]] = {
        "Words": [
            (figure, getattr(find(name, OWN, view), "spearman", None))
            for view, figures in papers.WORDS.items()
            for name, figure in figures.items()
        ],
        "Phrases": [
            (figure, getattr(find(name, OWN, method), "spearman", None))
            for method, figures in papers.PHRASES.items()
            for name, figure in figures.items()
        ],
        "Sentences": [
            (figure, getattr(measured.by_max_n(name, OWN, method).get(n or 1), "spearman", None))
            for method, figures in papers.SENTENCES.items()
            for name, (figure, n) in figures.items()
        ],
    }
    if original := measured.original:
        printed_for = {"weighted": papers.ORIGINAL_WORDS, **papers.ORIGINAL_PHRASES}
        pairs["Mitchell and Lapata’s space"] = [
            (figure, getattr(find(name, original, method), "spearman", None))
            for method, figures in printed_for.items()
            for name, figure in figures.items()
        ]
    figure = _canvas(4.4, 4.2)
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color=_GREY, linewidth=0.8)
    for (label, points), colour, marker in zip(
        pairs.items(), (_GREEN, _BLUE, _RED, _PINK), "so^D", strict=False
    ):
        printed, ours = np.array(points, float).T
        axes.scatter(
            printed, ours, s=34, c=colour, marker=marker, alpha=0.8, linewidths=0, label=label
        )
    ends = (*axes.get_xlim(), *axes.get_ylim())
    limits = (min(0, *ends), max(0.8, *ends))
    tokens = measured.spaces[OWN]["tokens"]
    axes.set(xlim=limits, ylim=limits, aspect="equal", title="Spearman: ours against the paper’s")
    axes.set_xlabel(f"Polajnar et al. 2014, {rounded(papers.POLAJNAR_TOKENS)} tokens")
    axes.set_ylabel("phrasespace" + (f", {rounded(tokens)} tokens" if tokens else ""))
    axes.legend(loc="upper left", handletextpad=0.1)
    return figure


def rounded(tokens: int) -> str:
    return f"{tokens / 1e6:,.0f}M" if tokens >= 10_000_000 else f"{tokens:,}"


def _lengths(measured: Measurements, name: str, measure: str, title: str) -> Figure:
    figure = _canvas(5.0, 4.0)
    axes = figure.subplots()
    for (space, method), curve in measured.lengths[name].items():
        style = "--" if space == CLIPPED else "-"
        values, label = getattr(curve, measure), method_label(space, method)
        axes.plot(curve.words, values, style, color=_COLOURS[method], linewidth=1.5, label=label)
        if measure == "spearman" and space == OWN:
            printed, _ = papers.SENTENCES[method][name]
            where = axes.get_yaxis_transform()
            axes.plot(1, printed, "<", color=_COLOURS[method], transform=where, clip_on=False)
    axes.set(title=title, xlabel="Pairs up to this mean length, in words")
    axes.axvline(papers.CROSSOVER, color=_GREY, linestyle=":", linewidth=1)
    axes.grid(axis="y", color="#e8e8e8")
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1, handlelength=1.6)
    return figure


def _planes(scene: Scene) -> Figure:
    """An orthographic view from the side that best shows both planes and parts the words."""
    figure = _canvas(5.0, 3.9)
    axes = figure.subplots()
    view = max(_views(), key=lambda view: _clarity(scene, view))
    for corner in np.array(list(product((-0.8, 0.8), repeat=3))):
        for edge in np.eye(3)[corner < 0]:
            axes.plot(*view @ np.array([corner, corner + 1.6 * edge]).T, color="#dddddd", lw=0.7)
    labels = []
    for sentence, words, points, plane, colour in zip(
        scene.sentences, scene.words, scene.points, scene.planes, (_BLUE, _RED), strict=True
    ):
        turns = np.linspace(0, 2 * np.pi, 60)
        rim = np.column_stack([np.cos(turns), np.sin(turns)]) @ np.array(plane) @ view.T
        axes.add_patch(Polygon(rim, facecolor=colour + "22", edgecolor=colour + "88"))
        flat = np.array(points) @ view.T
        axes.scatter(flat[:, 0], flat[:, 1], c=colour, s=24, zorder=3, label=sentence)
        labels += [(x, y, word, colour) for word, (x, y) in zip(words, flat, strict=True)]
    axes.plot(0, 0, "+", color=_INK)
    _label_at_the_sides(axes, labels)
    axes.set(aspect="equal", xlim=(-1.9, 1.9), ylim=(-1.25, 1.25))
    axes.set_title(f"{scene.title}: subspace similarity {scene.similarity:.2f}")
    axes.set_axis_off()
    figure.legend(loc="outside lower left", handletextpad=0.1)
    return figure


def _label_at_the_sides(axes: Any, labels: list[tuple[float, float, str, str]]) -> None:
    """Words that mean the same lie close together, so their names go in two columns."""
    labels.sort()
    half = len(labels) // 2
    for side, column in ((-1, labels[:half]), (1, labels[half:])):
        column.sort(key=lambda label: label[1])
        middle = np.clip(np.mean([label[1] for label in column]), -0.4, 0.4)
        for place, (x, y, word, colour) in enumerate(column):
            end = (1.25 * side, middle + 0.26 * (place - (len(column) - 1) / 2))
            axes.plot((x, end[0]), (y, end[1]), color=colour, linewidth=0.5, alpha=0.6)
            alignment = "left" if side > 0 else "right"
            axes.text(1.03 * end[0], end[1], word, color=colour, ha=alignment, va="center")


def _views() -> Iterator[np.ndarray]:
    """Each is the rightward and the upward direction of a camera a little above the floor."""
    # Square to a face, the cube would look flat.
    turns = [turn for turn in range(0, 360, 10) if 20 <= turn % 90 <= 70]
    for turn, tilt in product(np.radians(turns), np.radians([15, 25])):
        up = (-np.sin(tilt) * np.cos(turn), -np.sin(tilt) * np.sin(turn), np.cos(tilt))
        yield np.array([(-np.sin(turn), np.cos(turn), 0), up])


def _clarity(scene: Scene, view: np.ndarray) -> float:
    areas = [abs(np.linalg.det(np.array(plane) @ view.T)) for plane in scene.planes]
    return float(min(areas) * (np.concatenate(scene.points) @ view.T).std(axis=0).prod())


def _energies(name: str, real: np.ndarray, random: np.ndarray) -> Figure:
    figure = _canvas(4.0, 4.2)
    rows = figure.subplots(len(papers.ENERGY), sharex=True)
    bins = np.linspace(0, 1 + 1e-9, 51)
    lowest = min(0.5, *(np.quantile(side[:, 2], 0.002) for side in (real, random)))
    for axes, (rank, printed) in zip(rows, papers.ENERGY.items(), strict=True):
        counts = [np.histogram(side[:, rank - 1], bins)[0] for side in (real, random)]
        axes.stairs(counts[0], bins, fill=True, color=_BLUE, alpha=0.45, label="Real")
        axes.stairs(counts[1], bins, color=_RED, linewidth=1.3, label="Random")
        axes.axvline(printed, color=_INK, linestyle="--", linewidth=1, label="Paper")
        axes.set(ylabel=f"Rank {rank}", yticks=[], xlim=(lowest, 1))
    rows[0].set_title(name[:40])
    rows[-1].set_xlabel("Share of the energy")
    figure.legend(*rows[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
