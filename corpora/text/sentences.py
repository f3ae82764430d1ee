"""Where sentences end."""

import sentencex


def split_sentences(paragraph: str, language: str) -> list[str]:
    """The sentences of a normalised paragraph: sentencex panics on a no-break space."""
    return sentencex.segment(language, paragraph)
