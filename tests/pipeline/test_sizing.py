"""The presets `best` and `paper` take some of their settings from the corpus's size."""

import json
import re
import shutil
import zipfile

import pytest

from phrasespace import Space, build
from pipeline.engine.record import BuildRecord
from pipeline.engine.resources import memory_for
from pipeline.launcher import launch
from pipeline.settings import PRESETS
from pipeline.stages import STAGES
from tests import slow
from tests.commanding import run
from tests.release.replay import ARCHIVE

pytestmark = pytest.mark.slow

BEST = {"preset": "best", "pretokenised": True, "jobs": 1, "quiet": True}
LARGE = {"min_count": 20, "ngram_min_count": 51, "dim": 800, "window": 5, "subsample": 1e-4}
(FIRST_BOUND, FIRST), (_, SECOND), *_ = PRESETS["best"].by_size.items()


def sized(space):
    return {name: space.settings[name] for name in LARGE}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Exactly as many tokens as the second row starts at, in documents of ten."""
    path = tmp_path_factory.mktemp("sizing") / "corpus.jsonl"
    words = [word for sentence in slow.random_sentences(0) for word in sentence] * 100
    starts = range(0, FIRST_BOUND, 10)
    rows = (json.dumps({"text": " ".join(words[at : at + 10]), "at": at}) for at in starts)
    path.write_text("\n".join(rows))
    return path


@pytest.fixture(scope="module")
def whole(corpus):
    return build(corpus, corpus.with_name("whole"), **BEST)


def test_the_space_is_the_one_that_naming_the_values_gives(tmp_path, corpus, whole):
    assert (whole.info()["tokens"], sized(whole)) == (FIRST_BOUND, SECOND)
    slow.assert_same_space(build(corpus, tmp_path, **BEST, **SECOND), whole)


def test_a_second_run_reuses_all_and_says_what_was_chosen(corpus, whole):
    flags = (corpus, "-o", whole.info()["path"], "--preset", "best", "--pretokenised")
    assert "Nothing would run" in run("build", *flags, "--dry-run")[1]
    code, said = run("build", *flags)
    assert code == 0 and said.count("reused") == len(STAGES)
    assert f"chosen for this size: --min-count {SECOND['min_count']} --ngram-min-count" in said


def test_a_named_value_overrules_only_itself(tmp_path, whole):
    code, said = run("build", "--from", whole.info()["path"], "-o", tmp_path, "--dim", 7)
    assert code == 0 and sized(Space.load(tmp_path)) == {**SECOND, "dim": 7}
    assert "--dim" not in said and re.search(r"count +reused", said)


def test_part_of_a_corpus_is_sized_anew(tmp_path, whole):
    part = build(source=whole.info()["path"], out=tmp_path, where="at>0", jobs=1)
    assert (part.info()["tokens"], sized(part)) == (FIRST_BOUND - 10, FIRST)


def test_another_corpus_is_sized_anew(tmp_path, whole):
    out = shutil.copytree(whole.info()["path"], tmp_path / "space")
    space = build(texts=["dogs chase cats", "cats chase mice"], out=out, source=out, jobs=1)
    assert sized(space) == FIRST and space.neighbours("dogs")


def test_stages_one_by_one_give_the_same(tmp_path, corpus, whole):
    first = [str(corpus), "--preset", "best", "--pretokenised"]
    for stage in STAGES:
        flags = [*first * (stage == "tokenise"), "-o", str(tmp_path), "--merge", "--jobs", "1"]
        assert launch(stage, flags) == 0
    slow.assert_same_space(Space.load(tmp_path), whole)


@pytest.mark.parametrize(
    "given, kept",
    [
        ({"projection": "random"}, {"dim": 800}),
        ({"context_kind": "sentence"}, {"window": 0, "subsample": 0}),
    ],
)
def test_a_value_that_suits_no_other_method_is_not_chosen(tmp_path, whole, given, kept):
    space = build(source=whole.info()["path"], out=tmp_path, jobs=1, **given)
    assert sized(space) == {**SECOND, **kept}


def test_a_large_corpus_keeps_the_preset_s_settings():
    assert max(PRESETS["best"].by_size) < 66_000_000
    assert LARGE.items() <= PRESETS["best"].settings.items()
    assert max(PRESETS["paper"].by_size) == 10_000_000


@pytest.mark.parametrize("given, thresholds", [({}, (2, 5)), ({"min_count": 7}, (7, 7))])
def test_the_paper_s_thresholds_follow_the_size_or_a_named_one(tmp_path, whole, given, thresholds):
    space = build(source=whole.info()["path"], out=tmp_path, preset="paper", dim=8, jobs=1, **given)
    found = space.settings
    assert (found["min_count"], found["ngram_min_count"] or found["min_count"]) == thresholds
    assert (found["window"], found["skip_top"], found["weighting"]) == (0, 25, "ttest")


def test_no_size_needs_more_memory_than_was_planned(tmp_path):
    def memory(given):
        record = BuildRecord({"preset": "best", **given}, ())
        return [memory_for([record.job(tmp_path, stage)]) for stage in STAGES]

    for row in PRESETS["best"].by_size.values():
        assert all(need <= planned for need, planned in zip(memory(row), memory({}), strict=True))


def test_a_space_of_the_first_release_is_sized_only_with_another_corpus(tmp_path):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    old = tmp_path / "best"
    assert build(source=old, out=tmp_path / "same", jobs=1).settings["window"] == LARGE["window"]
    new = build(source=old, texts=["a dog and a cat " * 20], out=tmp_path / "new", jobs=1)
    assert (new.settings["window"], new.info()["methods"]["scores"]) == (FIRST["window"], "auto")


@pytest.mark.parametrize(
    "least, lines",
    [
        (1, "100.0% of tokens and 100.0% of word types have a vector\n  language"),
        (5, "95.0% of tokens and 71.4% of word types have a vector\n  language"),
        (
            10,
            "70.0% of tokens and 28.6% of word types have a vector\n"
            "  That is low: --min-count 1 would cover 100.0% of tokens.",
        ),
    ],
)
def test_the_summary_gives_coverage_and_a_content_word(tmp_path, least, lines):
    counts = {"the": 50, "river": 20, "bank": 9, "fish": 9, "boat": 7, "net": 4, "oar": 1}
    words = [word for word, count in counts.items() for _ in range(count)]
    corpus = slow.write_corpus(tmp_path / "corpus.txt", [words])
    flags = ("--pretokenised", "--preset", "best", "--min-count", least, "--jobs", 1)
    code, said = run("build", corpus, "-o", tmp_path / "space", *flags)
    assert code == 0 and lines in said and re.search(r"neighbours \S+ river\n", said), said
