"""Measure the wikitext cleaner: its speed on a dump, and its growth on hostile pages.

python scripts/benchmarking/cleaner.py [DUMP]

Exits with 1 if the time for some kind of page grows faster than its size.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import iterparse

from tabulate import tabulate

from corpora.errors import InputError
from corpora.files.read import open_binary
from corpora.wikitext import Wiki, clean

# MediaWiki refuses to save a larger page.
LARGEST_PAGE = 2 * 1024 * 1024
SIZES = (LARGEST_PAGE // 10, LARGEST_PAGE, LARGEST_PAGE * 10)
# For ten times the size, linear time gives 10 and quadratic time 100. Caches blur the 10.
MAX_GROWTH = 25
LEFT_OVERS = ("{{", "}}", "[[", "]]", "{|", "<ref", "&nbsp;")

REPEATED = [
    "{{a|", "{{a|b\n\nc ", "{{nowrap|a\n", "{", "}}", "[[a ", "[[a|", "[[File:a|", "[[File:a\n",
    "[", "[http://a ", "{|\n", "{|\n\na\n\n", "<table>", "<ref>", "<ref>a\n\n", "<ref name=a ",
    "<!--", "<!--\n\n", "<nowiki>", "<math>\n\n", "<b ", "<", "'", "'''s ", "''a ", "=", "==a==\n",
    "__a", "&a", "&amp;", "({{a}},", "{{convert|1|km}}", " ", "\n", ":",
    "a {{b|c}} ", "{{b|c}}", ":\n{{b}}", "-{", "-{zh:a;", "[[a:b|",
]  # fmt: skip
NESTED = [
    ("{{a|", "}}"), ("{{nowrap|a ", "}}"), ("{{{", "}}}"), ("[[a|", "]]"), ("[[File:a|", "]]"),
    ("{|\n", "|}\n"), ("<table>", "</table>"), ("<div>", "</div>"), ("<ref>", "</ref>"),
    ("({{a}}", ")"), ("a {{b|", "}}"), ("-{", "}-"),
]  # fmt: skip


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def hostile_page(opening: str, closing: str, size: int) -> str:
    count = size // len(opening + closing)
    return opening * count + closing * count


def best_time(page: str) -> float:
    # Small pages are repeated, as some clocks tick only every 16 ms.
    repeats = max(1, LARGEST_PAGE // len(page))
    runs = (seconds(lambda: [clean(page) for _ in range(repeats)]) for _ in range(2))
    return min(runs) / repeats


def measure_growth() -> bool:
    worst, rows = 0.0, []
    for opening, closing in [*((text, "") for text in REPEATED), *NESTED]:
        times = [best_time(hostile_page(opening, closing, size)) for size in SIZES]
        growth = times[-1] / max(times[-2], 1e-3)
        worst = max(worst, growth)
        name = f"{opening!r} {closing!r}" if closing else repr(opening)
        rows.append([name, *times, growth])
    header = ["CPU seconds", *(f"{size / 2**20:.1f} MiB" for size in SIZES), "growth"]
    print(tabulate(rows, header, "plain", floatfmt=["", *[".4f"] * len(SIZES), ".1f"]))
    print(f"Ten times the largest page takes at most {worst:.1f} times as long.")
    return worst <= MAX_GROWTH


def read_wikitext(dump: str) -> Iterator[str]:
    with open_binary(dump) as stream:
        for _, element in iterparse(stream):
            if element.tag.rpartition("}")[2] == "text":
                yield element.text or ""
            element.clear()


def measure_dump(dump: str, wiki: Wiki) -> None:
    pages = size = marked = 0
    taken = 0.0
    for wikitext in read_wikitext(dump):
        start = time.process_time()
        prose = clean(wikitext, wiki)
        taken += time.process_time() - start
        pages, size = pages + 1, size + len(wikitext.encode())
        marked += any(mark in prose for mark in LEFT_OVERS)
    print(f"{pages:,} pages, {size / 1e6:.0f} MB of wikitext: {taken:.2f} CPU seconds")
    print(f"{marked} pages ({marked / max(pages, 1):.2%}) keep any of {' '.join(LEFT_OVERS)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("dump", nargs="?", help="measure this XML dump, not hostile pages")
    parser.add_argument("--language", default="en", help="the dump's language")
    arguments = parser.parse_args()
    print(f"Start-up, with any compilation: {seconds(lambda: clean('')):.2f} CPU seconds")
    if arguments.dump is None:
        return 0 if measure_growth() else 1
    try:
        measure_dump(arguments.dump, Wiki(arguments.language))
    except InputError as error:
        parser.exit(1, f"{error}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
