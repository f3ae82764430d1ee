"""The API, the files that the page saves, and the guards."""

import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from phrasespace import Space, add
from phrasespace.output import plain
from phrasespace.web.api import METHODS
from phrasespace.web.panels import PANELS
from tests.commanding import assert_one_message, run
from tests.pipeline import builds

pytestmark = pytest.mark.slow

CALLS = {
    "info": ({}, ()),
    "methods_paragraph": ({}, ()),
    "groupings": ({}, ()),
    "groups": ({"by": "party"}, ("party",)),
    "document": ({"number": 3}, (3,)),
    "keywords": ({"where": "year < 1930", "k": "all"}, ("year < 1930", None)),
    "phrases": ({"sort": "pmi", "k": 3}, ("pmi", 3)),
    "analogy": ({"a": "rivera", "b": "riverb", "c": "moneya"}, ("rivera", "riverb", "moneya")),
    "estimate": ({"pairs": ["rivera,bank"], "by": "party"}, ([("rivera", "bank")], "party")),
    "similarity": ({"left": "rivera bank", "right": "moneya"}, ("rivera bank", "moneya")),
    "similarities": ({"pairs": ["rivera,bank", "bank,"]}, ([("rivera", "bank"), ("bank", "")],)),
    "occurrences": ({"query": "river* bank", "by": "year:20"}, ("river* bank", "year:20")),
    "concordance": ({"query": "tariff"}, ("tariff",)),
    "uses": ({"query": "bank", "groups": 2, "k": 2}, ("bank", 2, 2)),
    "collocates": ({"query": "bank", "window": 2}, ("bank", 2)),
    "neighbours": ({"query": "rivera", "k": 3}, ("rivera", 3)),
    "explain": ({"query": "the bank"}, ("the bank",)),
    "segment": ({"query": "the bank rivera"}, ("the bank rivera",)),
    "frequency": ({"query": "bank"}, ("bank",)),
    "label": ({"key": "the"}, ("the",)),
    "vector": ({"query": "bank"}, ("bank",)),
    "vectors": ({"query": ["bank", "rivera"]}, (["bank", "rivera"],)),
    "top_contexts": ({"query": "bank"}, ("bank",)),
    "retrieve": ({"query": "tariff", "k": 2}, ("tariff", 2)),
    "search": ({"query": "bank", "texts": ["rivera", "a bank"]}, ("bank", ["rivera", "a bank"])),
    "compositionality": ({"query": "bank rivera"}, (["bank rivera"],)),
    "phrase_vectors": ({"query": "bank rivera"}, (["bank rivera"],)),
    "axis": (
        {"query": "bank", "poles": ["rivera,riverb", "moneya"]},
        (["bank"], [["rivera", "riverb"], ["moneya"]]),
    ),
    "frequencies": ({"query": ["bank", "money*"], "by": "party"}, (["bank", "money*"], "party")),
    "compose": ({"query": "the bank"}, ("the bank",)),
}


def test_the_api_gives_what_the_methods_do(server):
    space = Space.load(server.path)
    assert set(METHODS) == {*CALLS, "compare"}
    for name, (given, arguments) in CALLS.items():
        expected = json.loads(json.dumps(plain(getattr(space, name)(*arguments))))
        assert server.api(name, **given) == expected != [], name
    assert server.api("compare", by="year:30") == space.compare(by="year:30")
    (best,) = server.api("retrieve", query="tariff", k=1, passages="true", where="year > 1945")
    assert (
        best["document"]["year"] == 1950 and best["passage"][slice(*best["marks"][0])] == "tariff"
    )


