"""The papers' tables, with each published figure beside ours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import isnan
from pathlib import Path
from statistics import stdev

from vectors.evaluation.report import papers
from vectors.evaluation.report.experiments import (
    MU_METHODS,
    OPERATORS,
    Measurements,
    without_stop_words,
)
from vectors.evaluation.report.papers import CLIPPED, OWN, method_label, set_label
from vectors.evaluation.report.projections import Averaged
from vectors.evaluation.report.verdicts import Claim
from vectors.evaluation.results import Result
from vectors.evaluation.systems import is_tuned


@dataclass(frozen=True)
class Cell:
    """`below` is set in small type under the text, and `hint` shows under the pointer."""

    text: str
    below: str = ""
    hint: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Column:
    """`detail` is set in small type under the title."""

    group: str
    title: str
    cells: Sequence[Cell]
    published: bool = False
    detail: str = ""


@dataclass(frozen=True)
class Grid:
    """One table of the report. `corner` heads the labels of the `rows`.

    `remedy` says how to fill the columns that are empty.
    """

    title: str
    note: str
    corner: str
    rows: Sequence[str]
    columns: Sequence[Column]
    is_prose: bool = False
    remedy: str = ""

    def groups(self) -> list[tuple[str, int]]:
        """Each run of columns: its group, and its width."""
        return [(name, len(list(run))) for name, run in groupby(c.group for c in self.columns)]

    def body(self) -> list[tuple[str, list[Cell]]]:
        return [
            (row, [c.cells[place] for c in self.columns]) for place, row in enumerate(self.rows)
        ]


_NONE = Cell("–")
_STS_ROWS = (*papers.STS_SETS, papers.STS_MEAN)


def number(value: float, style: str = ".3f") -> str:
    """With a true minus sign, and no zero before the point."""
    text = f"{value:z{style}}" if style[0] != "+" else f"{value:+z{style[1:]}}"
    return text.replace("0.", ".", int(abs(value) < 1 and style != ".1f")).replace("-", "−")


def _ours(result: Result | None, measure: str = "spearman", with_interval: bool = True) -> Cell:
    """Spearman as Polajnar et al. print it, and Pearson × 100 as Mu et al. do."""
    if result is None:
        return _NONE
    if result.undefined:
        return Cell("undefined", hint=result.undefined)
    scale, style, short = (1, ".3f", ".2f") if measure == "spearman" else (100, ".1f", ".1f")
    ends = getattr(result, f"{measure}_interval") or ()
    interval = " to ".join(number(scale * end, short) for end in ends)
    hint = f"95% interval {interval or 'undefined'}; coverage {result.coverage:.1%}"
    text = number(scale * getattr(result, measure), style)
    if isinstance(result, Averaged):
        text += f"\N{NO-BREAK SPACE}±{number(stdev(result.spearmans), '.2f')}"
    return Cell(text, interval if with_interval else "", hint)


def _spread_note(measured: Measurements) -> str:
    result = measured.polajnar.find("ml2010-all", OWN, "conv")
    if not isinstance(result, Averaged):
        return ""
    return f" ± is the standard deviation over {len(result.spearmans)} random projections."


def _paper(group: str, figures: Sequence[float | None]) -> Column:
    cells = [_NONE if figure is None else Cell(number(figure, ".2f")) for figure in figures]
    return Column(group, "Paper", cells, published=True)


def _others(measured: Measurements, method: str) -> list[tuple[str, str]]:
    return [(name, method) for name in measured.of_family(None, *papers.WORD_MODELS) if name != OWN]


def _rows_of(measured: Measurements, dataset: str, last: str) -> list[tuple[str, str]]:
    systems = [(OWN, "prod"), (CLIPPED, "prod"), *((OWN, each) for each in OPERATORS[1:])]
    found = [each for each in systems if measured.polajnar.find(dataset, *each)]
    others = [each for each in _others(measured, "sum") if measured.polajnar.find(dataset, *each)]
    return [*found, (OWN, last), *others]


def _row_label(space: str, method: str) -> str:
    label = method_label(space, method)
    return label if space in (OWN, CLIPPED) else f"{label} on {space}"


def _corpora(measured: Measurements) -> Grid:
    rows = {
        papers.POLAJNAR: ["published", f"{papers.POLAJNAR_TOKENS:,}", "–", "4,096"],
        papers.MU: ["published", papers.MU_CORPUS, "–", "300"],
    }
    for name, space in measured.spaces.items():
        sizes = (space[size] for size in ("tokens", "words", "dimensions"))
        source = Path(space["name"]).resolve().name
        rows[name] = [
            f"space “{source}”" if space["settings"] else source,
            *("not recorded" if size is None else f"{size:,}" for size in sizes),
        ]
    columns = [
        Column("", title, [Cell(row[place]) for row in rows.values()])
        for place, title in enumerate(("Source", "Corpus, in tokens", "Words", "Dimensions"))
    ]
    note = "The corpora differ, so compare the order of the methods before the figures themselves."
    return Grid("Corpora and vectors", note, "Vectors", list(rows), columns)


def _words(measured: Measurements) -> Grid:
    settings = measured.spaces[OWN]["settings"]
    weighting = str(settings.get("weighting")).replace("ttest", "tTest")
    projection = "random indexing" if settings.get("projection") == "random" else "SVD"
    labels = {
        (OWN, "weighted"): weighting if settings else "tTest",
        (OWN, "projected"): f"{weighting} + {projection}" if settings else OWN,
        **({(CLIPPED, "weighted"): "tTest, clipped"} if weighting == "tTest" else {}),
        (measured.original, "weighted"): "ML Original",
        **{system: system[0] for system in _others(measured, "projected")},
    }
    columns = []
    for name in papers.WORD_SETS:
        group, results = set_label(name), [measured.polajnar.find(name, *each) for each in labels]
        printed = {(measured.original, "weighted"): papers.ORIGINAL_WORDS.get(name)}
        printed |= {(OWN, view): figures[name] for view, figures in papers.WORDS.items()}
        figures = [printed.get(system) for system in labels]
        pairs = [Cell(f"{each.scored:,} / {each.pairs:,}") if each else _NONE for each in results]
        columns += [_paper(group, figures), Column(group, "Ours", [*map(_ours, results)])]
        columns.append(Column(group, "Pairs", pairs))
    note = (
        "Spearman. Each row leaves out its own pairs with an unknown word. "
        "“Clipped” sets negative tTest weights to zero. ML Original is Mitchell and Lapata’s space."
    )
    if any(is_tuned(space["settings"]) for name, space in measured.spaces.items() if name != OWN):
        note += (
            " Vectors of the preset best were tuned on part of MEN, so they have no figure there."
        )
    remedy = "" if measured.original else papers.TO_GET_ORIGINAL
    return Grid("Table 1a. Words", note, "Vectors", [*labels.values()], columns, remedy=remedy)


def _phrases(measured: Measurements) -> Grid:
    systems, columns = _rows_of(measured, "ml2010-all", "bigram"), []
    for name in papers.PHRASE_SETS:
        figures = [papers.PHRASES[m][name] if space == OWN else None for space, m in systems]
        cells = [_ours(measured.polajnar.find(name, *system)) for system in systems]
        columns += [_paper(set_label(name), figures), Column(set_label(name), "Ours", cells)]
    note = "Spearman with every single rating of Mitchell and Lapata (2010)."
    note += f"{_spread_note(measured)} "
    if frequencies := list(measured.bigram_frequencies.values()):
        rare = sum(each <= papers.RARE for each in frequencies)
        note += (
            f"Each bigram is counted from the corpus, however rare: of {len(frequencies)}, {rare} "
            f"occur {papers.RARE} times or fewer, and {frequencies.count(0)} never, which scores 0."
        )
    else:
        note += "The bigrams’ own vectors need a built space that still has its tokens."
    return Grid("Table 1b. Phrases", note, "Operator", [_row_label(*s) for s in systems], columns)


def _original_phrases(measured: Measurements) -> Grid:
    labels = {method: method_label(OWN, method) for method in papers.ORIGINAL_PHRASES}
    labels["conv"], columns = "Conv, after random indexing", []
    for name in papers.PHRASE_SETS:
        figures = [papers.ORIGINAL_PHRASES.get(method, {}).get(name) for method in labels]
        cells = [_ours(measured.polajnar.find(name, measured.original, m)) for m in labels]
        columns += [_paper(set_label(name), figures)] if any(figures) else []
        columns.append(Column(set_label(name), "Ours", cells))
    note = (
        "The paper quotes Mitchell and Lapata’s figures, which are from the British National "
        "Corpus. They convolved their vectors without projecting them."
    )
    title, rows = "Table 1b, continued. ML Original", [*labels.values()]
    remedy = "" if measured.original else papers.TO_GET_ORIGINAL
    return Grid(title, note, "Operator", rows, columns, remedy=remedy)


def _sentences(measured: Measurements) -> Grid:
    systems, columns = _rows_of(measured, "msrpar", "lex"), []
    for name in papers.SENTENCE_SETS:
        group, rows = set_label(name), [measured.by_max_n(name, *system) for system in systems]
        printed = []
        for space, method in systems:
            figure, max_n = papers.SENTENCES[method][name]
            text = number(figure, ".2f") + (f" ({max_n})" if max_n else "")
            printed.append(Cell(text) if space == OWN else _NONE)
        columns.append(Column(group, "Paper (maxN)", printed, published=True))
        for max_n in sorted({max_n for row in rows for max_n in row}):
            cells = [
                replace(_ours(row.get(max_n)), strong=len(row) > 1 and _best_max_n(row) == max_n)
                for row in rows
            ]
            columns.append(Column(group, f"maxN\N{NO-BREAK SPACE}{max_n}", cells))
        columns.append(Column(group, "Zeros", [Cell(f"{row[1].zero_share:.0%}") for row in rows]))
    note = (
        "Spearman on STS 2012, train and test together. maxN is the longest segment. The paper "
        "gives each operator’s best; ours is in bold, and is likewise chosen on these pairs. "
        "“Zeros” is the share of pairs with a similarity of exactly 0 at maxN 1."
    ) + _spread_note(measured)
    return Grid("Table 2. Sentences", note, "Operator", [_row_label(*s) for s in systems], columns)


def _best_max_n(results: dict[int, Result]) -> int | None:
    defined = {n: result.spearman for n, result in results.items() if result.spearman is not None}
    return max(defined, key=defined.__getitem__, default=None)


def _measures(measured: Measurements) -> Grid:
    methods, columns = (*OPERATORS, "bigram", "lex"), []
    titles = {"spearman": "Spearman", "pearson": "Pearson", "kendall": "τb", "mse": "MSE"}
    for name in ("ml2010-all", *papers.SENTENCE_SETS):
        results = [measured.polajnar.find(name, OWN, method) for method in methods]
        for measure, title in titles.items():
            figures = (getattr(result, measure, None) for result in results)
            cells = [_NONE if figure is None else Cell(number(figure)) for figure in figures]
            columns.append(Column(set_label(name), title, cells))
    note = (
        "At maxN 1. The paper tried Pearson and Kendall’s τb, and prints neither. MSE is the mean "
        "squared error, after each side is scaled to run from 0 to 1."
    )
    return Grid(
        "Other measures", note, "Operator", [method_label(OWN, m) for m in methods], columns
    )


def _sts_paper(group: str, title: str, column: str) -> Column:
    *figures, mean = (100 * papers.STS[column][name] for name in _STS_ROWS)
    cells = [*(Cell(f"{figure:.2f}") for figure in figures), Cell(f"{mean:.1f}")]
    return Column(group, title, _mean_in_bold(cells), published=True)


def _sts_ours(measured: Measurements, group: str, title: str, space: str, method: str) -> Column:
    cells = [
        _ours(measured.mu.find(name, space, method), "pearson", name == papers.STS_MEAN)
        for name in _STS_ROWS
    ]
    return Column(group, title, _mean_in_bold(cells))


def _mean_in_bold(cells: list[Cell]) -> list[Cell]:
    return [*cells[:-1], replace(cells[-1], strong=True)]


def _sts_grid(title: str, note: str, columns: Sequence[Column], remedy: str = "") -> Grid:
    rows = [*map(set_label, _STS_ROWS)]
    return Grid(title, f"Pearson × 100. {note}", "Set", rows, columns, remedy=remedy)


def _both_methods(measured: Measurements, group: str, space: str) -> list[Column]:
    return [_sts_ours(measured, group, each.capitalize(), space, each) for each in MU_METHODS]


def _subspaces(measured: Measurements) -> Grid:
    columns = []
    for family in papers.WORD_MODELS:
        label = method_label(OWN, family)
        columns += [
            _sts_paper(f"{label}, paper", method.capitalize(), f"{family} {method}")
            for method in MU_METHODS
        ]
        for name in measured.of_family(family):
            columns += _both_methods(measured, f"{label if name == family else name}, ours", name)
    note = "Subspaces have rank 4, and stop words are kept."
    remedy = "" if all(map(measured.of_family, papers.WORD_MODELS)) else papers.TO_GET_VECTORS
    return _sts_grid("Table 1. Average and subspace", note, columns, remedy)


def _networks(measured: Measurements) -> Grid:
    columns = [
        Column("Length", title, [*(Cell(f"{x:.2f}") for x in lengths), _NONE], title == "Paper")
        for title, lengths in (("Paper", papers.STS_LENGTHS), ("Ours", measured.sts_lengths))
    ]
    for family in papers.NETWORKS:
        group = method_label(OWN, family)
        columns.append(_sts_paper(group, "Paper", family))
        for name in measured.of_family(family):
            space = measured.spaces[name]
            title = "Untrained" if space["untrained"] else "Ours" if name == family else name
            size = ", ".join(
                f"{n:,}\N{NO-BREAK SPACE}{papers.SIZES[key]}"
                for key, n in space["size"].items()
                if n
            )
            columns.append(replace(_sts_ours(measured, group, title, name, family), detail=size))
    note = "Length is the mean number of words in a sentence."
    if measured.of_family("skip-thought"):
        note += (
            " Skip-thought maps the words that it did not learn from the vectors of the space whose"
            " tokens it read, so it owes part of its score to them."
        )
    remedy = "" if all(map(measured.of_family, papers.NETWORKS)) else papers.TO_GET_NETWORKS
    return _sts_grid("Table 1, continued. The neural models", note, columns, remedy)


def _beyond(measured: Measurements) -> Grid:
    columns = []
    for name in measured.of_family(None):
        columns += _both_methods(measured, name, name)
    columns += [
        _sts_ours(measured, f"{OWN}, no stop words", m.capitalize(), OWN, without_stop_words(m))
        for m in MU_METHODS
    ]
    note = "Mu et al. tested none of these, so no claim rests on them."
    if measured.spaces[OWN]["settings"].get("weighting") == "ttest":
        note += " In tTest vectors, stop words weigh heavily."
    for result in measured.mu.results[papers.STS_MEAN]:
        group, title = result.space, method_label(result.space, result.method)
        if result.method == "supervised":
            group, title = "Supervised ceiling", Path(result.space).name
            note += " The ceiling was trained on pairs of sentences, which may overlap these sets."
        elif result.method == "lex":
            group = "Word overlap"
        elif result.method.startswith(MU_METHODS + papers.NETWORKS):
            continue
        columns.append(_sts_ours(measured, group, title, result.space, result.method))
    return _sts_grid("Other vectors and methods", note, columns)


def _halves(measured: Measurements) -> Grid:
    columns = []
    for half, group in enumerate(("Shorter half", "Longer half")):
        scores = [[100 * own[m][half, 0] for m in MU_METHODS] for own in measured.halves.values()]
        rows = [(average, subspace, subspace - average) for average, subspace in scores]
        for place, title in enumerate(("Average", "Subspace", "Gain")):
            cells = [_NONE if isnan(r[place]) else Cell(number(r[place], ".1f")) for r in rows]
            columns.append(Column(group, title, cells))
    note = "Mean Pearson × 100 over the 19 sets, each cut in two by the length of its pairs."
    return Grid("Shorter and longer sentences", note, "Vectors", list(measured.halves), columns)


def _energies(measured: Measurements) -> Grid:
    columns = []
    for rank, figure in papers.ENERGY.items():
        group = f"Rank {rank}"
        columns.append(_paper(group, [figure] * len(measured.energies)))
        for side, title in enumerate(("Real", "Random")):
            shares = (both[side][:, rank - 1].mean() for both in measured.energies.values())
            columns.append(Column(group, title, [Cell(number(share)) for share in shares]))
    note = (
        "The mean share of Σσ² in the top directions, over the sentences of the 19 sets. Random "
        "sentences have the same lengths, and draw words by frequency, or by Zipf’s law from a "
        "vector file that records none. The paper’s figures are round ones, from published "
        "GloVe and word2vec vectors; it gives none for random sentences."
    )
    return Grid("Energy", note, "Vectors", list(measured.energies), columns)


def verdicts(claims: Sequence[Claim]) -> Grid:
    tallies = [
        ", ".join(
            f"{count} {word}"
            for outcome, word in ((True, "for"), (False, "against"), (None, "unclear"))
            if (count := sum(check.holds is outcome for check in claim.checks))
        )
        for claim in claims
    ]
    columns = [
        Column("", "Paper", [Cell(claim.paper.split(",")[0]) for claim in claims]),
        Column("", "Where", [Cell(claim.section) for claim in claims]),
        Column("", "Verdict", [Cell(claim.verdict) for claim in claims]),
        Column("", "Checks", [Cell(tally or "–") for tally in tallies]),
    ]
    note = "A check is unclear where its 95% interval leaves it open."
    remedy = " ".join(dict.fromkeys(claim.remedy for claim in claims if claim.remedy))
    return Grid("Claims", note, "Claim", [c.statement for c in claims], columns, True, remedy)


def all_grids(measured: Measurements) -> dict[str, Grid]:
    """By the names that page.html knows them by."""
    return {
        "corpora": _corpora(measured),
        "words": _words(measured),
        "phrases": _phrases(measured),
        "original": _original_phrases(measured),
        "sentences": _sentences(measured),
        "measures": _measures(measured),
        "subspaces": _subspaces(measured),
        "networks": _networks(measured),
        "halves": _halves(measured),
        "beyond": _beyond(measured),
        "energies": _energies(measured),
    }
