"""Languages whose words a splitter must find, and the codes of all Wikipedias."""

import importlib.metadata
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from wcwidth import wcswidth

from corpora.readers.formats import plain
from corpora.text import lemmatise, splitters, stop_words
from corpora.text.unspaced import forms_of, sentences_of
from phrasespace import PhrasespaceError, Space, build
from pipeline.settings import Settings
from pipeline.stages.sources import text_rules
from tests.commanding import run

pytestmark = pytest.mark.slow
pytest.importorskip("icu4py", reason="needs the extra cjk")

SMALL = {"dim": 4, "max_n": 2, "jobs": 1, "quiet": True}
# Model-written. Each has a word that must be found, and then the clauses of a corpus.
CLAUSES = {
    "zh": ("图书馆", "我們在圖書館看書", "学生每天去图书馆", "北京的天气很好", "他买了３本书"),
    "ja": (
        "図書館",
        "私は図書館で本を読んだ",
        "学生が図書館へ行きます",
        "ｺｰﾋｰを飲んだ",
        "猫が走っている",
    ),
    "ko": (
        "도서관",
        "학생이 도서관에 갑니다",
        "도서관은 아주 컸다",
        "친구가 책을 읽었어요",
        "날씨가 좋다",
    ),
    "th": ("โรงเรียน", "นักเรียนไปโรงเรียนทุกวัน", "โรงเรียนอยู่ใกล้บ้าน", "ฉันทำงานและดื่มน้ำ"),
    "lo": ("ໂຮງຮຽນ", "ຂ້ອຍໄປໂຮງຮຽນ", "ໂຮງຮຽນຢູ່ໃກ້ບ້ານ", "ລາວກິນເຂົ້າແລະດື່ມນ້ຳ"),
    "km": ("សៀវភៅ", "ខ្ញុំអានសៀវភៅ", "គាត់ទិញសៀវភៅថ្មី", "យើងទៅផ្សារ"),
    "my": ("စာအုပ်", "သူသည်စာအုပ်ကိုဖတ်သည်", "စာအုပ်များရှိသည်", "ကျွန်တော်ထမင်းစားသည်"),
}
BETWEEN = [
    "。",
    "！",
    "，",
    " ",
    "… ",
    "（ＡＢＣ）",
    " http://a.org/x ",
    "。」",
    " 3.14 ",
    "½ ",
    "\n",
    " 😀",
]


def corpus_of(language):
    rng, (_, *clauses) = random.Random(0), CLAUSES[language]
    return [
        "".join(rng.choice(clauses) + rng.choice(BETWEEN) for _ in range(rng.randint(1, 9)))
        for _ in range(30)
    ]


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    return build(texts=corpus_of("zh"), out=tmp_path_factory.mktemp("zh") / "space", **SMALL)


@pytest.mark.parametrize("language", CLAUSES)
def test_every_hit_stands_in_its_document_and_none_is_missed(language, tmp_path):
    texts, word = corpus_of(language), CLAUSES[language][0]
    # Or else lines of like length would be joined, as wrapped ones.
    space = build(texts=texts, out=tmp_path / "space", verbatim=True, **SMALL)
    assert space.settings["language"] == language and stop_words(language)
    spellings = {word, "圖書館"}
    assert space.occurrences(word) == sum("".join(texts).count(it) for it in spellings) > 0
    assert {hit.match for hit in space.concordance(word)} <= spellings
    for key in space.keys:
        hits = space.concordance(key)
        assert len(hits) >= space.frequency(key) > 0, key
        for left, match, right, document in hits:
            assert match.strip() and left + match + right in texts[document["number"]]
    clause = CLAUSES[language][1]
    assert {hit.match for hit in space.concordance(clause)} == {clause}
    assert space.similarity(clause, clause) == pytest.approx(1, abs=1e-5)
    best = space.retrieve(word, 1, passages=True)[0]
    assert any(spelling in best.passage for spelling in spellings)


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("zh", "2019年-2020年的頭髮，C++和3.14", "2019 年 2020 年 的 头发 C++ 和 3.14"),
        ("zh", "見http://a.org/x，或写信a@b.org给我", "见 或 写信 给 我"),
        ("zh", "在café裡說don't", "在 café 里 说 don't"),
        ("ja", "猫が走った。", "猫 が 走る た"),
        ("ko", "CEO가 학교에 갔다.", "CEO 가 학교 에 가다 다"),
        ("th", "ฉันทำงาน", "ฉัน ทำงาน"),
    ],
)
def test_words_have_their_dictionary_forms(language, text, lemmas):
    rules = text_rules(Settings(), language)
    found = [form.lemma or lemmatise([form], rules)[0] for form in forms_of(text, rules)]
    assert found == lemmas.lower().split()


