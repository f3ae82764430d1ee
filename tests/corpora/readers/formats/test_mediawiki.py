import re
from pathlib import Path

import pytest

from corpora.errors import InputError
from corpora.readers.faults import NO_PROSE
from corpora.readers.formats import mediawiki
from tests.corpora.readers.samples import FOOTER, HEADER, PACKERS, page, revision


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
@pytest.mark.slow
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
    monkeypatch.setattr(mediawiki, "MAX_REVISION_BYTES", 1000)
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
    monkeypatch.setattr(mediawiki, "MAX_REVISION_BYTES", 1 << 20)
    deep = page("Deep", "x.", "<a>" * 200 + "</a>" * 200)
    xml = HEADER + deep + page("Long", "word " * 700_000) + page("Fine", "It is.") + FOOTER
    found = read(xml, on_error="skip")
    assert found.titles == ["Fine"]
    assert "line 8: the page has more than 100 XML tags" in found.report.first_faults[0]
    assert "this page is longer than 1 MiB" in found.report.first_faults[1]
    assert found.report.skipped == 2


def history(number, *years):
    revisions = (
        revision(f"Page {number} is of {year}.", f"<id>{year}</id><timestamp>{year}</timestamp>")
        for year in years
    )
    return f"<page><title>P{number}</title><ns>0</ns><id>{number}</id>{''.join(revisions)}</page>\n"


PARTS = [
    HEADER + pages + FOOTER
    for pages in (
        history(1, 2001) + history(9, 2001, 2002),
        history(9, 2003, 2004),
        history(9, 2005, 2006) + history(10, 2001),
        history(10, 2002) + history(11, 2001),
    )
]
NEWEST = ["Page 1 is of 2001.", "Page 9 is of 2006.", "Page 10 is of 2002.", "Page 11 is of 2001."]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 1, 0, 2)])
@pytest.mark.parametrize(("packer", "size"), [("plain", 70), ("gz", 70), ("bz2", 10_000)])
def test_a_history_over_parts_gives_its_newest_revision(
    tmp_path, read_paths, shard_size, packer, size, order
):
    shard_size(size)
    for name, index in enumerate(order):
        (tmp_path / f"part{name}").write_bytes(PACKERS[packer](PARTS[index].encode()))
    found = read_paths(tmp_path)
    assert sorted(found.paragraphs) == sorted(NEWEST)
    assert found.report.left_out == {"older parts of a page's history": 3}


def test_a_history_over_many_small_parts(tmp_path, read_paths):
    for year in range(2000, 2020):
        (tmp_path / f"part{year}").write_text(HEADER + history(9, year) + FOOTER)
    (tmp_path / "welsh").write_text(HEADER.replace('"en"', '"cy"') + history(9, 1999) + FOOTER)
    assert read_paths(tmp_path).paragraphs == ["Page 9 is of 2019.", "Page 9 is of 1999."]


@pytest.mark.parametrize("size", [5, 37, 200, 10_000])
def test_a_history_whose_parts_were_joined(read, shard_size, size):
    shard_size(size)
    assert read("".join(PARTS)).paragraphs == NEWEST


def test_a_stub_dump_is_called_one(tmp_path, read, read_paths):
    stub = (Path(__file__).parents[3] / "faults" / "stub.xml").read_text()
    old, bare = (re.sub("<text .*/>", tag, stub) for tag in ('<text id="5"/>', '<text bytes="9"/>'))
    for content in bare, old, stub:
        with pytest.raises(InputError, match="stub dump.*pages-articles"):
            read(content).report.check()
    (tmp_path / "real").write_text(HEADER + page("A", "It is.") + FOOTER)
    assert read_paths(tmp_path).paragraphs == ["It is."]
