import codecs
import gzip
from html import escape
from pathlib import Path

import pytest

from corpora.document import Token
from corpora.errors import InputError
from corpora.readers.formats import plain
from tests.corpora.readers.samples import WRITERS, articles, json_lines, paragraphs_of

FAULTS = Path(__file__).parents[3] / "faults"
PAIRS = articles(12)
SAVINGS = {
    "as it is": str.encode,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 unmarked": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "packed UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "blank lines": lambda text: f"\n \n{text}\n\n\n".encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_text_however_it_is_saved(read, name, saving):
    found = read(SAVINGS[saving](WRITERS[name](PAIRS)))
    assert found.paragraphs == paragraphs_of(PAIRS)
    if name not in ("text", "conllu"):
        assert found.titles == [title for title, _ in PAIRS]


@pytest.mark.parametrize("name", ["xml", "json-lines", "csv", "docs"])
def test_files_joined_by_cat(read, name):
    data = WRITERS[name](PAIRS).encode("utf-8-sig")
    assert read(data * 2).paragraphs == paragraphs_of(PAIRS) * 2


@pytest.mark.parametrize("name", ["xml", "json-lines", "csv"])
def test_content_overrules_the_name(read, name):
    for suffix in ("txt", "csv", "xml.bz2", "parquet"):
        assert read(WRITERS[name](PAIRS), f"a.{suffix}").paragraphs == paragraphs_of(PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        "Hello, world\nGoodbye, moon\nThanks, all",
        "Images, text, sound and more\nThat is all there is.\nOr is it?",
        "[1] A footnote came first.\n[2] And another.",
        "{curly} is a word\n<b> is a tag",
        "1\tThe first sentence of a numbered corpus.\n2\tThe second one.",
        "10:30:the meeting began\n11:00:it ended",
        "PAR1 is a receptor.",
        "BZh is not a word.",
    ],
)
def test_prose_is_not_taken_for_another_format(read, text):
    assert read(text).paragraphs == text.split("\n")


def test_what_a_line_end_means(read):
    text = "One starts\nand ends.\n\nTwo."
    assert read(text, lines="wrapped").paragraphs == ["One starts and ends.", "Two."]
    record = json_lines([{"text": text}])
    assert read(record, lines="wrapped").paragraphs == ["One starts and ends.", "Two."]
    for options, sentences in ({}, 0), ({"lines": "sentence"}, 3), ({"pretokenised": True}, 3):
        found = read(text, **options)
        assert found.paragraphs == ["One starts", "and ends.", "Two."]
        assert sum(document.lines_are_sentences for document in found.documents) == sentences


def test_an_endless_line_is_cut_between_sentences(read, shard_size, monkeypatch):
    shard_size(300)
    monkeypatch.setattr(plain, "MAX_PARAGRAPH_BYTES", 200)
    text = "A short sentence. " * 1000
    found = read(text).paragraphs
    assert " ".join(found) == text.strip()
    assert all(piece.endswith(".") for piece in found) and len(found) > 10


def test_entities_are_decoded_unless_pretokenised(read):
    text = "AT&amp;T &#233;t&eacute; R&D ?a=1&copy=2 &notes;"
    assert read(text).paragraphs == ["AT&T été R&D ?a=1&copy=2 &notes;"]
    assert read(text, pretokenised=True).paragraphs == [text]


def test_another_encoding_is_read_when_named(read):
    assert read("text\ncafé “x”\n".encode("cp1252"), encoding="cp1252").paragraphs == ["café “x”"]


def test_text_fields_are_joined_in_the_order_asked(read):
    for content in '{"Body": "b", "head": "h", "text": "t"}', "Body,head,text\nb,h,t\n":
        assert read(content, text_fields=("head", "body")).paragraphs == ["h", "b"]


def test_json_values(read):
    lines = r'{"text": ["a", "b"]}|{"text": null}|{"text": 7}|{"text": "x\ud83d"}|{"text": NaN}'
    found = read(lines.replace("|", "\n"))
    assert found.paragraphs == ["a", "b", "7", "x\ufffd"]
    assert found.report.left_out == {"records without text": 2}
    assert read('{"a": {"b": "deep"}}', text_fields=("a.b",)).paragraphs == ["deep"]
    assert read('["one", "two"]').paragraphs == ["one", "two"]


