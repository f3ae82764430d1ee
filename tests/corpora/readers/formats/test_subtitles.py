from pathlib import Path

import pytest

from corpora.errors import InputError

FAULTS = Path(__file__).parents[3] / "faults"


def srt(*cues):
    return "".join(
        f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 2:02},000\n{cue}\n\n"
        for n, cue in enumerate(cues)
    )


def test_the_samples(read):
    first = "The old piano stood in the hall."
    found = read((FAULTS / "a.srt").read_bytes(), "a")
    assert found.paragraphs == [first, "Nobody played it.", "A dog runs."]
    assert [document.fields for document in found.documents] == [{"file": "a"}]
    assert read((FAULTS / "a.vtt").read_bytes()).paragraphs == [first]


@pytest.mark.parametrize(
    ("cues", "paragraphs"),
    [
        (["It stood", "in the hall.", "So."], ["It stood in the hall.", "So."]),
        (["It stood...", "...in the hall...", "So."], ["It stood in the hall...", "So."]),
        (["- Who\n- Me", "MILLER: {\\an8}Go [door shuts]", "(sighs)"], ["Who", "Me", "Go"]),
        (["It was in\n1984", "No.", "No."], ["It was in 1984 No.", "No."]),
        (["It ran (1984) (BANG) on (τότε)."], ["It ran (1984) on (τότε)."]),
        (
            ["<v.loud A>so</v> <v B>- no", "<v B>more", "<v A>(sighs)", "ah"],
            ["so", "no more", "ah"],
        ),
        (["one two", "one two\nthree", "three\nfour"], ["one two three four"]),
    ],
)
def test_sentences_run_over_cues(read, cues, paragraphs):
    assert read(srt(*cues)).paragraphs == paragraphs


def test_what_webvtt_adds(read):
    found = read(
        "WEBVTT - a\nLanguage: de\n\nSTYLE\n::cue {}\n\nfirst\n00:01.000 --> 00:02.000 line:0\n"
        "<v A>R&amp;D <00:01.500><c>und</c>\n\nNOTE no\nnor this\n\n"
        "second\n00:02.000 --> 00:03.000\nso\n\n01:00.000 --> 01:01.000\nweiter"
    )
    assert (found.paragraphs, found.plan.language) == (["R&D und so", "weiter"], "de")


def test_broken_times_are_placed(read):
    with pytest.raises(InputError, match="line 6: not a cue's times"):
        read(srt("A", "B").replace("04,000", "x"))
