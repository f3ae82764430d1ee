"""The settings that some sentence methods take."""

from dataclasses import dataclass
from numbers import Integral

from corpora.errors import InputError

LONGEST_SEGMENT = 4
HIGHEST_RANK = 100


@dataclass(frozen=True)
class Options:
    """`max_n` is the operators' longest segment. The rest shape a subspace."""

    max_n: int = 1
    rank: int = 4
    centre: bool = False
    divide_by_rank: bool = False
    drop_stop_words: bool = False

    def __post_init__(self) -> None:
        require_count("max_n", self.max_n, LONGEST_SEGMENT)
        require_count("rank", self.rank, HIGHEST_RANK)


def require_count(name: str, value: object, highest: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < 1 or (highest and int(value) > highest):
        allowed = f"from 1 to {highest}" if highest else "of 1 or more"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")
