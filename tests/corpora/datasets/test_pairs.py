import pytest

from corpora.datasets import read_pairs
from corpora.errors import InputError

PAIRS = [("cat", "dog"), ("café", "tea"), ("car", "moon")]
GOLD = [7.5, 6.25, 0.5]
PLAIN = "cat,dog,7.5\ncafé,tea,6.25\ncar,moon,0.5\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="pairs.csv", scored=True, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_pairs(path, scored=scored, **options)

    return read


FORMS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", " "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "header": "Word 1,Word 2,Human (mean)\n" + PLAIN,
    "foreign header": "Wort,Partner,Wert\n" + PLAIN,
    "title": "My ratings,,\n\nfirst,second,score\n" + PLAIN,
    "comments": "# From a study\n# Word 1\tWord 2\tmean\n" + PLAIN.replace(",", "\t"),
    "windows": ("\ufeff" + PLAIN.replace("\n", "\r\n\r\n")),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "total": PLAIN + "Total,,14.25\n",
    "fenced": f"```csv\n{PLAIN}```\n",
    "wide digits": PLAIN.replace("7.5", "７．５"),
    "score first": "7.5,cat,dog\n6.25,café,tea\n0.5,car,moon\n",
    "parts of speech": "cat-n dog-n 7.5\ncafé-n tea-n 6.25\ncar-j moon-v 0.5\n",
    "more columns": "id,w1,w2,pos,mean,sd\n1,cat,dog,N,7.5,1.1\n2,café,tea,N,6.25,.4\n"
    "3,car,moon,N,0.5,.2\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    pairs = read(FORMS[form])
    assert (pairs.pairs, pairs.gold.tolist(), pairs.kind) == (PAIRS, GOLD, "words")


def test_quotation_marks_between_tabs_are_text(read):
    pairs = read('"Go, he said.\tHe left.\t3\nIt is 5" long.\tStop."\t1\nA b.\tC d.\t2\n')
    assert pairs.pairs[:2] == [('"Go, he said.', "He left."), ('It is 5" long.', 'Stop."')]
    assert pairs.kind == "sentences"


@pytest.mark.parametrize("gap", ["", "NA", "#N/A", "nan", "n/a"])
def test_a_row_that_lacks_a_text_or_a_score_is_left_out(read, gap):
    pairs = read(f"sun,star,{gap}\n{gap},sun,1\n{PLAIN}")
    assert (pairs.pairs, pairs.gold.tolist()) == (PAIRS, GOLD)
    assert "left out 1 with no score, from line 1" in pairs.notes[0]
    assert "left out 1 with no text, from line 2" in pairs.notes[1]


def test_pairs_need_no_scores_unless_asked(read):
    assert read("cat,dog\ncar,moon\n", scored=False).gold is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN + "\nsun,star\n", "line 5: expected 3 fields, found 2"),
        (PLAIN + "sun,star,high\n", "line 4: the score 'high'"),
        (PLAIN + "sun,star,7,5\n", "line 4: expected 3 fields, found 4"),
        ("sun,star,inf\n" + PLAIN, "line 1: the score 'inf'"),
        ("The sun is hot.,Stars burn.,high\n" + PLAIN, "line 1: the score 'high'"),
        ("dog\tcat\ncar\n", "line 2: expected 2 fields, found 1"),
        ("cat,dog\ncar,moon\n", "has no scores"),
        ("a,b,1.5,2.5\nc,d,3.5,1.5\ne,f,0.5,9.5\n", "columns 3, 4 could each hold the score"),
        ("word1,word2,score\n", "a header and no pairs"),
        ("", "is empty"),
    ],
)
def test_a_bad_file_gets_the_place_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_columns_settle_what_is_ambiguous(read):
    content = "x,y,kids,adults\na,b,1.5,2.5\nc,d,3.5,1.5\n"
    assert read(content, columns=["x", "y", "Adults"]).gold.tolist() == [2.5, 1.5]
    assert read(content, columns=["1", "2", "3"]).gold.tolist() == [1.5, 3.5]


def test_gold_scores_in_their_own_file_must_line_up(read, tmp_path):
    gold = tmp_path / "STS.gs.mine.txt"
    gold.write_text("1\n\n3\n")
    assert read("a b\tc\nd e\tf\ng h\ti\n", "STS.input.mine.txt").gold.tolist() == [1, 3]
    with pytest.raises(InputError, match="line 3: a score with no pair"):
        read("a b\tc\nd e\tf\n", gold_file=gold)
