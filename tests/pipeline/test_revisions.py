"""After any adds and removes, a space is the one that a fresh build of its documents gives."""

import errno
import json
import lzma
import random
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest

from phrasespace import PhrasespaceError, Space, add, build, clean, remove, verify
from pipeline.engine.lock import Lock
from pipeline.stages.assembly import choosing
from tests import slow
from tests.commanding import assert_one_message, run
from tests.corpora.search.tagged import Corpus
from tests.pipeline import builds
from tests.release import replay
from vectors.rows import unit

pytestmark = pytest.mark.slow

QUICK = {"jobs": 1, "quiet": True}
# The lemmas of these depend on what else the corpus has.
DOUBTED = ["Mars", "mar", "Bush", "bush", "blorks", "blork", "NGOs", "NGO", "Leaves", "leaves"]


def records(start, stop):
    found = []
    for id in range(start, stop):
        rng = random.Random(id)
        own = rng.sample(DOUBTED, 2) * rng.choice([0, 1, 4]) + [f"only{id}", f"few{id // 9}"]
        sentences = slow.random_sentences(id, rng.randint(1, 12))
        for word in own:
            sentence = rng.choice(sentences)
            sentence.insert(rng.choice([0, len(sentence)]), word)
        text = "\n".join(" ".join(words) + "." for words in sentences)
        found.append({"id": id, "year": 1900 + id % 7, "text": text})
    return found


def assert_as_fresh(space, fresh):
    def by_id(hits):
        return [(*hit[:3], hit.document["id"]) for hit in hits]

    assert (space.keys, space.contexts) == (fresh.keys, fresh.contexts)
    assert space.frequencies() == fresh.frequencies()
    assert np.array_equal(space.vectors(space.keys, "counts"), fresh.vectors(space.keys, "counts"))
    for query in ("w1 *", "mars", "only*", "blork"):
        assert by_id(space.concordance(query)) == by_id(fresh.concordance(query))
    found = [
        [(it.score, it.document["id"]) for it in s.retrieve("w9 w30 bush")] for s in (space, fresh)
    ]
    assert np.array(found[0]) == pytest.approx(np.array(found[1]), abs=1e-3)
    one, other = (unit(each.vectors(space.keys[:50])) for each in (space, fresh))
    assert one @ one.T == pytest.approx(other @ other.T, abs=1e-3)
    assert verify(space.parts.path).whole


