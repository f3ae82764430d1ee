from dataclasses import replace

import numpy as np
import pytest

from vectors.evaluation.report import papers
from vectors.evaluation.report.experiments import OPERATORS, Measurements
from vectors.evaluation.report.grids import number
from vectors.evaluation.report.lengths import LengthCurve
from vectors.evaluation.report.mu_claims import MU
from vectors.evaluation.report.papers import OWN, at_max_n
from vectors.evaluation.report.polajnar_claims import POLAJNAR
from vectors.evaluation.report.verdicts import Check, Claim, within
from vectors.evaluation.results import Evaluation, Result


def samples(figure):
    return figure + np.append(0, np.linspace(-1e-4, 1e-4, 50))


def result(dataset, space, method, figure, sign=1):
    """With the sign -1 the figure turns over, but Pearson and Kendall's τb stay."""
    figures = {"spearman": sign * figure, "pearson": figure, "kendall": figure}
    both = np.array([samples(sign * figure)] * 2)
    return Result(dataset, space, method, 9, 9, 1, 1, sign * 0.45, samples=both, **figures)


def polajnar_tables(sign):
    def at_each_max_n(name, method):
        """The paper prints only the best."""
        figure, best = papers.SENTENCES[method][name]
        step = {"msrpar": 0.01, "smt": 0.02}[name]
        return {n: figure - step * abs(n - (best or 1)) for n in ((1, 2, 3, 4) if best else (1,))}

    rows = [
        *((n, OWN, "weighted", sign * x) for n, x in papers.WORDS["weighted"].items()),
        *(
            (n, OWN, "projected", sign * x - 0.005 + 0.05 * (sign < 0))
            for n, x in papers.WORDS["weighted"].items()
        ),
        *((n, OWN, m, x) for m, row in papers.PHRASES.items() for n, x in row.items()),
        *(
            ("ml2010-all", "ML", m, np.mean([*row.values()]))
            for m, row in papers.ORIGINAL_PHRASES.items()
        ),
        ("ml2010-all", "ML", "conv", 0.3),
        *(
            (name, OWN, at_max_n(method, n), figure)
            for method in papers.SENTENCES
            for name in papers.SENTENCE_SETS
            for n, figure in at_each_max_n(name, method).items()
        ),
    ]
    return evaluation(rows, sign)


def evaluation(rows, sign):
    results = {}
    for row in rows:
        results.setdefault(row[0], []).append(result(*row, sign))
    return Evaluation(results, {})


def curve(name, method, sign):
    """As the paper describes Figure 1."""
    height, fall = {"lex": (0.5, 0.0), "sum": (0.4, 0.1)}.get(method, (0.2, 0.2))
    if sign < 0 and method in OPERATORS:
        height = {"prod": 0.6, "pconv": 0.7, "sum": 0.8, "conv": 0.9}[method]
        fall = -0.3 if method == "sum" else -0.2
    points = height + np.array([0.02, 0, -0.02]) * (1 if method == "lex" else sign)
    error = samples(sign * ((method == "sum") == (name == "msrpar")))
    lengths = [100, 150, 200], [8, 16, 24], [4, 8, 12]
    both = samples(height), samples(height)
    return LengthCurve(*lengths, points, points, samples(fall), samples(sign * 0.1), *both, error)


def as_published(sign=1):
    """The papers' figures and descriptions or, with the sign -1, their opposites."""
    columns = {(name, name): papers.STS[name] for name in papers.NETWORKS}
    for name in papers.WORD_MODELS:
        columns |= {(name, m): papers.STS[f"{name} {m}"] for m in ("average", "subspace")}
        if sign < 0:
            columns[name, "average"] = {n: 4 * x - 1.3 for n, x in papers.STS["doc2vec"].items()}
            columns[name, "average"][papers.STS_MEAN] = papers.STS[f"{name} average"][
                papers.STS_MEAN
            ]
    families = {name: name for name, _ in columns} | {OWN: None, "ML": papers.ORIGINAL_PRESET}
    space = {"settings": papers.POLAJNAR_SETTINGS, "tokens": 9, "untrained": False}
    energies = sign * np.tile([0.3, 0.5, *papers.ENERGY.values()], (9, 1))
    halves = {"average": [samples(0.5), samples(0.5 - sign * 0.1)], "subspace": [samples(0.6)] * 2}
    return Measurements(
        spaces={name: space | {"family": family} for name, family in families.items()},
        polajnar=polajnar_tables(sign),
        mu=evaluation([(n, *by, x) for by, row in columns.items() for n, x in row.items()], sign),
        word_lead=samples(sign * (0.60 - 0.42)),
        bigram_frequencies={"ask man": 0},
        rare_bigrams={name: samples(sign * (name == "ml2010-vo")) for name in papers.PHRASE_SETS},
        lengths={
            name: {(OWN, method): curve(name, method, sign) for method in (*OPERATORS, "lex")}
            for name in papers.SENTENCE_SETS
        },
        sts_lengths=[],
        halves={"glove": {method: np.array(both) for method, both in halves.items()}},
        energies={"glove": (energies, energies)},
        scenes=[],
    )


