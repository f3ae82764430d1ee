"""What the commands that list keys with scores have in common."""

import argparse
import json
from collections.abc import Sequence

from corpora.printable import one_line
from pipeline.console import show


def add_listing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-k", "--top", type=int, default=10, help="how many to list (default: 10)")
    parser.add_argument("--json", action="store_true", help="print JSON: [[key, score], ...]")


def print_listing(scored: Sequence[tuple[str, float]], as_json: bool) -> None:
    if as_json:
        show(json.dumps(scored, ensure_ascii=False))
        return
    scored = [(one_line(key), score) for key, score in scored]
    width = max((len(key) for key, _ in scored), default=0)
    for key, score in scored:
        show(f"{key:<{width}}  {score if isinstance(score, int) else format(score, '#.4g')}")
