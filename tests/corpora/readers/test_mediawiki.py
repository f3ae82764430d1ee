import re
from dataclasses import replace

import pytest

from corpora.errors import InputError
from corpora.readers.formats import mediawiki
from corpora.readers.report import NO_PROSE
from tests.corpora.readers.samples import FOOTER, HEADER, page, revision


@pytest.mark.parametrize(
    ("pattern", "count", "language"),
    [
        ("enwiki-latest-*", 106, "en"),
        ("bgwiki-*", 1, "bg"),
        ("enwiki-table-markup.xml.bz2", 5, "en"),
        ("enwiktionary-*", 274, "en"),
        ("WiktionaryTestData_de_20080617.xml", 4, "de"),
        ("itwiki-*", 608, "it"),
        ("mercedes.xml", 1, "it"),
        ("tinywiki-*", 7, "ltg"),
        ("dump.xml.bz2", 1, "fo"),
    ],
)
def test_real_dumps(shared_data, read_paths, pattern, count, language):
    found = read_paths(shared_data / "xml" / pattern)
    assert found.report.documents + found.report.left_out[NO_PROSE] == count
    assert found.plan.language == language


def test_only_articles_are_kept(read):
    other_model = page("Data", "x = 1.").replace("<revision>", "<revision><model>css</model>")
    found = read(
        HEADER
        + page("Star Trek: Voyager", "A series.", extra="")
        + page("Talk:Voyager", "A remark.", extra="")
        + page("Module", "A remark.", extra="<ns>828</ns>")
        + page("Flagged", "A remark.", extra="<ns>0</ns><redirect/>")
        + page("Unflagged", "#redirect [[Voyager]]")
        + other_model
        + '<page><title>Gone</title><revision><text deleted="deleted"/></revision></page>'
        + "<page><title>Bare</title></page><!-- a comment -->"
        + FOOTER
    )
    assert found.titles == ["Star Trek: Voyager"]
    assert found.report.notes() == [
        'Left out articles in which no prose remains: 2 ("Gone", "Bare")',
        "Left out pages outside the main namespace: 2",
        "Left out pages that are not wikitext: 1",
        "Left out redirects: 2",
    ]


@pytest.mark.parametrize("newest_at", [0, 50, 99])
def test_a_history_longer_than_the_limit_gives_its_newest_revision(
    read, shard_size, monkeypatch, newest_at
):
    shard_size(900)
    monkeypatch.setattr(mediawiki, "_FRAMING", replace(mediawiki._FRAMING, limit=1000))
    revisions = [revision("It is old.", f"<timestamp>{1900 + n}</timestamp>") for n in range(99)]
    revisions.insert(newest_at, revision("It is new.", "<timestamp>2020</timestamp>"))
    history = f"<page><title>A</title><ns>0</ns>{''.join(revisions)}</page>"
    assert read(HEADER + history * 2 + FOOTER).paragraphs == ["It is new."] * 2


def test_extra_slots_are_not_the_article(read):
    slot = "<content><model>json</model><text>{}</text></content>"
    assert read(f"{HEADER}<page>{revision('It is so.', slot)}</page>{FOOTER}").paragraphs == [
        "It is so."
    ]


def test_xml_as_other_tools_write_it(read):
    xml = HEADER + page("A", "A café.") + FOOTER
    for content in (
        re.sub("<(/?)", r"<\1ns0:", xml).replace("xmlns", "xmlns:ns0"),
        xml.replace("A café.", "<![CDATA[A café.]]>").replace("\n", ""),
        xml.replace("é", "&#233;"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>\n<!-- x -->\n' + xml).encode("latin-1"),
        ('<?xml version="1.0" encoding="UTF-8"?>\n' + xml).encode("utf-16"),
    ):
        assert read(content).paragraphs == ["A café."]


def test_entities_are_refused_even_when_skipping(read):
    xml = '<?xml version="1.0"?>\n<!DOCTYPE m [<!ENTITY a "b">]>\n' + HEADER + page("A", "x.")
    with pytest.raises(InputError, match="line 2: XML that declares entities is refused"):
        read(xml + FOOTER)
    assert read(xml + FOOTER, on_error="skip").documents == []


def test_limits(read, monkeypatch):
    monkeypatch.setattr(mediawiki, "MAX_TAGS", 100)
    monkeypatch.setattr(mediawiki, "_FRAMING", replace(mediawiki._FRAMING, limit=1 << 20))
    deep = page("Deep", "x.", "<a>" * 200 + "</a>" * 200)
    xml = HEADER + deep + page("Long", "word " * 700_000) + page("Fine", "It is.") + FOOTER
    found = read(xml, on_error="skip")
    assert found.titles == ["Fine"]
    assert "line 8: the page has more than 100 XML tags" in found.report.first_faults[0]
    assert "this page is longer than 1 MiB" in found.report.first_faults[1]
    assert found.report.skipped == 2
