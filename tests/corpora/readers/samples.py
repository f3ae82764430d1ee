"""The same articles in every format, and a reader for whole inputs."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
from html import escape

import msgspec
import openpyxl
import zstandard

from corpora.readers.faults import ReadReport
from corpora.readers.inputs import ReadOptions, find_inputs, folders_within
from corpora.readers.shard_plan import plan_shards
from corpora.readers.shard_reader import read_shard
from corpora.readers.shards import Shard

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" xml:lang="en">
  <siteinfo>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
    </namespaces>
  </siteinfo>
"""
FOOTER = "</mediawiki>\n"
PACKERS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstandard.ZstdCompressor(write_checksum=True).compress,
}


def articles(count, seed=0):
    """(title, paragraphs) pairs."""
    rng = random.Random(seed)
    words = ["café", "R&D", '"so"', "yes,", "Zürich", "日本"] + [f"w{n}" for n in range(500)]

    def paragraph():
        return " ".join(["The", *rng.choices(words, k=rng.randint(3, 60)), "ends."])

    return [
        (f'Title "{n}" & co', [paragraph() for _ in range(rng.randint(1, 4))]) for n in range(count)
    ]


def paragraphs_of(pairs):
    return [paragraph for _, paragraphs in pairs for paragraph in paragraphs]


def revision(text, extra=""):
    return f"<revision>{extra}\n<text>{escape(text)}</text>\n</revision>\n"


def page(title, text, extra="<ns>0</ns>"):
    return f"  <page>\n<title>{escape(title)}</title>{extra}\n{revision(text)}  </page>\n"


def pages(pairs):
    return "".join(page(title, "\n\n".join(paragraphs)) for title, paragraphs in pairs)


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def records(pairs):
    return [{"title": title, "text": "\n".join(paragraphs)} for title, paragraphs in pairs]


def table(pairs, delimiter):
    text = io.StringIO()
    rows = [(n, record["title"], record["text"]) for n, record in enumerate(records(pairs))]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        [("id", "Title", "TEXT"), *rows]
    )
    return text.getvalue()


def conllu(pairs):
    return "".join(
        "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(line.split(), 1)) + "\n"
        for line in paragraphs_of(pairs)
    )


WRITERS = {
    "xml": lambda pairs: HEADER + pages(pairs) + FOOTER,
    "json-lines": lambda pairs: json_lines(records(pairs)),
    "json": lambda pairs: json.dumps(records(pairs), indent=1),
    "csv": lambda pairs: table(pairs, ","),
    "semicolons": lambda pairs: table(pairs, ";"),
    "tsv": lambda pairs: table(pairs, "\t"),
    "text": lambda pairs: "\n".join(paragraphs_of(pairs)),
    "conllu": conllu,
    "docs": lambda pairs: "".join(
        f'<doc id="1" url="u" title="{r["title"]}">\n{r["title"]}\n\n'
        f"{escape(r['text'], False)}\n</doc>\n"
        for r in records(pairs)
    ),
    "wikiextractor-json": lambda pairs: json_lines(
        {"id": "1", "revid": "2", "url": "u", **r, "text": escape(r["text"], False)}
        for r in records(pairs)
    ),
    "cirrus": lambda pairs: json_lines(
        line for r in records(pairs) for line in ({"index": {"_id": "1"}}, {"namespace": 0, **r})
    ),
}


class Read:
    """All that reading some inputs gives. The plan and the reports pass through JSON."""

    def __init__(self, scratch, *patterns, **options):
        options = ReadOptions(**options)
        paths = find_inputs(patterns)
        folders = folders_within(patterns, paths)
        self.plan = plan_shards(paths, options, scratch / "new", folders=folders)
        if (scratch / "new").exists():
            (scratch / "new").rename(scratch / "renamed")
        self.documents, self.report = [], ReadReport()
        stored = json.dumps(msgspec.to_builtins(self.plan.shards))
        for shard in msgspec.convert(json.loads(stored), list[Shard]):
            report = ReadReport()
            self.documents += read_shard(shard, options, scratch / "renamed", report)
            self.report += ReadReport.from_json(json.loads(json.dumps(report.to_json())))
        self.titles = [document.title for document in self.documents]
        lines = (line for document in self.documents for line in document.text.split("\n"))
        self.paragraphs = [line for line in lines if line.strip()]


def workbook(sheets, open_sheet=0):
    """An xlsx file's bytes. A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, format = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(number, column, value)
                written.number_format = format or written.number_format
    book.active = open_sheet
    book.save(file := io.BytesIO())
    return file.getvalue()
