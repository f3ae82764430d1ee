"""Frequencies, collocates and keywords, against their definitions."""

import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from corpora.search.groups import condition_of, grouped
from corpora.search.rates import Rates
from corpora.search.units import Units
from phrasespace import PhrasespaceError, build
from pipeline.stages.tokenise import storing
from tests.commanding import assert_one_message, run
from tests.corpora.search.tagged import Corpus, random_query

SMALL = {"dim": 8, "jobs": 1, "quiet": True, "pretokenised": True}


def is_whig(fields):
    return fields["party"] == "Whig"


def g_squared(both, left, right, total):
    cells = [
        (both, left * right),
        (left - both, left * (total - right)),
        (right - both, (total - left) * right),
        (total - left - right + both, (total - left) * (total - right)),
    ]
    return max(2 * sum(n * math.log(n * total / e) for n, e in cells if n > 0 and e > 0), 0)


def rate_and_variance(counts, sizes):
    """Of the count, with the degrees of freedom."""
    counts, sizes = np.array(counts), np.array(sizes)
    rate, freedom = counts.sum() / sizes.sum(), sizes.sum() ** 2 / (sizes**2).sum() - 1
    variance = ((counts - rate * sizes) ** 2).sum() * (freedom + 1) / freedom
    return rate, max(variance, counts.sum() * (1 - rate)), freedom


@pytest.mark.parametrize("seed", range(12))
def test_frequencies_by_group(seeded, seed):
    (corpus, space), query = seeded, random_query(seed)
    rows = space.frequencies([query], by="party", where="year < 1935")
    assert [row["group"] for row in rows] == ["Free Soil", "Tory", "Whig"]
    for row in rows:

        def chosen(fields, party=row["group"]):
            return fields["party"] == party and fields["year"] < 1935

        numbers = [hit[0] for hit in corpus.hits(query, chosen=chosen)]
        tokens = sum(each.total() for each in corpus.counts(chosen))
        counted = row["frequency"], row["documents"], row["tokens"]
        assert counted == (len(numbers), len(set(numbers)), tokens)
        assert row["low"] <= row["per_million"] == pytest.approx(1e6 * len(numbers) / tokens)
        assert row["per_million"] <= row["high"]


def test_the_word_list_is_the_same_however_the_corpus_is_chunked(seeded, tmp_path, monkeypatch):
    corpus, space = seeded
    rows, documents = space.frequencies(where="party = Whig"), corpus.counts(is_whig)
    assert {row["key"]: row["frequency"] for row in rows} == sum(documents, Counter())
    assert [row["frequency"] for row in rows] == sorted(
        (r["frequency"] for r in rows), reverse=True
    )
    assert [row["documents"] for row in rows] == [
        sum(row["key"] in each for each in documents) for row in rows
    ]
    (war,) = space.frequencies("war", where="party = Whig")
    assert {**next(row for row in rows if row["key"] == "war"), "forms": "war"} == war
    monkeypatch.setattr(storing, "CHUNK_SIZE", storing.MAX_SENTENCE_TOKENS + 14)
    chopped = corpus.build(tmp_path)
    assert chopped.parts.corpus.chunk_count > 100
    assert chopped.frequencies(where="party = Whig") == rows
    assert chopped.concordance("* of *", sort="left") == space.concordance("* of *", sort="left")


