"""A paragraph on how a space was made, for the methods section of a paper."""

from collections.abc import Mapping
from typing import Any

from corpora.text.languages import language_name
from corpora.version import __version__
from vectors.counting import ContextBlock
from vectors.parts import Parts

_WEIGHTINGS = {
    "ttest": "the t-test (Curran 2004)",
    "ttest-positive": "the positive t-test (Curran 2004)",
    "ppmi": "positive PMI, with smoothing {smoothing} and shift {shift} (Levy et al. 2015)",
    "ratio": "the ratio of probabilities (Mitchell and Lapata 2010)",
    "lmi": "local mutual information (Evert 2005)",
    "root-cca": "root CCA, with smoothing {smoothing} (after Stratos et al. 2015)",
}
_PAPERS = {"paper": " (Polajnar, Rimell and Clark 2014)"}


def methods_paragraph(space: Parts, facts: Mapping[str, Any]) -> str:
    """`facts` are those of `info`."""
    built, rules = space.require_built("A methods paragraph"), space.analyser.rules
    settings, versions = facts["settings"], dict(facts["versions"])
    release = versions.pop("phrasespace", "0.1.0")
    versions.pop("tokeniser", None)
    source = f" from {', '.join(facts['wikipedia'])}" if "wikipedia" in facts else ""
    chosen = f", chosen by {settings['where']}," if settings.get("where") else ""
    words = "were counted as written"
    if rules.lemmatiser != "none":
        words = f"were lemmatised by {rules.lemmatiser}, unless the input gave their lemmas"
    if rules.splitter:
        words = (
            f"were found by {rules.splitter.partition(':')[0].replace('own', 'our own tokeniser')}"
        )
        versions = {name: it for name, it in versions.items() if name in rules.splitter_packages}
    weighting = _WEIGHTINGS.get(settings["weighting"], "the rule {weighting!r}").format(**settings)
    projection = "random indexing"
    if built.by_svd:
        projection = f"SVD, with singular values to the power {settings['singular_power']}"
    language = language_name(rules.language).partition(" (")[0]
    sentences = [
        f"The corpus{source}{chosen} has {facts['documents']:,} documents in "
        f"{language}, with {facts['sentences']:,} sentences and "
        f"{facts['tokens']:,} tokens.",
        "Repeated paragraphs were dropped." * bool(settings.get("dedupe")),
        f"Vectors were built with phrasespace {release}, from its preset {settings['preset']}"
        f"{_PAPERS.get(settings['preset'], '')}, with seed {settings['seed']}.",
        f"Words {words}, and case was {'folded' if rules.folds_case else 'kept'}.",
        f"The {facts['words']:,} words with a frequency of at least {settings['min_count']:,} have "
        f"vectors, as do {facts['ngrams']:,} phrases of up to {built.max_n} words with at least "
        f"{settings['ngram_min_count']:,}.",
        f"They were counted with {facts['contexts']:,} contexts: "
        f"{'; and '.join(map(_block, built.blocks))}.",
        f"Counts were weighted by {weighting}, and reduced to {facts['dim']:,} dimensions by "
        f"{projection}.",
        "Intervals and tests take the document as the unit of sampling: similarities have a "
        "jackknife interval, changes of use a permutation test, and q is Benjamini and Hochberg's "
        "(1995).",
        f"The text was read with {', '.join(map(' '.join, versions.items()))}." * bool(versions),
        f"Cite as: phrasespace {__version__} [computer software].",
    ]
    return " ".join(filter(None, sentences))


def _block(block: ContextBlock) -> str:
    if block.kind != "window":
        kinds = {"sentence": "the words of the same sentence", "dependency": "syntactic neighbours"}
        return kinds.get(block.kind, f"{block.kind}s")
    return "".join(
        [
            f"the words within {block.window} on each side",
            ", the sides apart" * block.directional,
            ", weighted by distance" * block.distance_weights,
            f", after subsampling at {block.subsample:g}" * bool(block.subsample),
        ]
    )
