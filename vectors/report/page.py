"""The report as one HTML page that needs no other file."""

import base64
from collections import Counter
from collections.abc import Sequence
from html import escape
from pathlib import Path

from corpora.datasets import DATASETS as CATALOGUE
from vectors.evaluation.systems import is_tuned
from vectors.report import published, tables
from vectors.report.claims import Claim
from vectors.report.figures import Panel, rounded
from vectors.report.grid import as_html
from vectors.report.labels import set_label
from vectors.report.lengths import FIRST_PAIRS, STEP_PAIRS
from vectors.report.measuring import DATASETS, OWN, RESAMPLES, Measurements

_TITLE = "Two papers on composing word vectors, reproduced"
_VERDICTS = ("holds", "holds in part", "does not hold", "inconclusive", "not tested")
_MARKS = {True: ("yes", "✓ for"), False: ("no", "✗ against"), None: ("unclear", "? unclear")}
_CAPTIONS = {
    "agreement": (
        "Tables 1a, 1b and 2 at a glance",
        "One point for each published figure; ours is higher above the line. Sentences are "
        "scored at the maxN that the paper found best.",
    ),
    "polajnar-figure-1": (
        "Figure 1. Sentence length",
        f"Pairs are sorted by mean length. The first point scores the {FIRST_PAIRS} shortest, and "
        f"each next one {STEP_PAIRS} more, at maxN 1. Arrowheads mark the paper’s figures for the "
        "whole set, at its best maxN. MSE follows min-max scaling of both sides.",
    ),
    "mu-figure-1": (
        "Figure 1. Sentences as planes",
        "Each sentence’s content words, at unit length, in the three main directions of the pair, "
        "and the plane that fits them best. The similarity, from 0 to 2, is that of the same "
        "words’ rank-4 subspaces in all dimensions. The sentences are our own examples.",
    ),
    "mu-figure-2": (
        "Figure 2. Real and random sentences",
        "How many sentences hold each share of their energy in their top 3, 4 and 5 directions. "
        "The peak at 1 is the sentences with no more distinct words than the rank.",
    ),
}


def page(measured: Measurements, claims: Sequence[Claim], panels: Sequence[Panel]) -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    body = [
        f"<header><h1>{_TITLE}</h1>{_introduction(measured, claims)}",
        '<nav><a href="#claims">Claims</a> <a href="#polajnar">Polajnar et al.</a> '
        '<a href="#mu">Mu et al.</a> <a href="#method">Method and data</a></nav></header>',
        as_html(tables.corpora(measured)),
        '<h2 id="claims">Do the claims hold?</h2>',
        "<p>Each claim puts a paper’s published results in our words, and its verdict is computed "
        "from the measurements below. Open one to see its rule and its checks.</p>",
        *(_claims(paper, claims) for paper in (published.POLAJNAR, published.MU)),
        '<p class="note">Mu et al. tested GloVe and skip-gram. A check on other vectors asks only '
        "whether their finding carries over.</p>",
        _heading("polajnar", published.POLAJNAR, published.POLAJNAR_TITLE),
        *(as_html(make(measured)) for make in (tables.words, tables.phrases, tables.sentences)),
        _figure("agreement", panels),
        _figure("polajnar-figure-1", panels),
        _heading("mu", published.MU, published.MU_TITLE),
        *(as_html(make(measured)) for make in (tables.subspaces, tables.baselines)),
        _figure("mu-figure-1", panels),
        _figure("mu-figure-2", panels),
        as_html(tables.energies(measured)),
        _method(measured),
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_TITLE}</title>\n<style>\n{style}</style></head>\n<body><main>\n"
        + "\n".join(body)
        + "\n</main></body></html>\n"
    )


def _introduction(measured: Measurements, claims: Sequence[Claim]) -> str:
    own = measured.spaces[OWN]
    source = f"vectors from {rounded(own['tokens'])} tokens" if own["tokens"] else "a vector file"
    counts = Counter(claim.verdict for claim in claims)
    tally = " ".join(_badge(each, f"{each}: {counts[each]}") for each in _VERDICTS if counts[each])
    text = (
        f'<p class="lead">The experiments of {published.POLAJNAR} and of {published.MU}, run again '
        f'by phrasespace on {source}. <span class="published">Shaded figures</span> are the '
        "papers’; the rest were measured for this page, with 95% intervals in small type.</p>"
        f"<p>Of {len(claims)} claims: {tally}</p>"
    )
    departures = [
        f"{name} is {own['settings'].get(name)}, not {value}"
        for name, value in published.POLAJNAR_SETTINGS.items()
        if own["settings"].get(name) != value
    ]
    if not own["settings"]:
        warning = "This space is a vector file. Every operator works on its one table of vectors."
    elif departures:
        warning = f"This space departs from the 2014 paper’s settings: {'; '.join(departures)}."
    else:
        return text
    if is_tuned(own["settings"]):
        warning += " Its preset was tuned on parts of MEN, MSRpar and SMT: they are not held out."
    return f'{text}<p class="warning">{escape(warning)}</p>'


