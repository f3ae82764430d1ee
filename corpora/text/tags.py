"""Keys with parts of speech, such as work_NOUN, and how a query without them finds one."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product

from corpora.derived import remembering

_REMEMBERED_WORDS = 1 << 16
_TAGS_TRIED = 3
_OPENING_SIGNS, _CLOSING_SIGNS = "\"'“‘„«([", "\"'”’“»)].,;:!?"
_WITH_UNDERSCORE = re.compile(r"(?<!\S)([^\s_]*_\S+)")


class Tagging:
    """The keys of a corpus that was tokenised with --pos. An untagged word keeps its plain key."""

    def __init__(self, tags: Sequence[str], key_frequency: Callable[[str], int]) -> None:
        self._tags, self._key_frequency = frozenset(filter(None, tags)), key_frequency
        self._in_any_case = {tag.lower(): tag for tag in sorted(self._tags)}
        self.keys_of = remembering(self._keys_of, _REMEMBERED_WORDS)

    def plain(self, key: str) -> str:
        """One word's key without its tag."""
        lemma, _, tag = key.rpartition("_")
        return lemma if lemma and tag in self._tags else key

    def _keys_of(self, lemma: str) -> list[str]:
        """The keys of a plain lemma, the commonest first."""
        keys = filter(self._key_frequency, [lemma, *(f"{lemma}_{tag}" for tag in self._tags)])
        return sorted(keys, key=lambda key: (-self._key_frequency(key), key))

    def frequency(self, lemma: str) -> int:
        """Of a plain lemma, under all its tags."""
        return sum(map(self._key_frequency, self.keys_of(lemma)))

    def commonest(self, lemma: str) -> str:
        return next(iter(self.keys_of(lemma)), lemma)

    def with_every_tag(self, keys: Iterable[str]) -> set[str]:
        lemmas = set(map(self.plain, keys))
        return lemmas.union(*map(self.keys_of, lemmas))

    def with_row(self, words: list[str], row_frequency: Callable[[str], int]) -> list[str]:
        """Where the commonest tags give no row, others may: `to work` is not about the noun."""
        if row_frequency(" ".join(words)):
            return words
        choices = product(*(self.keys_of(self.plain(word))[:_TAGS_TRIED] for word in words))
        keys = list(filter(row_frequency, map(" ".join, choices)))
        return max(keys, key=row_frequency).split(" ") if keys else words

    def stated(self, word: str) -> tuple[str, str] | None:
        """The form and the tag of a word that a query tags itself."""
        for bare in (word, word.rstrip(_CLOSING_SIGNS)):
            form, _, tag = bare.lstrip(_OPENING_SIGNS).rpartition("_")
            tag = tag if tag in self._tags else self._in_any_case.get(tag.lower(), "")
            if form and tag:
                return form, tag
        return None

    def analyse(self, text: str, analyse_plain: Callable[[str], list[str]]) -> list[str]:
        """The keys of a text, in which any word may state its tag."""
        keys: list[str] = []
        pending = ""
        for part in _WITH_UNDERSCORE.split(text):
            if "_" not in part or not (stated := self.stated(part)):
                pending += part
                continue
            form, tag = stated
            lemma = "_".join(map(self.plain, analyse_plain(form))) or form
            spellings = [f"{spelt}_{tag}" for spelt in (form, form.lower(), lemma)]
            key = next(filter(self._key_frequency, spellings), spellings[-1])
            keys += [*analyse_plain(pending), key]
            pending = ""
        keys += analyse_plain(pending)
        # A lemma by itself stands for all its forms, whichever tag that one form mostly has.
        return [self.commonest(text)] if len(keys) == 1 and self.plain(keys[0]) == text else keys
