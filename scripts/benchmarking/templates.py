"""Count the sentences of a dump that lose words to a template, and list the templates.

python scripts/benchmarking/templates.py DUMP...

Each file is named after its language, as in fr.xml.bz2.
It cleans each page once for each template, so it is for samples. It knows nothing of the
cleaner's rules: a template gave nothing if the prose is the same without it.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from corpora.files.read import open_binary
from corpora.wikitext import Wiki, clean

# Model-labelled, from the calls that the ten sample dumps drop. Any other name counts as a loss.
WORDLESS = re.compile(
    # Notes, citations and their numbers
    r"sfn|r|note|,|isbn|bnf|wayback|enlink"
    # Maintenance tags
    r"|actualizar|référence insuffisante|要出典|bron\?|carece de fontes|нет аи|чињеница|мртва веза"
    # Flags, labels of a link's language, and layout
    r"|bandera|flagicon|флаг.*|.. icon|ref-..|de|mul|clear|'"
    # Pronunciations
    r"|ipa(-..)?|msapi|audio|prononciation"
)
_MARK = "\ue000word"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-zа-я\d])|(?<=[。！？])|\n")


def outermost_calls(page: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for brace in re.finditer(r"\{\{|\}\}", page):
        if brace[0] == "{{":
            start, depth = start if depth else brace.start(), depth + 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, brace.end()


def marked_prose(page: str, wiki: Wiki, names: Counter[str]) -> str:
    """The page's prose, with a mark for each template in running text that lost its words."""
    prose, calls, lost = clean(page, wiki), list(outermost_calls(page)), []
    bare = page
    for start, end in calls:
        bare = bare[:start] + " " * (end - start) + bare[end:]
    for start, end in calls:
        name = re.split(r"[|:}]", page[start + 2 : end])[0].strip().lower()
        line = bare[:start].rpartition("\n")[2] + bare[end:].partition("\n")[0]
        if WORDLESS.fullmatch(name) or not re.search(r"\w", line):
            continue
        without, marked = (clean(page[:start] + x + page[end:], wiki) for x in ("<ref/>", _MARK))
        if without == prose and _MARK in marked:
            names[name] += 1
            lost.append((start, end))
    for start, end in reversed(lost):
        page = page[:start] + _MARK + page[end:]
    return clean(page, wiki)


def measure(dump: str) -> None:
    with open_binary(dump) as stream:
        root = ElementTree.parse(stream).getroot()
    wiki = Wiki(Path(dump).name.partition(".")[0])
    names: Counter[str] = Counter()
    pages = (marked_prose(text.text or "", wiki, names) for text in root.iterfind(".//{*}text"))
    sentences = [part for page in pages for part in _SENTENCE_END.split(page) if part.strip()]
    holed = sum(_MARK in sentence for sentence in sentences)
    share = holed / max(len(sentences), 1)
    print(
        f"{wiki.language}: {holed} of {len(sentences):,} ({share:.1%})", dict(names.most_common())
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("dumps", nargs="+", metavar="DUMP")
    for dump in parser.parse_args().dumps:
        measure(dump)
