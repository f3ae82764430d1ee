"""The words that are more frequent in some documents than in others."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from corpora.errors import InputError
from corpora.given import as_rows, require_limit
from corpora.search.association import log_likelihood
from corpora.search.groups import Groups, grouped
from corpora.search.rates import Rates, difference, q_values
from corpora.search.selection import chosen_by, none_meets
from corpora.store.corpus import Corpus
from corpora.store.spelling import named_lemmas

Row = dict[str, Any]


def keywords(
    corpus: Corpus, where: str | None, by: str | None, against: Corpus | None, k: int | None
) -> Iterator[Row]:
    """Of the chosen documents against the rest, or of each group against the other groups.

    The best evidence for a keyword comes first, and that for its opposite last.
    """
    require_limit(k)
    if where and not chosen_by(corpus.documents, where).any():
        raise InputError(none_meets(corpus.documents, where))
    if not (where or by or against):
        raise InputError(
            'Keywords need something to compare. Give --where "party = Whig", --by party, or '
            "--against SPACE."
        )
    groups = grouped(corpus, where, by)
    if against:
        return _against(groups, grouped(against), k)
    if by is None:
        sides = Groups(corpus, ["those chosen", "the rest"], (groups.codes < 0).astype(np.int32))
        one, rest = (Rates.of_lemmas(corpus, sides.units, sides.units.codes == it) for it in (0, 1))
        return iter(_ranked(one, rest, None, k, corpus))
    return _each_group(groups, k)


def _each_group(groups: Groups, k: int | None) -> Iterator[Row]:
    corpus, units = groups.corpus, groups.units
    whole = Rates.of_lemmas(corpus, units, units.codes >= 0)
    for code, name in enumerate(groups.names):
        if (one := Rates.of_lemmas(corpus, units, units.codes == code)).tokens:
            yield from _ranked(one, whole.plus(one, -1), name, k, corpus)


def _against(groups: Groups, theirs: Groups, k: int | None) -> Iterator[Row]:
    """The two corpora's lemmas are matched by name. Those that only the other has come last."""
    corpus, other = groups.corpus, theirs.corpus
    places = {lemma: at for at, lemma in enumerate(other.lexicon.lemmas)}
    shared = [places.pop(lemma, -1) for lemma in corpus.lexicon.lemmas]
    ids = np.array([*shared, *places.values()], np.int64)
    own = np.append(np.arange(len(shared)), np.full(len(places), -1))
    reference = Rates.of_lemmas(other, theirs.units, theirs.units.codes == 0).picked(ids)
    for code, name in enumerate(groups.names):
        if (one := Rates.of_lemmas(corpus, groups.units, groups.units.codes == code)).tokens:
            yield from _ranked(one.picked(own), reference, name, k, corpus, (other, ids))


def _ranked(
    one: Rates,
    other: Rates,
    group: object,
    k: int | None,
    corpus: Corpus,
    beyond: tuple[Corpus, np.ndarray] | None = None,
) -> list[Row]:
    """`beyond` names the lemmas that follow the corpus's own."""
    if not (one.tokens and other.tokens):
        raise InputError(
            "No words are left to compare those documents with. Choose fewer of them, or give "
            "--against SPACE."
        )
    ids = np.flatnonzero(one.counts + other.counts)
    if len(ids) < len(one.counts):
        one, other = one.picked(ids), other.picked(ids)
    t, p = difference(one, other)
    best = np.flatnonzero(t >= np.sort(t)[-min(k or len(t), len(t))])
    best = best[np.argsort(-t[best], kind="stable")][:k]
    ours, theirs, ids = one.counts[best], other.counts[best], ids[best]
    tokens, other_tokens = float(one.tokens), float(other.tokens)
    is_own = ids < len(corpus.lexicon.lemmas)
    named = named_lemmas(corpus, ids * is_own)
    if beyond and not is_own.all():
        more = named_lemmas(beyond[0], beyond[1][ids] * ~is_own)
        for at in np.flatnonzero(~is_own).tolist():
            named["key"][at], named["label"][at] = more["key"][at], more["label"][at]
    table = ours, ours + theirs, np.full(len(best), tokens), int(tokens + other_tokens)
    columns = {
        "group": group,
        "frequency": ours.astype(np.int64),
        "other_frequency": theirs.astype(np.int64),
        # Hardie's (2014), with a half for a zero.
        "log_ratio": np.log2(ours.clip(0.5) / tokens / (theirs.clip(0.5) / other_tokens)),
        "log_likelihood": np.sign(t[best]) * log_likelihood(*table),
        "p": p[best],
        "q": q_values(p, p[best]),
    }
    return as_rows(named | columns)
