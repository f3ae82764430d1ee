"""Making the description of an export."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from corpora.text import TextRules
from corpora.text.analyser import Analyser
from corpora.text.rules import fold_case
from vectors.formats.description import Description
from vectors.formats.file_rows import analyser_of, is_of_a_file
from vectors.formats.file_usage import Entry, KeptUsage, keep_usage
from vectors.formats.selection import Selection
from vectors.store.lexicon import StoredLexicon


def describe(selection: Selection) -> Description:
    rows: Any = selection.rows
    known = rows.description if is_of_a_file(rows) else None
    description = Description(
        stop_words=known.stop_words if known else sorted(rows.stop_words),
        token_count=rows.token_count,
        frequencies=frequencies_of(selection),
        methods=rows.methods,
    )
    # Keys in the user's spelling would not be found by their lemmas.
    if (known and not known.rules) or not set(selection.keys).issuperset(selection.own_keys):
        return description
    words = set(" ".join(selection.own_keys).split(" "))
    rules, usage = _rules_for(analyser_of(rows), words), _usage_for(rows, words)
    return replace(description, rules=rules, usage=usage, form_rows=selection.form_rows)


def frequencies_of(selection: Selection) -> list[int] | None:
    rows = selection.rows
    if rows.token_count is None:
        return None
    return list(map(cache(lambda key: rows.frequency(key) or 0), selection.own_keys))


def _rules_for(analyser: Analyser, words: set[str]) -> TextRules:
    """With the user's lemmas of these words alone."""
    rules, tagging = analyser.rules, analyser.tagging
    plain = set(map(tagging.plain, words)) if tagging else words
    pairs = (pair for pair in rules.own_lemmas.items() if fold_case(pair[1], rules) in plain)
    return replace(rules, lemmas=tuple(pairs))


def _usage_for(rows: Any, words: set[str]) -> KeptUsage | None:
    analyser = analyser_of(rows)
    if not is_of_a_file(rows):
        return keep_usage(analyser, _form_entries(rows.tokens, words), words)
    if (kept := rows.description.usage) is None:
        return None
    forms = dict.fromkeys([*kept.forms, *sorted(words)])
    entries = ((form, entry) for form in forms if (entry := analyser.usage.form_entry(form)))
    return keep_usage(analyser, entries, words)


def _form_entries(tokens: StoredLexicon, words: set[str]) -> Iterable[tuple[str, Entry]]:
    word_of = {tokens.lemmas.find(word): word for word in words}
    kept = np.flatnonzero(np.isin(tokens.form_lemmas, [id for id in word_of if id is not None]))
    lemmas = map(word_of.__getitem__, tokens.form_lemmas[kept].tolist())
    entries = zip(lemmas, tokens.form_counts[kept].tolist(), strict=True)
    return zip(tokens.forms.packed.take(kept).tolist(), entries, strict=True)