@pytest.mark.parametrize(
    ("path", "given", "status", "said"),
    [
        ("api/export", {"path": "x.txt"}, 404, "The methods are"),
        ("api/load", {}, 404, "The methods are"),
        ("api/compare", {"other": "."}, 400, "no parameter 'other'"),
        ("api/keywords", {"against": "."}, 400, "no parameter 'against'"),
        ("api/frequencies", {"plot": "x.png"}, 400, "no parameter 'plot'"),
        ("api/neighbours", {}, 400, "needs query="),
        ("api/neighbours", {"query": "bank", "k": "ten"}, 400, "whole number"),
        ("api/neighbours", {"query": "bank", "k": 10**6}, 400, "10,000"),
        ("api/vector", {"query": "bamk"}, 404, "Did you mean 'bank'"),
        ("api/concordance", {"query": "wom?n"}, 400, "character 4"),
        ("api/estimate", {"pairs": "one"}, 400, "two strings"),
        ("api/document", {"number": 60}, 400, "No document"),
        ("api/occurrences", {"query": "a" * 17_000}, 414, "16,000 bytes"),
        ("static/%2e%2e%2fapp.py", {}, 404, "nothing"),
        ("save/hits.exe", {}, 404, "nothing"),
        ("space.json", {}, 404, "nothing"),
    ],
)
def test_a_bad_request_gets_one_message(server, path, given, status, said):
    found, _, body = server.get(path, **given)
    assert found == status and said in body.decode()


def test_no_panel_or_page_fails_on_odd_values(server):
    odd = ["", "*", "-1", "0", "\0", "a|", "bank", "year", "number:0", "((", "9" * 30, "number = 1"]
    names = ["query", "where", "by", "left", "right", "number", "page", "sort", "sample", "context"]
    paths = [*(f"panel/{it}" for it in PANELS), "word", "concordance", "compare", "search", "texts"]
    for path in paths:
        for turn in range(6):
            given = {
                name: odd[hash((len(path), at, turn)) % len(odd)]
                for at, name in enumerate(names)
                if (at + turn) % 3 == 0
            }
            assert server.get(path, **{"query": "bank", **given})[0] in (200, 400), (path, given)


def test_only_this_machine_and_this_site_may_ask(server):
    for host, status in {
        "localhost:9": 200,
        "[::1]": 200,
        "rebound.test": 400,
        "localhost.test:1": 400,
    }.items():
        assert server.get("api/info", {"Host": host})[0] == status
    assert server.get("api/info", {"Sec-Fetch-Site": "cross-site"})[0] == 403
    assert server.get("api/info", method="POST")[0] == 405
    policy = server.get("")[1]["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    port = server.address.split(":")[2].strip("/")
    assert_one_message(*run("serve", server.path, "--port", port), "another --port")


def test_tables_and_pictures_are_saved(server):
    hits = Space.load(server.path).concordance("tariff")
    for ending, read in {"csv": pd.read_csv, "xlsx": pd.read_excel}.items():
        table = read(io.BytesIO(server.get(f"save/hits.{ending}", query="tariff")[2]))
        assert table["year"].tolist() == [hit.document["year"] for hit in hits]
        assert table["left"][0] == "'" * (ending == "csv") + hits[0].left
    assert b"<svg" in server.get("save/frequency.svg", query="bank", by="year:10")[2]


def test_many_clients_get_the_answers_of_one_and_nothing_is_written(server):
    before = builds.stamps(server.path, "**/*")
    given = {"query": "bank", "by": "year:30", "left": "rivera", "right": "moneya bank"}
    alone = {name: server.get(f"panel/{name}", **given)[2] for name in PANELS}
    assert not any(b'class="error"' in body for body in alone.values())
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda name: server.get(f"panel/{name}", **given)[2], [*PANELS] * 3)
    assert list(found) == [*alone.values()] * 3 and builds.stamps(server.path, "**/*") == before


def test_it_shows_the_new_state_after_an_add(server, serve, tmp_path):
    with serve(shutil.copytree(server.path, tmp_path / "space")) as own:
        assert own.api("occurrences", query="brandnew") == 0
        add(own.path, texts=["A brandnew bank."], jobs=1, quiet=True)
        assert own.api("occurrences", query="brandnew") == 1 and b">61<" in own.get("")[2]
