"""What an address asks for, and the addresses and commands that ask for something else."""

import shlex
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from corpora.errors import InputError
from corpora.search.patterns import escaped
from phrasespace.web.api import MOST_VALUES, whole_number
from vectors.space import Space


def address(path: str, **given: Any) -> str:
    kept = {name: value for name, value in given.items() if value not in (None, "", False, [])}
    return f"{path}?{urlencode(kept, doseq=True)}".removesuffix("?")


def both(*conditions: str | None) -> str:
    given = [each for each in conditions if each]
    return given[0] if len(given) == 1 else " and ".join(f"({each})" for each in given)


class Form:
    """An empty box is None."""

    def __init__(self, space: Space, given: QueryParams) -> None:
        self.space, self.given = space, given
        self.query, self.by = self.text("query") or "", self.text("by")
        if len(groups := given.getlist("group")) > MOST_VALUES:
            raise InputError(f"Choose at most {MOST_VALUES} groups.")
        chosen = " or ".join(f"({it})" for it in groups) if len(groups) > 1 else "".join(groups)
        self.where = both(self.text("where"), chosen) or None

    def text(self, name: str) -> str | None:
        return self.given.get(name, "").strip() or None

    def number(self, name: str, most: int = 10**9) -> int | None:
        return None if (text := self.text(name)) is None else whole_number(name, text, most)

    @property
    def has_corpus(self) -> bool:
        corpus = self.space.parts.corpus
        return bool(corpus and corpus.has_tokens and corpus.index.documents)

    def again(self, path: str, **changed: Any) -> str:
        return address(path, **{name: self.given.getlist(name) for name in self.given} | changed)

    def sentences(self, query: str, where: str | None = None, **more: Any) -> str | None:
        """The address of a query's hits, among the chosen documents."""
        where = both(self.where, where)
        return (
            address("/concordance", query=query, where=where, **more) if self.has_corpus else None
        )

    def word(self, word: str) -> str:
        return address("/word", query=escaped(word), by=self.by, where=self.where)

    def conditions(self) -> dict[Any, str]:
        """Of each group."""
        return {it["group"]: it["where"] for it in self.space.groups(self.by)} if self.by else {}

    def command(self, verb: str, words: Sequence[str] = (), **options: Any) -> str:
        flags = []
        for name, value in options.items():
            flag = "-k" if name == "k" else f"--{name.rstrip('_')}"
            if value is True:
                flags.append(flag)
            elif value:
                flags += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
        named = [self.space.parts.name, *words]
        is_plain = not any(each.startswith("-") for each in named)
        return shlex.join(
            ["phrasespace", verb, *([*named, *flags] if is_plain else [*flags, "--", *named])]
        )