def _badge(verdict: str, text: str) -> str:
    return f'<span class="verdict {verdict.replace(" ", "-")}">{text}</span>'


def _claims(paper: str, claims: Sequence[Claim]) -> str:
    parts = [f"<h3>{paper}</h3>"]
    for claim in (claim for claim in claims if claim.paper == paper):
        checks = "".join(
            f'<li><span class="mark {_MARKS[check.holds][0]}">{_MARKS[check.holds][1]}</span>'
            f'<span>{escape(check.label)} <span class="value">{tables.finding(check)}</span></span>'
            "</li>"
            for check in claim.checks
        )
        found = f"<ul>{checks}</ul>" if checks else "<p>These vectors give no figures for it.</p>"
        parts.append(
            f"<details><summary><span>{escape(claim.statement)}</span>"
            f"{_badge(claim.verdict, claim.verdict)}</summary>"
            f"<p>{escape(claim.rule)}</p>{found}</details>"
        )
    return "\n".join(parts)


def _heading(anchor: str, authors: str, title: str) -> str:
    return f'<h2 id="{anchor}">{authors}</h2><p><cite>{title}</cite></p>'


def _figure(name: str, panels: Sequence[Panel]) -> str:
    title, caption = _CAPTIONS[name]
    images = "".join(
        f'<img alt="{escape(panel.description)}" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(panel.svg.encode()).decode()}">'
        for panel in panels
        if panel.figure == name
    )
    if not images:
        return f'<h3>{title}</h3><p class="note">The vectors know too few words to draw it.</p>'
    return (
        f'<h3>{title}</h3><figure><div class="panels {name}">{images}</div>'
        f'<figcaption class="note">{caption}</figcaption></figure>'
    )


def _method(measured: Measurements) -> str:
    credits: dict[str, list[str]] = {}
    for name in DATASETS:
        credits.setdefault(CATALOGUE[name].credit, []).append(set_label(name))
    data = "".join(f"<li>{credit}: {', '.join(names)}.</li>" for credit, names in credits.items())
    undefined = "".join(
        f"<li>{escape(f'{set_label(r.dataset)}, {r.space}, {r.method}: {r.undefined}')}.</li>"
        for evaluation in (measured.polajnar, measured.mu)
        for results in evaluation.results.values()
        for r in results
        if r.undefined
    )
    if undefined:
        undefined = f"<details><summary>Undefined figures</summary><ul>{undefined}</ul></details>"
    settings = "".join(
        f"<details><summary>Settings: {escape(name)}</summary><p><code>"
        + escape(", ".join(f"{key}={value}" for key, value in space["settings"].items()))
        + "</code></p></details>"
        for name, space in measured.spaces.items()
        if space["settings"]
    )
    return f"""<h2 id="method">Method and data</h2>
<ul>
<li>Intervals come from {RESAMPLES:,} bootstrap resamples of the pairs; a phrase pair is drawn with
all its ratings. Two methods meet the same resamples, so their difference is paired. The interval
for energy is the normal one. No correction is made for the number of checks.</li>
<li>Conv and pConv also vary with the seed of the projection, which the intervals leave out.</li>
<li>A check is unclear where the interval of its difference includes zero. A claim holds if every
check is for it, holds in part if some are, does not hold if none is and one is against it, and is
otherwise inconclusive.</li>
<li>Phrase and sentence sets keep every pair. A text with no known word has similarity 0.</li>
<li>Sum and Prod work on the weighted vectors; Conv, pConv, average and subspace on the projected
ones. The four operators skip lone stop words. Lex is the cosine of bags of lemmas.</li>
<li>tTest’s marginals here are summed over every word with a row. The 2014 paper summed over each
evaluation set’s words alone.</li>
<li>tTest gives a negative weight to a count of zero, so plain products are hardly ever zero. The
zero similarities that the paper reports need those weights clipped, so Prod comes both ways.</li>
<li>Every number is in <code>results.json</code>, and every figure in <code>figures/</code>,
beside this page.</li>
</ul>
{settings}
{undefined}
<h3>The human judgements</h3><ul>{data}</ul>
<p><code>phrasespace fetch-data --list</code> gives each set’s licence.</p>"""
