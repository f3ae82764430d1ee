"""Exports for ordinary text: each word's forms, and model2vec's static models."""

import json
import shutil
import zipfile

import numpy as np
import pytest

from corpora.errors import InputError
from corpora.text import split_words
from phrasespace import Space, build, clean
from tests.commanding import run
from tests.release.replay import ARCHIVE
from vectors.composition.composer import Composer
from vectors.rows import unit

pytestmark = pytest.mark.slow

TEXTS = {
    "en": [
        "The dogs barked at a cat, and the US told us so.",
        "They won the game for Mr Won. He is not here; she will come, and they have gone.",
        "A naïve café in İzmir sells C++ books to AT&T for 1,000.50 at ten o'clock.",
        "We saw Paris, Москва, 東京 and ΟΔΟΣ, where a man can do what he would.",
    ],
    "fr": ["L'homme qu'il voit aujourd'hui mange.", "Les hommes mangent, et il boit de l'eau."],
    "ar": ["سافر أحمد في 2015 إلى #مصر.", "عاد احمد من مصر في -5 مع @ali_b."],
    "de": ["Die Lehrer*innen sind #hier #da.", "Es ist -5 Grad hier und da."],
    "fi": ["EU:n päätös tuli.", "Suomi on EU:ssa ja hän sanoi:hän on."],
    "vi": ["Mọi người yêu hòa bình.", "Tôi học văn hóa và hoa."],
    "tr": ["Işık İzmir için ılık.", "Bu ışık ve o ILIK su."],
    "ru": ["Ёжик идёт домой.", "Ежики видят большие дома."],
}
ASKED = {
    "en": [
        "Won’t the DOGS bark? They've won, she'll come; we can't, he doesn't: the cat's game.",
        "A cat barks at the US's ca\xadfe\u0301 (www.dog.org/cat, cat@dog.org), in ｐａｒｉｓ!",
    ],
    "fr": ["Qu’il mange l’eau !"],
    "ar": ["إحمد ٢٠١٥ #مصر −٥ @ali_b"],
    "de": ["Lehrer:innen #hier#da#hier und –5 Grad™"],
    "fi": ["EU:lle päätös"],
    "vi": ["Hoà bình, văn HOÁ"],
    "tr": ["IŞIK İÇİN"],
    "ru": ["Больши́е ёжики"],
}
SMALL = {"min_count": 2, "max_n": 2, "ngram_min_count": 2, "skip_top": 0, "dim": 16, "jobs": 1}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    spaces = {}

    def get(language="en", **settings):
        if (key := (language, *settings.items())) not in spaces:
            out = tmp_path_factory.mktemp("forms") / "space"
            texts = [*TEXTS[language] * 3, "Zyzzyva."]
            spaces[key] = build(
                texts=texts, out=out, language=language, quiet=True, **SMALL, **settings
            )
        return spaces[key]

    return get


@pytest.fixture(scope="module")
def first_spaces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def as_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    model2vec = pytest.importorskip("model2vec", reason="needs model2vec")

    def export_and_load(space, **options):
        space.export(tmp_path / "model", "model2vec", **options)
        return model2vec.StaticModel.from_pretrained(tmp_path / "model")

    return export_and_load


def exported(space, folder, **options):
    space.export(folder / "v.npz", forms=True, force=True, **options)
    with np.load(folder / "v.npz") as read:
        keys, vectors = read["keys"].tolist(), read["vectors"]
    assert len(set(keys)) == len(keys)
    return keys, vectors


def assert_has_forms(space, folder):
    keys, vectors = exported(space, folder)
    tokens = space.parts.corpus.lexicon
    for form, lemma in zip(tokens.forms, tokens.form_lemmas, strict=True):
        assert lemma >= space.parts.keys.word_count or {form, form.lower()} <= set(keys)
    assert keys[: space.parts.keys.word_count] == space.keys[: space.parts.keys.word_count]
    known = [row for row, key in enumerate(keys) if key in space]
    np.testing.assert_array_equal(vectors[known], space.vectors([keys[row] for row in known]))
    return set(keys)


