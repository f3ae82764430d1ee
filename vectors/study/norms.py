"""Frequencies and similarities for a user's stimuli, however rare they are in the corpus."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, count
from pathlib import Path
from typing import Any

import numpy as np

from corpora.errors import InputError
from corpora.given import checked_texts
from corpora.log import log
from corpora.printable import one_line
from corpora.search.groups import grouped
from corpora.search.occurrences import documents_holding, frequency_of, written_frequency
from corpora.search.queries import Query
from corpora.store.corpus import Corpus
from corpora.version import __version__
from vectors.composition.composer import coverage, similarities
from vectors.composition.explanation import explain
from vectors.composition.methods import default_method
from vectors.composition.terms import OPTION_DEFAULTS, words_to_compose
from vectors.parts import Parts
from vectors.study.estimates import estimates
from vectors.study.items import Items
from vectors.study.neighbourhoods import Neighbourhoods

# Every two columns get their own columns of similarities.
_MOST_COLUMNS = 50
_PAIRS_AT_ONCE = 1000
_ESTIMATED = {"similarity": "estimate", "low": "low", "high": "high", "note": "interval_note"}

Column = list[str | int | float | None]


def with_norms(
    space: Parts,
    table: Any,
    columns: Sequence[str],
    method: str | None,
    intervals: bool,
    **options: Any,
) -> Any:
    """A copy of a pandas DataFrame or of a dict of columns, with `norms` added on the right."""
    if not isinstance(table, Mapping) and not hasattr(table, "assign"):
        raise InputError(f"Expected a DataFrame or a dict of columns, not {table!r:.60}.")
    names = [columns] if isinstance(columns, str) else list(columns)
    if not 1 <= len(names) <= _MOST_COLUMNS:
        raise InputError(f"Name from 1 to {_MOST_COLUMNS} columns at a time, not {len(names):,}.")
    header = list(table)
    for name in names:
        if (found := header.count(name)) != 1:
            listed = ", ".join(map(str, header[:20]))
            raise InputError(f"The table has {found} columns {name!r}. Name one of {listed}.")
    texts = {name: _texts(table[name]) for name in names}
    if len(set(map(len, texts.values()))) > 1:
        raise InputError("The columns differ in length. Fill the shorter ones with ''.")
    estimated = dict(_estimated(space, texts)) if intervals else {}
    added = norms(space, texts, method, **options) | estimated
    added = dict(zip(distinct_names(added, header), added.values(), strict=True))
    return {**table, **added} if isinstance(table, Mapping) else table.assign(**added)


def _estimated(space: Parts, texts: Mapping[str, list[str]]) -> Iterator[tuple[str, Column]]:
    groups = grouped(space.require_corpus("An interval"))
    for first, second in combinations(texts, 2):
        rows = list(estimates(space, zip(texts[first], texts[second], strict=True), groups))
        for name, title in _ESTIMATED.items():
            yield f"{first}_{second}_{title}", [row[name] for row in rows]


def _texts(column: Any) -> list[str]:
    """An empty cell may be None, NaN or pandas' NA."""
    if hasattr(column, "notna"):
        column = column.astype(object).where(column.notna(), "")
    elif not isinstance(column, str):
        column = ("" if cell is None or cell != cell else cell for cell in column)
    return list(checked_texts(column))


