"""Concordances, counts and --where, against a slow reading of a seeded corpus."""

import json
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from corpora.search.occurrences import documents_holding, written_frequency
from corpora.search.queries import Query
from phrasespace import PhrasespaceError, Space, build
from tests.commanding import run
from vectors.counting.spellings import spell_all

WORDS = ["Rolling", "rolling", "Stone", "stone", "café", *(f"w{i}" for i in range(12))]
MARKS = [" "] * 8 + [", ", "-", " (ﬁ) ", " — ", "\xa0", " https://a.org/x "]
SMALL = {"min_count": 3, "skip_top": 0, "dim": 8, "lemmatiser": "none", "stopwords": "none"}
SMALL |= {"quiet": True, "jobs": 1}


def seeded_documents():
    rng = random.Random(0)
    for number in range(90):
        sentences, lines = [], []
        for _ in range(rng.choice([1, 2, 5])):
            line = []
            for _ in range(rng.randint(1, 4)):
                words, text = ["Then"], "Then"
                for word in rng.choices(WORDS, range(len(WORDS), 0, -1), k=rng.randint(1, 12)):
                    mark = rng.choice(MARKS)
                    words += ["fi"] * ("ﬁ" in mark) + [word]
                    text += mark + word
                sentences.append((words, text + "!"))
                line.append(text + "!")
            lines.append(" ".join(line))
        fields = {"title": f"Speech {number}", "year": 1900 + number // 3}
        fields |= {"party": rng.choice(["Whig", "Free Soil"])} if number % 7 else {}
        yield {"text": "\n".join(lines), **fields}, sentences


DOCUMENTS = list(seeded_documents())
RECORDS = [record for record, _ in DOCUMENTS]
PHRASES = ["w3", "rolling stone", "w0 w1", "stone café w0", "then w11 w11", "w2 unseen", "fi"]


def slow_hits(phrase, documents=None):
    wanted = phrase.split()
    for number in documents or range(len(DOCUMENTS)):
        for words, text in DOCUMENTS[number][1]:
            small = [word.lower() for word in words]
            for at in range(len(words)):
                if small[at : at + len(wanted)] == wanted:
                    yield number, text, words, at


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("speeches")
    # Two files, so that there are several shards.
    (root / "a.jsonl").write_text("\n".join(map(json.dumps, RECORDS[:40])), "utf-8")
    pd.DataFrame(RECORDS[40:]).to_csv(root / "b.csv", index=False)
    build([root / "a.jsonl", root / "b.csv"], root / "all", **SMALL)
    return root


@pytest.fixture(scope="module")
def space(root):
    return Space.load(root / "all")


@pytest.mark.parametrize("phrase", PHRASES)
def test_hits_and_counts_are_those_of_a_slow_search(space, phrase):
    slow, hits = list(slow_hits(phrase)), space.concordance(phrase)
    assert [(hit.document["number"], "".join(hit[:3])) for hit in hits] == [s[:2] for s in slow]
    for hit, (number, _, words, at) in zip(hits, slow, strict=True):
        assert hit.document["title"] == RECORDS[number]["title"]
        assert space.parts.analyse([hit.left, hit.match]) == [
            [word.lower() for word in words[:at]],
            phrase.split(),
        ]
    assert space.concordance(phrase, k=2) == hits[:2]
    assert space.occurrences(phrase) == len(slow)
    assert documents_holding(Query(phrase, space.parts.corpus)) == len({hit[0] for hit in slow})
    parties = Counter(RECORDS[hit[0]].get("party") for hit in slow)
    assert space.occurrences(phrase, by="Party") == {
        party: parties[party] for party in (None, "Whig", "Free Soil")
    }


def test_a_cell_is_traced_to_its_sentences(space, root):
    narrow = build(source=root / "all", out=root / "narrow", window=2, quiet=True, jobs=1)
    for each, reach in (space, 99), (narrow, 2):
        slow = [
            text
            for _, text, words, at in slow_hits("w0 w1")
            if "w0" in words[max(at - reach, 0) : at] + words[at + 2 : at + 2 + reach]
        ]
        assert slow
        assert ["".join(hit[:3]) for hit in each.concordance("w0 w1", context="w0")] == slow


def test_labels_and_written_frequencies(space):
    phrases = [key for key in space.keys if " " in key]
    ids = [
        [space.parts.corpus.lexicon.lemmas.find(word) for word in key.split()] for key in phrases
    ]
    for key, at_once in list(zip(phrases, spell_all(ids, space.parts.corpus), strict=True))[::9]:
        size = len(key.split())
        spelt = Counter(" ".join(words[at : at + size]) for *_, words, at in slow_hits(key))
        assert at_once == min(spelt, key=lambda form: (-spelt[form], form.split()))
        assert written_frequency(space.parts.corpus, at_once) == spelt[at_once]
        assert space.parts.analyse([space.label(key)]) == [key.split()]
    assert [space.label(key) for key in ("then", "unseen")] == ["Then", "unseen"]


def test_a_label_is_the_usual_spelling(tmp_path):
    texts = ["We toured the United States in a well-known van, didn't we?"] * 4
    space = build(texts=texts, out=tmp_path / "s", **SMALL | {"lemmatiser": "simplemma"})
    assert list(map(space.label, ["unite state", "well know"])) == ["United States", "well-known"]
    assert space.concordance("do not", k=1)[0].match == "didn't"


@pytest.mark.parametrize("options", [{}, {"window": 2, "subsample": 0.01}])
def test_the_index_gives_a_phrase_its_stored_row(root, tmp_path, options):
    space = build(source=root / "all", out=tmp_path / "s", quiet=True, jobs=1, **options)
    keys = space.keys[:: len(space) // 20]
    assert np.array_equal(space.phrase_vectors(keys, "counts")[0], space.vectors(keys, "counts"))


def test_where_equals_a_build_of_those_documents_alone(root, tmp_path):
    numbers = [n for n, r in enumerate(RECORDS) if r["year"] >= 1910 and r.get("party") == "Whig"]
    where = "YEAR>=1910 and party = whig"
    part = build(source=root / "all", out=tmp_path / "part", where=where, quiet=True, jobs=1)
    alone = build(texts=[RECORDS[n] for n in numbers], out=tmp_path / "alone", **SMALL)
    assert (part.keys, part.contexts) == (alone.keys, alone.contexts)
    assert np.array_equal(part.vectors(part.keys, "counts"), alone.vectors(alone.keys, "counts"))
    for name in ("documents", "sentences", "tokens", "lemmas"):
        assert part.info()[name] == alone.info()[name]
    for phrase in PHRASES:
        found = [hit.document["number"] for hit in part.concordance(phrase)]
        assert found == [hit[0] for hit in slow_hits(phrase, numbers)]
        assert part.occurrences(phrase, by="year") == alone.occurrences(phrase, by="year")
        assert part.label(phrase) == alone.label(phrase)
    counted = (each.phrase_vectors(PHRASES, "counts") for each in (part, alone))
    assert all(map(np.array_equal, *counted))


@pytest.mark.parametrize(
    ("where", "message"),
    [("yaer>1", "fields are .*'year'"), ("year>3000", "values of year are 1900"), ("a >", "value")],
)
def test_a_bad_condition_is_explained(root, tmp_path, where, message):
    with pytest.raises(PhrasespaceError, match=message):
        build(source=root / "all", out=tmp_path / "s", where=where, quiet=True, jobs=1)


def test_cut_repeated_and_annotated_sentences_keep_their_text(tmp_path):
    long = " ".join(f"n{i}" for i in range(2500))
    rows = ["1 Er er", "2-3 zum _", "2 zu zu", "3 dem der", "4 Nord-Tor Nordtor", "5 . ."]
    conllu = "".join("\t".join(row.split() + ["_"] * 7) + "\n" for row in rows)
    (tmp_path / "a.txt").write_text(f"One two.\n\nOne two.\n\n...\n\n{long}\n\nTwo one.", "utf-8")
    (tmp_path / "b.conllu").write_text(f"# text = Er zum Nord-Tor.\n{conllu}\n", "utf-8")
    inputs, options = sorted(tmp_path.iterdir()), SMALL | {"min_count": 1, "max_n": 1}
    space = build(inputs, tmp_path / "s", dedupe=True, **options)
    assert [hit[:3] for hit in space.concordance("two")] == [
        ("One ", "two", "."),
        ("", "Two", " one."),
    ]
    left, match, right, _ = space.concordance("n1001 n1002")[0]
    assert (left, match, right[-6:]) == ("n1000 ", "n1001 n1002", " n1999")
    assert space.concordance("zum")[0][:3] == ("Er ", "zum", " Nord-Tor.")
    assert space.concordance("nordtor")[0][:3] == ("Er zum ", "Nord-Tor", ".")


@pytest.mark.slow
def test_fields_have_their_types(tmp_path):
    rows = [("31/01/1850", "1,200.50"), ("02/03/1899", "99"), ("01/08/1914", "1914.0")]
    table = pd.DataFrame(rows, columns=["date", "price"]).assign(text="a b c a b c")
    table.to_csv(tmp_path / "a.csv", index=False)
    space = build(tmp_path / "a.csv", tmp_path / "all", **SMALL | {"min_count": 1})
    assert space.occurrences("a", by="year") == {1850: 2, 1899: 2, 1914: 2}
    assert space.occurrences("a", by="price") == {1200.5: 2, 99: 2, 1914: 2}
    last = space.concordance("a")[-1].document
    assert (last["date"], last["year"], last["price"]) == ("1914-08-01", 1914, 1914)
    for where, dates in {
        "date >= 1914-01-01": ["1914-08-01"],
        "price > 100": ["1850-01-31", "1914-08-01"],
        "year = 1899": ["1899-03-02"],  # alone, its day and month could not be told apart
    }.items():
        part = build(source=tmp_path / "all", out=tmp_path / "part", where=where, jobs=1)
        assert list(part.occurrences("a", by="date")) == dates


def test_dates_in_doubt_are_said_to_be(tmp_path, caplog):
    texts = [{"text": "a b c", "date": date} for date in ("01/02/1850", "03/04/1914")]
    build(texts=texts, out=tmp_path / "all", **SMALL | {"min_count": 1})
    assert "Day and month cannot be told apart" in caplog.text
    with pytest.raises(PhrasespaceError, match="Day and month"):
        build(source=tmp_path / "all", out=tmp_path / "part", where="date < 1914-04-01", jobs=1)


def test_the_commands(root, space, capsys):
    where = str(root / "all")
    run("concordance", where, "rolling", "stone", "-k", "3", "--json", status=0)
    hits = space.concordance("rolling stone", 3)
    assert json.loads(capsys.readouterr().out) == pd.DataFrame(hits).to_dict("records")
    run("concordance", where, "café", "--with", "w1", "-k", "2", status=0)
    assert [line.count("Speech") for line in capsys.readouterr().out.splitlines()] == [1, 1]
    run("occurrences", where, "w3", "--by", "party", status=0)
    assert "Free Soil" in capsys.readouterr().out
