from pathlib import Path

import pytest

from corpora.errors import InputError

FAULTS = Path(__file__).parents[3] / "faults"
PROSE = [
    "The café’s old piano stood in the hall — nobody played it.",
    "A naïve dog runs across the field, and the cat watches.",
]


def test_the_samples(read, read_paths):
    found = read_paths(FAULTS / "html_comment")
    assert found.paragraphs == PROSE * 2
    assert found.documents[1].fields == {"title": "Page", "file": "p2.html"}
    assert read((FAULTS / "fragment.html").read_bytes()).paragraphs == PROSE


@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        ("<P>One<p>A <b>b</b>ig\n<a href=x>dog</a>&nbsp;ran", ["One", "A big dog ran"]),
        ("One<br>two<br>\n<br>Three &amp;lt; <!-- no -->", ["One two", "Three &lt;"]),
        ("<nav><p>No</nav><header>No</header><article><header>Yes</header></article>", ["Yes"]),
        ("<li><a href=a>No</a> | <a href=b>No</a><li>Yes<p hidden>No", ["Yes"]),
        ('<div class="has-sidebar">Yes<script>"<p>No"</script><div class="x menu">No', ["Yes"]),
        ("<pre>One\nline.\n\nTwo.</pre></body></html>After", ["One line.", "Two.", "After"]),
        ("<font>a " * 3000, [" ".join("a" * 3000)]),
    ],
    ids=len,
)
def test_prose(read, body, paragraphs):
    assert read(f"<html><body>{body}").paragraphs == paragraphs


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_the_declared_charset_and_language(read, encoding):
    meta = '<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-1">'
    found = read(f"<html LANG=fr-CA>{meta}<p>{PROSE[0]}".encode(encoding))
    assert (found.paragraphs, found.plan.language) == (PROSE[:1], "fr")


def test_the_folder_of_a_saved_page_is_passed_over(tmp_path, read, read_paths):
    (tmp_path / "a_files").mkdir()
    (tmp_path / "a_files" / "a.js").write_text("var a;")
    read("<p>Yes</p>", "a.html")
    assert read_paths(tmp_path).paragraphs == ["Yes"]


def test_endless_nesting(read):
    with pytest.raises(InputError, match="nested more than 10,000 deep"):
        read("<html>" + "<div>" * 20_000)


@pytest.mark.parametrize(
    "content",
    [
        "<DOC>\n<DOCNO>1</DOCNO>\n<TEXT>\nSome words.\n</TEXT>\n</DOC>",
        "<!-- a -->\n<rss><item>Some words.</item></rss>",
        '<document>\n<s id="1">\n<w id="1">Some</w>\n<w id="2">words</w>\n</s>\n</document>',
        '<?xml version="1.0"?><article><sec><p>Some words.</p></sec></article>',
        '<seg id="1">Some words.</seg>\n<seg id="2">And more.</seg>',
        "% a\n\\documentclass{article}",
        "[Script Info]\nTitle: A",
    ],
)
def test_other_markup_is_refused(read, content):
    with pytest.raises(InputError, match="line .: this is .*--format text"):
        read(content)


@pytest.mark.parametrize("text", ["<unk> <unk> said so\nit is", "<a> hello\n<b> hi", "<3 you"])
def test_angle_brackets_alone_are_no_markup(read, text):
    assert read(text).paragraphs == text.split("\n")
