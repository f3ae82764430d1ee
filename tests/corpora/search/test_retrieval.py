"""Retrieval, against a slow reading of a seeded corpus."""

import errno
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from corpora.search import retrieval_tables
from corpora.store.corpus import Corpus
from corpora.store.tokens import Chunk
from corpora.workers import Pool
from phrasespace import PhrasespaceError, Space, build, clean
from tests.commanding import run

pytestmark = pytest.mark.slow

SMALL = {"min_count": 1, "skip_top": 0, "dim": 4, "max_n": 1, "quiet": True, "jobs": 1}
TOPICS = [[f"{letter}{i}" for i in range(7)] for letter in "abcdef"]
QUERIES = ["a0", "b6 the c1 b6", "f5 unseen a1 d2 e0", "once7", "named4", "a0 b0 c0 d0 e0 f0"]


def seeded_records(count):
    rng = random.Random(0)
    for number in range(count):
        words = rng.choice(TOPICS) * 6 + rng.choice(TOPICS) + ["the"] * 5
        lines = [" ".join(rng.choices(words, k=rng.randint(1, 9))) for _ in range(4)]
        lines += [f"once{number}"] * (number < 9)
        title = f"named{number} {rng.choice(words)}" if number % 2 == 0 else ""
        yield {"text": "\n".join(lines), "title": title, "group": number % 3}


RECORDS = list(seeded_records(200))


