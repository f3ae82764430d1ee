import subprocess
import sys
import unicodedata

import pytest

from corpora.text import TextRules, split_words
from corpora.text.rules import fold_case


def words(text, **rules):
    rules = TextRules(**rules)
    return fold_case(" ".join(split_words([text], rules)[0]), rules)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The cat, (black) sat!", "the cat black sat"),
        (
            "don't can't won't shan't isn't do n't",
            "do not can not will not shall not is not do not",
        ),
        ("I'm we're they've she'll he'd", "i am we are they have she will he would"),
        ("shouldn't've", "should not have"),
        ("John's dog’s dogs' it's", "john dog dogs it"),
        ("O'Brien at five o'clock, 'quoted'", "o'brien at five o'clock quoted"),
        ("well-known 1914–18 and/or snake_case", "well known 1914 18 and or snake case"),
        ("3.14 1,000,000 $5 21st v2.0 1, 2.", "3.14 1,000,000 5 21st v2.0 1 2"),
        ("the U.S. e.g. Ph.D. end.Next", "the u.s e.g ph d end next"),
        ("see https://a.org/x?y=1&z, www.b.com or HTTP://C.DE.", "see or"),
        ("write to a.b+c@example.org. Awww.Nice", "write to awww nice"),
        ("ﬁne ＡＢＣ H₂O Acme™ 1½", "fine abc h2o acme 1 1 2"),
        ("hy\xadphen no\xa0break zero\u200bwidth \ufeffmark", "hyphen no break zero width mark"),
        ("nul\0byte lone\ud800surrogate", "nul byte lone surrogate"),
        ("हिन्दी भाषा தமிழ் עִבְרִית", "हिन्दी भाषा தமிழ் עִבְרִית"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("ΟΔΟΣ Straße İzmir", "οδος straße izmir"),
        ("... — © ▪", ""),
        ("@Ann_B's (#Go2) #a#b 😀#c #1 x#y2 me @ 5", "@ann_b #go2 #a #b 😀 #c 1 x y2 me 5"),
        ("-5 (−3.5) x=-2 at –4 “-1”", "-5 -3.5 x -2 at -4 -1"),
        ("1-2 F-16 5%-6% 3 - 4 a--7 1914 –18 5−3", "1 2 f 16 5 6 3 4 a 7 1914 18 5 3"),
        ("Acme™'s Intel(R) Core(TM) f(R) I`m `code`", "acme intel core f r i am code"),
        ("so 😀😀 good👍🏽 🇫🇷", "so 😀 😀 good 👍🏽 🇫🇷"),
        ("C++, C# and AT&T; 1+1 #tag rock&rolling", "c++ c# and at&t 1 1 #tag rock rolling"),
    ],
)
def test_the_token_rule(text, expected):
    assert words(text) == unicodedata.normalize("NFC", expected)


def test_decomposed_accents_are_composed():
    assert words(unicodedata.normalize("NFD", "Café naïve Việt")) == "café naïve việt"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("it", "L’uomo dell'acqua", "l' uomo dell' acqua"),
        ("fr", "Qu'il vienne aujourd'hui", "qu' il vienne aujourd'hui"),
        ("de", "Wie geht's", "wie geht's"),
        ("de", "Ärzt:innen Autor_in Kund/-innen jede*r", "ärzt*innen autor*in kund*innen jede*r"),
        ("de", "außen/innen sagte:in 2*3 *innen*", "außen innen sagte in 2 3 innen"),
        ("fr", "les étudiant·e·s", "les étudiant·e·s"),
        ("fi", "USA:han 5:nnen km:llä sanoi:hän 12:30", "usa 5 km sanoi hän 12 30"),
        ("sv", "USA:s tv:n sa:en", "usa tv sa en"),
        ("tr", "IŞIK İyi", "ışık iyi"),
        ("ca", "col·legi", "col·legi"),
        ("ru", "Ёлка и за́мок", "елка и замок"),
        ("ro", "şi și", "și și"),
        ("he", 'צה״ל צה"ל שָׁלוֹם', 'צה"ל צה"ל שלום'),
    ],
)
def test_a_language_has_its_own_apostrophes_and_case(language, text, expected):
    assert words(text, language=language) == expected


def test_case_can_be_kept():
    assert words("Apple Won't eat apples", keep_case=True) == "Apple Will not eat apples"


def test_pretokenised_tokens_are_taken_as_they_are():
    line = "The well-known , don't ﬁ http://a.org x_NN"
    assert words(line.replace(" ", " \t"), pretokenised=True) == line


def test_new_text_needs_no_compiler_and_no_lemmatiser():
    script = (
        "import sys, corpora.store.tokens, corpora.text as t;"
        "t.split_words(['a b'], t.TextRules());"
        "print(*{'numba', 'simplemma', 'nltk'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""
