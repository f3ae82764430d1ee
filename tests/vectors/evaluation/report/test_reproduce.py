import base64
import json
import re
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from corpora.datasets import load
from corpora.errors import InputError
from phrasespace import baseline, build
from scripts.refresh_papers import END, START, refresh
from tests.commanding import run
from tests.corpora.datasets.made_up import write_sets
from vectors.composition.composer import similarities
from vectors.evaluation.report import experiments, reproduce
from vectors.evaluation.report.papers import SETS
from vectors.space import Space, parts_of

pytestmark = pytest.mark.slow

ODD_NAME = "<b>GloVe</b> & $x$ | y"


@pytest.fixture(scope="module", autouse=True)
def few_resamples():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(experiments, "RESAMPLES", 50)
        yield


@pytest.fixture(scope="module")
def report(sample_space, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("report"), parts_of(sample_space)
    words = [
        key
        for key in rows.keys.tolist()[:150]
        if key.isalpha() and key not in rows.analyser.stop_words
    ]
    data = write_sets(folder / "data", words)
    table = np.random.default_rng(0).normal(size=(len(words) - 5, 6))
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, table, strict=False))
    (folder / "other.txt").write_text("".join(lines))
    small = ["--dim", "8", "--epochs", "1", "--negative", "1", "--window", "1", "--jobs", "1"]
    run("baseline", str(sample_space), "-o", str(folder), *small, status=0)
    command = ["reproduce", str(sample_space), "--data", str(data), "-o", str(folder / "out")]
    others = ["--vectors", f"{ODD_NAME}={folder / 'other.txt'}", "--baselines", str(folder)]
    build(source=sample_space, out=folder / "ml", preset="mitchell-lapata", jobs=1, quiet=True)
    run(*command, *others, f"--vectors=ML={folder / 'ml'}", "--projections=2", status=0)
    return SimpleNamespace(
        command=command,
        data=data,
        rows=rows,
        folder=folder / "out",
        page=(folder / "out/index.html").read_text(encoding="utf-8"),
        markdown=(folder / "out/tables.md").read_text(encoding="utf-8"),
        numbers=json.loads((folder / "out/results.json").read_text(encoding="utf-8")),
    )


def ours(table, dataset, method, space="This space"):
    wanted = (dataset, space, method)
    (found,) = (r for r in table["ours"] if (r["dataset"], r["space"], r["method"]) == wanted)
    return found


def cells_of(markdown, title):
    """A table's cells, by row and then by column."""
    lines = markdown.split(f"### {title}")[1].split("\n\n")[1].replace("−", "-").splitlines()
    head, _, *rows = ([" ".join(c.split()).strip("*") for c in x[2:-2].split(" | ")] for x in lines)
    return {row[0]: dict(zip(head, row, strict=True)) for row in rows}


def spearman(vector, pairs):
    cosines = [
        a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1)
        for a, b in ((vector(first), vector(second)) for first, second in pairs.pairs)
    ]
    gold, rated = pairs.judgements()
    return stats.spearmanr(np.array(cosines)[rated], gold)[0]


def test_table_2_holds_each_operator_at_each_max_n_beside_the_papers_figure(report):
    pairs, table = load("smt", report.data), report.numbers["polajnar"]["table_2"]
    expected = stats.spearmanr(similarities(report.rows, pairs.pairs, "pconv", max_n=3), pairs.gold)
    each = ours(table, "smt", "pconv:max_n=3")["spearmans"]
    assert each[0] == pytest.approx(expected[0], abs=1e-6)
    cells = cells_of(report.markdown, "Table 2")["pConv"]
    assert cells["SMT: Paper (maxN)"] == ".25 (3)"
    shown = [float(each) for each in cells["SMT: maxN 3"].split("±")]
    assert shown == pytest.approx([np.mean(each), np.std(each, ddof=1)], abs=5e-3)


def test_mitchell_and_lapatas_space_fills_its_columns_with_unprojected_vectors(report):
    rows = parts_of(report.folder.with_name("ml"))

    def weighted(text):
        return rows.vectors.matrix(
            np.array([*map(rows.keys.find, rows.analyse([text])[0])]), "weighted"
        )

    def convolved(phrase):
        first, second = weighted(phrase).astype(float)
        return np.convolve(np.tile(first, 2)[1:], second, "valid")

    cells = cells_of(report.markdown, "Table 1b, continued")["Conv"]
    assert cells["Noun–noun: Paper"] == ".05"
    expected = spearman(convolved, load("ml2010-nn", report.data))
    assert float(cells["Noun–noun: Ours"]) == pytest.approx(expected, abs=6e-4)
    cells = cells_of(report.markdown, "Table 1a")["ML Original"]
    assert cells["WS353: Paper"] == ".42"
    expected = spearman(lambda word: weighted(word)[0], load("ws353", report.data))
    assert float(cells["WS353: Ours"]) == pytest.approx(expected, abs=6e-4)


