"""Finding a text's row, or saying why it has none."""

from collections.abc import Sequence
from itertools import compress, islice, product

import numpy as np

from corpora.errors import UnknownKeyError
from corpora.log import log
from vectors.composition.composer import Composer
from vectors.composition.explanation import whole_phrase
from vectors.composition.inferred import infer
from vectors.composition.phrases import join_phrases
from vectors.composition.terms import Finder, Options
from vectors.formats.selection import warn_of_missing
from vectors.parts import Parts, Text

_SUGGESTIONS = 5
_LONGEST_SPELT = 60
_MOST_WORDS_CHECKED = 12
_MOST_PHRASES_TRIED = 1000
_MOST_WORDS_SEARCHED = 500_000


def require_row(space: Parts, key: str | Text, alone: bool = True) -> int:
    """The row of a key, in any case or inflection. Asked for `alone`, it may get a remark."""
    text = key if isinstance(key, Text) else Text(space, key)
    if text.row is None:
        raise unknown_key(space, text)
    if alone:
        warn_of_namesake(space, text)
    return text.row


def inferred_vectors(space: Parts, texts: Sequence[Text]) -> np.ndarray:
    """Each one's projected row. Without one, a unit vector that is inferred, with a warning."""
    vectors = np.empty((len(texts), space.vectors.width("projected")), np.float32)
    if stored := [at for at, text in enumerate(texts) if text.row is not None]:
        rows = np.array([texts[at].row for at in stored])
        vectors[stored] = space.vectors.matrix(rows, "projected")
    if missing := [at for at, text in enumerate(texts) if text.row is None]:
        batches = Composer(space, "phrase", {}).batches(
            [texts[at].words for at in missing], Finder(space)
        )
        vectors[missing] = np.concatenate([join_phrases(each, Options()) for each in batches])
        for at in missing:
            if not vectors[at].any():
                raise unknown_key(space, texts[at])
        words = (first := texts[missing[0]]).words
        counted = (each.inferred for each in whole_phrase(space, words))
        source = infer(space, words)[0].source if len(words) == 1 else next(counted, "")
        more = f" So were those of {len(missing) - 1:,} more keys." * (len(missing) > 1)
        log.warning(
            f"{first} has no row, so its vector was inferred from {source or 'its words'}.{more}"
        )
    return vectors


def known_keys(space: Parts, keys: Sequence[str]) -> list[str]:
    """Those that have a row. The others are named in a warning."""
    found = [isinstance(key, str) and Text(space, key).row is not None for key in keys]
    if missing := [key for key, is_known in zip(keys, found, strict=True) if not is_known]:
        warn_of_missing(missing, len(keys))
    return list(compress(keys, found))


def warn_of_namesake(space: Parts, text: Text) -> None:
    """Say which was taken, where a key is spelt like a form of another word: found, and find."""
    if text.row is None or text.row >= space.keys.word_count or space.corpus is None:
        return
    keys, taken, tagging = space.keys, text.key, space.analyser.tagging
    if tagging and not tagging.stated(text.typed):
        alike = [*tagging.keys_of(tagging.plain(taken)), *tagging.keys_of(text.typed.lower())]
        named = [key for key in dict.fromkeys([taken, *alike]) if keys.find(key) is not None]
        first, *rest = (f"{key!r} ({keys.frequency(key):,} times)" for key in named)
        if rest:
            log.warning(
                f"Took {text} as {first}. There is also {', '.join(rest)}: ask for that by name."
            )
    if taken == text.typed and (other := space.analyser.stored_lemma(taken)) not in (None, taken):
        log.warning(
            f"Took the key {taken!r}, which is a word of its own. Where the corpus has {taken!r}, "
            f"it is a form of {other!r}: ask for {other!r} if you meant that."
        )


def unknown_key(space: Parts, text: Text) -> UnknownKeyError:
    words, message = text.words, f"{text} has no vector in {space.name}"
    if not words:
        return UnknownKeyError(f"{message}: it holds no word. Give a word or a phrase.")
    if frequency := space.keys.frequency(" ".join(words)):
        times = "once" if frequency == 1 else f"{frequency:,} times"
        message += f": it occurs only {times}, so it needs a lower --min-count"
    elif len(words) > 1 and all(space.keys.find(word) is not None for word in words):
        return UnknownKeyError(f"{message}, though its words have. Compose it from them.")
    if near := near_spellings(space, words):
        return UnknownKeyError(f"{message}. Did you mean {', '.join(map(repr, near))}?")
    return UnknownKeyError(f"{message}. No key is spelt like it.")


def near_spellings(space: Parts, words: list[str]) -> list[str]:
    """Keys within a few slips of these words: the closest first, then the most frequent."""
    if len(words) > max(space.keys.max_n, 2):
        return []
    vocabulary = space.keys.words(_MOST_WORDS_SEARCHED)
    if len(words) == 1 and (tagging := space.analyser.tagging):
        near = _near_words(tagging.plain(words[0]), list(map(tagging.plain, vocabulary)))
        keys = (key for lemma in dict.fromkeys(near) for key in tagging.keys_of(lemma))
        return [key for key in keys if space.keys.find(key) is not None][:_SUGGESTIONS]
    if len(words) == 1:
        return _near_words(words[0], vocabulary)[:_SUGGESTIONS]
    choices = [
        _near_words(word, vocabulary) if space.keys.find(word) is None else [word] for word in words
    ]
    phrases = map(" ".join, islice(product(*choices), _MOST_PHRASES_TRIED))
    return [phrase for phrase in phrases if space.keys.find(phrase) is not None][:_SUGGESTIONS]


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


def suggestions(space: Parts, text: str) -> dict[str, list[str]]:
    """Near spellings, for each of the text's first few words that the corpus lacks."""
    plain = " ".join(piece for piece in text.split() if set(piece).isdisjoint("*\\_"))
    words = dict.fromkeys(space.analyse([plain.replace("|", " ")])[0][:_MOST_WORDS_CHECKED])
    unknown = (word for word in words if word.isalpha() and not space.keys.frequency(word))
    content = (word for word in unknown if word not in space.analyser.stop_words)
    return {word: near for word in content if (near := near_spellings(space, [word]))}


def suggest(space: Parts, text: str) -> None:
    for word, near in suggestions(space, text).items():
        log.warning(f"The corpus lacks {word!r}. Did you mean {' or '.join(map(repr, near[:3]))}?")