@pytest.mark.parametrize(
    "settings",
    [{"min_count": 3, "skip_top": 0}, {"preset": "best", "subsample": 0.01}, {"preset": "best"}],
)
def test_any_sequence_of_changes_gives_a_fresh_build(tmp_path, monkeypatch, settings):
    rng, out, held = random.Random(len(settings)), tmp_path / "space", records(0, 30)
    monkeypatch.setattr(choosing, "SMALL_SHARD", 2500)
    settings = {**settings, **QUICK, "dim": 24, "language": "en"}
    space, given = build(texts=held, out=out, **settings), 30
    for step in range(5):
        if step % 2:
            going = {held[-1]["id"], *(each["id"] for each in rng.sample(held, len(held) // 2))}
            remove(out, f"id in ({', '.join(map(str, going))})", **QUICK)
            held = [each for each in held if each["id"] not in going]
        else:
            held += (new := records(given, given := given + rng.randint(1, 30)))
            add(out, texts=new, **QUICK)
        assert_as_fresh(space, build(texts=held, out=tmp_path / str(step), **settings))
        assert list(space.occurrences("the", by="number")) == [each["id"] for each in held]
    assert space.parts.corpus.documents.shard_count <= 3


def test_a_lemma_in_doubt_is_settled_again(tmp_path):
    space = build(texts=["Two blorks ran by."] * 2, out=tmp_path / "s", dim=8, **QUICK)
    assert "blorks" in space.keys
    add(tmp_path / "s", texts=["One blork ran by."] * 5, **QUICK)
    assert "blorks" not in space.keys and space.frequency("blork") == 7
    remove(tmp_path / "s", "number > 1", **QUICK)
    assert "blorks" in space.keys and "blork" not in space.keys


@pytest.fixture
def grown(tmp_path):
    build(texts=records(0, 60), out=tmp_path / "space", dim=64, **QUICK)
    return tmp_path / "space"


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_coordinates_stay(tmp_path, preset):
    space = build(texts=records(0, 300), out=tmp_path / "s", preset=preset, dim=48, **QUICK)
    keys, texts = space.keys[:40], ["w1 w5 w9 w12 w3", "w20 of w2 w31 w4"]
    before = np.vstack([space.vectors(keys), space.compose(texts)[:, :48]])
    (path := tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, records(300, 310))))
    said = run("add", tmp_path / "s", path, "--jobs", 1, status=0).out
    after = np.vstack([space.vectors(keys), space.compose(texts)[:, :48]])
    assert np.vecdot(unit(before), unit(after)).mean() > 0.9 and not np.allclose(before, after)
    assert "Documents added: 10." in said and "mean cosine of 0.9" in said


def test_an_svd_of_real_text_stays_after_a_tenth_is_added(tmp_path, shared_data):
    with lzma.open(shared_data / "small" / "sotu.jsonl.xz") as file:
        speeches = list(map(json.loads, file))
    space = build(texts=speeches[:210], out=tmp_path / "s", preset="best", max_n=1, **QUICK)
    before = space.vectors(keys := space.keys[:1000])
    after = add(tmp_path / "s", texts=speeches[210:], **QUICK).vectors(keys)
    assert np.vecdot(unit(before), unit(after)).mean() > 0.92


def test_two_builds_by_random_indexing_agree(grown, tmp_path):
    one, other = Space.load(grown), build(texts=records(5, 80), out=tmp_path / "b", dim=64, **QUICK)
    rows = [each.parts.built.projection[each.contexts.index("w20")] for each in (one, other)]
    assert np.array_equal(*rows) and one.contexts.index("w20") != other.contexts.index("w20")


def test_what_it_holds_is_not_counted_twice(grown, tmp_path, caplog):
    twice = [{"id": 99, "text": "Yes."}] * 2
    space = add(grown, texts=records(55, 65) + twice, **QUICK)
    assert "held already, and did not add: 5" in caplog.text
    add(grown, texts=[*twice, *twice[:1], {"id": 100, "text": "Yes."}], **QUICK)
    held = [*records(0, 65), *twice, *twice[:1], {"id": 100, "text": "Yes."}]
    assert_as_fresh(space, build(texts=held, out=tmp_path / "fresh", dim=64, **QUICK))


def test_another_space_joins_it(grown, tmp_path):
    other = build(texts=records(50, 90), out=tmp_path / "other", preset="best", **QUICK)
    space = add(grown, other.parts.name, texts=records(90, 95), **QUICK)
    assert verify(tmp_path / "other").whole
    shutil.rmtree(tmp_path / "other")
    assert_as_fresh(space, build(texts=records(0, 95), out=tmp_path / "fresh", dim=64, **QUICK))
    build(texts=records(0, 9), out=tmp_path / "cased", keep_case=True, **QUICK)
    assert_one_message(*run("add", grown, tmp_path / "cased"), "another --keep-case")


def test_a_tagged_corpus_joins_a_plain_one(tmp_path):
    corpus = Corpus(0)
    tagged = corpus.build(tmp_path / "tagged")
    space = build(texts=["A cold war."], out=tmp_path / "s", language="en", dim=8, **QUICK)
    add(tmp_path / "s", sorted((tmp_path / "tagged").glob("*.vrt")), **QUICK)
    assert space.occurrences("*_ADJ war") == tagged.occurrences("*_ADJ war") > 0


def test_one_more_file_is_one_more_document(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"The {name} river runs.\n\nThe river floods.\n")
    space = build([tmp_path / "a.txt", tmp_path / "b.txt"], tmp_path / "s", dim=8, **QUICK)
    for name in "ab":
        (tmp_path / f"{name}.txt").unlink()
    add(tmp_path / "s", tmp_path / "c.txt", **QUICK)
    assert space.occurrences("river", by="file") == {"a.txt": 2, "b.txt": 2, "c.txt": 2}
    assert space.info()["documents"] == 3


def test_a_later_build_keeps_the_changes_or_starts_afresh(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records(0, 20))))
    space = build(path, out := tmp_path / "s", where="id != 3", dim=8, **QUICK)
    remove(out, "id < 2", **QUICK)
    add(out, texts=["A new w1."], **QUICK)
    build(out=out, window=2, **QUICK)
    assert list(space.occurrences("w1", by="number")) == [2, *range(4, 21)]
    assert_one_message(*run("build", "-o", out, "--keep-case"), "did not keep the paths")
    assert build(path, out, dim=8, **QUICK).info()["documents"] == 20


@pytest.mark.parametrize("archive", ["2", "2-where"])
def test_a_space_of_format_2_grows(tmp_path, archive):
    with zipfile.ZipFile(replay.HERE / "versions" / f"{archive}.zip") as stored:
        stored.extractall(tmp_path)
    for path in (each.parent for each in tmp_path.glob("*/space.json")):
        space = Space.load(path)
        if not space.parts.corpus.has_tokens or not space.parts.corpus.documents.has_text:
            continue
        hits, before = space.concordance("w1"), space.vectors(keys := space.keys[:10])
        add(path, texts=["w1 w2 brandnew"], **QUICK)
        assert space.concordance("w1")[:-1] == hits and space.occurrences("brandnew") == 1
        assert np.vecdot(unit(before), unit(space.vectors(keys))).mean() > 0.9
        assert space.info()["format_version"] == 3 and verify(path).whole