def slow_scores(records, query):
    """Of each hit, by its place. The words are their own stems."""
    texts = [f"{record['text']} {record['title']}".split() for record in records]
    words = sorted({word for text in texts for word in text} - {"the"})
    counts = np.array([[text.count(word) for word in words] for text in texts])
    asked = np.array([query.split().count(word) for word in words])
    held, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    idf = np.log(1 + (len(texts) - held + 0.5) / (held + 0.5))
    bm25 = idf * counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean())) @ asked

    def unit(rows):
        return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)

    def z(scores):
        return (scores - scores.mean()) / (scores.std() or 1)

    weights = idf * (held > 1)
    cells = unit(np.log1p(counts) * weights)
    axes = np.linalg.svd(cells)[2][: 10 + len(texts) // 8].T
    vectors, vector = unit(cells @ axes), unit(np.log1p(asked) * weights @ axes)
    first = z(bm25) + z(vectors @ vector)
    best = sorted(np.flatnonzero(bm25), key=lambda at: -first[at])[:5]
    moved = vector + 1.5 * np.average(vectors[best], 0, 1 / np.arange(1, len(best) + 1))
    cosines = vectors @ unit(moved)
    scores = z(bm25) + z(cosines)
    return {at: scores[at] for at in range(len(texts)) if bm25[at] or cosines[at] > 1e-4}


def check(space, numbers):
    for query in QUERIES:
        slow = slow_scores([RECORDS[number] for number in numbers], query)
        for k in (1, 7, 1000):
            best = sorted(slow, key=lambda at: -slow[at])[:k]
            found = {hit.document["number"]: hit.score for hit in space.retrieve(query, k)}
            assert found == pytest.approx({numbers[at]: slow[at] for at in best}, abs=1e-3)
            assert list(found.values()) == sorted(found.values(), reverse=True)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PHRASESPACE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    root = tmp_path_factory.mktemp("retrieval")
    for name, records in ("a", RECORDS[:80]), ("b", RECORDS[80:]):
        (root / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    build([root / "a.jsonl", root / "b.jsonl"], root / "space", **SMALL)
    return root / "space"


def numbers(hits):
    return [hit.document["number"] for hit in hits]


def test_scores_are_those_of_the_definition(path):
    check(Space.load(path), range(200))


def test_a_document_may_lie_in_several_chunks(path, monkeypatch):
    tokens, parts = Space.load(path).parts.corpus, []
    for chunk in map(tokens.chunk, range(tokens.chunk_count)):
        for at in range(0, len(chunk.documents), 3):
            starts = chunk.sentences[at : at + 4]
            own = chunk.tokens[starts[0] : starts[-1]]
            parts.append(Chunk(own, starts - starts[0], 0, chunk.documents[at : at + 3]))
    monkeypatch.setattr(Corpus, "chunk_count", len(parts))
    monkeypatch.setattr(Corpus, "chunk", lambda self, index: parts[index])
    check(Space.load(path), range(200))


@pytest.mark.slow
def test_the_index_is_the_same_on_any_number_of_cores(path, monkeypatch):
    def tables(cores):
        monkeypatch.setattr(retrieval_tables, "usable_cores", lambda: cores)
        return retrieval_tables.tables_of(Space.load(path).parts.corpus)

    alone = tables(1)
    monkeypatch.setattr(retrieval_tables, "_STEMS_A_TASK", 2)
    monkeypatch.setattr(retrieval_tables, "_TASKS_A_HELPER", 1)
    # With no thread of its own, the pool leaves every task to its helpers.
    monkeypatch.setattr(
        Pool, "run", lambda self, tasks, run=Pool.run, **_: run(self, tasks, 0, True)
    )
    for expected, found in zip(alone, tables(3), strict=True):
        np.testing.assert_array_equal(found, expected)


def test_where_searches_its_own_documents(path, tmp_path):
    space = build(source=path, out=tmp_path / "some", where="group = 1", quiet=True, jobs=1)
    check(space, range(1, 200, 3))
    assert space.retrieve("once6 named6") == []
    assert space.retrieve("once7", passages=True)[0].passage == "once7"


def test_several_queries_give_what_each_gives_alone(path):
    space, queries = Space.load(path), [*QUERIES, "", "the unseen"]
    found = space.retrieve(iter(queries), 4)
    assert found == [space.retrieve(query, 4) for query in queries]
    assert found[-2:] == [[], []] and space.retrieve([]) == []
    assert list(pd.DataFrame(found[0])) == ["score", "document", "passage"]
    assert found[4][0].document == {
        "number": 4,
        "title": RECORDS[4]["title"],
        "group": 1,
        "file": "a.jsonl",
    }


def test_meaning_finds_documents_without_the_word(path):
    hits = Space.load(path).retrieve("once3", 5)
    topic = max("abcdef", key=RECORDS[3]["text"].count)
    assert numbers(hits)[0] == 3
    assert {max("abcdef", key=RECORDS[at]["text"].count) for at in numbers(hits)} == {topic}
    assert len(hits) == 5


@pytest.mark.parametrize(
    "texts, query, expected",
    [
        (["Dogs bark at cats."], "dog", [0]),
        (["Dogs bark at cats."] * 30, "a barking cat", list(range(10))),
        (["...", "Dogs bark.", "!", "Cats purr.", "?"], "cats", [3]),
        (["Dogs bark.", "To be or not to be."], "to be", [1]),
        (["Dogs bark.", "Aeroelastic models."], "AEROELASTICITY", [1]),
    ],
)
def test_odd_corpora(tmp_path, texts, query, expected):
    hits = build(texts=texts, out=tmp_path / "space", **SMALL).retrieve(query, passages=True)
    assert [hit.passage for hit in hits] == [texts[at] for at in expected]
    assert np.isfinite([hit.score for hit in hits]).all()
    assert numbers(hits) == sorted(numbers(hits))


NAMED = [
    "It is late, and it rains on us. Who knows who will come to be there or not?",
    "Carrots hold much that is good. They supply vitamin A to the eyes.",
    "Vitamin C is a vitamin in a lemon.",
    "She works in IT at a bank.",
    "We heard the Who in Leeds.",
    "To be or not to be, that is the question.",
    "The US sells grain.",
    "The climate is a mild climate.",
    "We march for the #climate with our friends.",
]


def test_names_made_of_stop_words_are_found(tmp_path):
    space = build(texts=NAMED, out=tmp_path / "space", **SMALL)
    expected = {"vitamin A": 1, "vitamin a": 1, "VITAMIN A": 1, "IT": 3, "IT jobs": 3}
    expected |= {"the Who": 4, "The Who": 4, "to be or not to be": 5, "US": 6, "#climate": 8}
    assert {query: numbers(space.retrieve(query))[0] for query in expected} == expected
    assert numbers(space.retrieve("climate"))[:2] == [7, 8]
    assert "vitamin A" in space.retrieve("vitamin A", passages=True)[0].passage


def test_a_word_is_found_under_any_tag(tmp_path):
    lines = (
        f"# newdoc\n1\t{word}\t{word}\t{tag}\t_\t_\t0\troot\t_\t_\n"
        f"2\t{other}\t{other}\tADV\t_\t_\t1\tadvmod\t_\t_\n"
        for word, tag, other in [("work", "NOUN", "x"), ("dog", "NOUN", "y"), ("work", "VERB", "z")]
    )
    (tmp_path / "in.conllu").write_text("\n".join(lines))
    space = build(tmp_path / "in.conllu", tmp_path / "space", pos=True, **SMALL)
    assert [hit.passage for hit in space.retrieve("work", passages=True)] == ["work x", "work z"]


def test_a_large_corpus_keeps_its_index(tmp_path, cache, caplog, monkeypatch):
    path = tmp_path / "space"
    build(texts=seeded_records(5500), out=path, **SMALL)
    caplog.set_level("INFO", "phrasespace")

    def indexes():
        caplog.clear()
        assert Space.load(path).retrieve(QUERIES) == expected
        return "Indexing" in caplog.text

    expected = Space.load(path).retrieve(QUERIES)
    (holders,) = path.glob("retrieval-*/*/holders.npy")
    assert not indexes() and not cache.exists()
    build(out=path, dim=4, jobs=1, quiet=True)
    assert not indexes()
    holders.write_bytes(holders.read_bytes()[:-4] + b"\x7f" * 4)
    assert indexes() and not indexes()
    holders.unlink()
    assert indexes() and not indexes()
    holders.unlink()

    def refuse(path, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "mkdir", refuse)  # root may write anywhere
    assert indexes() and "in memory" in caplog.text and not holders.exists()


def test_what_cannot_be_searched_says_why(path, tmp_path):
    space = Space.load(path)
    for query, k, message in ("a0", 0, "whole number"), (3, 1, "a query"), ([None], 1, "string"):
        with pytest.raises(PhrasespaceError, match=message):
            space.retrieve(query, k)
    with pytest.raises(PhrasespaceError, match="is a vector file"):
        Space.load(space.export(tmp_path / "words.txt")[0]).retrieve("a0")
    copy = shutil.copytree(path, tmp_path / "copy")
    clean(copy, text=True)
    with pytest.raises(PhrasespaceError, match="were removed"):
        Space.load(copy).retrieve("a0")


def test_the_command(tmp_path, capsys):
    long = f"First. Then {'far ' * 50}a \x1b[2J walrus {'on ' * 90}it."
    records = [{"text": long, "title": "Sea\x1b]0;\nlife"}, {"text": "Dogs bark.", "year": 1900}]
    build(texts=records, out=tmp_path / "space", **SMALL)
    (tmp_path / "queries.txt").write_text("dogs\r\n\r\nthe unseen\r\n", "utf-16")
    command = ["retrieve", str(tmp_path / "space")]

    run(*command, "a", "walrus", status=0)
    head, passage = capsys.readouterr().out.splitlines()
    assert head == r"  1.00  #0 Sea\u001b]0; life"
    assert "walrus" in passage and "\x1b" not in passage and len(passage) < 220

    run(*command, "--queries", str(tmp_path / "queries.txt"), "--json", status=0)
    out, error = capsys.readouterr()
    dogs, blank, unseen = map(json.loads, out.splitlines())
    assert dogs["hits"][0]["document"] == {"number": 1, "title": "", "year": 1900}
    assert blank == {"query": "", "hits": []}
    assert unseen == {"query": "the unseen", "hits": []} and "Nothing matches" in error
    run(*command, status=1)


def test_where_and_quotes_choose_among_the_same_scores(seeded):
    corpus, space = seeded
    every = space.retrieve("cold war", 1000)
    whigs = [hit for hit in every if hit.document["party"] == "Whig"]
    assert space.retrieve("cold war", 7, where="party = Whig") == whigs[:7] != every[:7]
    assert space.retrieve("cold war", where="year > 3000") == []
    for query, needed in {'"cold war" crisis': "cold war", "“a * of”": "a * of"}.items():
        found = {hit.document["number"] for hit in space.retrieve(query, 1000)}
        assert found == {hit[0] for hit in corpus.hits(needed)} != set()
    assert space.retrieve('"war unseen"') == []


def test_a_passage_marks_what_matched(seeded):
    space = seeded[1]
    for query, forms in {
        "crises": {"crisis", "crises"},
        "econom*": {"economy", "Economic", "economies"},
        "saws|war": {"saw", "saws", "war"},
    }.items():
        for _, _, passage in space.retrieve(query, 3, passages=True):
            marked = [passage[start:stop] for start, stop in passage.marks]
            assert marked and set(marked) <= forms
    outcome = run("retrieve", space.parts.name, "war", "crissis", "--where", "year > 1910")
    assert "[war]" in outcome.out and "Did you mean 'crisis'" in outcome.err
    table = run("retrieve", space.parts.name, "war", "-o", "-").out.splitlines()
    assert table[0].startswith("query,score,passage,number") and len(table) == 11


def test_a_sign_that_makes_no_pattern_is_punctuation(path):
    space = Space.load(path)
    assert numbers(space.retrieve("a0 ~unseen")) == numbers(space.retrieve("a0 unseen")) != []
    assert space.retrieve('"once7 |"') == space.retrieve('"once7"') != []
