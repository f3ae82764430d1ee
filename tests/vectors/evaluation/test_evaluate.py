import csv
import io
import json
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from corpora.datasets import AVERAGED, load
from corpora.errors import InputError
from tests import commanding
from tests.corpora.datasets.made_up import WORDS, write_sets
from vectors.evaluation.scoring import evaluate, fetch_data
from vectors.space import Space

TABLE = dict(
    zip(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 8)).round(3), strict=True)
)


def write_vectors(name, words=WORDS):
    lines = (f"{word} {' '.join(map(str, TABLE[word]))}\n" for word in words)
    Path(name).write_text("".join(lines))


def cosine(first, second):
    """Of the sums of the texts' words."""
    a, b = (sum(TABLE[word] for word in text.rstrip(".").split()) for text in (first, second))
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_sets(tmp_path_factory.mktemp("data"))


@pytest.fixture
def run(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_vectors("all.txt")

    def run(arguments, status=0):
        words = ["evaluate", "--data", str(data), "--resamples", "100", *arguments.split()]
        captured = commanding.run(*words, status=status)
        if status:
            return captured.err
        return json.loads(captured.out) if "--json" in words else captured.out

    return run


@pytest.mark.parametrize("name", ["men", "ml2010-all", "smt"])
def test_figures_equal_scipy_on_plain_cosines(run, data, name):
    (result,) = run(f"all.txt --datasets {name} --json")["results"]
    pairs = load(name, data)
    gold, rated = pairs.judgements()
    cosines = np.array([cosine(*pair) for pair in pairs.pairs])[rated]
    assert result["spearman"] == pytest.approx(stats.spearmanr(cosines, gold)[0], abs=1e-6)
    assert result["pearson"] == pytest.approx(stats.pearsonr(cosines, gold)[0], abs=1e-6)
    orders = [np.sign(values - values[:, None]) for values in (cosines, gold)]
    tau_b = (orders[0] * orders[1]).sum() / np.sqrt(np.prod([abs(x).sum() for x in orders]))
    assert result["kendall"] == pytest.approx(tau_b)
    assert result["spearman_interval"][0] < result["spearman"] < result["spearman_interval"][1]
    assert (result["coverage"], result["zero_share"], result["scored"]) == (1, 0, len(pairs))


def test_several_spaces_are_scored_on_their_shared_pairs(run, data):
    pairs = load("ws353", data).pairs
    lost = pairs[0][0]
    write_vectors("fewer.txt", [word for word in WORDS if word != lost])
    found = run("all.txt fewer.txt --datasets ws353 --json")
    whole, fewer = found["results"]
    shared = sum(lost not in pair for pair in pairs)
    assert whole["scored"] == fewer["scored"] == shared
    assert (whole["coverage"], fewer["coverage"]) == (1, shared / len(pairs))
    assert [(each["difference"], each["p_value"]) for each in found["comparisons"]] == [(0, 1)] * 2


def test_a_groups_mean_and_its_paired_test_follow_from_its_sets(run):
    found = run("all.txt --datasets sts2013 --methods lex,subspace:rank=2 --json")
    figures = {(each["dataset"], each["method"]): each["pearson"] for each in found["results"]}
    means = {}
    for method in ("lex", "subspace:rank=2"):
        means[method] = np.mean([figures[name, method] for name in AVERAGED["sts2013"]])
        assert figures["sts2013 mean", method] == pytest.approx(means[method])
    test = found["comparisons"][-1]
    assert (test["dataset"], test["against_method"]) == ("sts2013 mean", "lex")
    assert test["difference"] == pytest.approx(means["subspace:rank=2"] - means["lex"])


def test_a_result_does_not_depend_on_what_else_is_scored(run):
    (alone,) = run("all.txt --datasets sick --methods average --json")["results"]
    assert alone in run("all.txt --methods lex,average --json")["results"]


def test_wordless_and_unknown_sentences_score_zero_and_stay(run):
    rows = ["bax bex\tbax dix\t3", "!\tbax bex\t1", "qqq zzz\tbax bex\t2", "mox nux\tmox nux\t5"]
    Path("own.tsv").write_text("\n".join([*rows, "\tbax bex\t4"]))
    (result,) = run("all.txt --datasets own.tsv --json")["results"]
    assert (result["scored"], result["coverage"], result["zero_share"]) == (4, 0.5, 0.5)
    assert result["known_words"] == 12 / 14
    expected = stats.pearsonr([cosine("bax bex", "bax dix"), 0, 0, 1], [3, 1, 2, 5])[0]
    assert result["pearson"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("bax,bex,2\nbix,box,2\ndax,dex,2\n", "every gold score is 2"),
        ("qa qb,qc qd,1\nqe qf,qg qh,2\nqi qj,qk ql,3\n", "every similarity is 0"),
        ("qa,qb,1\nqc,qd,2\nqe,qf,3\n", "a correlation needs 3 pairs, and 0 could be scored"),
    ],
)
def test_an_undefined_figure_gives_its_reason_in_every_format(run, content, reason):
    Path("own.csv").write_text(content)
    command = "all.txt --pairs own.csv --datasets rg65,smt --mean"
    assert f"undefined: {reason}" in run(command)
    assert reason in run(f"{command} --csv")
    *_, result, mean = run(f"{command} --json")["results"]
    assert (result["spearman"], result["mse"], result["undefined"]) == (None, None, reason)
    assert mean["undefined"] == "it includes own.csv, which is undefined"


