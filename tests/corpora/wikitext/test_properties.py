"""Seeded tests on generated pages."""

import bz2
import html
import random
import re

import pytest

from corpora.wikitext import Wiki, clean
from corpora.wikitext.braces import mark_templates
from corpora.wikitext.cleaner import Cleaner

pytestmark = pytest.mark.slow

MARKS = """
{ } {{ }} {{{ }}} [ ] [[ ]] {| |} | || ! < > <!-- --> '' ''' ' = == * : ; # ---- ( ) , . s a 1 é 語
😀 <ref> </ref> <ref/> <nowiki> </nowiki> <math> </math> <table> </table> <td> <br> <p> <sup> <b __
__TOC__ & &amp; &#0; &#x110000; <U+ <U+00E9> {{nowrap| {{convert| {{quote| {{lang-fr| {{#switch:
{{Template: {{efn| [[File: [[de: [[: [http:// ==Notes== {{x| -{ }- zh: [[x: .jpg 1px
"""
PIECES = [*MARKS.split(), *" \n\n\r\x00\x01\x05\x10\xa0\ud800", "\n\n", "<ref name"]


def soups(count):
    generator = random.Random(count)
    return ["".join(generator.choices(PIECES, k=generator.randint(0, 40))) for _ in range(count)]


def test_any_text_gives_tidy_paragraphs():
    for page in soups(30_000):
        prose = clean(page)
        assert not re.search(r"[\x00-\x09\x0b-\x1f]|  |\n\s|\s\n|\A\s|\s\Z", prose), ascii(page)


class InterpretedCleaner(Cleaner):
    """Runs the scanners as plain Python, which checks every index and every byte written."""

    def _scan(self, scanner, text):
        out = bytearray(len(text) + 1)
        # Reading a None raises, where compiled code would read whatever was in memory.
        unset = [[None] * len(text)] if scanner is mark_templates else []
        return bytes(out[: scanner.py_func(text, out, self._names, *unset)])


def test_compiled_scanners_agree_with_interpreted_ones_and_stay_in_bounds():
    interpreted = InterpretedCleaner(Wiki())
    for page in soups(3000):
        assert interpreted.clean(page) == clean(page), ascii(page)


def slow_clean(page):
    """The obvious cleaner, right for the well-formed pages of `markup` only."""
    page = re.sub(r"<!--.*?-->|<ref>.*?</ref>", "", page)
    rules = [
        (r"\{\{nowrap\|([^][{}|]*)\}\}", r"\1"),
        (r"\{\{cn\|[^{}]*\}\}", ""),
        (r"\[\[File:[^][{}]*\]\]", ""),
        (r"\[\[Page\|([^][{}]*)\]\]", r"\1"),
        (r"<span id=x>|</span>", ""),
    ]
    before = None
    while page != before:
        before = page
        for pattern, replacement in rules:
            page = re.sub(pattern, replacement, page)
    return " ".join(html.unescape(page).split())


def markup(generator, depth):
    if depth == 0:
        return generator.choice(["mill", "café", "a&amp;b", "<!-- }} ]] -->x", "y<ref>{{ [[</ref>"])
    frames = ["{{nowrap|%s}}", "{{cn|%s}}", "[[File:a|%s]]", "[[Page|%s]]", "<span id=x>%s</span>"]
    parts = (markup(generator, generator.randrange(depth)) for _ in range(generator.randint(1, 3)))
    return "w " + generator.choice(frames) % " ".join(parts)


def test_agrees_with_the_obvious_cleaner_on_nested_markup():
    generator = random.Random(0)
    for _ in range(2000):
        page = markup(generator, 5)
        assert clean(page) == slow_clean(page), page


def test_one_broken_mark_spares_the_other_paragraphs():
    generator = random.Random(0)
    openers = "{{ {{box| {{nowrap| [[ [[File:a| <ref> <!-- <math> <nowiki> <table> <b '' [http://a"
    marks = [*openers.split(), "}}", "]]", "</ref>", "-->", "\n{|\n", "\n|}\n"]
    for _ in range(2000):
        before, after = markup(generator, 3), markup(generator, 3)
        lines = clean(f"{before}\n\nA {generator.choice(marks)} b\n\n{after}").split("\n")
        assert (lines[0], lines[-1]) == (slow_clean(before), slow_clean(after))


def test_real_articles_keep_no_markup(shared_data):
    (dump,) = (shared_data / "xml").glob("enwiki-latest-pages-articles1*")
    pages = re.findall(r"<text[^>]*>([^<]*)</text>", bz2.decompress(dump.read_bytes()).decode())
    articles = [prose for page in pages if (prose := clean(html.unescape(page)))]
    assert len(articles) >= 100
    assert [a[:40] for a in articles if re.search(r"\{\{|\}\}|\[\[|\]\]|\{\||<ref|&nbsp;", a)] == []
