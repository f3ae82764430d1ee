import json
from pathlib import Path

import pytest

from corpora.wikitext import Wiki, clean

CASES = Path(__file__).with_name("wikitext_cases.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda case: case["id"])
def test_faults_of_other_cleaners(case):
    prose = " ".join(clean(case["wikitext"]).split())
    assert [text for text in case["keep"] if text not in prose] == []
    assert [text for text in case["drop"] if text in prose] == []


WELL_FORMED = {
    # Paragraphs and sections
    "One\nline.\n\nTwo.\r\n\r\nThree.": "One line.\nTwo.\nThree.",
    "A:\n* b\n*# c\n; d\n: e\nF\n----\nG": "A:\nb\nc\nd\ne\nF\nG",
    "A\n<!-- note -->\nb.": "A b.",
    "A.\n== B ==\n=== C ===\nD.\n== Empty ==\n=== Too ===\n{{x}}": "A.\nB\nC\nD.",
    "A.\n== See also ==\n* [[B]]\n==NOTES==\nC.\n=== Books ===\nD.": "A.",
    "A.\n== Sources ==\nIt rises here.\n* Book\n== Course ==\nB.": "A.\nIt rises here.\nCourse\nB.",
    "A.\n== ''External links''{{anchor|x}} == <!-- c -->\n* b": "A.",
    "[[*NSYNC]] sang.\n\n'''#1''' hit\n\n<nowiki>*</nowiki>x": "*NSYNC sang.\n#1 hit\n*x",
    "#REDIRECT [[Mill]]": "",
    "{{box |\na = b |\n\nc = d |\n\ne = f}}G": "G",
    # Links
    "[[Mercury (planet)|]] and [[Ely, Nevada|]]": "Mercury and Ely",
    "[[It: Chapter Two]], [[CSI:NY]] and [[Re:Zero]]": "It: Chapter Two, CSI:NY and Re:Zero",
    "A[[zh-min-nan:B]] [[de:Mühle|mill]] [[:fr:Moulin]] [[wikt:weir]]": "A mill Moulin weir",
    "A\n[[De:Mühle]]\n[[ category : B ]]": "A",
    "[[Media:a.ogg|Listen]] to [[:File:b.png|it]]": "Listen to it",
    "A [[File:b.jpg|thumb|c\n[[d|e]] [http://f.example g]]] h": "A h",
    "[[File:a.jpg|b [c] {{convert|1|m}}<ref>]]</ref>]]D": "D",
    "[//a.example b] [HTTP://c.example ''d'' [[e]]] [mailto:f@g.example h]": "b d e h",
    "A [[http://b.example]] [{{url of|c}} d] [sic] e[1]": "A d [sic] e[1]",
    "[[A|{{nowrap|b}}]] {{nowrap|[[C|d]] e}}": "b d e",
    # Tables
    "A\n{|\n|b\n\nc\n|}\nD": "A\nD",
    "A\n<TABLE><tr><td><table><tr><td>b</table>c</td></tr></TABLE>D": "A\nD",
    "A\n{{table start}}\n|-\n! b\n| c\n{{row}}1||2\n|}\nD": "A\nD",
    "A\n<center>{|\n|b\n|}</center>\nC {|x|} d": "A\nC {|x|} d",
    # Tags
    "A<ref name=b/> c<ref name = 'd' / > e<ref group=f>g\n\nh</ref > i": "A c e i",
    "A<references>\n<ref name=b>c</ref>\n</references>": "A",
    "A <chem>H2O</chem> <source>}}</source> <imagemap>\nb\n</imagemap> c": "A c",
    "<nowiki>[[a]] ''b'' <ref> <!-- &amp;</nowiki> [[c]]<nowiki/>s": "[[a]] ''b'' <ref> <!-- & cs",
    "H<sub>2</sub>O, 3 m<sup>2</sup>, 10<sup>6</sup>": "H2O, 3 m2, 10^6",
    "A<blockquote>b</blockquote><ul><li>c<li>d</ul>e</br>f": "A\nb\nc\nd\ne f",
    "If a<b and c>d, or time<score and x>2, <T> holds": "If a<b and c>d, or time<score and x>2, <T> holds",  # noqa: E501
    # Characters
    "&#233;&#xE9; &lt;b&gt; R&D; AT&T &copy &#1;5&nbspkm": "éé <b> R&D; AT&T &copy 5 km",
    "caf<U+00E9><U+2014><U+0001F600> <U+0041> <U+D800>": "café—😀 <U+0041> <U+D800>",
    "\ufeffa\u00a0\tb\u00adc\u200e\x01\x02\x10 d\u2028e\ud800": "a bc d e",
    "''Ark'''s and ''Owl'''s '''dog'''s, l'''Italia''": "Ark's and Owl's dogs, l'Italia",
    "A __notoc__ __init__ b\n\n__NEW_SWITCH__": "A __init__ b",
    # What dropped markup leaves behind
    "Ely ({{IPAc-en|i}}; {{respell|E}}) is f() {{cn}}, too": "Ely is f(), too",
    "Ada ({{IPA-fr|a}}; born 1900, {{audio|b}}) won <ref>c</ref>.": "Ada (born 1900) won.",
    "* {{flagicon|Peru}}, 95": "95",
    "A {{{1|b}}} {{c|{{{d}}}}} e": "A e",
}  # fmt: skip

BROKEN = {
    "A {{b|c\n\nD.\n\nE.}} F": "A\nD.\nE. F",
    "A {{cn|date=May} b.": "A b.",
    "{{Infobox\n| a = {{b}}\n| c =\n* d\n\n| e = f\nG.\n\nH.}}": "G.\nH.",
    "{{Infobox\n| a = b\n== C ==\nD.\n}}": "C\nD.",
    "A.<ref>b\n\nC.<ref>d</ref> E.": "A.\nC. E.",
    "A.<ref>b\n== C ==\nD.</ref>": "A.\nC\nD.",
    "A.<ref name=b c\n\nD > e.": "A.\nD > e.",
    "A <!-- b\n\nC <!-- d --> e": "A\nC e",
    "A <math>b\n\nC <math>d</math> e": "A\nC e",
    "<gallery>\nFile:a.jpg|b\n\nC.": "C.",
    "A\n{|\n|b\n\n|c\n\nD.\n{|\n|e\n|}\nF.": "A\nD.\nF.",
    "<table><tr><td>a\n\nB.": "B.",
    "[[File:a.jpg|thumb|b [[c]]\nD.\n\nE.]]": "D.\nE.",
    "A [[b|c] d [http://e.example f\n\nG]": "A c] d f\nG]",
    "A <nowiki>b\n\n[[C]].": "A b\nC.",
}


@pytest.mark.parametrize(("wikitext", "prose"), WELL_FORMED.items(), ids=ascii)
def test_well_formed_markup(wikitext, prose):
    assert clean(wikitext) == prose


@pytest.mark.parametrize(("wikitext", "prose"), BROKEN.items(), ids=ascii)
def test_broken_markup_costs_at_most_its_paragraph(wikitext, prose):
    assert clean(wikitext) == prose


def test_names_follow_the_wiki():
    page = "Мелница.[[Файл:a.jpg|мини|б]] [[КАТЕГОРИЯ:В]]\n== Външни препратки ==\n* г"
    assert clean(page, Wiki("bg")) == "Мелница."
    assert clean("A [[Slika:b.jpg|c]]", Wiki("xx", ((6, "Slika"),))) == "A"
    assert clean("#WEITERLEITUNG [[Mühle]]", Wiki("de")) == ""
    assert clean("A [[Datei:b|c]]") == "A c"
