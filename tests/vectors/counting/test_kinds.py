"""Document and dependency contexts, and --pos, against their definitions."""

import json
import random
from collections import Counter

import numpy as np
import pytest

from phrasespace import PhrasespaceError, build
from pipeline.options import overruled, resolve_settings
from tests import slow
from vectors.explore.labels import labels

pytestmark = pytest.mark.slow

SMALL = {"min_count": 4, "dim": 4, "skip_top": 0, "stopwords": "none", "jobs": 1, "quiet": True}
WORDS = [f"w{letter}" for letter in "abcdefghijkl"]


@pytest.fixture(autouse=True)
def many_units(monkeypatch):
    monkeypatch.setattr("pipeline.stages.tokenise.storing.CHUNK_SIZE", 1600)
    monkeypatch.setattr("pipeline.stages.count.LEAST_LOAD", 1)


def parsed_sentences(seed):
    """Each word is (form, lemma, tag, head, relation). One sentence is long, and some repeat."""
    rng, sentences = random.Random(seed), []
    for size in [*(rng.randint(1, 12) for _ in range(150)), 1300]:
        order, words = rng.sample(range(size), size), [None] * size
        for done, place in enumerate(order):
            word = rng.choices([",", "wa-wb", *WORDS], [3, 1, *(9 / n for n in range(1, 13))])[0]
            lemma = "_" if word == "wa-wb" else word
            head = rng.choice(order[:done]) + 1 if done else 0
            words[place] = word, lemma, rng.choice("NV"), head, rng.choice(["obj", "nmod:poss"])
        sentences.append(words)
    return sentences[:70] + sentences[20:40] + sentences[70:]


