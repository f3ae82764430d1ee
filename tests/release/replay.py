"""Put a recorded question to today's code, and compare its answer with the release's.

The tests of this folder use the public interface alone, so that no refactoring has to touch them.
"""

import csv
import io
import json
import zipfile
from pathlib import Path

import numpy as np

from tests.commanding import run

HERE = Path(__file__).resolve().parent
ARCHIVE = HERE / "2c2496a.zip"
INTERFACE = HERE / "2c2496a.json"
TOLERANCE = 2e-5


def recorded(name):
    with zipfile.ZipFile(ARCHIVE) as archive:
        return json.loads(archive.read(f"{name}.json"))


def interface(part):
    return json.loads(INTERFACE.read_bytes())[part]


def plain(value):
    """As JSON holds it. An array keeps its type."""
    if hasattr(value, "toarray"):
        return {"sparse": value.format, **plain(value.toarray())}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value.tolist()
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.name, "array": value.tolist()}
    if hasattr(value, "items"):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value


def ask(space, member, arguments, keywords):
    found = getattr(space, member)
    return plain(found(*arguments, **keywords) if callable(found) else found)


def assert_answers(space, questions):
    assert questions
    for member, arguments, keywords, then in questions:
        now, place = ask(space, member, arguments, keywords), f"{member} {arguments} {keywords}"
        assert_same(now, then, place)


def assert_same(now, then, place=""):
    """Equal but for rounding. A dict may have gained keys."""
    if isinstance(then, dict) and "array" in then:
        assert (now["dtype"], now.get("sparse")) == (then["dtype"], then.get("sparse")), place
        assert_rows_close(now["array"], then["array"], place)
    elif isinstance(then, dict):
        assert not then.keys() - now.keys(), f"{place}: lost {then.keys() - now.keys()}"
        for key in then:
            assert_same(now[key], then[key], f"{place}/{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), f"{place}: {now} was {then}"
        for new, old in zip(now, then, strict=True):
            assert_same(new, old, place)
    elif isinstance(then, float):
        assert abs(now - then) <= TOLERANCE * max(1, abs(then)), f"{place}: {now} was {then}"
    else:
        assert now == then, f"{place}: {now!r} was {then!r}"


def assert_rows_close(now, then, place=""):
    now, then = np.asarray(now), np.asarray(then)
    assert now.shape == then.shape, f"{place}: the shape {now.shape} was {then.shape}"
    allowed = 0 if then.dtype.kind == "i" else TOLERANCE * np.linalg.norm(then, axis=-1)
    gaps = np.linalg.norm(now - then, axis=-1)
    assert np.all(gaps <= allowed), f"{place}: off by {gaps.max()}"


def result_of(arguments):
    """What a command prints or writes, as data."""
    text = run(*arguments, status=0).out
    if "-o" in arguments:
        path = Path(arguments[arguments.index("-o") + 1])
        if path.suffix == ".npy":
            return plain(np.load(path))
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix == ".csv":
            rows = csv.DictReader(io.StringIO(text))
            return [{name: _cell(name, cell) for name, cell in row.items()} for row in rows]
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in text.splitlines()]
    return json.loads(text)


def _cell(column, text):
    if column.endswith("_note"):
        return bool(text)  # its wording is free
    try:
        return float(text)
    except ValueError:
        return text


def key_paths(value, above=""):
    """Such as `/results/[]/spearman`."""
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, f"{above}/[]")}
    if isinstance(value, dict):
        below = (key_paths(each, f"{above}/{key}") for key, each in value.items())
        return {f"{above}/{key}" for key in value}.union(*below)
    return set()


def as_toml(settings):
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())


def stage_folders(space):
    return sorted(path.parent.name for path in Path(space).glob("*/stage.json"))
