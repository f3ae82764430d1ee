"""What Mu, Bhat and Viswanath claim. They used GloVe and skip-gram, so only those are judged."""

from collections.abc import Iterator

import numpy as np

from vectors.evaluation.report import papers
from vectors.evaluation.report.experiments import Measurements
from vectors.evaluation.report.verdicts import Check, Paper, highest, mean, positive, share, within

MU = Paper(papers.MU)
_claim = MU.claim

_MARGIN = 0.05


def _needs_vectors(measured: Measurements) -> str:
    return "" if measured.of_family(*papers.WORD_MODELS) else papers.TO_GET_VECTORS


def _rivals(measured: Measurements) -> dict[str, list[str]]:
    """For each of the word vectors, the trained networks that had a corpus of the same size."""
    spaces = measured.spaces
    networks = [n for n in measured.of_family(*papers.NETWORKS) if not spaces[n]["untrained"]]
    rivals = {
        name: [each for each in networks if spaces[each]["tokens"] == spaces[name]["tokens"]]
        for name in measured.of_family(*papers.WORD_MODELS)
    }
    return {name: own for name, own in rivals.items() if own}


def _needs_networks(measured: Measurements) -> str:
    return "" if _rivals(measured) else papers.TO_GET_NETWORKS


def _network(measured: Measurements, name: str, dataset: str = papers.STS_MEAN) -> np.ndarray:
    return measured.pearson(name, measured.spaces[name]["family"], dataset)


def _gains(measured: Measurements) -> Iterator[tuple[str, np.ndarray]]:
    for name in measured.of_family(*papers.WORD_MODELS):
        yield name, measured.pearson(name, "subspace") - measured.pearson(name, "average")


def _near(figure: float) -> tuple[float, float]:
    return figure - _MARGIN, figure + _MARGIN


@_claim(
    "§2, Figure 2",
    "A sentence’s top 3, 4 and 5 directions hold about 70%, 80% and 90% of its energy.",
    "Each mean share is within five points of the paper’s.",
    _needs_vectors,
)
def _low_rank(measured: Measurements) -> Iterator[Check]:
    for name in measured.of_family(*papers.WORD_MODELS):
        for rank, figure in papers.ENERGY.items() if name in measured.energies else ():
            real, _ = measured.energies[name]
            yield share(f"{name}, rank {rank}", real[:, rank - 1].mean(), *_near(figure))


@_claim(
    "§3, Table 1",
    "The average of word vectors is a strong baseline, and a stable one from set to set.",
    "Its mean Pearson is above the networks’ mean, and its standard deviation over the 19 sets is "
    "below their mean one. The paper names no yardstick; its table passes both.",
    _needs_networks,
)
def _average_is_strong(measured: Measurements) -> Iterator[Check]:
    def spread(scores: Iterator[np.ndarray]) -> np.ndarray:
        return np.std(np.broadcast_arrays(*scores), axis=0)

    for name, networks in _rivals(measured).items():
        theirs = mean(_network(measured, each) for each in networks)
        yield positive(f"Mean: {name} − the networks", measured.pearson(name, "average") - theirs)
        ours = spread(measured.pearson(name, "average", each) for each in papers.STS_SETS)
        theirs = mean(spread(_network(measured, n, s) for s in papers.STS_SETS) for n in networks)
        yield positive(f"Deviation: the networks − {name}", theirs - ours)


@_claim(
    "§1, §3, Table 1",
    "Subspaces beat averages of the same word vectors.",
    "Their mean Pearson over the 19 sets is higher.",
    _needs_vectors,
)
def _subspace_beats_average(measured: Measurements) -> Iterator[Check]:
    for name, gain in _gains(measured):
        yield positive(name, gain)


@_claim(
    "§1, §3",
    "Subspaces gain about 14% over averages.",
    "The gain is within five points of 14, in Pearson × 100. The paper must mean points: "
    "its table gives 13.1 for GloVe and 15.8 for skip-gram.",
    _needs_vectors,
)
def _gain_over_average(measured: Measurements) -> Iterator[Check]:
    for name, gain in _gains(measured):
        yield within(name, gain, *_near(papers.GAIN_OVER_AVERAGES))


@_claim(
    "Abstract, §3, Table 1",
    "Subspaces beat the neural models: skip-thought, Siamese CBOW and doc2vec.",
    "Their mean Pearson is above that of each network trained here on the same corpus as the word "
    "vectors. A small skip-thought says little about one of full size.",
    _needs_networks,
)
def _subspace_beats_networks(measured: Measurements) -> Iterator[Check]:
    for name, networks in _rivals(measured).items():
        for network in networks:
            lead = measured.pearson(name, "subspace") - _network(measured, network)
            yield positive(f"{name} − {network}", lead)


@_claim(
    "Abstract, §3",
    "Subspaces gain about 15% over the neural models.",
    "Their lead over the best network, averaged over the word vectors, is within five points of "
    "15. The paper does not say how it took its mean; by this rule its table gives 12.8.",
    _needs_networks,
)
def _gain_over_networks(measured: Measurements) -> Iterator[Check]:
    rivals = _rivals(measured)
    lead = mean(
        measured.pearson(name, "subspace") - highest((n, _network(measured, n)) for n in own)[1]
        for name, own in rivals.items()
    )
    yield within(", ".join(rivals), lead, *_near(papers.GAIN_OVER_NETWORKS))


@_claim(
    "§3",
    "Averages are less reliable on longer sentences.",
    "Their mean Pearson is higher on each set’s shorter half than on its longer half. The paper "
    "argues this, and gives no figure.",
    _needs_vectors,
)
def _average_falls(measured: Measurements) -> Iterator[Check]:
    for name, halves in measured.halves.items():
        shorter, longer = halves["average"]
        yield positive(name, shorter - longer)


@_claim(
    "§3",
    "Subspaces resist length, and so gain more over averages on longer sentences.",
    "Their gain over averages is greater on each set’s longer half than on its shorter half. The "
    "paper argues this, and gives no figure.",
    _needs_vectors,
)
def _gain_grows(measured: Measurements) -> Iterator[Check]:
    for name, halves in measured.halves.items():
        shorter, longer = halves["subspace"] - halves["average"]
        yield positive(name, longer - shorter)
