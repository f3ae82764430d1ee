"""`phrasespace similarity`: one score for two texts, and on request what it rests on."""

import argparse
import json
from dataclasses import asdict

from pipeline.commands.composing.arguments import add_method, add_space, method_options
from pipeline.console import say, show
from vectors.composition import Segment, default_method, explain, similarities
from vectors.opening import open_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_space(parser)
    parser.add_argument("texts", nargs=2, metavar="TEXT", help="a word, phrase or sentence")
    parser.add_argument(
        "--explain", action="store_true", help="list the segments, skipped words and frequencies"
    )
    parser.add_argument("--json", action="store_true", help="print the score and segments as JSON")
    add_method(parser)


def run(arguments: argparse.Namespace) -> None:
    rows = open_rows(arguments.space)
    method, options = arguments.method or default_method(rows), method_options(arguments)
    score = float(similarities(rows, [tuple(arguments.texts)], method, **options)[0])
    explained = [(text, explain(rows, text, method, **options)) for text in arguments.texts]
    if arguments.json:
        texts = [{"text": text, "segments": list(map(asdict, parts))} for text, parts in explained]
        show(json.dumps({"similarity": score, "method": method, "texts": texts}, indent=2))
        return
    show(f"{score:.4f}")
    if arguments.explain:
        show(f"method: {method}")
    for text, segments in explained:
        if arguments.explain:
            _print_segments(text, segments)
        if score == 0 and not any(each.used and each.has_vector for each in segments):
            say(f"{method} knows no word that it can use in {text[:60]!r}.")


def _print_segments(text: str, segments: list[Segment]) -> None:
    width = max(len("segment"), *(len(each.key) for each in segments), 0)
    show(f"\n{text}\n  {'segment':<{width}}  {'frequency':>11}")
    for each in segments:
        frequency = "-" if each.frequency is None else f"{each.frequency:,}"
        show(f"  {each.key:<{width}}  {frequency:>11}  {_use(each)}".rstrip())


def _use(segment: Segment) -> str:
    if segment.used:
        return "" if segment.has_vector else "no vector: matched by its letters"
    if segment.stop_word:
        return "skipped: stop word"
    return "skipped: too rare for a vector" if segment.frequency else "skipped: unknown"
