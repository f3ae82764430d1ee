from pathlib import Path

import pytest

from corpora.document import Token
from corpora.errors import InputError
from corpora.readers.formats import vertical
from tests.corpora.readers.samples import PACKERS

FAULTS = Path(__file__).parents[3] / "faults"
WORDS = [
    Token("The", "the", "DT"),
    Token("dogs", "dog", "NNS"),
    Token("ran", "run", "VBD"),
    Token("homewards", "homeward", "RB"),
    Token(".", ".", "SENT"),
]


def rows(layout="{0}\t{2}\t{1}"):
    return "".join(layout.format(*word, n=n) + "\n" for n, word in enumerate(WORDS, 1))


def sentences(found):
    return [words for document in found.documents for words in document.annotated]


def test_ukwac(read_paths):
    (document,) = read_paths(FAULTS / "a.vrt").documents
    assert document.annotated == [WORDS[:3] + WORDS[4:]] * 3
    assert document.fields == {"id": "ukwac:http://x.org/a"}


@pytest.mark.parametrize(
    ("layout", "declared"),
    [
        ("{0}\t{1}\t{2}", ""),
        ("{0}\t{1}\t{2}\t{n}\t0\tDEP", ""),
        ("{0}\t{2}\t{1}-n", ""),
        ("{0}\t{2}\t|{1}|", ""),
        ("{n}\t{0}\t{1}\t{2}", ""),
        ("{2}\t{1}\t{n}\t{0}", "<!-- #vrt positional-attributes: pos lemma ref word -->\n"),
    ],
)
def test_other_columns(read, layout, declared):
    assert sentences(read(f"{declared}<text>\n<s>\n{rows(layout)}</s>\n</text>\n")) == [WORDS]


def test_odd_tokens_and_attributes(read):
    odd = "R&amp;D\tNN\t<unknown>\n<\tSYM\t<unknown>\n<b\tNN\t<unknown>\n<g/>\n7\tCD\t@card@\n"
    found = read(f'<text title="A &amp; B" lang="deu" year="">\n<s>\n{rows()}{odd}</s>\n</text>')
    odd_words = [Token("R&D", "", "NN"), Token("<", "", "SYM"), Token("<b", "", "NN")]
    assert sentences(found) == [[*WORDS, *odd_words, Token("7", "", "CD")]]
    assert found.documents[0].fields == {"title": "A & B", "lang": "deu"}
    assert (found.titles, found.plan.language) == (["A & B"], "de")


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("linja-autossa\tlinja|auto\tN", Token("linja-autossa", "linja-auto", "N")),
        ("kirjakaupat\tkirja#kauppa\tN", Token("kirjakaupat", "kirjakauppa", "N")),
        ("fällt\tfallen|fällen\tV", Token("fällt", "fallen", "V")),
        ("ihnen\tSie|sie\tP", Token("ihnen", "Sie", "P")),
        ("kirjaan\t|kirja|kirjata|\tN", Token("kirjaan", "kirja", "N")),
        ("della\tdi|il\tADP|DET", Token("della", "di", "ADP")),
    ],
)
def test_bars_in_a_lemma(read, line, word):
    declared = "<!-- #vrt positional-attributes: word lemma pos -->"
    assert sentences(read(f"{declared}\n<s>\n{line}\n</s>\n")) == [[word]]


def test_words_alone(read):
    found = read("<text>\n<s>\nDogs\nrun\n</s>\n</text>\n")
    assert sentences(found) == [[Token("Dogs"), Token("run")]]


@pytest.mark.parametrize("packer", ["plain", "gz"])
@pytest.mark.parametrize(
    ("record", "count"),
    [
        ('<text id="{n}">\n<s>\n{0}</s>\n<s>\n{0}</s>\n</text>\n', 60),
        ('<doc id="{n}">\n<p>\n{0}{0}</p>\n</doc>\n', 60),
        ("<s>\n{0}</s>\n<s>\n{0}</s>\n", 120),
        ("{0}{0}", 120),
    ],
)
def test_shards_give_the_same_documents(read, shard_size, record, count, packer):
    data = PACKERS[packer]("".join(record.format(rows(), n=n) for n in range(60)).encode())
    whole = read(data)
    assert (sentences(whole), len(whole.documents)) == ([WORDS] * 120, count)
    shard_size(700)
    cut = read(data)
    assert cut.documents == whole.documents and len(cut.plan.shards) > 1


def test_a_text_past_the_limit_is_cut_between_sentences(read, shard_size, monkeypatch):
    shard_size(300)
    monkeypatch.setattr(vertical, "MAX_TEXT_BYTES", 500)
    found = read('<text id="a">\n' + f"<s>\n{rows()}</s>\n" * 50 + "</text>\n")
    assert sentences(found) == [WORDS] * 50 and len(found.documents) > 3
    assert all(document.fields == {"id": "a"} for document in found.documents)


def test_a_bad_line_is_placed(read):
    with pytest.raises(InputError, match="line 8: not a tag, nor a token"):
        read(f"<text>\n<s>\n{rows()}Some prose strayed here.\n</s>\n</text>\n")


def test_a_file_that_is_cut_short_is_refused(read):
    whole = f"<text>\n<s>\n{rows()}</s>\n</text>\n"
    with pytest.raises(InputError, match="line 16: the file ends before </text>"):
        read(f"{whole}<text>\n<s>\n{rows()}")
    with pytest.raises(InputError, match="line 13: the file ends before </s>"):
        read(f"<s>\n{rows()}</s>\n<s>\n{rows()}")
    assert len(read(f"<text>\n<s>\n{rows()}</s>\n" * 2).documents) == 2  # it never closes any
