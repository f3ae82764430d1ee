"""Making the description of an export."""

from dataclasses import replace
from functools import cache

from corpora.text import TextRules
from corpora.text.analyser import Analyser
from corpora.text.rules import fold_case
from vectors.formats.description import Description
from vectors.formats.file_usage import keep_usage
from vectors.formats.selection import Selection


def describe(selection: Selection) -> Description:
    space, analyser = selection.space, selection.space.analyser
    is_ours = analyser.knows_its_corpus or space.keys.token_count or space.keys.max_n > 1
    description = Description(
        stop_words=sorted(analyser.stop_words) if is_ours else None,
        token_count=space.keys.token_count,
        frequencies=frequencies_of(selection),
        methods=space.methods,
    )
    # Keys in the user's spelling would not be found by their lemmas.
    if not analyser.knows_its_corpus or not set(selection.keys).issuperset(selection.own_keys):
        return description
    words = set(" ".join(selection.own_keys).split(" "))
    rules, entries = _rules_for(analyser, words), analyser.usage.form_entries(words)
    usage = None if entries is None else keep_usage(analyser, entries, words)
    return replace(description, rules=rules, usage=usage, form_rows=selection.form_rows)


def frequencies_of(selection: Selection) -> list[int] | None:
    space = selection.space
    if space.keys.token_count is None:
        return None
    return list(map(cache(lambda key: space.keys.frequency(key) or 0), selection.own_keys))


def _rules_for(analyser: Analyser, words: set[str]) -> TextRules:
    """With the user's lemmas of these words alone."""
    rules, tagging = analyser.rules, analyser.tagging
    plain = set(map(tagging.plain, words)) if tagging else words
    pairs = (pair for pair in rules.own_lemmas.items() if fold_case(pair[1], rules) in plain)
    return replace(rules, lemmas=tuple(pairs))