@pytest.mark.parametrize("settings", [{}, {"keep_case": True}])
def test_each_form_has_the_vector_that_the_space_gives_it(built, tmp_path, settings):
    keys = assert_has_forms(built(**settings), tmp_path)
    assert keys >= {"dog", "dogs", "The", "US", "us", "Paris", "paris"} and "Zyzzyva" not in keys


@pytest.mark.parametrize("name", ["paper", "cased", "pretokenised", "stemmed"])
def test_forms_of_format_1(first_spaces, tmp_path, name):
    assert_has_forms(Space.load(first_spaces / name), tmp_path)


def test_forms_under_pos_are_plain(tmp_path, as_model):
    words = [("Works", "work", "NOUN")] * 3 + [("worked", "work", "VERB"), ("dogs", "dog", "NOUN")]
    lines = (f"{n}\t" + "\t".join(word) + "\t_\t_\t0\t_\t_\t_\n" for n, word in enumerate(words, 1))
    (tmp_path / "a.conllu").write_text(("".join(lines) + "\n") * 3)
    space = build(tmp_path / "a.conllu", tmp_path / "out", pos=True, quiet=True, **SMALL)
    assert assert_has_forms(space, tmp_path) >= {"work_VERB", "Works", "works", "worked"}
    assert_encodes(as_model(space), space, ["Dogs worked.", "dog works"])


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.dm"])
def test_every_format_holds_the_forms_after_all_rows(built, tmp_path, name):
    space = built()
    keys, vectors = exported(space, tmp_path, among="all")
    assert keys[: len(space)] == space.keys
    planned = space.prepare_export(tmp_path / name, among="all", forms=True)
    planned.write()
    assert planned.size == pytest.approx(planned.path.stat().st_size, rel=0.05)
    read = Space.load(tmp_path / name)
    np.testing.assert_array_equal(read.vectors(keys), vectors)
    assert read.parts.analyse(TEXTS["en"][:1]) == space.parts.analyse(TEXTS["en"][:1])


def test_forms_of_listed_keys_in_gensim_and_after_cleaning(built, tmp_path):
    pytest.importorskip("gensim")
    shutil.copytree(built().parts.path, tmp_path / "space")
    clean(tmp_path / "space", tokens=True)
    vectors = Space.load(tmp_path / "space").to_gensim(keys=["Dog", "bark"], forms=True)
    assert vectors.index_to_key == ["Dog", "bark", "barked", "dogs"]
    np.testing.assert_array_equal(vectors["dogs"], built().vector("dog"))


def test_no_forms_is_an_error(built, first_spaces, tmp_path):
    with pytest.raises(InputError, match="is a vector file"):
        Space.load(first_spaces / "best.npz").export(tmp_path / "v", forms=True)
    with pytest.raises(InputError, match="Only words have forms"):
        built().export(tmp_path / "v", among="ngrams", forms=True)


def test_an_aligned_vector_file_can_be_exported(first_spaces, tmp_path):
    aligned = Space.load(first_spaces / "best.npz").align(first_spaces / "best")
    aligned.export(tmp_path / "v.npz")
    np.testing.assert_allclose(
        Space.load(tmp_path / "v.npz").vector("dog"), aligned.vector("dog"), atol=1e-5
    )


def in_a_sentence(space, word):
    """What a word adds to the vector of a long text."""
    if space.parts.methods.vectors == "sum":
        return space.compose(word, "average", drop_stop_words=True)
    longer, shorter = space.compose([f"71 72 73 74 75 {word}", "71 72 73 74 75"])
    return longer - shorter


def assert_encodes(model, space, texts):
    for text, forms in zip(
        texts, split_words(texts, space.parts.corpus.lexicon.rules), strict=True
    ):
        # An elided word, such as l', is one only before another.
        total = sum(in_a_sentence(space, form + "a" * form.endswith("'")) for form in forms)
        total -= sum(form.endswith("'") for form in forms) * in_a_sentence(space, "a")
        np.testing.assert_allclose(model.encode(text), unit(total), atol=1e-5, err_msg=text)