def test_the_table_and_the_csv_hold_the_same_figures_and_no_formula(run):
    write_vectors("=1+1")
    command = "=1+1 --datasets stsb --methods lex,average"
    _, result = run(f"{command} --json")["results"]
    _, row = csv.DictReader(io.StringIO(run(f"{command} --csv")))
    assert (row["space"], row["against_method"], row["space_words"]) == ("'=1+1", "lex", "50")
    assert float(row["pearson_low"]) == pytest.approx(result["pearson_interval"][0])
    assert "{:.3f} [{:.3f}, {:.3f}]".format(result["pearson"], *result["pearson_interval"]) in run(
        command
    )


def test_a_tuned_method_is_flagged_on_the_sets_that_hold_tuning_pairs(run):
    assert "its methods: smt.\n" in run("all.txt --datasets smt,stsb --methods auto")
    assert "held out" not in run("all.txt --datasets smt,stsb --methods lex")


def test_an_output_file_is_replaced_only_with_force(run):
    Path("out.json").write_text("mine")
    assert "--force" in run("all.txt --datasets rg65 -o out.json", status=1)
    assert Path("out.json").read_text() == "mine"
    run("all.txt --datasets rg65 -o out.json --force")
    assert json.loads(Path("out.json").read_text())["results"][0]["dataset"] == "rg65"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--datasets simlx", "Did you mean simlex"),
        ("--methods summ", "There is no method 'summ'"),
        ("--methods sum:max_n=two", "as in sum:max_n=2"),
        ("--methods lex:rank=3", "takes no rank"),
        ("--views counts", "has no 'counts' view"),
        ("--pairs bad.csv", "bad.csv, line 3: the score 'x'"),
        ("--pairs absent.csv", "absent.csv"),
        ("--gold bad.csv", "exactly one --pairs"),
        ("--resamples -1", "--resamples from 0"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, message):
    Path("bad.csv").write_text("bax,bex,1\nbix,box,2\ndax,dex,x\n")
    assert message in run(f"all.txt {arguments}", status=1)


def test_a_sentence_model_is_scored_beside_the_space(run, monkeypatch):
    class Adding:
        def __init__(self, name, model_kwargs):
            assert (name, model_kwargs) == ("adding", {"use_safetensors": True})

        def encode(self, texts, **_):
            return np.array([sum(TABLE[word] for word in text[:-1].split()) for text in texts])

    module = SimpleNamespace(SentenceTransformer=Adding)
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)
    ours, model = run("all.txt --datasets sick --sentence-model adding --json")["results"]
    assert (model["space"], model["pearson"]) == (
        "adding",
        pytest.approx(ours["pearson"], abs=1e-6),
    )
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert "[transformers]" in run("all.txt --sentence-model adding", status=1)


def test_python_gives_what_the_command_prints(run, data, capsys):
    found = evaluate(
        Space.load("all.txt"), ["men", "smt"], methods=["lex", "average"], data=data, resamples=100
    )
    assert capsys.readouterr().out == ""
    command = "all.txt --datasets men,smt --methods lex,average"
    assert f"{found}\n" == run(command)
    assert found.format("csv") == run(f"{command} --csv")
    printed = run(f"{command} --json")
    for key, value in {"results": found, "comparisons": found.comparisons}.items():
        assert json.loads(json.dumps(value)) == printed[key]
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
    frame = pytest.importorskip("pandas").DataFrame(found)
    assert frame["method"].tolist() == ["projected", "lex", "average"]
    assert frame["spearman"].tolist() == [each["spearman"] for each in printed["results"]]


def test_python_takes_paths_and_column_numbers_and_spares_its_inputs(run):
    Path("own.csv").write_text("5,bax,bex\n1,bix,box\n2,dax,dex\n")
    space, own = Space.load("all.txt"), {"pairs": Path("own.csv"), "columns": [2, 3, 1]}
    (result,) = evaluate(space, **own, out=Path("out.txt"), format="json")
    cosines = [cosine("bax", "bex"), cosine("bix", "box"), cosine("dax", "dex")]
    assert result["pearson"] == pytest.approx(stats.pearsonr(cosines, [5, 1, 2])[0], abs=1e-6)
    assert json.loads(Path("out.txt").read_text())["results"][0]["pearson"] == result["pearson"]
    for wrong, message in [
        ({"out": "all.txt", "force": True}, "also an input"),
        ({"kind": "word"}, "no kind 'word'"),
        ({"format": "xml"}, "no format 'xml'"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(space, **own, **wrong)
    with pytest.raises(InputError, match="nothing to evaluate"):
        evaluate([], **own)


def test_a_dry_run_lists_the_sets_and_fetches_none(tmp_path):
    (listed,) = fetch_data(tmp_path, "MEN", dry_run=True)
    credit = "Bruni, Tran and Baroni 2014"
    assert listed == {"name": "men", "kind": "words", "credit": credit, "licence": "CC BY 2.0"}
    assert not list(tmp_path.iterdir())