def test_clipped_products_multiply_the_positive_weights(report):
    def product(phrase):
        rows = [report.rows.keys.find(word) for word in report.rows.analyse([phrase])[0]]
        return (
            report.rows.vectors.matrix(np.array(rows), "weighted").clip(0).prod(axis=0, dtype=float)
        )

    found = ours(
        report.numbers["polajnar"]["table_1b"], "ml2010-all", "prod", "This space, clipped"
    )
    assert found["spearman"] == pytest.approx(spearman(product, load("ml2010-all", report.data)))


def test_a_bigrams_own_vector_is_its_stored_row_where_it_has_one(report):
    rows = report.rows
    bigrams = [key for key in rows.keys.tolist()[rows.keys.word_count :] if key.count(" ") == 1][:3]
    pairs = [(bigrams[0], bigrams[1]), (bigrams[2], "zzz qqq")]
    (system,), frequencies = experiments._bigram_system(rows, [SimpleNamespace(pairs=pairs)])
    a, b = rows.vectors.matrix(np.array([rows.keys.find(key) for key in bigrams[:2]]), "weighted")
    scores = system.score(pairs)
    assert scores.similarities == pytest.approx([a @ b / np.sqrt((a @ a) * (b @ b)), 0], abs=1e-5)
    assert scores.covered.tolist() == [True, False]
    assert frequencies == {**{key: rows.keys.frequency(key) for key in bigrams}, "zzz qqq": 0}


def test_other_vectors_take_no_word_pairs_from_the_space(report):
    table = report.numbers["polajnar"]["table_1a"]
    scored = {
        space: sum(ours(table, name, "projected", space)["scored"] for name in ("ws353", "men"))
        for space in ("This space", ODD_NAME)
    }
    assert scored[ODD_NAME] < scored["This space"] == 24


def test_tuned_vectors_get_no_figure_on_sets_with_tuning_pairs(report):
    tuned = replace(report.rows, manifest=SimpleNamespace(settings={"preset": "best"}))
    spaces = {"This space": parts_of(report.folder.with_name("other.txt")), "tuned": tuned}
    evaluation, _ = experiments._polajnar(spaces, {n: load(n, report.data) for n in SETS}, 1)
    scored = {name for name, results in evaluation.results.items() if results[-1].space == "tuned"}
    assert set(evaluation.results) - scored == {"men", "msrpar", "smt"}


def test_a_curve_grows_from_the_100_shortest_pairs_to_the_tables_figure(report):
    polajnar, pairs = report.numbers["polajnar"], load("msrpar", report.data)
    (curve,) = (c for c in polajnar["figure_1"] if (c["dataset"], c["method"]) == ("msrpar", "lex"))
    assert curve["pairs"] == [100, 150, 180]
    shortest = sorted(range(180), key=lambda place: len(" ".join(pairs.pairs[place]).split()))[:100]
    scores = similarities(report.rows, pairs.pairs, "lex")
    first = stats.spearmanr(scores[shortest], pairs.gold[shortest])[0]
    last = ours(polajnar["table_2"], "msrpar", "lex")["spearman"]
    assert curve["spearman"][::2] == pytest.approx([first, last])


def test_baselines_and_named_vectors_stand_beside_their_published_columns(report):
    markdown = re.sub(" +", " ", report.markdown)
    assert re.search(r"GloVe, paper: Subspace \| [^:]*GloVe[^:]*, ours: Average", markdown)
    assert "Skip-gram, paper: Subspace | Skip-gram, ours: Average" in markdown
    assert "Siamese CBOW: Paper | doc2vec: Paper | doc2vec: Ours" in markdown
    published = report.numbers["mu"]["table_1"]["published"]
    assert round(100 * published["glove subspace"]["sts mean"], 1) == 62.6
    assert ours(report.numbers["mu"]["table_1"], "sts mean", "doc2vec", "doc2vec")["pairs"] == 306


def test_every_baseline_in_the_folder_fills_its_column(report, sample_space, tmp_path):
    pytest.importorskip("torch")
    small = {"dim": 8, "epochs": 1, "min_count": 100, "jobs": 1}
    thought = {"models": "skip-thought", "units": 4, "words": 50, "batch": 8, **small}
    (untrained,) = baseline(sample_space, tmp_path, steps=0, **thought).values()
    untrained.rename(tmp_path / "skip-thought-untrained.npz")
    baseline(sample_space, tmp_path, steps=2, **thought)
    files = baseline(sample_space, tmp_path, models=["glove", "siamese-cbow"], **small)
    reproduce(files["glove"], tmp_path, baselines=tmp_path, data=report.data)
    markdown = (tmp_path / "tables.md").read_text(encoding="utf-8")
    assert "GloVe, ours: Subspace" in cells_of(markdown, "Table 1. ")["Mean"]
    cells = cells_of(markdown, "Table 1, continued")["2014 images"]
    assert "Skip-thought: Ours (8 dimensions, 4 units, 50 words, 16 sentences)" in cells
    assert "Skip-thought: Untrained (8 dimensions, 4 units, 50 words)" in cells
    pairs = load("sts2014-images", report.data)
    found = similarities(parts_of(files["siamese-cbow"]), pairs.pairs, "average")
    expected = 100 * stats.pearsonr(found, pairs.gold)[0]
    assert float(cells["Siamese CBOW: Ours"]) == pytest.approx(expected, abs=0.06)


