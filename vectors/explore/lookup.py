"""Finding a key's row, or saying why it has none; and spelling a key for people to read."""

import logging
from collections.abc import Sequence
from itertools import compress, islice, product

import numpy as np

from corpora.errors import InputError, UnknownKeyError
from vectors.built_rows import StoredRows, is_built
from vectors.composition import Composer, explain
from vectors.composition.phrases import join_phrases
from vectors.composition.terms import Lexicon, Options
from vectors.formats.selection import warn_of_missing
from vectors.rows import Rows, resolve

_SUGGESTIONS = 5
_LONGEST_SPELT = 60
_MOST_PHRASES_TRIED = 1000
_MOST_WORDS_SEARCHED = 500_000


def require_row(rows: Rows, key: str, alone: bool = True) -> int:
    """The row of a key, in any case or inflection. Asked for `alone`, it may get a remark."""
    row = resolve(rows, require_text(key))
    if row is None:
        raise unknown_key(rows, key)
    if alone:
        warn_of_namesake(rows, key)
    return row


def inferred_vectors(rows: Rows, keys: Sequence[str]) -> np.ndarray:
    """Each key's projected row. Without one, a unit vector that is inferred, with a warning."""
    vectors = np.empty((len(keys), rows.width("projected")), np.float32)
    found = [resolve(rows, require_text(key)) for key in keys]
    if stored := [at for at, row in enumerate(found) if row is not None]:
        vectors[stored] = rows.matrix(np.array([found[at] for at in stored]), "projected")
    if missing := [at for at, row in enumerate(found) if row is None]:
        texts = [keys[at] for at in missing]
        composer, lexicon = Composer(rows, "phrase", {}), Lexicon(rows)
        batches = composer.batches(rows.analyse(texts), lexicon)
        vectors[missing] = np.concatenate([join_phrases(each, Options()) for each in batches])
        for at in missing:
            if not vectors[at].any():
                raise unknown_key(rows, keys[at])
        whole = max(explain(rows, texts[0], "phrase"), key=lambda each: each.key.count(" "))
        is_whole = " " in whole.key or len(rows.analyse(texts[:1])[0]) == 1
        source = (is_whole and whole.inferred) or "its words"
        more = f" So were those of {len(texts) - 1:,} more keys." * (len(texts) > 1)
        logging.getLogger("phrasespace").warning(
            f"{texts[0][:80]!r} has no row, so its vector was inferred from {source}.{more}"
        )
    return vectors


def shown_keys(rows: Rows, keys: Sequence[str]) -> list[str]:
    """Each key's label, unless that would lead elsewhere as a query: "found" may be its own key.

    What is no lemma or key of the space, such as a context with a side, stays as it is.
    """
    known = [key for key in keys if rows.find(key) is not None or rows.frequency(key)]
    labels = dict(zip(known, rows.labels(known), strict=True))

    def leads_back(label: str, key: str) -> bool:
        if label == key:
            return True
        row = resolve(rows, label)
        return row == rows.find(key) and (row is not None or rows.analyse([label]) == [[key]])

    return [labels[key] if key in labels and leads_back(labels[key], key) else key for key in keys]


def known_keys(rows: Rows, keys: Sequence[str]) -> list[str]:
    """Those that have a row. The others are named in a warning."""
    found = [isinstance(key, str) and resolve(rows, key) is not None for key in keys]
    if missing := [key for key, is_known in zip(keys, found, strict=True) if not is_known]:
        warn_of_missing(missing, len(keys))
    return list(compress(keys, found))


def warn_of_namesake(rows: Rows, key: str) -> None:
    """Say which was taken, where a key is spelt like a form of another word: found, and find."""
    if is_built(rows):
        _offer_tags(rows, key)
    if not is_built(rows) or " " in key or rows.find(key) is None:
        return
    if (other := rows.tokens.stored_lemma(key)) not in (None, key):
        logging.getLogger("phrasespace").warning(
            f"Took the key {key!r}, which is a word of its own. Where the corpus has {key!r}, it "
            f"is a form of {other!r}: ask for {other!r} if you meant that."
        )


def _offer_tags(rows: StoredRows, query: str) -> None:
    """Under --pos, say which key a plain word was taken as, and which others it has."""
    if (tagging := rows.tokens.tagging) is None or tagging.stated(query):
        return
    if (row := resolve(rows, query)) is None or row >= rows.word_count:
        return
    taken = rows.key(row)
    keys = dict.fromkeys([*tagging.keys_of(tagging.plain(taken)), *tagging.keys_of(query.lower())])
    if others := [key for key in keys if key != taken and rows.find(key) is not None]:
        first, *rest = (f"{key!r} ({rows.frequency(key):,} times)" for key in [taken, *others])
        logging.getLogger("phrasespace").warning(
            f"Took {query!r} as {first}. There is also {', '.join(rest)}: ask for that by name."
        )


def require_text(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected a word or phrase as a string, not {text!r:.60}.")
    return text


def unknown_key(rows: Rows, key: str) -> UnknownKeyError:
    words = rows.analyse([key])[0]
    message = f"{key[:80]!r} has no vector in {rows.name}"
    if not words:
        return UnknownKeyError(f"{message}: it holds no word. Give a word or a phrase.")
    if frequency := rows.frequency(" ".join(words)):
        times = "once" if frequency == 1 else f"{frequency:,} times"
        message += f": it occurs only {times}, so it needs a lower --min-count"
    elif len(words) > 1 and all(rows.find(word) is not None for word in words):
        return UnknownKeyError(f"{message}, though its words have. Compose it from them.")
    if near := near_spellings(rows, words):
        return UnknownKeyError(f"{message}. Did you mean {', '.join(map(repr, near))}?")
    return UnknownKeyError(f"{message}. No key is spelt like it.")


def near_spellings(rows: Rows, words: list[str]) -> list[str]:
    """Keys within a few slips of these words: the closest first, then the most frequent."""
    if len(words) > max(rows.max_n, 2):
        return []
    vocabulary = rows.words(_MOST_WORDS_SEARCHED)
    if len(words) == 1 and is_built(rows) and (tagging := rows.tokens.tagging):
        near = _near_words(tagging.plain(words[0]), list(map(tagging.plain, vocabulary)))
        keys = (key for lemma in dict.fromkeys(near) for key in tagging.keys_of(lemma))
        return [key for key in keys if rows.find(key) is not None][:_SUGGESTIONS]
    if len(words) == 1:
        return _near_words(words[0], vocabulary)[:_SUGGESTIONS]
    choices = [
        _near_words(word, vocabulary) if rows.find(word) is None else [word] for word in words
    ]
    phrases = map(" ".join, islice(product(*choices), _MOST_PHRASES_TRIED))
    return [phrase for phrase in phrases if rows.find(phrase) is not None][:_SUGGESTIONS]


def _near_words(word: str, vocabulary: list[str]) -> list[str]:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    if len(word) > _LONGEST_SPELT:
        return []
    slips = 1 if len(word) < 4 else 2 if len(word) < 9 else 3
    # Ties keep the order of the rows, which is by frequency.
    found = extract(
        word, vocabulary, scorer=OSA.distance, processor=str.lower, score_cutoff=slips, limit=30
    )
    return [spelling for spelling, _, _ in found]