def test_what_is_refused_changes_nothing(grown, tmp_path):
    manifest = (grown / "space.json").read_bytes()
    trial = run("remove", grown, "--where", "id < 12", "--dry-run", status=0).out
    assert trial.startswith("Would remove 12 of 60 documents:\n  #0 0, 1900") and "2 more" in trial
    assert_one_message(*run("remove", grown, "--where", "id >= 0"), "cannot be empty")
    assert_one_message(*run("remove", grown, "--where", "di = 1"), "No document has the field")
    assert_one_message(*run("remove", grown, "--where", ""), "needs a field")
    assert "Nothing was removed" in run("remove", grown, "--where", "id = 999", status=0).err
    assert_one_message(*run("add", grown, tmp_path / "missing.txt"), "no such file")
    assert_one_message(*run("add", tmp_path / "nowhere", grown), "no such space")
    with pytest.raises(PhrasespaceError, match="keeps its settings"):
        add(grown, texts=["a"], window=3)
    with Lock(grown):
        assert_one_message(*run("remove", grown, "--where", "id = 1"), "locked")
        assert_one_message(*run("add", grown, __file__, "--format", "text"), "locked")
    assert (grown / "space.json").read_bytes() == manifest and not (tmp_path / "nowhere").exists()
    clean(grown, text=True)
    assert_one_message(*run("remove", grown, "--where", "id = 1"), "were removed with its text")


def test_an_open_space_answers_whole_while_it_is_replaced(grown):
    space, answers, is_done = Space.load(grown), [], threading.Event()

    def ask(each):
        rows = each.frequencies(["w1", "w2"], by="year")
        return [row["frequency"] for row in rows], len(each.concordance("w1"))

    def keep_asking():
        while not is_done.is_set():
            try:
                answers.extend(ask(each)[0] for each in (space, Space.load(grown)))
            except Exception as error:
                answers.append(error)

    states = [ask(space)[0]]
    (asker := threading.Thread(target=keep_asking)).start()
    try:
        states.append(ask(add(grown, texts=records(60, 70), **QUICK))[0])
        states.append(ask(remove(grown, "id < 9", **QUICK))[0])
        states.append(ask(build(texts=records(0, 40), out=grown, dim=8, **QUICK))[0])
    finally:
        is_done.set()
        asker.join()
    assert [each for each in answers if each not in states] == [] and ask(space)[0] == states[-1]


def test_a_call_whose_files_go_under_it_is_answered_from_the_new_ones(grown, monkeypatch):
    space, real, calls = Space.load(grown), Space._grouped, []

    def replaced_meanwhile(*arguments):
        if not calls:
            calls.append(remove(grown, "id < 30", **QUICK))
        return real(*arguments)

    monkeypatch.setattr(Space, "_grouped", replaced_meanwhile)
    assert space.frequencies("only*")[0]["frequency"] == 30


DYING = """
import os, pathlib, signal, sys
from phrasespace.cli import main

name, rename, replace = sys.argv.pop(1), pathlib.Path.rename, os.replace

def dying(move):
    def moved(path, final):
        done = move(path, final)
        if name in pathlib.Path(final).parts[-2:]:
            os.kill(os.getpid(), signal.SIGKILL)
        return done
    return moved

pathlib.Path.rename, os.replace = dying(rename), dying(replace)
main()
"""


def changes(grown):
    (path := grown.with_name("new.jsonl")).write_text("\n".join(map(json.dumps, records(60, 70))))
    return {
        ("add", grown, path): records(0, 70),
        ("remove", grown, "--where", "id > 9 and id < 20"): records(0, 10) + records(20, 70),
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_after_a_kill_one_state_stands_and_the_same_command_finishes(grown, tmp_path):
    for at, (command, held) in enumerate(changes(grown).items()):
        before = Space.load(grown).info()["documents"]
        for step in ("copy", "matrix", "space.json"):
            arguments = [sys.executable, "-c", DYING, step, *map(str, command), "--jobs", "1"]
            assert subprocess.run(arguments, cwd=builds.ROOT).returncode == -signal.SIGKILL
            assert Space.load(grown).info()["documents"] == (len(held) if "." in step else before)
            assert verify(grown).whole
        run(*command, "--jobs", 1, status=0)
        assert_as_fresh(
            Space.load(grown), build(texts=held, out=tmp_path / f"{at}", dim=64, **QUICK)
        )
        assert len(list(grown.glob("tokenise-*"))) == 1 and not list(grown.rglob(".*"))


def test_a_disk_that_fills_in_every_step_loses_nothing(grown, tmp_path, monkeypatch):
    rename, struck = Path.rename, []

    def rename_or_fail(path, final):
        step = final.relative_to(tmp_path).parts[:3]
        if step[0] == grown.name and (path / "unit.json").exists() and step not in struck:
            struck.append(step)
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, final)

    monkeypatch.setattr(Path, "rename", rename_or_fail)
    for at, (command, held) in enumerate(changes(grown).items()):
        manifest = (grown / "space.json").read_bytes()
        while (ending := run(*command, "--jobs", 1, "--quiet")).status:
            assert_one_message(*ending, "Free some disk")
            assert (grown / "space.json").read_bytes() == manifest
        assert_as_fresh(
            Space.load(grown), build(texts=held, out=tmp_path / f"{at}", dim=64, **QUICK)
        )
    assert {"hash", "copy", "analyse", "matrix"} < {step[-1] for step in struck}
