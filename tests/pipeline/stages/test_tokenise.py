import json
import random
import unicodedata
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from corpora.readers import shard_plan
from corpora.store.arrays import StageFiles
from corpora.store.corpus import Corpus
from corpora.text import MAX_SENTENCE_TOKENS, TextRules, lemmatise, split_words
from pipeline import build
from pipeline.stages.tokenise import repeats, storing, words
from tests.commanding import run

WORDS = "the a dog dogs cat's ran runs don't Paris café well-known 3.5 1914–18 — mice houses"


@pytest.fixture
def tokenise(tmp_path):
    """Run the stage on some files, each given by its path or its content."""
    runs = iter(range(100))

    def run(*inputs, **options):
        folder = tmp_path / f"run {next(runs)}"
        folder.mkdir()
        paths = []
        for number, source in enumerate(inputs):
            paths.append(folder / f"{number:03d}" if isinstance(source, str | bytes) else source)
            if isinstance(source, str | bytes):
                paths[-1].write_bytes(source.encode() if isinstance(source, str) else source)
        build(paths, folder / "space", until="tokenise", quiet=True, **{"jobs": 1, **options})
        return Corpus(StageFiles(next((folder / "space").rglob("lexicon")).parent))

    return run


@pytest.fixture
def small_units(monkeypatch):
    """Several shards, partitions and chunks from a small corpus."""
    monkeypatch.setattr(shard_plan, "MIN_SHARD_BYTES", 12_000)
    monkeypatch.setattr(words, "FEW_PIECES", 0)
    monkeypatch.setattr(words, "PIECES_A_UNIT", 500)
    monkeypatch.setattr(repeats, "PARAGRAPHS_A_UNIT", 300)
    monkeypatch.setattr(storing, "CHUNK_SIZE", 1500)


def sentences_of(store):
    lemmas, sentences, position = store.lexicon.lemmas.tolist(), [], 0
    for index in range(store.chunk_count):
        tokens, offsets, first_token = store.chunk(index)[:3]
        assert (first_token, offsets[0], offsets[-1]) == (position, 0, len(tokens))
        assert len(tokens) + len(offsets) <= storing.CHUNK_SIZE
        sentences += [" ".join(lemmas[i] for i in tokens[a:b]) for a, b in pairwise(offsets)]
        position += len(tokens)
    return sentences


def random_lines(count, seed=0):
    rng = random.Random(seed)
    choices = WORDS.split() * 20 + [f"w{number}" for number in range(300)]
    return [" ".join(rng.choices(choices, k=rng.randint(1, 14))) for _ in range(count)]


def conllu(*sentences):
    rows = (
        [f"{i}\t" + word.replace("/", "\t") + "\t_" * 7 for i, word in enumerate(sentence, 1)]
        for sentence in sentences
    )
    return "".join("\n".join(lines) + "\n\n" for lines in rows)


@pytest.mark.slow
def test_the_store_equals_a_slow_count(tokenise, small_units):
    lines = random_lines(1500)
    store = tokenise("\n".join(lines), lines="sentence")
    forms = list(filter(None, split_words(lines, TextRules())))
    lemmas = [lemmatise(sentence, TextRules()) for sentence in forms]
    form_counts = Counter(form for sentence in forms for form in sentence)
    lemma_counts = Counter(lemma for sentence in lemmas for lemma in sentence)

    assert store.chunk_count > 10
    assert sentences_of(store) == [" ".join(sentence) for sentence in lemmas]
    assert dict(zip(store.lexicon.forms, store.lexicon.form_counts, strict=True)) == form_counts
    ranked = sorted(lemma_counts.items(), key=lambda item: (-item[1], item[0]))
    assert list(zip(store.lexicon.lemmas, store.lexicon.lemma_counts, strict=True)) == ranked
    assert [store.lexicon.lemmas[i] for i in store.lexicon.form_lemmas] == lemmatise(
        store.lexicon.forms, TextRules()
    )
    assert "Paris" in store.lexicon.forms
    assert [store.lexicon.lemmas.find(lemma) for lemma in store.lexicon.lemmas] == list(
        range(len(ranked))
    )
    assert store.statistics.tokens == lemma_counts.total()
    assert store.statistics.sentences == len(lemmas)


def test_no_sentence_crosses_a_paragraph_or_a_document(tokenise):
    records = ["Dr. Who ran. Dogs bark\ncats purr", "mice\r\n\r\n...\u2029hide"]
    store = tokenise("\n".join(json.dumps({"text": text}) for text in records))
    assert sentences_of(store) == ["dr who run", "dog bark", "cat purr", "mouse", "hide"]
    assert store.statistics.documents == 2


def test_a_file_as_people_save_it_gives_the_same_tokens(tokenise):
    text = "The café's open. Naïve dogs ran.\nSo did Zoë.\n"
    odd = unicodedata.normalize("NFD", text).replace("\n", "\r\n\r\n").encode("utf-16")
    assert sentences_of(tokenise(odd)) == sentences_of(tokenise(text))