@pytest.mark.parametrize(
    "sentences",
    [
        ["他说：“好。”", "我来了！", "约3.5米"],
        ["「行く。」と言った。", "本当？"],
        ["학교에 갔다. ", "3.5 미터다."],
        ["ខ្ញុំអាន។ ", "គាត់ទៅ។"],
        ["သူဖတ်သည်။ ", "သူစားသည်။"],
    ],
)
def test_sentences_end_at_their_own_marks(sentences):
    assert list(sentences_of("".join(sentences))) == sentences


def test_an_endless_line_is_cut_and_nothing_is_lost():
    line = "天气很好" * 5000
    parts = list(sentences_of(line))
    assert "".join(parts) == line and max(map(len, parts)) == 1000


def test_both_spellings_share_a_key_and_phrases_have_no_spaces(chinese):
    assert (chinese.vector("圖書館") == chinese.vector("图书馆")).all()
    assert chinese.label("北京 的") == "北京的" and "北京的" in chinese


def test_columns_line_up(chinese):
    lines = run("concordance", chinese.parts.path, "天气", status=0).out.splitlines()
    assert len(lines) > 3 and len({wcswidth(line.partition("  天气  ")[0]) for line in lines}) == 1


@pytest.mark.filterwarnings("error:Glyph")
def test_a_picture_has_its_letters_or_says_what_to_install(chinese, tmp_path, monkeypatch):
    try:
        chinese.draw_map(["北京", "学生", "天气"], tmp_path / "map.png")
    except PhrasespaceError as error:
        assert "fonts-noto-cjk" in str(error)
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    with pytest.raises(PhrasespaceError, match="No font here.*fonts-noto-cjk"):
        chinese.draw_map(["北京", "学生", "天气"], tmp_path / "none.png")
    assert not (tmp_path / "none.png").exists()


def test_a_missing_splitter_is_an_error_before_any_download(tmp_path, monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(splitters, "version", missing)
    monkeypatch.setattr("pipeline.engine.plan._download", lambda *_: pytest.fail("too late"))
    for name in ("wikipedia:ja", "wikipedia:ko", "wikipedia:zh-yue"):
        with pytest.raises(PhrasespaceError, match=r"pip install .*\[cjk\]"):
            build(name, tmp_path / "space")


def test_another_dictionary_is_never_used_in_silence(chinese):
    assert "rjieba" in chinese.info()["versions"]
    with pytest.raises(PhrasespaceError, match=r"pip install rjieba==0\.1\. Or"):
        splitters.load("jieba", "rjieba==0.1 opencc==1;rm evil==1")


def test_a_users_own_tokeniser(tmp_path):
    def in_pairs(text):
        return [text[at : at + 2] for at in range(0, len(text), 2)]

    texts = ["甲乙丙丁戊己。", "丙丁甲乙庚辛。"] * 3
    space = build(texts=texts, out=tmp_path / "space", tokeniser=in_pairs, **SMALL | {"jobs": 2})
    assert space.occurrences("甲乙丙丁") == 3 and space.concordance("庚辛")[0].left == "丙丁甲乙"
    command = [sys.executable, "-m", "phrasespace", "occurrences", tmp_path / "space", "甲乙丙丁"]
    assert "in_pairs" in subprocess.run(command, capture_output=True, encoding="utf-8").stderr
    splitters.own_tokenisers.clear()
    assert Space.load(tmp_path / "space", tokeniser=in_pairs).occurrences("甲乙丙丁") == 3


def test_every_wikipedia_has_rules():
    codes = Path(__file__).with_name("wikipedias.txt").read_text("utf-8").split()
    rules = {code: text_rules(Settings(), code) for code in codes}
    assert [rules[code].splitter for code in ("zh-min-nan", "zh-classical")] == ["", "jieba"]
    assert [rules[code].lemmatiser for code in ("simple", "war")] == ["simplemma", "none"]


def test_a_line_with_no_pause_is_read_however_long_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(plain, "MAX_PARAGRAPH_BYTES", 1 << 16)
    (tmp_path / "line.txt").write_text("天气很好" * 100_000, "utf-8")
    lexicon = build(tmp_path / "line.txt", tmp_path / "s", skip_top=0, **SMALL).parts.corpus.lexicon
    assert np.dot(list(map(len, lexicon.forms)), lexicon.form_counts) == 400_000
