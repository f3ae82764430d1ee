"""What Polajnar, Rimell and Clark claim, each with the rule that decides whether it holds here."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from vectors.evaluation.report import papers
from vectors.evaluation.report.experiments import OPERATORS, Measurements
from vectors.evaluation.report.lengths import LengthCurve
from vectors.evaluation.report.papers import (
    CLIPPED,
    OWN,
    SENTENCE_SETS,
    UNPROJECTED,
    at_max_n,
    method_label,
    set_label,
)
from vectors.evaluation.report.verdicts import Check, Paper, highest, mean, positive, share

POLAJNAR = Paper(papers.POLAJNAR)
_claim = POLAJNAR.claim

_MULTIPLYING = ("prod", "pconv", "conv")
_ALL, _VERB_OBJECT, *_NOMINAL = papers.PHRASE_SETS
_PUBLISHED_LOSS = 0.01
_AGREEMENT = 0.8


def _needs_original(measured: Measurements) -> str:
    return "" if measured.original else papers.TO_GET_ORIGINAL


def _needs_bigrams(measured: Measurements) -> str:
    return "" if measured.bigram_frequencies else "Give a built space that still has its tokens."


def _needs_ngrams(measured: Measurements) -> str:
    has_all = measured.spaces[OWN]["settings"].get("max_n") == papers.POLAJNAR_SETTINGS["max_n"]
    return "" if has_all else "Build the space with `--max-n 4`, the default."


def _needs_projection(measured: Measurements) -> str:
    is_random = measured.spaces[OWN]["settings"].get("projection") == "random"
    return "" if is_random else "Build the space with `--projection random`, the default."


def _best(measured: Measurements, name: str, methods: Iterable[str]) -> tuple[str, np.ndarray]:
    """The highest of these methods at any maxN, with its label."""
    named = (at_max_n(method, n) for method in methods for n in range(1, 5))
    return highest((method_label(OWN, each), measured.spearman(name, each)) for each in named)


def _above(
    measured: Measurements, name: str, methods: Iterable[str], rivals: Iterable[str]
) -> Check:
    (first, ours), (second, theirs) = _best(measured, name, methods), _best(measured, name, rivals)
    return positive(f"{set_label(name)}: {first} − {second}", ours - theirs)


def _label(name: str, method: str, space: str = OWN) -> str:
    return f"{set_label(name)}: {method_label(space, method)}"


def _curve(measured: Measurements, name: str, method: str) -> LengthCurve:
    return measured.lengths[name][OWN, method]


@_claim(
    "§2",
    "Pearson and Kendall’s τb show the same trends as Spearman.",
    "Of any two methods in a column of Table 1b or 2, each measure puts the same one first as "
    f"Spearman does, at least {_AGREEMENT:.0%} of the time. The paper gives no figure.",
)
def _measures_agree(measured: Measurements) -> Iterator[Check]:
    for measure, label in (("pearson", "Pearson"), ("kendall", "Kendall’s τb")):
        for kind, names in (("Phrases", papers.PHRASE_SETS), ("Sentences", SENTENCE_SETS)):
            columns = (
                [(r.spearman, getattr(r, measure)) for r in results if r.space == OWN]
                for results in map(measured.polajnar.results.__getitem__, names)
            )
            agreed = [
                (a[0] > b[0]) == (a[1] > b[1])
                for column in columns
                for a, b in combinations(column, 2)
                if a[0] is not None and b[0] is not None
            ]
            if agreed:
                yield share(f"{kind}: {label}", sum(agreed) / len(agreed), _AGREEMENT, 1)


@_claim(
    "§3, Table 1a",
    "tTest vectors beat Mitchell and Lapata’s on WS353.",
    "Their Spearman is higher, on the pairs that both spaces know.",
    _needs_original,
)
def _words_beat_original(measured: Measurements) -> Iterator[Check]:
    yield positive("WS353: this space − ML Original", measured.word_lead)


@_claim(
    "§3, Table 1a",
    "Random indexing costs no significant word similarity.",
    f"The paper calls a loss of {_PUBLISHED_LOSS} insignificant. A check is against only if its "
    "whole interval shows a greater one.",
    _needs_projection,
)
def _random_indexing(measured: Measurements) -> Iterator[Check]:
    for name in papers.WORD_SETS:
        change = measured.spearman(name, "projected") - measured.spearman(name, "weighted")
        check = positive(f"{set_label(name)}: projected − weighted", change)
        yield replace(
            check, holds=check.interval[1] >= -_PUBLISHED_LOSS if check.interval else None
        )


def _leads_of_original(measured: Measurements) -> list[tuple[str, np.ndarray]]:
    return [
        (
            _label(_ALL, method),
            measured.spearman(_ALL, method, measured.original) - measured.spearman(_ALL, method),
        )
        for method in ("prod", "sum")
    ]


@_claim(
    "§3, Table 1b",
    "With Prod and Sum, tTest vectors fall somewhat short of Mitchell and Lapata’s on phrases.",
    "Over all phrase types, each operator scores more on their space.",
    _needs_original,
)
def _phrases_trail_original(measured: Measurements) -> Iterator[Check]:
    for label, lead in _leads_of_original(measured):
        yield positive(f"{label}, ML Original − this space", lead)


@_claim(
    "§3, Table 1",
    "Better word vectors need not compose better.",
    "Of the two spaces, the one that is clearly ahead on WS353 is behind over all phrases, with "
    "Prod or with Sum. If neither is clearly ahead, the check is unclear.",
    _needs_original,
)
def _words_do_not_predict_phrases(measured: Measurements) -> Iterator[Check]:
    words = positive("", measured.word_lead)
    sign = np.sign(words.value)
    label, lead = highest((label, sign * lead) for label, lead in _leads_of_original(measured))
    check = positive(f"{label}, the worse space on words − the better", lead)
    yield replace(check, holds=None) if words.holds is None else check


@_claim(
    "§3, note 1",
    "Random indexing lifts convolution above Mitchell and Lapata’s, who used none.",
    "Over all phrases, Conv on this space, and Conv on their space after random indexing, each "
    "score more than Conv on their space as it is.",
    _needs_original,
)
def _convolution_needs_projection(measured: Measurements) -> Iterator[Check]:
    plain = measured.spearman(_ALL, UNPROJECTED, measured.original)
    for label, space in (("This space", OWN), ("ML Original, projected", measured.original)):
        yield positive(f"{label} − ML Original", measured.spearman(_ALL, "conv", space) - plain)


@_claim(
    "§3, Table 1b",
    "On phrases, Prod and Sum do slightly better than the two convolutions.",
    "Over all phrase types, each of the first two is above each of the others, by any margin.",
)
def _simple_operators_win(measured: Measurements) -> Iterator[Check]:
    for method, rival in product(("prod", "sum"), ("conv", "pconv")):
        yield _above(measured, _ALL, [method], [rival])


@_claim(
    "§3, Table 1b",
    "The bigram’s own vector is best on noun–noun and adjective–noun phrases.",
    "It is above the best operator. On noun–noun phrases, the paper’s own table has it at .46, "
    "just under Sum’s .47.",
    _needs_bigrams,
)
def _bigram_wins(measured: Measurements) -> Iterator[Check]:
    for name in _NOMINAL:
        yield _above(measured, name, ["bigram"], OPERATORS)


@_claim(
    "§3, Table 1b",
    "The bigram’s own vector does worse on verb–object phrases, whose bigrams are rare.",
    "It scores more on each other type, and a smaller share of that type’s bigrams occur "
    f"{papers.RARE} times or fewer.",
    _needs_bigrams,
)
def _verb_object_bigrams_are_rare(measured: Measurements) -> Iterator[Check]:
    verbs, rare = measured.spearman(_VERB_OBJECT, "bigram"), measured.rare_bigrams
    for name in _NOMINAL:
        lead = measured.spearman(name, "bigram") - verbs
        yield positive(f"Spearman: {set_label(name)} − Verb–object", lead)
        rarer = rare[_VERB_OBJECT] - rare[name]
        yield positive(f"Share of rare bigrams: Verb–object − {set_label(name)}", rarer)


@_claim(
    "§3, Table 2",
    "On sentences, every operator is far behind word overlap.",
    "Lex is above the best operator at its best maxN, by any margin.",
)
def _lex_wins(measured: Measurements) -> Iterator[Check]:
    for name in SENTENCE_SETS:
        yield _above(measured, name, ["lex"], OPERATORS)


@_claim(
    "§3, Table 2",
    "On sentences, Sum is the best operator, and Prod the next.",
    "Sum is above the best other, and Prod above the better convolution, each at its best maxN.",
)
def _sum_then_prod(measured: Measurements) -> Iterator[Check]:
    for name in SENTENCE_SETS:
        yield _above(measured, name, ["sum"], _MULTIPLYING)
        yield _above(measured, name, ["prod"], ["conv", "pconv"])


@_claim(
    "§3, Table 2",
    "Correlations are higher on SMT than on MSRpar.",
    "Each operator scores more there, at its best maxN.",
)
def _smt_is_easier(measured: Measurements) -> Iterator[Check]:
    for method in OPERATORS:
        (_, smt), (_, msrpar) = (_best(measured, name, [method]) for name in ("smt", "msrpar"))
        yield positive(f"{method_label(OWN, method)}: SMT − MSRpar", smt - msrpar)


@_claim(
    "§3, Table 2",
    "Segmenting sentences into n-grams helps, in general.",
    "An operator scores more at the maxN that the paper found best than on single words.",
    _needs_ngrams,
)
def _segments_help(measured: Measurements) -> Iterator[Check]:
    for name, method in product(SENTENCE_SETS, OPERATORS):
        if (max_n := papers.SENTENCES[method][name][1] or 1) > 1:
            gain = measured.spearman(name, at_max_n(method, max_n)) - measured.spearman(
                name, method
            )
            yield positive(f"{_label(name, method)}, maxN {max_n} − maxN 1", gain)


def _all_operators(measured: Measurements, name: str, *lengths: int) -> np.ndarray:
    named = (at_max_n(method, n) for method in OPERATORS for n in lengths)
    return mean(measured.spearman(name, each) for each in named)


@_claim(
    "§3, Table 2",
    "N-grams help more on SMT than on MSRpar.",
    "The gain is the operators’ mean at maxN 2, 3 and 4, less their mean at maxN 1. There is one "
    "on SMT, and it is above that on MSRpar.",
    _needs_ngrams,
)
def _segments_help_smt_more(measured: Measurements) -> Iterator[Check]:
    msrpar, smt = (
        _all_operators(measured, name, 2, 3, 4) - _all_operators(measured, name, 1)
        for name in SENTENCE_SETS
    )
    yield positive("The gain on SMT", smt)
    yield positive("The gain on SMT − that on MSRpar", smt - msrpar)


@_claim(
    "§3, Table 2",
    "On SMT, 4-grams do best overall.",
    "The operators’ mean at maxN 4 is above their best mean at a lower maxN.",
    _needs_ngrams,
)
def _four_grams_win(measured: Measurements) -> Iterator[Check]:
    label, rival = highest((f"maxN {n}", _all_operators(measured, "smt", n)) for n in (1, 2, 3))
    yield positive(f"SMT: maxN 4 − {label}", _all_operators(measured, "smt", 4) - rival)


@_claim(
    "Abstract",
    "The operators are at their best with fewer than ten operations.",
    "At the highest point of its curve in Figure 1, the pairs last added take fewer than ten "
    "operations a sentence, on average.",
)
def _early_peak(measured: Measurements) -> Iterator[Check]:
    for name, method in product(SENTENCE_SETS, OPERATORS):
        if not np.isnan((curve := _curve(measured, name, method)).spearman).all():
            peak = curve.operations[np.nanargmax(curve.spearman)]
            label = f"{_label(name, method)}, ten − the operations at its peak"
            yield Check(label, papers.CROSSOVER - peak, None, peak < papers.CROSSOVER)


@_claim(
    "§1, §4",
    "The operators that multiply get worse as sentences grow.",
    "Spearman on the shorter half of the pairs is above that on the longer half.",
)
def _length_hurts(measured: Measurements) -> Iterator[Check]:
    for name, method in product(SENTENCE_SETS, _MULTIPLYING):
        yield positive(_label(name, method), _curve(measured, name, method).fall)


@_claim(
    "§3, Figure 1",
    "Sum is the most stable operator as sentences grow.",
    "From the shorter half of the pairs to the longer, its Spearman moves less than that of the "
    "steadiest other operator.",
)
def _sum_is_stable(measured: Measurements) -> Iterator[Check]:
    for name in SENTENCE_SETS:
        steadiness = {m: -abs(_curve(measured, name, m).fall) for m in OPERATORS}
        rival, theirs = highest((method, steadiness[method]) for method in _MULTIPLYING)
        yield positive(f"{_label(name, rival)}’s move − Sum’s", steadiness["sum"] - theirs)


@_claim(
    "§3, Figure 1",
    "By length, Sum often follows word overlap, while Prod, Conv and pConv keep together.",
    "Sum’s curve correlates with Lex’s by .5 or more. The other three lie nearer to each other "
    "than to Sum’s, on average.",
)
def _curves_group(measured: Measurements) -> Iterator[Check]:
    for name in SENTENCE_SETS:
        lex, added, *others = (
            _curve(measured, name, method).spearman for method in ("lex", "sum", *_MULTIPLYING)
        )
        if np.ptp(lex) > 0 and np.ptp(added) > 0:
            likeness = float(np.corrcoef(lex, added)[0, 1])
            yield Check(
                f"{set_label(name)}: Sum’s curve with Lex’s", likeness, None, likeness >= 0.5
            )
        apart = np.mean([abs(curve - added) for curve in others])
        margin = float(apart - np.mean([abs(a - b) for a, b in combinations(others, 2)]))
        label = f"{set_label(name)}: their distance from Sum − that from each other"
        yield Check(label, margin, None, margin > 0)


@_claim(
    "§3, Figure 1",
    "Word overlap overtakes composition at a length under ten words.",
    "Lex is already above the best operator on the pairs of up to ten words, and is still above it "
    "on the rest. The rule does not ask that an operator ever leads.",
)
def _lex_overtakes(measured: Measurements) -> Iterator[Check]:
    for name, (part, span) in product(SENTENCE_SETS, (("short", "up to"), ("long", "over"))):
        scores = {m: getattr(_curve(measured, name, m), part) for m in (*OPERATORS, "lex")}
        rival, theirs = highest((method_label(OWN, each), scores[each]) for each in OPERATORS)
        label = f"{set_label(name)}, {span} ten words: Lex − {rival}"
        yield positive(label, scores["lex"] - theirs)


@_claim(
    "§3, Figure 1c",
    "Sum has a lower mean squared error than word overlap on SMT, and a higher one on MSRpar.",
    "The errors are those on all the pairs, at maxN 1.",
)
def _errors_cross(measured: Measurements) -> Iterator[Check]:
    for name, higher, lower in (("smt", "lex", "sum"), ("msrpar", "sum", "lex")):
        gap = _curve(measured, name, higher).error - _curve(measured, name, lower).error
        yield positive(f"{_label(name, higher)} − {method_label(OWN, lower)}", gap)


@_claim(
    "§3, Figure 1",
    "On SMT, Sum’s correlation and its error both fall as longer pairs come in.",
    "Each curve ends lower than it starts.",
)
def _error_falls_too(measured: Measurements) -> Iterator[Check]:
    curve = _curve(measured, "smt", "sum")
    for label, points in (("Spearman", curve.spearman), ("MSE", curve.mse)):
        if len(points) > 1:
            fall = float(points[0] - points[-1])
            yield Check(f"{label}: the first point − the last", fall, None, fall > 0)


@_claim(
    "§3",
    "Under tTest, products give a similarity of zero to 30–60% of sentence pairs.",
    "The share lies in that range, at maxN 1. The paper’s formula gives a count of zero a negative "
    "weight, so Prod is also checked with such weights clipped.",
)
def _zero_products(measured: Measurements) -> Iterator[Check]:
    for space, name in product((OWN, CLIPPED), SENTENCE_SETS):
        result = measured.polajnar.find(name, space, "prod")
        if result and result.coverage and result.zero_share is not None:
            yield share(_label(name, "prod", space), result.zero_share, *papers.ZERO_SHARES)


@_claim(
    "§3",
    "Products give more zeros as sentences grow.",
    "The longer half of the pairs has a greater share of them. tTest’s weights are clipped.",
)
def _zeros_rise(measured: Measurements) -> Iterator[Check]:
    for name, curves in measured.lengths.items():
        space = CLIPPED if (CLIPPED, "prod") in curves else OWN
        yield positive(_label(name, "prod", space), curves[space, "prod"].zeros_rise)
