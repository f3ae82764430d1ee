"""From normalised sentences and their tokens back to the characters that were written."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from corpora.text.rules import TextRules, find_words, normalise

Span = tuple[int, int]

_STRETCH = re.compile(r"\S+")
_LETTERS = re.compile(r"\w(?:\S*\w)?")


def written_sentences(
    line: str, paragraph: str, sentences: list[str], rules: TextRules
) -> list[str]:
    """The line, cut where its normalised `paragraph` was cut into `sentences`."""
    if len(sentences) == 1:
        return [line]
    if line == paragraph:
        return sentences
    ends = list(accumulate(map(len, sentences[:-1])))
    if len(line) != len(paragraph) or any(line[end - 1] != paragraph[end - 1] for end in ends):
        ends = _ends_by_stretches(line, sentences, rules)
    return [line[a:b] for a, b in pairwise([0, *ends, None])]


def _ends_by_stretches(line: str, sentences: list[str], rules: TextRules) -> list[int]:
    """Count what each stretch between spaces becomes, until a sentence's characters are met."""
    ends: list[int] = []
    wanted = list(accumulate(len(each) - each.count(" ") for each in sentences[:-1]))
    seen = 0
    for stretch in _STRETCH.finditer(line):
        text, start = stretch[0], stretch.start()
        normal = text if text.isascii() and text.isalnum() else normalise(text, rules)
        size = len(normal) - normal.count(" ")
        while len(ends) < len(wanted) and wanted[len(ends)] < seen + size:
            ends.append(start + min(wanted[len(ends)] - seen, len(text)))
        if len(ends) == len(wanted):
            break
        seen += size
    return ends + [len(line)] * (len(wanted) - len(ends))


def plain_spans(text: str, stored: Sequence[str]) -> list[Span] | None:
    """Where each form stands, if the text holds just these, letter for letter. Most do."""
    spans, at = [], 0
    for form in stored:
        start = text.find(form, at)
        if start < 0 or (start > at and text[at:start] != " " and _LETTERS.search(text, at, start)):
            return None
        spans.append((start, at := start + len(form)))
    return None if _LETTERS.search(text, at) else spans


def find_spans(text: str, rules: TextRules) -> tuple[list[str], list[Span]]:
    """The text's forms, and where each stands. The words of a contraction share its span."""
    forms: list[str] = []
    spans: list[Span] = []
    for stretch in _STRETCH.finditer(text):
        written, (at, end) = stretch[0], stretch.span()
        is_plain = written.isascii() and written.isalnum()
        for form in [written] if is_plain else find_words(normalise(written, rules), rules):
            if (start := text.find(form, at, min(end, at + len(form) + 100))) >= 0:
                span = start, start + len(form)
            elif found := _LETTERS.search(text, at, min(end, at + 200)):
                has_sign = form[0] == "-" and found.start() > at  # written as − or –
                span = found.start() - has_sign, found.end()
            else:
                span = spans[-1] if at > stretch.start() else (at, end)
            forms.append(form)
            spans.append(span)
            at = span[1]
    return forms, spans


def aligned_spans(
    forms: Sequence[str], spans: Sequence[Span], stored: Sequence[str], rules: TextRules
) -> list[Span]:
    """A span for each `stored` form, where a source has split the text by rules of its own."""
    split = [find_words(form, rules) or [form] for form in stored]
    found = _matched(forms, spans, [part for parts in split for part in parts])
    bounds = accumulate(map(len, split), initial=0)
    return [(found[first][0], found[stop - 1][1]) for first, stop in pairwise(bounds)]


def _matched(forms: Sequence[str], spans: Sequence[Span], stored: list[str]) -> list[Span]:
    aligned: list[Span] = []
    for kind, a, b, start, stop in SequenceMatcher(None, forms, stored, False).get_opcodes():
        if kind == "equal" or b - a == stop - start:
            aligned += spans[a:b]
        elif a < b:
            aligned += [(spans[a][0], spans[b - 1][1])] * (stop - start)
        else:
            aligned += [spans[max(a - 1, 0)] if spans else (0, 0)] * (stop - start)
    return aligned
