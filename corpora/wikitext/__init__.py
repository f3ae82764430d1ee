"""From wikitext to prose."""

import re

from corpora.wikitext.wiki import Wiki

__all__ = ["Wiki", "clean"]

_ENGLISH = Wiki()


def clean(wikitext: str, wiki: Wiki = _ENGLISH) -> str:
    """The prose of a page, one paragraph a line."""
    text = re.sub(r"(?s)<!--.*?-->|<ref[^>]*/>|<ref.*?</ref>", "", wikitext)
    for _ in range(4):
        text = re.sub(r"\{\{[^{}]*\}\}", "", text)
    text = re.sub(r"(?s)\{\|.*?\|\}|''+", "", text)
    text = re.sub(r"\[\[(?:[^][|]*\|)?([^][]*)\]\]", r"\1", text)
    return "\n".join(line.strip() for line in text.split("\n") if line.strip())
