"""The value of --join: a block of contexts, written as `window=2,directional,weight=0.5`."""

from typing import Any

from pipeline.settings.kinds import SWITCH, Kind, number, texts, whole
from vectors.counting.blocks import WIDEST_WINDOW, ContextBlock

WINDOW = whole(0, WIDEST_WINDOW)
SUBSAMPLE = number(0, 1)
MOST_JOINED = 4

_PARTS = {
    "window": WINDOW,
    "distance_weights": SWITCH,
    "directional": SWITCH,
    "subsample": SUBSAMPLE,
    "weight": number(0.001, 1000),
}


def parse_block(spec: str) -> tuple[ContextBlock, float]:
    """A block, and the factor on its weights."""
    values = {}
    for part in spec.lower().replace("sentence", "window=0").split(","):
        name, _, value = part.strip().partition("=")
        name = name.strip().replace("-", "_")
        if name not in _PARTS:
            raise ValueError
        values[name] = _PARTS[name].parse(value.strip() or "true")
    weight = values.pop("weight", 1.0)
    block = ContextBlock(**values)
    if block != block.normalised(0):
        raise ValueError
    return block, weight


def _parse_join(value: Any) -> tuple[str, ...]:
    specs = tuple(spec for spec in texts("").parse(value) if spec.lower() != "none")
    if len([parse_block(spec) for spec in specs]) > MOST_JOINED:
        raise ValueError
    return specs


JOIN = Kind(
    _parse_join,
    f"none, or up to {MOST_JOINED} blocks such as sentence,weight=0.5 or "
    "window=2,directional,distance-weights,subsample=1e-4",
    "BLOCK",
    repeatable=True,
)
