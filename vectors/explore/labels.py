"""How a key is spelt for people to read."""

from collections.abc import Sequence
from typing import cast

from corpora.store.spelling import phrase_spelling, word_spelling
from corpora.text.rules import joined
from vectors.parts import Parts, Text

_LOOKED_UP_PHRASES = 2000  # for more, one pass over the tokens is faster


def labels(space: Parts, keys: Sequence[str]) -> list[str]:
    """Each key's commonest spelling in the corpus, where that is known; or else the key."""
    if (corpus := space.corpus) is None:
        return list(keys)
    found = {key: [corpus.lexicon.lemmas.find(word) for word in key.split(" ")] for key in keys}
    known = {key: cast(list[int], ids) for key, ids in found.items() if None not in ids}
    phrases = {key: ids for key, ids in known.items() if len(ids) > 1 and corpus.has_index}
    if len(phrases) > _LOOKED_UP_PHRASES:
        from vectors.counting.spellings import spell_all

        spelt = spell_all(list(phrases.values()), corpus)
    else:
        spelt = [phrase_spelling(corpus, ids) for ids in phrases.values()]
    written, tagging = dict(zip(phrases, spelt, strict=True)), space.analyser.tagging
    for key, ids in known.items():
        words = (word_spelling(corpus, id) for id in ids)
        written[key] = written.get(key) or joined(words, space.analyser.rules)
        if tagging and len(ids) == 1:  # or else work_NOUN and work_VERB would look alike
            written[key] = f"{written[key]}{key.removeprefix(tagging.plain(key))}"
    return [written.get(key) or key for key in keys]


def shown_keys(space: Parts, keys: Sequence[str]) -> list[str]:
    """Each key's label, unless that would lead elsewhere as a query: "found" may be its own key.

    What is no lemma or key of the space, such as a context with a side, stays as it is.
    """
    known = [key for key in keys if space.keys.find(key) is not None or space.keys.frequency(key)]
    spelt = zip(known, labels(space, known), strict=True)
    shown = {key: label for key, label in spelt if label != key and Text(space, label).key == key}
    return [shown.get(key, key) for key in keys]
