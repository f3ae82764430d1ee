"""Files as documents, and text as it arrives."""

import gzip
import json
import textwrap
import zipfile

import pytest

import phrasespace
from corpora.readers import shards
from corpora.readers.formats import plain

PROSE = [
    "The miller rose before dawn and opened the sluice above the wheel. His daughter swept the "
    "floor while the stones began to turn, and Mr. Hale waited outside with a cart of barley.",
    "By noon the yard was full of farmers who had come to hear the news from town. Nobody could "
    "say whether the railway would pass through the valley or go round by the coast.",
]


def record(text):
    return json.dumps({"text": text}) + "\n"


@pytest.mark.parametrize(
    ("saved", "meant"),
    [
        (r"Cold soup.\r\n\r\nwarm bread\tand \"tea\"", 'Cold soup.|warm bread and "tea"'),
        (r"Fine \u2013 \ud83d\ude00 caf\xc3\xa9", "Fine – 😀 café"),
        ("One_x000D_two", "One|two"),
        ("Ð¿Ñ€Ð¸Ð²ÐµÑ‚", "привет"),
        ("Itâ€™s a café", "It’s a café"),
        ('<P>See <a href="x.html">this</a></P><p>or &lt;b&gt;</p>', "See this|or <b>"),
        ("A title\n\n[ Removed by Reddit ]", "A title"),
        ("Read [this](https://a.org/b) **now**.", "Read this now."),
        ("It fell.¹ The city²,³ rose[4] again.[12]", "It fell. The city rose again."),
        ("the govern-\nment fell", "the government fell"),
    ],
)
def test_a_field_is_repaired_unless_verbatim(read, saved, meant):
    found = read(record(saved))
    assert found.paragraphs == meant.split("|")
    assert "--verbatim" in found.report.notes()[-1]
    assert not read(record(saved), verbatim=True).report.repairs


@pytest.mark.parametrize(
    "text",
    [
        r"Open C:\new\table.txt",
        r"Let \nu \times \rho be small",
        r"Split on '\n' first",
        "Use the <br> tag, if a<b>c",
        "Take 5 km² and (a+b)² with ¹⁴C and sin² x",
        "Set x = items[1] here",
        "2**8 and 3**2",
        "It was [deleted] by then",
        "the battery lasts all day and the screen is bright enough\n" * 9 + "good",
        "Council votes to close the old bridge over the river Wend\n" * 9 + "End.",
        "la mar se va. la noche llega,\ny el viento duerme en el pinar,\nla barca sola no navega.",
    ],
)
def test_what_is_meant_stays(read, text):
    assert read(record(text)).paragraphs == text.split("\n")


@pytest.mark.parametrize("width", [40, 60, 72, 80])
@pytest.mark.parametrize("in_field", [False, True])
def test_wrapped_prose_is_joined(read, width, in_field):
    text = "\n\n".join(textwrap.fill(each, width) for each in ["Chapter 1", *PROSE])
    assert read(record(text) if in_field else text).paragraphs == ["Chapter 1", *PROSE]


def test_a_compound_keeps_its_hyphen(read):
    text = "a long-\nterm, Anglo-\nSaxon plan for pre-\nand postwar infor-\nmation"
    meant = "a long-term, Anglo-Saxon plan for pre- and postwar information"
    assert read(text, lines="wrapped").paragraphs == [meant]


def test_a_large_wrapped_file_is_cut_between_paragraphs(read, shard_size, monkeypatch):
    monkeypatch.setattr(shards, "MAX_TEXT_BYTES", 100)
    text = "\n\n".join(textwrap.fill(each, 70) for each in PROSE * 20)
    whole = read(text)
    shard_size(500)
    cut = read(text)
    assert len(cut.plan.shards) > 5
    assert cut.paragraphs == whole.paragraphs == PROSE * 20
    assert cut.report.repairs == whole.report.repairs


def test_each_of_several_books_loses_its_licence(read):
    book = (
        "Header\n ***START OF THIS PROJECT GUTENBERG EBOOK A\nB***\n\nProduced by Some\nOne\n\n"
        "Story.\n\nEnd of Project Gutenberg's A B\n"
        "*** END OF THIS PROJECT GUTENBERG EBOOK ***\nLaw\n"
    )
    assert read(book * 2).paragraphs == ["Story.", "Story."]


def test_markdown_gives_its_prose(read):
    text = "---\ntitle: x\n---\n"
    text += "# Head\n\nOne[^1]\n_two_ ![alt](a.png)\n\n    code\n\n- [a][b]\n\n[b]: /c\n"
    assert read(text, name="notes.md").paragraphs == ["Head", "One two", "a"]


@pytest.fixture
def letters(tmp_path):
    for name in ("a.txt", "north/b.txt", "south/1850/c.txt"):
        path = tmp_path / "letters" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(PROSE * 3))
    return tmp_path / "letters"


@pytest.mark.parametrize(
    ("named", "folders"),
    [
        ([""], [None, "north", "south/1850"]),
        (["*/**/*.txt"], ["north", "south/1850"]),
        (["north", "south"], ["north", "south/1850"]),
        (["north/b.txt", "south/1850/c.txt"], ["north", "1850"]),
    ],
)
def test_a_file_among_several_is_a_document(letters, read_paths, shard_size, named, folders):
    shard_size(200)
    found = read_paths(*(letters / name for name in named))
    assert [document.fields.get("folder") for document in found.documents] == folders


def test_an_archive_is_a_folder(letters, read_paths, shard_size):
    with zipfile.ZipFile(letters.with_suffix(".zip"), "w") as archive:
        for path in letters.rglob("*.txt"):
            archive.write(path, path.relative_to(letters))
    shard_size(200)
    assert read_paths(letters.with_suffix(".zip")).documents == read_paths(letters).documents


def test_lines_are_documents_if_alone_or_asked_or_large(letters, read_paths, monkeypatch):
    assert len(read_paths(letters / "north").documents) == 6
    assert len(read_paths(letters, lines="document").documents) == 18
    (letters / "d.gz").write_bytes(gzip.compress(b"One line.\n" * 100))
    monkeypatch.setattr(plain, "MAX_TEXT_BYTES", 500)
    assert len(read_paths(letters).documents) == 118


def test_rows_know_their_file_unless_they_name_one(tmp_path, read_paths):
    (tmp_path / "a.csv").write_text("File,text\nmine,One.\n,Two.\n")
    (tmp_path / "b.jsonl").write_text(record("Three."))
    fields = [document.fields for document in read_paths(tmp_path).documents]
    assert fields == [{"File": "mine"}, None, {"file": "b.jsonl"}]


@pytest.mark.slow
def test_a_renamed_folder_is_read_again(letters, tmp_path):
    options = {"min_count": 1, "max_n": 1, "dim": 2, "jobs": 1, "quiet": True}
    phrasespace.build(letters, tmp_path / "space", **options)
    (letters / "north").rename(letters / "nord")
    space = phrasespace.build(out=tmp_path / "space", jobs=1, quiet=True)
    assert space.occurrences("miller", by="folder")["nord"] == 3
