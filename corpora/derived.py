"""What is made from a space's part once, and kept for as long as that part."""

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import TypeVar

_Part = TypeVar("_Part")
_Made = TypeVar("_Made")


def derived(make: Callable[[_Part], _Made]) -> Callable[[_Part], _Made]:
    name, turn = f"_derived_{make.__name__}", RLock()

    @wraps(make)
    def kept(part: _Part) -> _Made:
        if name not in vars(part):
            with turn:  # or several threads would each make it
                if name not in vars(part):
                    vars(part)[name] = make(part)
        return vars(part)[name]

    return kept