@pytest.mark.parametrize("language", TEXTS)
def test_model2vec_reads_text_as_the_space_does(built, as_model, language):
    space = built(language, preset="best", lemmatiser="simplemma" if language == "en" else "none")
    assert_encodes(as_model(space), space, [*TEXTS[language], *ASKED[language], "Zyzzyva"])


@pytest.mark.parametrize("settings", [{}, {"keep_case": True}, {"pretokenised": True}])
def test_model2vec_of_a_paper_space(built, as_model, settings):
    space = built(**settings)
    assert_encodes(as_model(space), space, TEXTS["en"])


def test_model2vec_drops_unknown_words_and_cuts_no_text(built, as_model):
    model = as_model(built(), keys=["dog", "cat"])
    assert not model.encode(["", "qqq [UNK]", "game"]).any()
    np.testing.assert_allclose(
        model.encode("qqq, " * 5000 + "Cats"), unit(in_a_sentence(built(), "cat")), atol=1e-5
    )


@pytest.mark.parametrize("name", ["paper", "cased", "stemmed"])
def test_model2vec_of_format_1(first_spaces, as_model, name):
    space = Space.load(first_spaces / name)
    texts = [" ".join(space.parts.corpus.lexicon.forms[::7]).capitalize()]
    assert_encodes(as_model(space), space, texts)


def test_a_space_without_signed_words_reads_a_query_without_signs(first_spaces):
    space = Space.load(first_spaces / "best")
    assert space.parts.analyse(["#dog -5"]) == space.parts.analyse(["dog 5"])


def test_model2vec_of_a_vector_file(tmp_path, as_model):
    (tmp_path / "v").write_text("the 1 0 0\n, 5 5 5\nhouse 0 1 0\nParis 0 0 1\nnew_york 1 1 1\n")
    space, text = Space.load(tmp_path / "v"), "The houses, in paris."
    np.testing.assert_allclose(as_model(space).encode(text), unit(space.compose(text)), atol=1e-6)


def test_a_model_has_one_row_a_token_and_names_its_modules(built, tmp_path):
    tensors = pytest.importorskip("safetensors.numpy")
    built().export(tmp_path / "m", "model2vec")
    tokenizer, modules = (
        json.loads((tmp_path / "m" / f"{name}.json").read_bytes())
        for name in ("tokenizer", "modules")
    )
    arrays = tensors.load_file(tmp_path / "m" / "model.safetensors")
    assert list(arrays) == ["embeddings"]
    assert len(arrays["embeddings"]) == len(tokenizer["model"]["vocab"])
    assert [each["type"].split(".")[-1] for each in modules] == ["StaticEmbedding", "Normalize"]


def test_a_model_replaces_only_its_own_files_and_only_if_forced(built, tmp_path, capsys):
    out = tmp_path / "model"
    command = ["export", built().parts.name, str(out), "--format", "model2vec"]
    assert run(*command, "--dry-run").status == 0 and not out.exists()
    run(*command, "--among", "all", status=1)
    out.write_text("mine")
    assert run(*command, "--force").status == 1 and out.read_text() == "mine"
    out.unlink()
    out.mkdir()
    (out / "notes").write_text("mine")
    assert [
        run(*command).status,
        run(*command, "--force").status,
        run(*command, "--force").status,
    ] == [1, 0, 0]
    assert (out / "notes").read_text() == "mine"
    planned = built().prepare_export(out, "model2vec")
    assert set(out.iterdir()) == {out / "notes", *planned.paths}
    assert planned.size == pytest.approx(sum(p.stat().st_size for p in planned.paths), abs=200)


def test_a_failed_model_leaves_nothing(built, tmp_path, monkeypatch):
    planned = built().prepare_export(tmp_path / "new" / "model", "model2vec")
    monkeypatch.setattr(Composer, "batches", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        planned.write()
    assert not list(tmp_path.iterdir())