def test_intervals_cover_the_true_rate_of_a_word_that_clumps():
    rng, trials, size = np.random.default_rng(0), 1000, 40
    sizes = rng.integers(500, 3000, trials * size)
    counts = rng.poisson(sizes * 0.004 * rng.gamma(0.5, 2, len(sizes)))
    ids = np.arange(len(sizes))
    units = Units(ids, ids, sizes, ids, ids // size, np.zeros(trials, bool))
    low, high = Rates.of_hits(units, [ids.repeat(counts)]).interval()
    assert 0.92 < np.mean((low < 0.004) & (high > 0.004)) < 0.98


@pytest.mark.parametrize("seed", range(12))
def test_collocates(seeded, seed):
    (corpus, space), query, window = seeded, random_query(seed), 1 + seed % 4
    chosen, where = (is_whig, "party = Whig") if seed % 2 else (bool, None)
    hits, counts = corpus.hits(query, chosen=chosen), sum(corpus.counts(chosen), Counter())
    near = Counter(it.lemma for hit in hits for it in hit[1][-window:] + hit[3][:window])
    rows, total = space.collocates(query, window, None, where=where), counts.total()
    assert {row["key"]: row["together"] for row in rows} == near
    for row in rows:
        both, frequency = near[row["key"]], counts[row["key"]]
        assert [
            row[name] for name in ("frequency", "logdice", "pmi", "log_likelihood")
        ] == pytest.approx(
            [
                frequency,
                14 + math.log2(2 * both / (len(hits) + frequency)),
                math.log2(total * both / len(hits) / frequency),
                g_squared(both, len(hits), frequency, total),
            ]
        )
    assert rows == sorted(rows, key=lambda row: -row["logdice"])
    if where:
        by_party = space.collocates(query, window, None, by="party")
        assert [{**row, "group": None} for row in by_party if row["group"] == "Whig"] == rows


def assert_keywords(rows, ours, theirs):
    assert {row["key"] for row in rows} == set(sum(ours + theirs, Counter()))
    sizes = [[each.total() for each in side] for side in (ours, theirs)]
    one, other = map(sum, sizes)
    statistics = []
    for row in rows:
        counts = [[each[row["key"]] for each in side] for side in (ours, theirs)]
        a, b = map(sum, counts)
        first, second = map(rate_and_variance, counts, sizes)
        pooled = rate_and_variance(sum(counts, []), sum(sizes, []))[1] / one / other
        t = (first[0] - second[0]) / max(first[1] / one**2 + second[1] / other**2, pooled) ** 0.5
        freedom = (1 / one + 1 / other) ** 2 / (one**-2 / first[2] + other**-2 / second[2])
        assert list(row.values())[3:8] == pytest.approx(
            [
                a,
                b,
                math.log2((a or 0.5) / one / ((b or 0.5) / other)),
                math.copysign(g_squared(a, a + b, one, one + other), t),
                2 * stats.t.sf(abs(t), freedom),
            ]
        )
        statistics.append(t)
    assert statistics == sorted(statistics, reverse=True)
    q = stats.false_discovery_control([row["p"] for row in rows])
    assert [row["q"] for row in rows] == pytest.approx(q)


def test_keywords(seeded, tmp_path):
    corpus, space = seeded
    rows, whigs = space.keywords("party = Whig", None), corpus.counts(is_whig)
    assert_keywords(rows, whigs, corpus.counts(lambda fields: not is_whig(fields)))
    assert space.keywords("party = Whig", 3) == rows[:3]
    by_party = [row for row in space.keywords(by="party", k=None) if row["group"] == "Whig"]
    assert [row["p"] for row in by_party] == pytest.approx([row["p"] for row in rows])

    other = Corpus(1)
    other.sentences = [
        (number, [it._replace(lemma="warfare") if it.lemma == "war" else it for it in tokens])
        for number, tokens in other.sentences
    ]
    rows = space.keywords("party = Whig", None, against=other.build(tmp_path))
    assert_keywords(rows, whigs, other.counts())
    assert (rows[0]["key"], rows[-1]["key"], rows[-1]["label"]) == ("war", "warfare", "war")


def test_what_one_document_repeats_is_no_keyword(tmp_path):
    texts = [{"side": n % 2, "text": "a b c d " * 30 + "spread " * (n % 2 * 2)} for n in range(40)]
    texts[1]["text"] += "repeated " * 150
    rows = build(texts=texts, out=tmp_path / "s", **SMALL).keywords("side = 1")
    spread, repeated = rows[:2]
    assert (spread["key"], repeated["key"]) == ("spread", "repeated")
    assert spread["q"] < 0.001 and repeated["p"] > 0.2
    assert repeated["log_likelihood"] > spread["log_likelihood"]


def test_with_too_few_documents_blocks_are_sampled(tmp_path, caplog):
    texts = [{"side": side, "text": f"a b {side} c\n" * 200} for side in "xy"]
    space = build(texts=texts, out=tmp_path / "s", **SMALL)
    best = space.keywords("side = x")[0]
    assert (best["key"], best["frequency"]) == ("x", 200) and best["q"] < 1e-6
    assert "blocks of consecutive sentences" in caplog.text
    units = grouped(space.parts.corpus, by="side").units
    assert units.sizes.tolist() == [20] * 80 and units.codes.tolist() == [0] * 40 + [1] * 40
    assert [row["documents"] for row in space.frequencies("a")] == [2]
    assert space.frequencies(k=1)[0]["documents"] == 2


def test_groups_and_the_conditions_that_choose_them(tmp_path):
    dates = ["1914-07-28", "1914-08-01", "1921", "", "1929-01-05"]
    columns = {"date": dates, "price": [0.3, 0.35, -0.01, 7, None], "party": [*"abA", "", "c d"]}
    space = build({**columns, "text": ["w x"] * 5}, tmp_path / "s", **SMALL)
    for by, counts in {
        "date:year": {1914: 2, 1921: 1, 1929: 1, None: 1},
        "Date:10": {1910: 2, 1920: 2, None: 1},
        "year:10": {1910: 2, 1920: 2, None: 1},
        "date:month": {"1914-07": 1, "1914-08": 1, "1929-01": 1, None: 2},
        "price:0.1": {-0.1: 1, 0.3: 2, 7: 1, None: 1},
        "party": {"a": 2, "b": 1, "c d": 1, None: 1},
    }.items():
        assert list(space.occurrences("w", by).items()) == list(counts.items())
        for name in filter(None, counts):
            where = condition_of(space.parts.corpus.documents, by, name)
            assert space.occurrences("w", where=where) == counts[name], where
    for by in ("party:10", "price:month", "price:0", "date:0.5", "price:-1"):
        with pytest.raises(PhrasespaceError, match="Cannot group by"):
            space.occurrences("w", by)


def test_the_commands(seeded, tmp_path):
    space = seeded[1]
    path, plot = space.parts.name, tmp_path / "war.svg"
    command = ["frequencies", path, "war", "econom*", "--by", "year:10"]
    assert json.loads(run(*command, "--json").out) == space.frequencies(command[2:4], "year:10")
    assert run(*command, "--plot", plot).out.split()[:3] == ["group", "label", "frequency"]
    assert "econom*" in plot.read_text("utf-8")
    assert_one_message(*run(*command, "--plot", plot), "--force")
    run("frequencies", path, "war", "--by", "party", "--plot", plot, "--force", status=0)
    assert "Free Soil" in plot.read_text("utf-8")
    assert json.loads(run("collocates", path, "a", "of", "--json").out) == space.collocates("a of")
    assert "chance may explain" in run("keywords", path, "--where", "party = Whig").err
    assert_one_message(*run("keywords", path), "--where", "--against")
    assert_one_message(*run("keywords", path, "--where", "party = Wig"), "'Whig'")
    assert_one_message(*run("keywords", path, "--where", "year > 0"), "No words are left")
    assert_one_message(*run("frequencies", path, "--where", "year >"), "needs a value")
    nothing = run("occurrences", path, "war", "--where", "party = Wig")
    assert nothing.out == "0\n" and "No document meets" in nothing.err
