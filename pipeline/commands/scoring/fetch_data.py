"""`phrasespace fetch-data`: download the evaluation sets ahead of time."""

import argparse
from pathlib import Path

from corpora import datasets
from pipeline.commands.scoring.evaluate import comma_list
from pipeline.console import say, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", metavar="DIR", help="to give to --data later (default: your cache)")
    add("--datasets", type=comma_list, metavar="A,B", help="sets or groups (default: every set)")
    add("--list", action="store_true", help="show the sets, their credits and licences, and stop")
    add("--force", action="store_true", help="replace files that differ from the published ones")


def run(arguments: argparse.Namespace) -> None:
    names = datasets.expand(*(arguments.datasets or datasets.DATASETS))
    if arguments.list:
        _list(names)
        return
    folder = Path(arguments.folder) if arguments.folder else datasets.cache_folder()
    count = datasets.fetch(names, folder, say, arguments.force or not arguments.folder)
    say(f"Sets in {folder}, checked by SHA-256: {len(names)}. Files downloaded now: {count}.")


def _list(names: list[str]) -> None:
    width = max(map(len, names))
    for dataset in (datasets.DATASETS[name] for name in names):
        show(f"{dataset.name:{width}}  {dataset.kind:9}  {dataset.credit} ({dataset.licence})")
    show("\nGroups:")
    for group, members in datasets.GROUPS.items():
        show(f"{group:9}  {', '.join(members)}")
