import json
import logging
from collections import Counter

import pytest

import phrasespace
from corpora.errors import InputError
from corpora.readers.faults import MAX_TEMPLATE_NAMES, ReadReport
from corpora.wikitext import Wiki, clean
from corpora.wikitext.user_rules import read_rules
from tests.corpora.readers.samples import FOOTER, HEADER, page

RULES = "# Mine\r\n\r\nStn, Моя Станция = { Name | 1 }[ ({2})] ''x''\r\nnowrap\t\r\ngap=&nbsp;\r\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_rules_replace_the_built_in_ones_and_stay_text(tmp_path, encoding):
    (path := tmp_path / "rules.txt").write_bytes(RULES.encode(encoding))
    rules = read_rules(path)
    assert read_rules(rules) == rules
    text = "{{моя_Станция|Ely|N}}\n{{stn|name=Rye}}{{nowrap|a}} 4{{gap}}m"
    assert clean(text, Wiki(rules=rules)) == "Ely (N) ''x'' Rye ''x'' 4 m"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("stn {1}", "no equals sign"),
        ("{{stn}} = {1}", "no template's name"),
        ("stn = {1", "do not pair"),
        ("stn = {{1}}", "do not pair"),
        ("stn = {0.__class__}", "no argument"),
        ("stn = {1} {a|1}", "used twice"),
        ("A = {2}", "another rule"),
        ("stn = \x01", "control character"),
        ("stn = " + "a" * 201, "200 characters"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line(line, problem):
    with pytest.raises(InputError, match=f"line 2: .*{problem}"):
        read_rules(["a = {1}", line])


def test_extract_names_what_it_drops_and_takes_rules_and_a_language(tmp_path, caplog):
    (dump := tmp_path / "dump.xml").write_text(HEADER + page("A", "Le 7{{e}} {{gué}}.") + FOOTER)

    def text(**options):
        phrasespace.extract(dump, tmp_path / "out", jobs=1, force=True, **options)
        return json.loads((tmp_path / "out").read_text("utf-8"))["text"]

    with caplog.at_level(logging.INFO, "phrasespace"):
        assert text() == "Le 7."
    assert "most often dropped: gué (1)" in caplog.text
    assert text(language="fr", templates=["gué = passage"]) == "Le 7e passage."


def test_the_count_of_dropped_templates_is_bounded():
    report = ReadReport()
    for number in range(3 * MAX_TEMPLATE_NAMES):
        report.add_dropped_templates(Counter(["tide", f"rare {number}"]))
    report += ReadReport.from_json(report.to_json())
    assert len(report.templates) <= MAX_TEMPLATE_NAMES
    assert f"dropped: tide ({6 * MAX_TEMPLATE_NAMES:,})" in report.notes()[0]
