"""The measures that are no correlation of pairs, each against a slow and obvious version."""

import csv
import io
import json
import math
import random
from statistics import mean

import numpy as np
import pytest
from scipy import stats

from corpora.datasets import load
from corpora.errors import InputError
from phrasespace import Space, build, evaluate
from tests.commanding import run
from tests.corpora.datasets.made_up import WORDS, write_sets
from vectors.evaluation.statistics import average_precision, interval, resampled_means

RANDOM = random.Random(0)
TEXTS = [" ".join(RANDOM.choices(WORDS, k=25)) for _ in range(150)]
TEXTS[0] += " The dog and the dogs chase a cat."
QUERIES = {f"q{n}": " ".join(TEXTS[n].split()[:4]) for n in range(8)} | {"q8": "zzz"}
GRADES = {
    query: {n: 3} | {other: RANDOM.randint(0, 2) for other in RANDOM.sample(range(9, 149), 30)}
    for n, query in enumerate(QUERIES)
}


def built(folder, documents):
    return build(texts=documents, out=folder, min_count=1, skip_top=0, dim=16, jobs=1, quiet=True)


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    documents = [{"_id": f"d{n}", "title": f"T {n}", "text": t} for n, t in enumerate(TEXTS)]
    return built(tmp_path_factory.mktemp("space"), documents)


@pytest.fixture
def data(tmp_path):
    return write_sets(tmp_path / "data")


def qrels(name="d{}".format):
    return {query: {name(n): grade for n, grade in each.items()} for query, each in GRADES.items()}


def precisions(is_relevant):
    return [sum(is_relevant[:rank]) / rank for rank, hit in enumerate(is_relevant, 1) if hit]


def test_relpron_is_the_mean_of_each_terms_average_precision(space, data):
    lines = (data / "relpron/relpron.test").read_text().replace(":", "").splitlines()
    rows = [[word.split("_")[0] for word in line.split()[1:]] for line in lines]
    found = evaluate(space, "relpron", methods=["lex", "sum"], data=data)
    expected = []
    for term in {row[0] for row in rows}:
        ranked = sorted(rows, key=lambda row: -space.similarity(term, " ".join(row[1:]), "sum"))
        expected.append(mean(precisions([row[0] == term for row in ranked])))
    assert (found[1]["map"], found[1]["scored"]) == (pytest.approx(mean(expected)), 4)
    assert found.comparisons[0]["difference"] == pytest.approx(found[1]["map"] - found[0]["map"])
    low, high = found[1]["map_interval"]
    assert f"{mean(expected):.3f} [{low:.3f}, {high:.3f}]" in str(found)
    _, row = csv.DictReader(io.StringIO(found.format("csv")))
    assert (float(row["map_low"]), row["spearman"]) == (pytest.approx(low), "")


def test_ties_gain_nothing_from_the_order_of_the_file():
    assert average_precision(np.zeros(4), np.array([True, False, False, False])) == 0.25


def test_the_interval_of_a_mean_is_as_wide_as_its_standard_error_says():
    values = np.random.default_rng(0).random((1, 400))
    (samples,) = resampled_means(values, 2000, 0)
    assert samples[0] == pytest.approx(values.mean())
    assert np.ptp(interval(samples[1:])) == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_analogies_get_the_answers_of_one_search_each(data, tmp_path):
    words = [f"W{n}x" for n in range(1500)]
    vectors = np.random.default_rng(0).normal(size=(len(words), 6)).round(3)
    lines = (
        f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, vectors, strict=True)
    )
    (tmp_path / "v.txt").write_text("".join(lines))
    space, generator, questions = Space.load(tmp_path / "v.txt"), random.Random(0), []
    for n in range(200):
        given = generator.sample(words, 3)
        questions.append([*given, space.analogy(*given, k=2)[n % 4 == 0][0]])
    text = "".join(" ".join(each).lower() + "\n" for each in questions)
    (data / "analogy/google.txt").write_text(f"{text}amazing w1x w2x w3x\n")
    found = evaluate(space, "analogies", data=data)
    figures = [(each["accuracy"], each["scored"], each["pairs"]) for each in found]
    assert figures == [(0.75, 200, 201), (0.75, 200, 200), (None, 0, 1)]
    assert "syntactic with" in str(found) and json.loads(found.format("json"))


def test_intervals_of_items_that_share_parts_hold_the_true_mean():
    generator, held = np.random.default_rng(0), []
    parts = np.argwhere(~np.eye(30, dtype=bool))
    for seed in range(100):
        ease = generator.random(30)  # so the true share of right answers is a half
        right = generator.random(len(parts)) < ease[parts].mean(axis=1)
        both = (resampled_means(right[None], 200, seed, it)[0, 1:] for it in (parts, None))
        held.append([low <= 0.5 <= high for low, high in map(interval, both)])
    by_parts, by_items = np.mean(held, axis=0)
    assert by_parts >= 0.92 and by_items < 0.6


