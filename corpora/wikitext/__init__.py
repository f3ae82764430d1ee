"""From wikitext to prose."""

from collections import Counter

from corpora.wikitext.wiki import Wiki

__all__ = ["Wiki", "clean"]

_ENGLISH = Wiki()


def clean(wikitext: str, wiki: Wiki = _ENGLISH, dropped: Counter[str] | None = None) -> str:
    """The prose of a page, one paragraph a line. A redirect has none.

    `dropped` counts, by name, the inline templates that had no rule and gave no words.
    """
    # Late, so that readers of other formats do not wait for numba.
    from corpora.wikitext.cleaner import cleaner_of

    return "" if wiki.is_redirect(wikitext) else cleaner_of(wiki).clean(wikitext, dropped)