def write_conllu(path, sentences):
    line = "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t_\n".format
    blocks = ("".join(line(n, *word) for n, word in enumerate(words, 1)) for words in sentences)
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def slow_dependencies(sentences, pos=False):
    """For each phrase of up to five tokens, the dependencies that cross its edge."""
    rows = {}
    for words in sentences:
        tokens, first = [], {}
        for number, (form, _, tag, _, _) in enumerate(words, 1):
            if form != ",":
                first[number] = len(tokens)
                tokens += [part + f"_{tag}" * pos for part in form.split("-")]
        links = [[] for _ in tokens]
        for number, (*_, head, relation) in enumerate(words, 1):
            if number in first and head in first and first[number] // 1000 == first[head] // 1000:
                below, above = first[number], first[head]
                links[above].append((below, f"{relation}/{tokens[below]}"))
                links[below].append((above, f"{relation}⁻¹/{tokens[above]}"))
        for start in range(len(tokens)):
            for stop in range(
                start + 1, min(start + 5, len(tokens), start // 1000 * 1000 + 1000) + 1
            ):
                row = rows.setdefault(" ".join(tokens[start:stop]), Counter())
                own = (link for each in links[start:stop] for link in each)
                row.update(name for other, name in own if not start <= other < stop)
    return rows


def assert_counts(space, rows):
    def expected(keys):
        return [[rows.get(key, {}).get(name, 0) for name in space.contexts] for key in keys]

    assert any(key.count(" ") == 2 for key in space.keys)
    assert space.vectors(space.keys, "counts").tolist() == expected(space.keys)
    phrases = [*random.Random(0).sample(sorted(rows), 40), space.keys[0], "unseen"]
    assert space.phrase_vectors(phrases, "counts")[0].tolist() == expected(phrases)


@pytest.mark.parametrize(
    "seed, dedupe, pos", [(0, False, False), (1, True, False), (2, False, True)]
)
def test_dependency_counts_equal_their_definition(tmp_path, seed, dedupe, pos):
    sentences = parsed_sentences(seed)
    path = write_conllu(tmp_path / "a.conllu", sentences)
    build(
        path,
        tmp_path / "plain",
        lemmatiser="none",
        dedupe=dedupe,
        pos=pos,
        until="tokenise",
        **SMALL,
    )
    path.unlink()
    space = build(
        source=tmp_path / "plain", out=tmp_path / "out", context_kind="dependency", **SMALL
    )
    if dedupe:
        firsts = {tuple(word[0] for word in words): words for words in reversed(sentences)}
        sentences = list(firsts.values())
    rows = slow_dependencies(sentences, pos)
    assert set(space.contexts) == {name for row in rows.values() for name in row}
    assert space.parts.corpus.chunk_count > 1
    assert_counts(space, rows)


def test_the_commonest_dependencies_on_context_words_are_the_columns(tmp_path):
    sentences = parsed_sentences(3)
    path = write_conllu(tmp_path / "a.conllu", sentences)
    options = {**SMALL, "lemmatiser": "none", "contexts": 11, "skip_top": 1}
    space = build(path, tmp_path / "out", context_kind="dependency", where="number<100", **options)
    rows = slow_dependencies(sentences[:100])
    totals = sum((row for key, row in rows.items() if " " not in key), Counter())
    totals = Counter({name: n for name, n in totals.items() if not name.endswith(space.keys[0])})
    assert [totals[name] for name in space.contexts] == [n for _, n in totals.most_common(11)]
    assert_counts(space, rows)


@pytest.mark.parametrize("seed, where", [(0, None), (1, "part=1")])
def test_document_counts_equal_their_definition(tmp_path, seed, where):
    rng, sentences, documents = random.Random(seed), slow.random_sentences(seed), []
    while sentences:
        size = rng.randint(1, 9)
        documents.append(sentences[:size])
        sentences = sentences[size:]
    path = tmp_path / "a.jsonl"
    records = ({"text": "\n".join(map(" ".join, each)) or "?"} for each in documents)
    path.write_text("".join(json.dumps({**r, "part": n % 2}) + "\n" for n, r in enumerate(records)))
    options = {**SMALL, "pretokenised": True, "contexts": 5, "where": where}
    space = build(path, tmp_path / "out", context_kind="document", **options)
    numbers, rows = range(bool(where), len(documents), 2 if where else 1), {}
    for number in numbers:
        for key, count in slow.frequencies(documents[number]).items():
            rows.setdefault(key, {})[f"document:{number}"] = count
    assert space.contexts == [f"document:{number}" for number in numbers]
    assert_counts(space, rows)


def test_joined_kinds_stand_side_by_side(tmp_path):
    path = write_conllu(tmp_path / "a.conllu", parsed_sentences(4)[:60])
    options = {**SMALL, "lemmatiser": "none"}
    joined = build(path, tmp_path / "all", window=2, join=["dependency", "document"], **options)
    blocks = [
        build(source=tmp_path / "all", out=tmp_path / str(n), join="none", **kind, **options)
        for n, kind in enumerate([{}, {"context_kind": "dependency"}, {"context_kind": "document"}])
    ]
    counts = np.hstack([block.vectors(joined.keys, "counts") for block in blocks])
    assert np.array_equal(joined.vectors(joined.keys, "counts"), counts)
    assert joined.contexts[-1] == "document:59/3"


def test_a_named_kind_overrules_a_preset_and_an_earlier_build():
    def kinds(given, earlier=None):
        blocks = resolve_settings(overruled(earlier or {}, given)).blocks
        return [(block.kind, block.window) for block in blocks]

    assert kinds({"context_kind": "window", "join": ["window"]}) == [("window", 5)] * 2
    assert kinds({"join": "sentence,window=2"})[1] == ("window", 2)
    assert kinds({"preset": "best", "context_kind": "sentence"}) == [("sentence", 0)]
    assert kinds({"window": 3}, {"context_kind": "document"}) == [("window", 3)]
    assert kinds({"context_kind": "window"}, {"window": 0}) == [("window", 5)]
    assert resolve_settings({"context_kind": "sentence"}).blocks == resolve_settings({}).blocks
    for given in (
        {"context_kind": "document", "window": 2},
        {"context_kind": "window", "window": 0},
        {"join": "document,window=2"},
        {"join": "document,dependency"},
    ):
        with pytest.raises(PhrasespaceError):
            resolve_settings(given)


@pytest.mark.parametrize(
    "options, said", [({"pos": True}, "parts of speech"), ({"join": "dependency"}, "parsed corpus")]
)
@pytest.mark.parametrize("text", ["Dogs bark.", "1\tDogs\tdog" + "\t_" * 7], ids=["text", "conllu"])
def test_a_corpus_without_annotations_is_refused(tmp_path, text, options, said):
    (tmp_path / "a").write_text(text + "\n")
    with pytest.raises(PhrasespaceError, match=said):
        build(tmp_path / "a", tmp_path / "out", **SMALL, **options)


def test_memory_follows_the_number_of_documents(tmp_path):
    options = {**SMALL, "contexts": 5, "dim": 65_536, "memory": "1G", "pretokenised": True}
    with pytest.raises(PhrasespaceError, match="--memory 1024M is too small"):
        build(texts=["a b"] * 5000, out=tmp_path / "out", context_kind="document", **options)


def test_too_many_documents_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.stages.annotations.MOST_COLUMNS", 5)
    with pytest.raises(PhrasespaceError, match="has 6, but the most is 5"):
        build(texts=["a b"] * 6, out=tmp_path / "out", join="document", pretokenised=True, **SMALL)


def test_plain_queries_find_tagged_keys(tmp_path, caplog):
    def tagged(text):
        words = (word.split("/") for word in text.split())
        return [(form, form.removesuffix("ed"), tag, 0, "_") for form, tag in words]

    sentences = [tagged("the/DET hard/ADJ work/NOUN")] * 9 + [tagged("to/PART work/VERB")] * 5
    sentences += [tagged("the/PRON dog/NOUN worked/VERB")] * 2
    sentences += [tagged("talk/NOUN")] * 2 + [tagged("talked/VERB")] * 3 + [tagged("talk/VERB")]
    path = write_conllu(tmp_path / "a.conllu", sentences)
    space = build(path, tmp_path / "out", pos=True, **{**SMALL, "stopwords": None, "min_count": 2})
    frequencies = {"work": 9, "work_VERB": 7, "Worked_verb": 7, "to work": 5, "dogs": 2, "talk": 4}
    assert {key: space.frequency(key) for key in frequencies} == frequencies
    assert "'work_NOUN' (9 times). There is also 'work_VERB' (7 times)" in caplog.text
    assert {"the_DET", "the_PRON", "to_PART"} <= space.parts.analyser.stop_words - set(
        space.contexts
    )
    explained = space.explain("The dogs (work_VERB), hard work.", "sum")
    used = [each.key for each in explained if each.used]
    assert used == ["dog_NOUN", "work_VERB", "hard_ADJ", "work_NOUN"]
    assert space.similarity("the work", "work_NOUN", "sum") == pytest.approx(1)
    assert labels(space.parts, ["work_NOUN", "to_PART work_VERB"]) == ["work_NOUN", "to work"]
    for key in ("work_ADJ", "wrok"):
        with pytest.raises(KeyError, match="'work_NOUN', 'work_VERB'"):
            space.vector(key)