@pytest.mark.parametrize(
    "content",
    [
        'My corpus\n\nid,text\n1,"a, b"\n,\n2,c\n',
        'My corpus,\n,\nid,text\n1,"a, b"\n2,c\n',
        "sep=;\nid;text\n1;a, b\n2;c\n",
        'id, Text \n1, "a, b"\n2, c\n',
        "id|text\n1|a, b\n2|c\n",
        'text\n"a, b"\nc\n',
        "text\na, b\nc\n",
        'My corpus\n\ntext\n"a, b"\nc\n',
        'text,\n"a, b",\nc,,\n',
    ],
)
def test_tables_as_people_save_them(read, content):
    assert read(content, "a.csv").paragraphs == ["a, b", "c"]


def test_quotation_marks_in_unquoted_tsv_are_text(read):
    texts = ['"Hi," she said', '"An open quote', "between", 'a closing one"', '5" nails']
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert read(content).paragraphs == texts


def test_conllu_keeps_its_words_and_lemmas(read):
    words = ["1-2\tdon't\t_", "1\tdo\tdo", "2\tn't\tnot", "2.1\tgo\tgo", "3\tNew York\t_"]
    content = "# text = don't New York\n" + "".join(word + "\t_" * 7 + "\n" for word in words)
    (document,) = read(content).documents
    assert document.text == "don't New York"
    assert document.annotated == [[Token("do", "do"), Token("n't", "not"), Token("New York")]]


def test_conllu_heads_follow_ids_where_words_were_taken_out(read):
    words = [
        "1 Dogs dog NOUN NNS _ 4 nsubj",
        "3 up up _ RP _ 2 advmod",
        "4 run run VERB _ _ 0 root",
    ]
    (document,) = read("".join("\t".join(word.split()) + "\t_\t_\n" for word in words)).documents
    expected = [("NOUN", 3, "nsubj"), ("RP", 0, "advmod"), ("VERB", 0, "root")]
    assert [word[2:] for word in document.annotated[0]] == expected


def test_wikiextractor_leftovers_are_dropped(read):
    found = read(
        '<doc id="1" url="u" title="A" revid="3">\nA\n\nSo formula_1 &lt; '
        '&lt;a href="b"&gt;b&lt;/a&gt;&amp;amp;c.\n</doc>\n'
        '<doc id="2" url="u" title="Empty">\nEmpty\n\n</doc>\n'
    )
    assert (found.titles, found.paragraphs) == (["A"], ["So  < b&c."])
    assert found.report.notes() == ['Left out articles in which no prose remains: 1 ("Empty")']


def test_cirrus_keeps_articles_without_their_footnotes(read):
    entries = [
        {"namespace": 0, "title": "A", "language": "de", "text": "Es gilt x ^ y. ^ Quelle. ^ Mehr"},
        {"namespace": 2, "title": "User", "text": "Hello"},
        {"namespace_name": ["talk"]},
    ]
    found = read(json_lines(line for entry in entries for line in ({"index": {}}, entry)))
    assert (found.paragraphs, found.plan.language) == (["Es gilt x ^ y."], "de")
    assert found.report.left_out.total() == 2


def cirrus(**fields):
    return json_lines([{"index": {}}, {"namespace": 0, "title": "A", **fields}])


def test_cirrus_drops_redirects_and_unmarked_references(read, read_paths):
    found = read_paths(FAULTS / "cirrus.json")
    assert (found.paragraphs, found.report.left_out) == (["Cardiff is a city."], {"redirects": 1})
    redirect = cirrus(language="de", text="Weiterleitung", source_text="#WEITERLEITUNG [[B]]")
    found = read(redirect + cirrus(text="It is.", redirect=[{"namespace": 0, "title": "B"}]))
    assert (found.paragraphs, found.report.left_out) == (["It is."], {"redirects": 1})


def test_cirrus_is_read_from_its_wikitext(read):
    record = cirrus(
        language="fi",
        text="Oulu on kaupunki. Se on suuri. Kirja kaupungista",
        source_text="[[Tiedosto:O.jpg|pienoiskuva|Kuva]]\nOulu on kaupunki.<ref>Kirja kaupungista"
        "</ref>\n\nSe on [[suuri]].\n<references/>\n[[Luokka:Suomen kaupungit]]",
        category=["Suomen kaupungit"],
    )
    assert read(record).paragraphs == ["Oulu on kaupunki.", "Se on suuri."]
    assert read(record, text_fields=("text",)).paragraphs[0].endswith("Kirja kaupungista")
    called_in = cirrus(text="It was late, and the mill was shut.", source_text="{{:Mill}}")
    assert read(called_in).paragraphs == ["It was late, and the mill was shut."]


