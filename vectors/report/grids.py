"""The papers' tables, with each published figure beside ours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from vectors.evaluation.results import Result
from vectors.evaluation.systems import is_tuned
from vectors.report import papers
from vectors.report.claims import Claim
from vectors.report.experiments import MU_METHODS, OPERATORS, Measurements, without_stop_words
from vectors.report.papers import CLIPPED, OWN, method_label, set_label


@dataclass(frozen=True)
class Cell:
    """`below` is set in small type under the text, and `hint` shows under the pointer."""

    text: str
    below: str = ""
    hint: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Column:
    group: str
    title: str
    cells: Sequence[Cell]
    published: bool = False


@dataclass(frozen=True)
class Grid:
    """One table of the report. `corner` heads the labels of the `rows`."""

    title: str
    note: str
    corner: str
    rows: Sequence[str]
    columns: Sequence[Column]
    is_prose: bool = False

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
    return text.replace("0.", ".", abs(value) < 1 and style != ".1f").replace("-", "−")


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
    return Cell(text, interval if with_interval else "", hint)


def _paper(group: str, figures: Sequence[float | None]) -> Column:
    cells = [_NONE if figure is None else Cell(number(figure, ".2f")) for figure in figures]
    return Column(group, "Paper", cells, published=True)


def _others(measured: Measurements, method: str) -> list[tuple[str, str]]:
    return [(name, method) for name in measured.word_spaces if name != OWN]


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
        **{system: system[0] for system in _others(measured, "projected")},
    }
    columns = []
    for name in papers.WORD_SETS:
        group, results = set_label(name), [measured.polajnar.find(name, *each) for each in labels]
        figures = [papers.WORDS[view][name] if space == OWN else None for space, view in labels]
        pairs = [Cell(f"{each.scored:,} / {each.pairs:,}") if each else _NONE for each in results]
        columns += [_paper(group, figures), Column(group, "Ours", [*map(_ours, results)])]
        columns.append(Column(group, "Pairs", pairs))
    note = (
        "Spearman. Each row leaves out its own pairs with an unknown word. "
        "“Clipped” sets negative tTest weights to zero."
    )
    if any(is_tuned(space["settings"]) for name, space in measured.spaces.items() if name != OWN):
        note += (
            " Vectors of the preset best were tuned on part of MEN, so they have no figure there."
        )
    return Grid("Table 1a. Words", note, "Vectors", list(labels.values()), columns)


def _phrases(measured: Measurements) -> Grid:
    systems, columns = _rows_of(measured, "ml2010-all", "bigram"), []
    for name in papers.PHRASE_SETS:
        figures = [papers.PHRASES[m][name] if space == OWN else None for space, m in systems]
        cells = [_ours(measured.polajnar.find(name, *system)) for system in systems]
        columns += [_paper(set_label(name), figures), Column(set_label(name), "Ours", cells)]
    note = "Spearman with every single rating of Mitchell and Lapata (2010). "
    if frequencies := list(measured.bigram_frequencies.values()):
        rare = sum(each <= 50 for each in frequencies)
        note += (
            f"Each bigram is counted from the corpus, however rare: of {len(frequencies)}, {rare} "
            f"occur 50 times or fewer, and {frequencies.count(0)} never, which scores 0."
        )
    else:
        note += "The bigrams’ own vectors need a built space that still has its tokens."
    return Grid("Table 1b. Phrases", note, "Operator", [_row_label(*s) for s in systems], columns)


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
    )
    return Grid("Table 2. Sentences", note, "Operator", [_row_label(*s) for s in systems], columns)


def _best_max_n(results: dict[int, Result]) -> int | None:
    defined = {n: result.spearman for n, result in results.items() if result.spearman is not None}
    return max(defined, key=defined.__getitem__, default=None)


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


def _of_family(measured: Measurements, family: str | None) -> list[str]:
    return [name for name, space in measured.spaces.items() if space["family"] == family]


def _subspaces(measured: Measurements) -> Grid:
    columns, titles = [], {method: method.capitalize() for method in MU_METHODS}
    for family, label in ((None, ""), ("glove", "GloVe"), ("skip-gram", "Skip-gram")):
        if family:
            columns += [_sts_paper(f"{label}, paper", titles[m], f"{family} {m}") for m in titles]
        for name in _of_family(measured, family):
            group = f"{name}, ours" if family else name
            columns += [_sts_ours(measured, group, titles[m], name, m) for m in titles]
            if name == OWN:
                columns += [
                    _sts_ours(
                        measured, f"{group}, no stop words", title, name, without_stop_words(m)
                    )
                    for m, title in titles.items()
                ]
    note = "Pearson × 100. Subspaces have rank 4, and stop words are kept unless marked."
    if measured.spaces[OWN]["settings"].get("weighting") == "ttest":
        note += " Mu et al. did not test tTest vectors, in which stop words weigh heavily."
    return Grid("Table 1. Average and subspace", note, "Set", [*map(set_label, _STS_ROWS)], columns)


def _baselines(measured: Measurements) -> Grid:
    columns = [
        _sts_paper("Published only", method_label(OWN, name), name)
        for name in ("skip-thought", "siamese-cbow")
    ]
    columns.append(_sts_paper("doc2vec", "Paper", "doc2vec"))
    note = "Pearson × 100. Skip-thought and Siamese CBOW are as published, and were not run again."
    results = measured.mu.results[papers.STS_MEAN]
    for result in sorted(results, key=lambda result: result.method != "doc2vec"):
        group, title = result.space, method_label(result.space, result.method)
        if result.method == "doc2vec":
            group, title = "doc2vec", "Ours" if group.casefold() == "doc2vec" else group
        elif result.method == "supervised":
            group, title = "Supervised ceiling", Path(result.space).name
            note += " The ceiling was trained on pairs of sentences, which may overlap these sets."
        elif result.method == "lex":
            group = "Word overlap"
        elif result.method.startswith(MU_METHODS):
            continue
        columns.append(_sts_ours(measured, group, title, result.space, result.method))
    rows = [*map(set_label, _STS_ROWS)]
    return Grid("Table 1, continued. The baselines", note, "Set", rows, columns)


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
        "vector file that records none. The paper’s figures are approximate."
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
        Column("", "Verdict", [Cell(claim.verdict) for claim in claims]),
        Column("", "Checks", [Cell(tally or "–") for tally in tallies]),
    ]
    note = "A check is unclear where the 95% interval of its difference includes zero."
    return Grid("Claims", note, "Claim", [c.statement for c in claims], columns, is_prose=True)


def all_grids(measured: Measurements) -> dict[str, Grid]:
    """By the names that page.html knows them by."""
    return {
        "corpora": _corpora(measured),
        "words": _words(measured),
        "phrases": _phrases(measured),
        "sentences": _sentences(measured),
        "subspaces": _subspaces(measured),
        "baselines": _baselines(measured),
        "energies": _energies(measured),
    }