def verdicts(measured, papers=(POLAJNAR, MU)):
    return {claim.statement: claim.verdict for paper in papers for claim in paper.judge(measured)}


def test_the_claims_hold_on_the_published_figures_as_far_as_those_bear_them_out():
    found = verdicts(as_published())
    assert len(found) == 32
    assert {statement[:31]: v for statement, v in found.items() if v != "holds"} == {
        "With Prod and Sum, tTest vector": "holds in part",  # Sum: .38 against a mean of .35
        "The bigram’s own vector is best": "holds in part",  # noun-noun: .46 against .47
    }


def test_every_claim_can_fail():
    published = as_published()
    opposite = verdicts(as_published(-1))
    # Two claims turn on which space is ahead with both operators.
    tables = [
        ("ml2010-all", space, m, x) for space, x in ((OWN, 0.4), ("ML", 0.3)) for m in OPERATORS
    ]
    ahead = replace(
        published.polajnar, results=published.polajnar.results | evaluation(tables, 1).results
    )
    ahead = verdicts(replace(published, polajnar=ahead))
    assert [each for each in opposite if "does not hold" not in (opposite[each], ahead[each])] == []


def test_better_words_need_a_clear_lead_to_count():
    level = replace(as_published(), word_lead=np.array([0.01, -0.1, 0.1]))
    assert verdicts(level)["Better word vectors need not compose better."] == "inconclusive"


def changed(names, **description):
    measured = as_published()
    for name in names:
        measured.spaces[name] |= description
    return measured


def test_mus_claims_are_not_tested_on_other_vectors():
    claims = MU.judge(changed(papers.WORD_MODELS, family=None))
    assert {claim.verdict for claim in claims} == {"not tested"}
    assert all("--models glove,skip-gram" in claim.remedy for claim in claims)


@pytest.mark.parametrize("description", [{"tokens": 10}, {"untrained": True}])
def test_a_network_counts_only_if_it_was_trained_on_the_same_corpus(description):
    (claim,) = (
        c for c in MU.judge(changed(["doc2vec"], **description)) if "doc2vec" in c.statement
    )
    assert {check.label.split(" − ")[1] for check in claim.checks} == set(papers.NETWORKS[:2])


def test_the_gains_that_the_rules_quote_are_those_of_the_published_table():
    claims = [claim for claim in MU.judge(as_published()) if "gain about" in claim.statement]
    assert [f"{100 * each.value:.1f}" in c.rule for c in claims for each in c.checks] == [True] * 3


@pytest.mark.parametrize(
    ("found", "holds"), [([1.5, 1.2, 1.8], True), ([1.5, 0, 3], None), ([2.5, 2.1, 3], False)]
)
def test_a_range_is_judged_by_the_whole_interval(found, holds):
    assert within("", np.array(found), 1, 2).holds is holds


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ([], "not tested"),
        ([None], "inconclusive"),
        ([True, None], "holds in part"),
        ([True, False], "holds in part"),
        ([False, None], "does not hold"),
    ],
)
def test_verdicts_of_mixed_checks(outcomes, verdict):
    checks = [Check("", 0, None, outcome) for outcome in outcomes]
    assert Claim("", "", "", "", "", checks).verdict == verdict


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [(0.6, ".2f", ".60"), (-0.0001, ".3f", ".000"), (-0.25, "+.3f", "−.250"), (0.4, ".1f", "0.4")],
)
def test_numbers_are_set_as_in_the_papers(value, style, text):
    assert number(value, style) == text