def norms(
    space: Parts, columns: Mapping[str, Sequence[str]], method: str | None = None, **options: Any
) -> dict[str, Column]:
    """New columns for named columns of texts. What is unknown is None, with a reason in a note.

    Each column gets lemmas and frequencies. Each two get the cosine of the items' own vectors
    and, if an item has several words or `method` is given, the similarity of their composed words.
    After those come each column's usage and density, each two's rank, and what made the table.
    """
    keys = {name: list(map(" ".join, space.analyse(column))) for name, column in columns.items()}
    composing = method is not None or any(" " in key for key in chain(*keys.values()))
    method = method or default_method(space, options)
    # A wrong method or option should fail before the corpus is read.
    similarities(space, [], method, **options)
    items = Items.gather(space, chain(*keys.values()))
    texts = dict.fromkeys(chain(*columns.values()))
    corpus = space.corpus
    queries = {text: Query(text, corpus, plain=True) for text in texts} if corpus else {}
    added: list[tuple[str, Column]] = []
    for name in columns:
        for title, cells in _item_columns(items, columns[name], keys[name], queries).items():
            added.append((f"{name}_{title}", cells))
    for first, second in combinations(columns, 2):
        cosines = _own_cosines(items, list(zip(keys[first], keys[second], strict=True)))
        added.append((f"{first}_{second}_similarity", cosines))
        notes: list[list[str]] = []
        for place, cosine in enumerate(cosines):
            lacking = [name for name in (first, second) if not items.has_vector(keys[name][place])]
            reason = f"no own vector for {' or '.join(lacking)}" if lacking else "a vector is zero"
            notes.append([reason] if cosine is None else [])
        if composing:
            sides = {name: columns[name] for name in (first, second)}
            scores = _composed(space, sides, notes, method, options)
            added.append((f"{first}_{second}_composed", scores))
        added.append((f"{first}_{second}_note", ["; ".join(reasons) for reasons in notes]))
    added += _usage_and_neighbourhoods(items, columns, keys, queries)
    length = len(next(iter(columns.values())))
    added.append(("made_with", [_record(space, method if composing else None, options)] * length))
    titles, new_columns = zip(*added, strict=True)
    return dict(zip(distinct_names(titles), new_columns, strict=True))


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, numbered where the table has them already."""
    used, distinct = set(taken), []
    for name in names:
        candidates = chain([name], (f"{name}_{number}" for number in count(2)))
        distinct.append(next(each for each in candidates if each not in used))
        used.add(distinct[-1])
    return distinct


def _item_columns(
    items: Items, texts: Sequence[str], keys: list[str], queries: Mapping[str, Query]
) -> dict[str, Column]:
    def frequency(text: str, key: str) -> int | None:
        """Without an index, a phrase can only be counted by its lemmas."""
        query = queries.get(text)
        if query is None or (len(query) > 1 and not query.corpus.has_index):
            return items.frequencies.get(key)
        return frequency_of(query, items.space.keys.frequency)

    found = {item: frequency(*item) or None for item in set(zip(texts, keys, strict=True))}
    counts = [found[item] for item in zip(texts, keys, strict=True)]
    tokens = items.space.keys.token_count
    rates = [n * 1e6 / tokens if n and tokens else None for n in counts]
    return {
        "lemmas": [*keys],
        "frequency": [*counts],
        "per_million": [*rates],
        # The Zipf scale of van Heuven and others (2014), with no smoothing.
        "zipf": [None if rate is None else math.log10(rate) + 3 for rate in rates],
        "note": [items.note(text, key) for text, key in zip(texts, keys, strict=True)],
    }


def _usage_and_neighbourhoods(
    items: Items,
    columns: Mapping[str, Sequence[str]],
    keys: Mapping[str, list[str]],
    queries: Mapping[str, Query],
) -> Iterator[tuple[str, Column]]:
    pairs = {
        (first, second): list(zip(keys[first], keys[second], strict=True))
        for first, second in combinations(columns, 2)
    }
    indexed, forms = _with_index(items.space), dict[str, str]()
    near = Neighbourhoods.measure(items, chain(*pairs.values()))
    for name, texts in columns.items():
        if indexed:
            held_by = {text: documents_holding(queries[text]) for text in set(texts)}
            attested = [text for text, documents in held_by.items() if documents]
            written = {text: written_frequency(indexed, text) for text in attested}
            forms |= {text: queries[text].forms() for text in attested}
            yield f"{name}_form_frequency", [written.get(text) for text in texts]
            yield f"{name}_diversity", [held_by[text] or None for text in texts]
        yield f"{name}_density", [near.densities.get(key) for key in keys[name]]
    for (first, second), both in pairs.items():
        yield f"{first}_{second}_rank", [near.ranks.get(pair) for pair in both]
    for name, texts in columns.items() if indexed else ():
        yield f"{name}_forms", [forms.get(text) for text in texts]


def _with_index(space: Parts) -> Corpus | None:
    """The corpus, if it can count forms and documents. If not, the log says why."""
    try:
        return space.require_corpus("Counting them")
    except InputError as why:
        log.warning(f"Left out form frequency and contextual diversity. {why}")
        return None


def _record(space: Parts, method: str | None, options: Mapping[str, Any]) -> str:
    """It is a column, so that it stays with its rows in any format, and when tables are joined."""
    name, facts = Path(space.name).resolve().name, [f"phrasespace {__version__}"]
    size = f"{space.keys.word_count} words, {space.vectors.width('projected')} dimensions"
    if manifest := space.manifest:
        fingerprint = manifest.stages["export"].rpartition("-")[2]
        facts.append(
            f"space {name} (fingerprint {fingerprint}, format {manifest.format_version}, "
            f"preset {space.settings['preset']}, {space.keys.token_count} tokens, {size})"
        )
        if manifest.versions:
            facts.append(f"built with {', '.join(map(' '.join, manifest.versions.items()))}")
    else:
        facts.append(f"vector file {name} ({size})")
    if method:
        changed = [f"{n}={v}" for n, v in options.items() if v not in (None, OPTION_DEFAULTS[n])]
        facts.append(", ".join([f"composed by {method}", *changed]))
    return one_line("; ".join(facts))


def _own_cosines(items: Items, pairs: list[tuple[str, str]]) -> Column:
    # The weighted view under random indexing, which would only add noise.
    view = items.space.vectors.search_view("all")
    cosines: Column = []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        block = pairs[start : start + _PAIRS_AT_ONCE]
        left, right = (items.unit_vectors(side, view) for side in zip(*block, strict=True))
        products = np.einsum("ij,ij->i", left, right).clip(-1, 1).tolist()
        defined = np.logical_and(left.any(axis=1), right.any(axis=1)).tolist()
        cosines += [value if ok else None for value, ok in zip(products, defined, strict=True)]
    return cosines


def _composed(
    space: Parts,
    sides: dict[str, Sequence[str]],
    notes: list[list[str]],
    method: str,
    options: Mapping[str, Any],
) -> Column:
    """The method's scores. Adds to each row's notes why it has none, or which words had no say."""
    left, right = sides.values()
    scores: Column = similarities(space, zip(left, right, strict=True), method, **options).tolist()
    for name, texts in sides.items():
        covered = coverage(space, texts, method, **options)
        doubtful = (covered.known < covered.words) | (covered.used == 0)
        for place in np.flatnonzero(doubtful).tolist():
            used = [each for each in explain(space, texts[place], method, **options) if each.used]
            if not any(each.has_vector or method == "lex" for each in used):
                scores[place] = None
                notes[place].append(f"{method} can use no word of {name}")
            elif method != "lex":
                words = words_to_compose(space, [texts[place]])[0]
                unknown = dict.fromkeys(word for word in words if space.keys.find(word) is None)
                notes[place].append(f"{method} has no vector for {', '.join(unknown)}")
    return scores
