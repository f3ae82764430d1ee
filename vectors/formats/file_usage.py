"""What an export keeps of its corpus's usage, so that it reads a text as its space did."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from corpora.text.analyser import Analyser
from corpora.text.rules import lower_case

Entry = tuple[str, int]  # a form's lemma and count


@dataclass(frozen=True)
class KeptUsage:
    """A word that `forms` has in no case is its own only form. None says that it is no form."""

    forms: Mapping[str, Entry | None] = field(default_factory=dict)
    contractions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    tags: Sequence[str] = ()


def keep_usage(
    analyser: Analyser, entries: Iterable[tuple[str, Entry]], words: set[str]
) -> KeptUsage:
    """Of the forms and contractions, only those of these words."""
    rules, usage = analyser.rules, analyser.usage
    in_any_case = defaultdict[str, dict[str, Entry]](dict)
    for form, entry in entries:
        if entry[0] in words:
            in_any_case[lower_case(form, rules.language)][form] = entry
    forms: dict[str, Entry | None] = {}
    for small, spellings in in_any_case.items():
        lemma, *rivals = {lemma for lemma, _ in spellings.values()}
        # Counts only settle rival lemmas, and one of the usual cases finds the others.
        is_usual = not spellings.keys().isdisjoint(analyser.in_each_case(small))
        needed = {small: (lemma, 1)} if rules.folds_case and is_usual and not rivals else spellings
        if any(form != lemma for form, (lemma, _) in needed.items()):
            forms |= needed
    for word in () if rules.pos else sorted(words):
        spellings = in_any_case[lower_case(word, rules.language)]
        if not (spellings if rules.folds_case else word in spellings):
            forms |= {word: None, **spellings}
    contractions = {
        form: parts
        for form, parts in usage.contractions.items()
        if words.issuperset(map(analyser.key, parts))
    }
    return KeptUsage(forms, contractions, usage.tags if rules.pos else ())


class FileUsage:
    """The `Usage` of a file with these words. Without what was `kept`, it knows no forms."""

    def __init__(
        self, frequencies: Mapping[str, int], kept: KeptUsage | None, language: str
    ) -> None:
        self._frequencies, self._kept, self._language = frequencies, kept, language
        self._listed = {lower_case(form, language) for form in (kept.forms if kept else ())}
        self.contractions = kept.contractions if kept else {}

    @property
    def tags(self) -> Sequence[str]:
        if self._kept:
            return self._kept.tags
        return sorted({key.rpartition("_")[2] for key in self._frequencies if "_" in key})

    def form_entry(self, form: str) -> Entry | None:
        if self._kept is None:
            return None
        if lower_case(form, self._language) in self._listed:
            return self._kept.forms.get(form)
        return (form, 1) if form in self._frequencies else None

    def form_entries(self, lemmas: Set[str]) -> Iterable[tuple[str, Entry]] | None:
        if self._kept is None:
            return None
        forms = dict.fromkeys([*self._kept.forms, *sorted(lemmas)])
        return ((form, entry) for form in forms if (entry := self.form_entry(form)))

    def lemma_frequency(self, lemma: str) -> int:
        return self._frequencies.get(lemma, 0)
