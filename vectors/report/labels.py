"""What the report calls the sets and the methods: the papers' own names."""

from vectors.report.measuring import CLIPPED
from vectors.report.published import STS_MEAN

_SETS = {
    "ws353": "WS353",
    "men": "MEN",
    "ml2010-all": "All phrases",
    "ml2010-vo": "Verb–object",
    "ml2010-nn": "Noun–noun",
    "ml2010-an": "Adjective–noun",
    "msrpar": "MSRpar",
    "smt": "SMT",
    STS_MEAN: "Mean",
}
_METHODS = {"pconv": "pConv", "siamese-cbow": "Siamese CBOW", "bigram": "The bigram’s own vector"}


def set_label(name: str) -> str:
    return _SETS.get(name) or name.removeprefix("sts").replace("-", " ", 1)


def method_label(space: str, method: str) -> str:
    name, _, max_n = method.partition(":max_n=")
    label = _METHODS.get(name, name.capitalize()) + (", clipped" if space == CLIPPED else "")
    return f"{label} (maxN {max_n})" if max_n else label
