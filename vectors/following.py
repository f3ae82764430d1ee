"""An open space follows its directory, and each call is answered whole from one state of it."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from corpora.errors import InputError, PhrasespaceError
from vectors.parts import Parts, open_built

_Class = TypeVar("_Class", bound=type["Follower"])


class Follower:
    def __init__(self, parts: Parts) -> None:
        if not isinstance(parts, Parts):
            raise InputError(f"To open {parts!r:.200}, call Space.load.")
        self._parts, self._follows = parts, True

    @property
    def parts(self) -> Parts:
        """As they are now."""
        if self._follows and (held := self._parts).is_replaced:
            self._parts = open_built(Path(held.path or ""), held.name)
        return self._parts


def in_one_state(cls: _Class) -> _Class:
    """Of each public method and property."""
    for name, member in list(vars(cls).items()):
        if isinstance(member, property) and member.fget:
            setattr(cls, name, property(_whole(member.fget)))
        elif inspect.isfunction(member) and (name[0] != "_" or name in ("__contains__", "__len__")):
            setattr(cls, name, _whole(member))
    return cls


def _whole(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Follower, *arguments: Any, **options: Any) -> Any:
        while self._follows:
            held = object.__new__(type(self))
            held._parts, held._follows = self.parts, False
            try:
                return method(held, *arguments, **options)
            except (PhrasespaceError, OSError):
                # The old files are erased as soon as the new ones stand.
                is_spent = any(isinstance(it, Iterator) for it in (*arguments, *options.values()))
                if is_spent or not held._parts.is_replaced:
                    raise
        return method(self, *arguments, **options)

    return call
