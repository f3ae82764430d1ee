import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from phrasespace import Space
from tests.commanding import run

ROOT = Path(__file__).resolve().parents[1]
BLOCKS = re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"))
RUN, TEST, *EXAMPLES = (block for block in BLOCKS if block[0] != "console")


def test_ci_runs_both_set_up_commands():
    script = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
    assert RUN[1].strip() in script and TEST[1].strip() in script


@pytest.mark.slow
def test_the_first_command_needs_no_gensim(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.setenv("PHRASESPACE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    run("build", "--dim", "256", "--jobs", "1", status=0)
    summary, notice = capsys.readouterr()
    assert "comes with Python" in notice and "--min-count 5" in notice
    assert "raise" in next(line for line in summary.splitlines() if "exception:" in line)
    space = Space.load("space")
    assert "keyword argument" in space and space.frequency("the") > 2000

    # Its input is still there for a build that must read it again.
    run("build", "--keep-case", "--until", "tokenise", "--jobs", "1", status=0)


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are written for bash")
@pytest.mark.slow
def test_every_example_runs(wikipedia_sample, tmp_path):
    shutil.copy(wikipedia_sample, tmp_path / "enwiki.xml.bz2")
    (tmp_path / "ratings.csv").write_text("film,movie,9\nmoon,earth,6\nacid,war,1\ncity,town,8\n")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, code in EXAMPLES:
        runner = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
        subprocess.run([*runner, code], cwd=tmp_path, env={**os.environ, "PATH": path}, check=True)
    made = {"wiki", "paper", "vectors.txt", "prose.jsonl"}
    assert made <= {path.name for path in tmp_path.iterdir()}


@pytest.mark.slow
def test_the_walk_through_the_speeches(tmp_path, monkeypatch, capsys):
    rng = random.Random(0)
    words = ["cold war", "water power", "power", "free trade", "economic crisis", "peace"]
    words += [f"w{i}" for i in range(60)]
    with open(tmp_path / "speeches.jsonl", "w", encoding="utf-8") as file:
        for year in range(1890, 1920):
            text = " ".join(f"The {' '.join(rng.choices(words, k=8))}." for _ in range(40))
            print(json.dumps({"year": year, "party": "AB"[year % 2], "text": text}), file=file)
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "speeches.md").read_text(encoding="utf-8")
    for command in re.findall(r"(?m)^phrasespace (.*)", page):
        assert run(*shlex.split(command)).status == 0, command
        assert capsys.readouterr().out or " -o " in command, command
    assert "power" in (tmp_path / "power.svg").read_text(encoding="utf-8")
    assert "cold war" in (tmp_path / "phrases.csv").read_text(encoding="utf-8-sig")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor in {re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings}, name
