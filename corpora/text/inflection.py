"""Rules that mend a dictionary's lemmas, where it splits one word or merges two.

Each takes a form in lower case, the lemma that was found for it, and the dictionary's entries.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

Entries = Callable[[str], str | None]

PLURAL_IN_S = frozenset({"ca", "en", "es", "fr", "gl", "pt"})

_F_PLURAL = re.compile("(wi|kni|[ae]l|wol|thie|loa|shea|[ac]ar|war|har|hoo|lea)ves$")
_VERBS_IN_VE = frozenset({"bivalves", "cleaves", "carves", "delves", "salves", "valves"})
# Hop and hope both exist, and only the second gives "hoping".
_DOUBLES = re.compile("^[^aeiou]*[aeiou][^aeiouwxy]$")


def _english(form: str, lemma: str, entry: Entries) -> str:
    lemma = lemma.lower()
    if form.endswith("ves") and (found := _F_PLURAL.search(form)) and form not in _VERBS_IN_VE:
        singular = form[:-3] + ("fe" if found[1].endswith("i") else "f")
        lemma = singular if entry(singular) else lemma
    if lemma == form:
        return form
    is_spelt_out = len(lemma) > len(form) + 1  # km, Feb
    is_derived = form.startswith(lemma[:-1]) and form.endswith(("ly", "enth", "ieth"))
    is_letters = len(lemma) < 3 and form == f"{lemma}s"
    if is_spelt_out or is_derived or is_letters or (form.endswith("eed") and len(form) < 6):
        return form
    if form.endswith("ies") and lemma.endswith("i") and entry(form[:-3] + "y"):
        return form[:-3] + "y"
    stems = list(_stems(form))
    if lemma in stems and not _has_other_forms(lemma, form, entry):
        # The dictionary lists obsolete spellings: masses from masse, playing from playe.
        lemma = next((stem for stem in stems if _has_other_forms(stem, form, entry)), lemma)
    # A plural goes where its singular does. Short ones are other words: saws, founds.
    if form == f"{lemma}s" and len(lemma) > 5 and (further := entry(lemma)):
        return _english(lemma, further, entry)
    return lemma


def _stems(form: str) -> Iterator[str]:
    """The words of which the form could be a regular inflection."""
    for ending in ("ing", "ed", "es"):
        if (stem := form.removesuffix(ending)) != form and len(stem) > 2:
            if (
                ending == "es"
                and stem.endswith(("s", "x", "z", "ch", "sh"))
                or ending != "es"
                and not _DOUBLES.match(stem)
            ):
                yield stem
            yield f"{stem}e"
            if stem[-1] == stem[-2] and ending != "es":
                yield stem[:-1]


def _has_other_forms(lemma: str, form: str, entry: Entries) -> bool:
    stem = lemma.removesuffix("e")
    regular = {f"{lemma}s", f"{stem}es", f"{stem}ed", f"{stem}ing"}
    return any(entry(other) == lemma for other in regular - {form})


def _romance(
    plural_of: Callable[[str], str], endings: tuple[str, ...], form: str, lemma: str, entry: Entries
) -> str:
    """`endings` make a feminine or a plural of a word, besides `plural_of`."""
    # A word that has a plural of its own is a noun first, though a verb has the same form.
    is_verb = lemma.endswith(("ar", "er", "ir", "re")) and not form.endswith(("é", "i", "u"))
    if is_verb and len(form) > 3 and entry(plural_of(form)) == form:
        return form
    # A plural or a feminine goes where its base does: nées, né, naître.
    is_base = lemma != form and form in (plural_of(lemma), *(lemma + end for end in endings))
    if is_base and (further := entry(lemma)) and further != form:
        return _romance(plural_of, endings, lemma, further, entry)
    return lemma


def _with_s(form: str) -> str:
    return f"{form}s"


def _italian_plural(form: str) -> str:
    return form[:-1] + ("e" if form.endswith("a") else "i")


MENDS: dict[str, Callable[[str, str, Entries], str]] = {
    "en": _english,
    "fr": partial(_romance, _with_s, ("e", "es")),
    "it": partial(_romance, _italian_plural, ()),
    **dict.fromkeys(("ca", "es", "gl", "pt"), partial(_romance, _with_s, ())),
}
