import numpy as np
import pytest

from vectors.evaluation.results import Evaluation, Result
from vectors.report import papers
from vectors.report.claims import Check, Claim, judge
from vectors.report.experiments import Measurements, length_curve
from vectors.report.grids import number
from vectors.report.papers import OWN


def result(dataset, method, figure, zero_share=0.45):
    noise = np.random.default_rng(list(method.encode())).normal(0, 0.001, (2, 100))
    figures = {"spearman": figure, "pearson": figure, "samples": figure + noise}
    figures["pearson_interval"] = (figure - 0.002, figure + 0.002)
    return Result(dataset, OWN, method, 100, 100, 1, 1, zero_share, **figures)


def as_published(sign):
    """The papers' own figures or, with the sign -1, their opposites."""
    results = {name: [] for name in (*papers.WORD_SETS, "ml2010-all", "msrpar", "smt")}
    for view, figures in papers.WORDS.items():
        for name, figure in figures.items():
            loss = 0.05 * (sign < 0 and view == "projected")
            results[name].append(result(name, view, figure - loss))
    for method, figures in papers.PHRASES.items():
        results["ml2010-all"].append(result("ml2010-all", method, sign * figures["ml2010-all"]))
    for method, figures in papers.SENTENCES.items():
        for name, (figure, max_n) in figures.items():
            zeros, longer = 0.45 if sign > 0 else 0.9, max_n not in (None, 1)
            results[name].append(result(name, method, sign * (figure - 0.05 * longer), zeros))
            if longer:
                results[name].append(result(name, f"{method}:max_n={max_n}", sign * figure, zeros))
    means = [
        result("sts mean", method, sign * papers.STS[f"glove {method}"]["sts mean"])
        for method in ("average", "subspace")
    ]
    gold = np.random.default_rng(0).normal(size=200)
    lengths = np.arange(200)
    curve = length_curve(gold * np.where(lengths < 100, sign, -sign), gold, lengths, 50)
    shares = [np.full((10, 5), 0.8), np.full((10, 5), 0.6)][::sign]
    return Measurements(
        spaces={OWN: {"settings": {"projection": "random"}, "family": None}},
        polajnar=Evaluation(results, {}),
        mu=Evaluation({"sts mean": means}, {}),
        bigram_frequencies={},
        lengths={"smt": {(OWN, "sum"): curve}},
        energies={OWN: tuple(shares)},
        scenes=[],
    )


@pytest.mark.parametrize(("sign", "verdict"), [(1, "holds"), (-1, "does not hold")])
def test_every_claim_holds_on_the_published_figures_and_fails_on_their_opposites(sign, verdict):
    claims = judge(as_published(sign))
    assert [claim.statement for claim in claims if claim.verdict != verdict] == []
    assert len(claims) == 12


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
    assert Claim("", "", "", checks).verdict == verdict


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [(0.6, ".2f", ".60"), (-0.0001, ".3f", ".000"), (-0.25, "+.3f", "−.250"), (0.4, ".1f", "0.4")],
)
def test_numbers_are_set_as_in_the_papers(value, style, text):
    assert number(value, style) == text