def test_the_page_holds_its_figures_and_keeps_a_users_name_as_text(report):
    sources = re.findall(r'(?:src|href)="([^#][^"]*)"', report.page)
    embedded = [
        base64.b64decode(each.removeprefix("data:image/svg+xml;base64,")) for each in sources
    ]
    files = [path.read_bytes() for path in (report.folder / "figures").iterdir()]
    assert sorted(embedded) == sorted(files)
    assert any(ODD_NAME in "".join(ElementTree.fromstring(svg).itertext()) for svg in files)
    assert "<b>GloVe" not in report.page
    assert "&lt;b&gt;GloVe&lt;/b&gt; &amp;" in report.page
    assert "dim is 256, not 4096" in report.page


def test_every_claim_is_tested_and_its_check_follows_from_the_table(report):
    claims = {claim["statement"]: claim for claim in report.numbers["claims"]}
    # The corpus has few of the made-up phrases, if any, and SMT's curve is one point.
    untested = [statement for statement, claim in claims.items() if not claim["checks"]]
    assert all("bigram" in each or "both fall" in each for each in untested)
    results = [r for r in report.numbers["polajnar"]["table_2"]["ours"] if r["dataset"] == "msrpar"]
    own = {(r["space"], r["method"]): r["spearman"] for r in results if r["space"] == "This space"}
    lex = own.pop(("This space", "lex"))
    check, _ = claims["On sentences, every operator is far behind word overlap."]["checks"]
    assert check["value"] == pytest.approx(lex - max(own.values()))


def test_vectors_that_know_no_word_give_a_page_with_the_reasons(report, tmp_path):
    (tmp_path / "none.txt").write_text("qa 1 2\nqb 2 1\n")
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/mu-figure-2-9.svg").write_text("from an earlier report")
    command = ["reproduce", str(tmp_path / "none.txt"), "--data", str(report.data)]
    run(*command, "-o", str(tmp_path), "--force", status=0)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "every similarity is 0" in page
    assert "-o ml --preset mitchell-lapata, and add" in re.sub("<.*?>", "", page)
    assert "baseline SPACE --models glove,skip-gram, and add" in re.sub("<.*?>", "", page)
    assert not re.search(r">[^<]*\bnan\b", page)
    claims = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["claims"]
    assert {claim["verdict"] for claim in claims} == {"not tested"}
    assert not (tmp_path / "figures/mu-figure-2-9.svg").exists()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "index.html exists"),
        (["--force", "--vectors", "glove.txt"], "NAME=FILE"),
        (["--force", "--vectors", "a=b", "--vectors", "a=c"], "'a' is taken"),
        (["--force", "--baselines", "nowhere"], "has no baseline"),
        (["--force", "--projections", "0"], "from 1 to 100"),
    ],
)
def test_a_refusal_leaves_the_earlier_report(report, capsys, more, message):
    run(*report.command, *more, status=1)
    assert message in capsys.readouterr().err
    assert (report.folder / "index.html").read_text(encoding="utf-8") == report.page


def test_python_takes_spaces_and_returns_the_claims(report, tmp_path, capsys):
    space = Space.load(report.folder.with_name("other.txt"))
    claims = reproduce(space, tmp_path, vectors={"again": space}, data=report.data)
    numbers = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert json.loads(json.dumps(claims)) == numbers["claims"]
    assert list(numbers["spaces"]) == ["This space", "again"]
    assert capsys.readouterr().out == ""
    with pytest.raises(InputError, match="'This space' is taken"):
        reproduce(space, tmp_path, vectors={"This space": space}, force=True)


def test_refreshing_the_docs_replaces_only_their_tables(report, tmp_path):
    (tmp_path / "papers.md").write_text(f"above\n{START}\nold\n{END}\nbelow\n")
    refresh(report.folder, tmp_path)
    page = (tmp_path / "papers.md").read_text(encoding="utf-8")
    assert page.startswith(f"above\n{START}\n\n### Claims\n")
    assert page.endswith(f".\n\n{END}\nbelow\n")
    assert cells_of(page, "Table 2") == cells_of(report.markdown, "Table 2")
    assert "### Other" in report.markdown
    assert "### Other" not in page
    assert (tmp_path / "agreement.svg").is_file()
