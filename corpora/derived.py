"""What is made from a space's part once, and kept for as long as that part, and no longer."""

from collections.abc import Callable
from functools import lru_cache, wraps
from threading import RLock
from typing import TypeVar
from weakref import ref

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


def remembering(method: Callable[..., _Made], size: int, **options: object) -> Callable[..., _Made]:
    """A cache for an object to keep of its own method.

    A plain one would make a cycle, and all that it holds would wait for the garbage collector.
    """
    function, owner = method.__func__, ref(method.__self__)  # type: ignore[attr-defined]
    return lru_cache(size)(lambda *arguments: function(owner(), *arguments, **options))
