import codecs
import gzip

import pytest

from corpora.readers.formats import plain
from tests.corpora.readers.samples import WRITERS, articles, json_lines, paragraphs_of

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
    assert document.annotated == [[("do", "do"), ("n't", "not"), ("New York", "")]]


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