def test_asking_an_analogy_again_does_not_narrow_its_interval(data, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(80, 6)).round(3)
    lines = (f"w{n}x {' '.join(map(str, row))}\n" for n, row in enumerate(vectors))
    (tmp_path / "v.txt").write_text("".join(lines))
    space, text, widths = Space.load(tmp_path / "v.txt"), "", []
    for n in range(60):
        given = [f"w{n + step}x" for step in (0, 7, 19)]
        text += " ".join([*given, space.analogy(*given, k=2)[n % 2][0]]) + "\n"
    for times in (1, 25):
        (data / "analogy/google.txt").write_text(text * times)
        (result,) = evaluate(space, "analogies-all", data=data)
        widths.append(np.ptp(result["accuracy_interval"]))
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


def test_an_analogy_with_two_words_of_one_lemma_is_left_out(space, data):
    (data / "analogy/google.txt").write_text("dog dogs bax bex\ndogs cat bax bex\n")
    (result,) = evaluate(space, "analogies-all", data=data)
    assert (result["scored"], result["coverage"], result["known_words"]) == (1, 0.5, 1)


def test_reddy_correlates_the_compounds_that_occur(space, data, tmp_path):
    compounds = load("reddy", data)
    cosines = space.compositionality(map(" ".join, compounds.pairs))
    occurs = ~np.isnan(cosines)
    space.export(tmp_path / "v.txt")
    (result,) = evaluate([space, tmp_path / "v.txt"], "reddy", data=data)
    assert 3 < result["scored"] == occurs.sum() < len(compounds)
    expected = stats.spearmanr(cosines[occurs], compounds.gold[occurs])[0]
    assert result["spearman"] == pytest.approx(expected)
    assert "reddy needs a built space" in str(
        evaluate(tmp_path / "v.txt", "composition", data=data)
    )
    with pytest.raises(InputError, match="reddy needs a built space"):
        evaluate(tmp_path / "v.txt", "reddy", data=data)


def test_all_pairs_scores_unknown_words_by_the_methods(space, tmp_path):
    pairs = [("bax", "bex"), ("dog", "cat"), ("mox", "nux"), ("zzzy", "zzzier"), ("bax", "qqq")]
    (tmp_path / "own.csv").write_text("".join(f"{a},{b},{n}\n" for n, (a, b) in enumerate(pairs)))
    (known,) = evaluate(space, tmp_path / "own.csv")
    (every,) = evaluate(space, tmp_path / "own.csv", all_pairs=True, methods="auto")
    assert (known["scored"], every["scored"], every["method"]) == (3, 5, "auto")
    expected = stats.pearsonr([space.similarity(*pair, "auto") for pair in pairs], range(5))[0]
    assert every["pearson"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
def test_retrieval_measures_follow_their_definitions(space):
    def discounted(gains):
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains[:10], 1))

    rows = []
    for query, grades in GRADES.items():
        hits = space.retrieve(QUERIES[query], k=100)
        gains = [grades.get(hit.document["number"], 0) for hit in hits]
        ndcg = discounted(gains) / discounted(sorted(grades.values(), reverse=True))
        first = next((1 / rank for rank, gain in enumerate(gains[:10], 1) if gain), 0)
        found, count = precisions([g > 0 for g in gains]), sum(g > 0 for g in grades.values())
        rows.append((ndcg, first, sum(found) / count, len(found) / count))
    (result,) = evaluate(space, queries=QUERIES | {"more": "bax"}, qrels=qrels())
    figures = [result[name] for name in ("ndcg_at_10", "mrr_at_10", "map_at_100", "recall_at_100")]
    assert figures == pytest.approx(np.mean(rows, axis=0))
    assert (result["pairs"], result["scored"], result["coverage"]) == (10, 9, 8 / 9)


@pytest.mark.slow
def test_documents_are_matched_by_id_title_or_number(space, tmp_path):
    def score(space, name, **more):
        return evaluate(space, queries=QUERIES, qrels=qrels(name), **more)[0]["ndcg_at_10"]

    expected = score(space, "d{}".format)
    assert score(space, "T {}".format) == score(space, int, id_field="number") == expected
    with pytest.raises(InputError, match=r"not in .*: '0', .* '_id' runs 'd0', .*--id-field"):
        score(space, int)
    plain = built(tmp_path / "plain", TEXTS)
    assert score(plain, int) == score(plain, lambda n: n + 1, id_field="position") > 0
    with pytest.raises(InputError, match=r"1 of the .* '150'"):
        score(plain, lambda n: n or len(TEXTS))


def test_the_command_scores_files_of_queries(space, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.tsv").write_text("".join(f"{id}\t{text}\n" for id, text in QUERIES.items()))
    (tmp_path / "r.json").write_text(json.dumps(qrels()))
    (tmp_path / "other.txt").write_text("1 0 d1 1\n")
    command = ["evaluate", space.parts.name, "--queries", "q.tsv"]
    run(*command, "--qrels", "r.json", status=0)
    (result,) = evaluate(space, queries=QUERIES, qrels=qrels())
    assert f"{result['ndcg_at_10']:.3f} [" in capsys.readouterr().out
    for more, message in [
        ("", "both --queries"),
        ("--qrels other.txt", "Give both the same ids"),
        ("--qrels r.json --id-field url", "no document has the field 'url'"),
        ("--qrels r.json -o r.json --force", "also an input"),
    ]:
        run(*command, *more.split(), status=1)
        assert message.lower() in capsys.readouterr().err.lower()
