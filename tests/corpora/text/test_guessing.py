import lzma
import random

import pytest

from corpora.errors import InputError
from corpora.text.guessing import guess_language
from corpora.text.languages import language_code
from phrasespace import build

GERMAN = "Die Kinder gingen mit ihren Hunden in den Wald, und sie fanden dort viele alte Häuser. "
FRENCH = "Les enfants sont allés dans la forêt avec leurs chiens, et ils y ont vu des maisons. "
WELSH = "Aeth y plant i'r goedwig gyda'u cŵn, a daethon nhw o hyd i lawer o hen dai yno. "


@pytest.mark.slow
def test_a_corpus_is_built_in_its_own_language(tmp_path, caplog):
    caplog.set_level("INFO")
    space = build(texts=[GERMAN] * 5, out=tmp_path / "de", dim=2, jobs=1)
    assert {"kind", "gehen", "hund"} <= set(space.keys)
    assert "German (de)" in caplog.text and "told from the text" in caplog.text
    space = build(texts=[GERMAN] * 5, out=tmp_path / "gd", language="xh", dim=2, jobs=1)
    assert space.settings["lemmatiser"] == "none" and "no lemmatiser" in caplog.text


@pytest.mark.slow
def test_a_mixture_asks_for_the_option():
    with pytest.raises(InputError, match=r"German \(de\).*--language"):
        guess_language([GERMAN] * 50 + [FRENCH] * 50)


@pytest.mark.slow
def test_made_up_words_and_codes_show_no_language():
    rng = random.Random(0)
    words = ["".join(rng.choices("abdeiklmnorstu", k=rng.randint(3, 8))) for _ in range(300)]
    assert guess_language(rng.choices(words, k=3000)) == "en"
    assert guess_language([f"w{n}" for n in range(500)]) == guess_language([]) == "en"
    assert guess_language([WELSH] * 20) == "cy"


@pytest.mark.slow
def test_the_treebanks_are_told(shared_data):
    for path in (shared_data / "treebanks").glob("*.xz"):
        lines = lzma.decompress(path.read_bytes()).decode().split("\n")
        texts = [line[9:] for line in lines if line.startswith("# text = ")]
        assert guess_language(texts[:20]) == guess_language(texts[:500]) == path.name[:2]


def test_a_code_of_three_letters_is_understood_and_a_slip_is_refused():
    assert list(map(language_code, ["ger", "DEU", "eng", "nds", "tl"])) == [
        "de",
        "de",
        "en",
        "nds",
        "tl",
    ]
    with pytest.raises(InputError, match="not a language code"):
        language_code("xq")
