"""What the cleaner and the dump reader need to know about one wiki."""

import re
from dataclasses import dataclass
from functools import cached_property

from corpora.wikitext.languages import CANONICAL_NAMESPACES, LANGUAGES

MEDIA, FILE, TEMPLATE, CATEGORY = -2, 6, 10, 14

_REDIRECT = re.compile(r"[\s\ufeff]*[#＃]([^\s:\[]{1,30})\s*(?::\s*)?\[\[")


@dataclass(frozen=True)
class Wiki:
    """A wiki's language code, and the (number, name) pairs from its dump's header."""

    language: str = "en"
    namespaces: tuple[tuple[int, str], ...] = ()

    def is_redirect(self, text: str) -> bool:
        match = _REDIRECT.match(text)
        return match is not None and _fold(match[1]) in self._redirect_words

    def namespace_of(self, title: str) -> int:
        """The number of the title's namespace; 0 for an article, with or without a colon."""
        prefix, colon, _ = title.partition(":")
        return self.namespace_numbers.get(_fold(prefix), 0) if colon else 0

    @cached_property
    def base_language(self) -> str:
        """The language's code without its region or script."""
        return re.split("[-_]", self.language.lower())[0]

    @cached_property
    def namespace_numbers(self) -> dict[str, int]:
        """By lower-case name or alias."""
        return {
            **dict.fromkeys(self._words("files"), FILE),
            **dict.fromkeys(self._words("categories"), CATEGORY),
            **CANONICAL_NAMESPACES,
            **{_fold(name): number for number, name in self.namespaces if name},
        }

    @cached_property
    def closing_sections(self) -> frozenset[str]:
        """The lower-case titles of sections that hold links and sources, not prose."""
        return self._words("closing_sections")

    @cached_property
    def _redirect_words(self) -> frozenset[str]:
        return self._words("redirects")

    def _words(self, kind: str) -> frozenset[str]:
        tables = LANGUAGES["en"], LANGUAGES.get(self.base_language, LANGUAGES["en"])
        return frozenset(
            _fold(word) for table in tables for word in getattr(table, kind).split(",") if word
        )


def _fold(name: str) -> str:
    # A Turkish capital İ would otherwise leave a combining dot behind.
    return " ".join(name.replace("_", " ").replace("İ", "i").lower().split())