def test_long_sentences_are_cut_and_counted(tokenise):
    lengths = [MAX_SENTENCE_TOKENS, MAX_SENTENCE_TOKENS + 1, 3 * MAX_SENTENCE_TOKENS]
    store = tokenise("\n".join("ab " * length for length in lengths), pretokenised=True)
    assert np.diff(store.chunk(0).sentences).tolist() == [1000, 1000, 1, 1000, 1000, 1000]
    assert store.statistics.cut_sentences == 2
    assert store.statistics.notes == ["Sentences cut into parts of 1,000 tokens: 2."]


@pytest.mark.parametrize("files", [1, 7])
def test_dedupe_keeps_each_first_paragraph_however_the_input_is_split(tokenise, small_units, files):
    rng = random.Random(1)
    pool = [
        f"Line {number} is here. It says {line}" for number, line in enumerate(random_lines(400))
    ]
    lines = rng.choices(pool, k=1400)
    distinct = list(dict.fromkeys(lines))
    spaced = [line.replace(" ", rng.choice([" ", "  ", "\xa0"])) for line in lines]
    size = len(lines) // files
    parts = ["\n".join(spaced[start : start + size]) for start in range(0, len(lines), size)]

    store, expected = tokenise(*parts, dedupe=True), tokenise("\n".join(distinct))
    assert sentences_of(store) == sentences_of(expected)
    assert store.lexicon.forms.tolist() == expected.lexicon.forms.tolist()
    assert store.lexicon.form_counts.tolist() == expected.lexicon.form_counts.tolist()
    assert store.statistics.repeated_paragraphs == len(lines) - len(distinct)


def test_conllu_keeps_its_sentences_and_lemmas(tokenise):
    treebank = conllu(
        ["I/I", "saw/see", "./.", "New York/New York", "saw/see"],
        ["The/the", "saw/saw", "rusted/_", "!/_"],
        ["./."],
    )
    store = tokenise(treebank, "Dogs ran.")
    assert sentences_of(store) == ["i see new_york see", "the saw rust", "dog run"]
    assert store.analyser.analyse(["Saw"]) == [["see"]]


def test_pretokenised_text_is_lemmatised_only_on_request(tokenise):
    line = "The dogs , well-known . Dogs don't ."
    assert sentences_of(tokenise(line, pretokenised=True)) == [line]
    lemmatised = tokenise(line, pretokenised=True, lemmatiser="simplemma")
    assert sentences_of(lemmatised) == ["The dog , well-known . Dog do ."]


def test_new_text_is_found_in_any_case_or_inflection(tokenise):
    assert tokenise("A house.").analyser.analyse(["HOUSES", "a House's", ""]) == [
        ["house"],
        ["a", "house"],
        [],
    ]
    cased = tokenise("Apple sells an apple in Paris.", keep_case=True)
    assert cased.analyser.analyse(["Apple apple apples paris SELLS SOLD"]) == [
        ["Apple", "apple", "apple", "Paris", "sell", "sell"]
    ]


@pytest.mark.slow
def test_german_from_text_to_vectors(tmp_path):
    text = "Im 19. Jahrhundert spielten die Kinder z. B. in den Häusern. Ein Hund schlief dort.\n"
    (tmp_path / "text").write_text(text * 3, encoding="utf-8")
    options = {"min_count": 2, "skip_top": 0, "dim": 8, "jobs": 1, "quiet": True}
    space = build(tmp_path / "text", tmp_path / "space", language="de", **options)
    counts = dict(zip(space.contexts, space.vector("Kindern", view="counts"), strict=True))
    assert (counts["haus"], counts["jahrhundert"], counts["hund"]) == (3, 3, 0)
    assert not {"der", "ein", "in"} & set(counts)


@pytest.mark.slow
def test_the_italian_dump_sets_its_own_language(shared_data, tmp_path):
    dump = shared_data / "xml" / "itwiki-small-dump.xml.gz"
    space = build(dump, tmp_path / "space", min_count=51, max_n=1, dim=256, jobs=1, quiet=True)
    assert space.frequency("Anni") == space.frequency("anno") > 1000
    assert not {"il", "essere", "della"} & set(space.contexts)
    assert "febbraio" in dict(space.neighbours("gennaio"))


@pytest.mark.parametrize(
    ("text", "flags", "remedies"),
    [
        ("Qapla.", ["--language", "klingon"], ["ISO 639"]),
        ("... !", [], ["text: the text holds no word"]),
    ],
)
def test_text_that_cannot_be_used_gets_a_remedy(tmp_path, text, flags, remedies):
    (tmp_path / "text").write_text(text, encoding="utf-8")
    message = run("build", tmp_path / "text", "-o", tmp_path / "space", *flags, status=1).err
    assert all(remedy in message for remedy in remedies)


def test_a_language_needs_no_lemmatiser_and_words_may_come_split(tokenise):
    faroese = tokenise("Hús.", language="fo")
    japanese = tokenise("猫 が 寝た", language="ja", pretokenised=True)
    assert sentences_of(faroese) + sentences_of(japanese) == ["hús", "猫 が 寝た"]