@pytest.mark.parametrize(
    ("prose", "references"),
    [
        ("It is old.", '"Mills of the vale". BBC News. Retrieved May 3, 2011. Official Site'),
        ("He left.", "Lee, Ann B.; Roy, C. (2001). A history of mills. Penguin. p. 4. ISBN 0-14."),
        ("Die Stadt hat Mühlen.", "Abgerufen am 3. Mai 2011."),
        ("La ville est belle.", "« Moulins », sur insee.fr (consulté le 3 mai 2011)."),
        ("東京は都市である。", "ISBN 978-4-00."),
        ("In Paris, Smith wrote Odd Feats (2001). It sold well.", ""),
        ("Smith, J. (2001) argued for it. Retrieved 30 years later, it was intact.", ""),
        ('"Yesterday". That was the song. The book has the ISBN 0-14 on its cover.', ""),
    ],
)
def test_cirrus_without_wikitext_loses_citations_and_no_prose(read, prose, references):
    assert read(cirrus(text=f"{prose} {references}")).paragraphs == [prose]
    if references:
        after = "The mill was shut in that year."
        text = f'{prose} "Mills". Retrieved 3 May 2011. {after}'
        assert read(cirrus(text=text)).paragraphs == [f"{prose} {after}"]


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ('<templatestyles src="A/styles.css" />It is.', ["It is."]),
        ("One<br>two<BR />three.<br>\nFour.", ["One two three.", "Four."]),
        ('<poem style="a:b">Roses\nare red</poem>', ["Roses", "are red"]),
        ('It<ref name="a/b" /> is.<ref name=c>Lee, p. <i>4</i></ref> So.', ["It is. So."]),
        ("One.<ref>\nTwo.\nThree.</ref>", ["One.", "Two.", "Three."]),
        ("Ship<nowiki>'</nowiki>s <onlyinclude>mast</onlyinclude>.", ["Ship's mast."]),
        ("A tune.<score>\nc d e\n</score><section end=a />", ["A tune."]),
        ("If a<b and c>d, use List<int>.", ["If a<b and c>d, use List<int>."]),
    ],
)
def test_wikiextractor_tags_are_dropped_in_every_layout(read, text, paragraphs):
    for body in text, escape(text, False):
        record = {"id": "1", "url": "https://w/wiki?curid=1", "title": "A", "text": body}
        for content in (
            f'<doc id="1" url="u" title="A">\nA\n\n{body}\n</doc>\n',
            json_lines([record]),
            json_lines([dict(reversed(record.items()))]),
        ):
            assert read(content).paragraphs == paragraphs


@pytest.mark.parametrize("size", [40, 10_000])
@pytest.mark.parametrize(
    "columns",
    [
        "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE",
        "ID LEMMA FORM UPOS XPOS FEATS HEAD DEPREL DEPS MISC",
        "LEMMA UPOS FORM ID",
        "FORM LEMMA",
        "ID FORM UPOS",
        "FORM",
    ],
)
def test_conllu_plus_is_read_by_its_columns(read, shard_size, columns, size):
    shard_size(size)
    words = [{"ID": "1", "FORM": "Dogs", "LEMMA": "dog"}, {"ID": "2", "FORM": "#", "LEMMA": "#"}]
    names = columns.split()
    spans = [{"ID": "1-2", "FORM": "Dogs#"}] * ("ID" in names)
    rows = ["\t".join(word.get(name, "_") for name in names) + "\n" for word in spans + words]
    found = read(f"# global.columns = {columns}\n" + f"# sent_id = 1\n{''.join(rows)}\n" * 9)
    expected = [Token(word["FORM"], word["LEMMA"] * ("LEMMA" in names)) for word in words]
    assert [document.annotated for document in found.documents] == [[expected]] * 9
    assert (len(found.plan.shards) > 1) == (size == 40)


def test_conllu_plus_needs_forms_and_one_set_of_columns(read):
    plus = (FAULTS / "plus.conllup").read_text()
    assert read(plus * 2).paragraphs == ["Dogs run"] * 2
    with pytest.raises(InputError, match="line 1: global.columns names no FORM"):
        read("# global.columns = ID UPOS\n1\tNOUN\n")
    with pytest.raises(InputError, match="line 7: the columns change"):
        read(plus + plus.replace("FORM LEMMA", "LEMMA FORM"))
