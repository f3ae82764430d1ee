"""Files as people have them, each with what its owner would expect of the space."""

import base64
import json
import re
from pathlib import Path

import pytest

from phrasespace import PhrasespaceError, build, extract

pytestmark = pytest.mark.slow

CASES = {
    case["id"]: case
    for name in ("file_cases.jsonl", "spec_cases.jsonl")
    for case in map(json.loads, Path(__file__).with_name(name).read_bytes().splitlines())
}
SMALL = {"min_count": 1, "skip_top": 0, "max_n": 1, "dim": 2}
READING = ("format", "text_fields", "lines", "encoding", "pretokenised", "language")
RUNNING = {"jobs": 1, "quiet": True}


def answer(check, space, case, folder):
    """What the space gives, and what the check wants."""
    match check:
        case {"occurrences": query, "by": field, "is": wanted}:
            counts = space.occurrences(query, by=field)
            return {str(value): count for value, count in counts.items() if count}, wanted
        case {"occurrences": query, "is": wanted}:
            return space.occurrences(query), wanted
        case {"documents": wanted} | {"sentences": wanted}:
            if where := check.get("where"):
                space = build(source=folder / "space", out=folder / "part", where=where, **RUNNING)
            return space.info()["documents" if "documents" in check else "sentences"], wanted
        case {"text_has": part} | {"text_lacks": part}:
            reading = {k: v for k, v in case.get("options", {}).items() if k in READING}
            source, out = folder / "in" / case.get("input", ""), folder / "text.jsonl"
            extract(source, out, force=True, **reading, **RUNNING)
            texts = (json.loads(line)["text"] for line in out.read_bytes().splitlines())
            return part in " ".join(" ".join(texts).split()), "text_has" in check
        case {"found": query, "with_field": field, "is": wanted}:
            return str(space.concordance(query, k=1)[0].document.get(field)), str(wanted)
        case {"retrieve": query, "first": wanted}:
            return space.retrieve(query, k=1)[0].document["number"], wanted
    return space.similarity(*check["similarity"]) < check["below"], True


@pytest.mark.parametrize("name", CASES)
def test_a_file_gives_what_its_owner_expects(name, tmp_path):
    case = CASES[name]
    for path, body in case["files"].items():
        (file := tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(
            body.encode() if isinstance(body, str) else base64.b64decode(body["base64"])
        )
    options = {**SMALL, **RUNNING, **case.get("options", {})}
    try:
        space = build(tmp_path / "in" / case.get("input", ""), tmp_path / "space", **options)
    except PhrasespaceError as error:
        assert re.search(case.get("or_refused", "(?!)"), str(error), re.IGNORECASE), error
        return
    for check in case["checks"]:
        found, wanted = answer(check, space, case, tmp_path)
        assert found == wanted, (case["why"], check)
