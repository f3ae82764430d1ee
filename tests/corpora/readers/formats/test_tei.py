from pathlib import Path

import pytest

from corpora.document import Token
from corpora.errors import InputError

FAULTS = Path(__file__).parents[3] / "faults"


def tei(body, header="", root=""):
    return f"<TEI {root}><teiHeader>{header}</teiHeader>\n<text><body>{body}</body></text></TEI>"


def test_the_samples(read_paths):
    found = read_paths(FAULTS / "tei_nodecl.xml")
    assert found.paragraphs[1:] == ["A naïve dog runs across the field, and the cat watches."]
    (document,) = read_paths(FAULTS / "bnc.xml").documents
    assert document.annotated == [[Token("The", "the", "ART"), Token("dog", "dog", "SUBST")]]
    assert (document.text, document.fields) == ("The dog", {"id": "A00", "file": "bnc.xml"})


@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        ("<head>One</head><p>A <hi>b</hi>ig\n dog.</p>", ["One", "A big dog."]),
        ("<p>It<note><p>No.</p></note> ran<fw>12</fw> <del>in</del> off.</p>", ["It ran off."]),
        ("<p>A <choice>\n<sic>dgo</sic>\n<corr>dog</corr>\n</choice>.</p>", ["A dog."]),
        ("<p><choice><abbr>Dr</abbr><expan>Doctor</expan></choice> No</p>", ["Doctor No"]),
        ('<p>mill\n<lb break="no"/>stone<lb/>and wa-<lb/>\nter</p>', ["millstone and water"]),
        ("<p>wa-<lb/><fw>3</fw><pb/>ter, Ost-<lb/>Berlin <pb/> b</p>", ["water, Ost-Berlin b"]),
        ("<lg><l>Roses are</l><l>red.</l></lg><lg><l>So.</l></lg>", ["Roses are red.", "So."]),
        ("<sp><speaker>A</speaker><l>To</l><l>be.</l></sp><stage>Off</stage>", ["To be.", "Off"]),
        ("<p><app><rdg>a</rdg><rdgGrp><lem>b</lem></rdgGrp><lem>c</lem></app> d</p>", ["b d"]),
        ("<p><app><rdg>a <choice><sic>b</sic><corr>c</corr></choice></rdg></app></p>", ["a c"]),
        ('<p>It ran<app from="#a"><rdg>run</rdg></app></p>', ["It ran"]),
        ("<p>Domin<choice><am>9</am><ex>us</ex></choice></p>", ["Dominus"]),
        ('<p>A <gap extent="1 letter"/>ed one<gap unit="words"/>two</p>', ["A one two"]),
        ("<p>So (<q>yes</q>),<q>no</q><q>or</q>.</p><q>A</q>", ["So (yes), no or.", "A"]),
        ('<p>mill <milestone break="no"/> stone<milestone/>s</p>', ["millstones"]),
        ("<p>A caf&eacute; &amp;amp; &own; <w>one</w> word</p>", ["A café &amp; one word"]),
    ],
)
def test_prose(read, body, paragraphs):
    (document,) = read('\n<?xml version="1.0"?>\n' + tei(body)).documents
    assert (document.text.split("\n"), document.annotated) == (paragraphs, None)


@pytest.mark.parametrize(
    ("header", "date"),
    [
        ('<publicationStmt><date when="2020"/></publicationStmt>', None),
        ('<sourceDesc><date from="1801" to="1803"/></sourceDesc>', "1801"),
        (
            '<sourceDesc><acquisition><date>1900</date></acquisition><date notBefore="1400"/>'
            "</sourceDesc>",
            "1400",
        ),
        (
            '<sourceDesc><date>1950</date></sourceDesc><correspAction type="received"><date>1791'
            '</date></correspAction><correspAction type="sent"><date when="1790"/></correspAction>',
            "1790",
        ),
    ],
)
def test_the_date_is_the_sources(read, header, date):
    assert read(tei("<p>A</p>", header)).documents[0].fields.get("date") == date


def test_the_spoken_bnc2014_without_tags(read):
    (document,) = read(
        '<text id="S1"><header><rec_date>2015-03-01</rec_date><rec_loc>home</rec_loc></header>\n'
        '<body>\n<u n="1" who="A">well<pause dur="short"/>I <unclear>said</unclear></u>\n'
        '<u n="2" who="B"><vocal desc="laugh"/> ask <anon type="name"/></u></body></text>'
    ).documents
    assert document.text == "well I said\nask"
    assert (document.fields["id"], document.fields["date"]) == ("S1", "2015-03-01")


def test_marked_words(read):
    body = (
        '<head>One</head><p><w lemma="go" pos="V">Went</w><pc>.</pc> <w>del<w norm="de" '
        'lemma="de" msd="UPosTag=ADP"/><w norm="el"/></w> mar</p>'
    )
    assert read(tei(body)).documents[0].annotated == [
        [Token("One")],
        [Token("Went", "go", "V"), Token(".")],
        [Token("de", "de", "ADP"), Token("el"), Token("mar")],
    ]


def test_a_corpus_and_its_headers(read):
    header = (
        "<titleStmt><title>A <hi>mill</hi></title><author>Anon.</author></titleStmt>"
        '<publicationStmt><date when="2020"/></publicationStmt><sourceDesc><bibl><title>B</title>'
        "<date>1850</date></bibl></sourceDesc>"
    )
    texts = tei("<p>One.</p>", header, 'xml:id="a"') + tei("<p>Two.</p>")
    outer = "<teiHeader><titleStmt><title>All</title></titleStmt></teiHeader>"
    found = read(f"<teiCorpus>{outer}{texts}</teiCorpus>", "c.xml")
    assert [document.fields for document in found.documents] == [
        {"id": "a", "title": "A mill", "author": "Anon.", "date": "1850", "file": "c.xml"},
        {"file": "c.xml"},
    ]


@pytest.mark.parametrize(
    ("root", "header", "language"),
    [
        ('xml:lang="de-AT"', "", "de"),
        ('xml:lang="ger"', "", "de"),
        (
            'xml:lang="und"',
            '<language ident="la" usage="5"/><language ident="fra" usage="95"/>',
            "fr",
        ),
        ('xml:lang="x-own"', "", None),
    ],
)
def test_the_declared_language(read, root, header, language):
    assert read(tei("<p>A</p>", header, root)).plan.language == language


def test_nothing_is_expanded_or_fetched(read, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY own "secret">')
    found = read(f'<!DOCTYPE TEI SYSTEM "{tmp_path}/a.dtd">' + tei("<p>A &own;</p>"))
    assert (found.paragraphs, found.report.left_out.total()) == (["A"], 1)
    for declared in '"aaaa"', f'SYSTEM "{tmp_path}/a.dtd"':
        with pytest.raises(InputError, match="line 1: XML that declares entities is refused"):
            read(f"<!DOCTYPE TEI [<!ENTITY own {declared}>]>" + tei("<p>&own;</p>"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n" + tei("<p>A</q>"), "line 3: broken XML"),
        (tei("<p>A</p>")[:-9], "line 2: broken XML"),
        (tei("<hi>" * 2000), "nested more than 1,000 deep"),
    ],
    ids=len,
)
def test_faults(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
