from pathlib import Path

import pytest

from pipeline.kinds import STOP_LIST

WORDS = ["a", "an", "at", "by", "in", "of", "on", "the", "to", "up"]


@pytest.fixture
def parse(tmp_path):
    def save_and_parse(text, encoding="utf-8"):
        (tmp_path / "stop.txt").write_bytes(text.encode(encoding))
        return list(STOP_LIST.parse(tmp_path / "stop.txt"))

    return save_and_parse


@pytest.mark.parametrize(
    "text",
    [
        *(separator.join(WORDS) for separator in ("\n", " \r\n\r\n", ", ", ";", "\t", " ")),
        " ".join(f'"{word}"' for word in WORDS),
        "| A list of words\n" + "".join(f"{word}   | a short word\n" for word in WORDS),
        "# my own list\na an at by in of on the\nto\nup",
        "a an at by in of on the to up\nto up",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lists_as_people_save_them(parse, caplog, text, encoding):
    assert parse(text, encoding) == WORDS
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ((Path(__file__).parents[1] / "faults" / "stop_phrases.txt").read_text(), 2),
        ("the, new york, in front of", 1),
        ('"the" "new york"\n"in front of"', 1),
        ("the | an article\n\nnew york | a city\nin front of", 3),
    ],
)
def test_a_phrase_is_left_out_aloud(parse, caplog, text, line):
    assert parse(text) == ["the"]
    assert f"line {line}: 'new york' is several words" in caplog.text
    assert "left out (2 in all)" in caplog.text


def test_short_rows_of_words_are_split_aloud(parse, caplog):
    assert parse("a an at\nby in of\non the to up") == WORDS
    assert "each word was taken as a stop word" in caplog.text
