"""The `phrasespace` command. Each sub-command is imported only when it is run."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from corpora.version import __version__

# Under their headings: each one's module in `phrasespace.commands`, and what it does.
HEADINGS = {
    "Build a space": {
        "build": ("build", "build a space from a corpus"),
        "add": ("build", "add documents, or another space, and keep the coordinates"),
        "remove": ("build", "erase documents from a space"),
        "extract": ("extract", "write a corpus's clean prose as JSON lines"),
        "info": ("explore", "describe a space"),
        "status": ("upkeep", "show how far a build has come"),
        "verify": ("upkeep", "check a space's files against their checksums"),
        "clean": ("upkeep", "free the disk, or take the text out of a space"),
    },
    "Ask the corpus": {
        "serve": ("serve", "look at a space in the browser"),
        "concordance": ("concordance", "show a word, phrase or pattern in its sentences"),
        "occurrences": ("counts", "count a word, phrase or pattern, in all or by a field"),
        "frequencies": ("counts", "list the words, or follow some by group, with intervals"),
        "collocates": ("counts", "list the words that tend to stand near a query"),
        "keywords": ("counts", "list the words that mark some documents against the rest"),
        "phrases": ("phrases", "rank the corpus's collocations and idioms"),
        "retrieve": ("retrieve", "search the documents, by words and by meaning"),
    },
    "Explore meanings": {
        "neighbours": ("explore", "list the nearest words or n-grams"),
        "contexts": ("explore", "list the strongest contexts of a word or n-gram"),
        "analogy": ("explore", "solve A is to B as C is to what"),
        "map": ("explore", "draw chosen words in two dimensions"),
        "axis": ("compare", "place words between two poles, with intervals"),
        "compare": ("compare", "find the words whose use differs between groups, or two spaces"),
    },
    "Use it on your own texts": {
        "similarity": ("compose", "compare two texts"),
        "compose": ("compose", "turn a file of sentences into vectors, or of pairs into scores"),
        "search": ("compose", "find the nearest texts in your own collection"),
        "norms": ("compose", "add frequencies and similarities to a table of stimuli"),
        "export": ("explore", "write vectors in another tool's format"),
    },
    "Evaluate": {
        "evaluate": ("evaluate", "score spaces against human judgements"),
        "fetch-data": ("evaluate", "download the evaluation sets"),
        "baseline": ("evaluate", "train skip-gram, GloVe or another model on a space's tokens"),
        "reproduce": ("evaluate", "write the report that sets our figures beside the papers'"),
    },
}
COMMANDS = {name: about for group in HEADINGS.values() for name, about in group.items()}


def main(arguments: Sequence[str] | None = None) -> int:
    name, *rest = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name not in COMMANDS:
        _front_parser().parse_args([name])
    # Late, so that --help need not wait for it.
    from pipeline.console import guarded

    return guarded(lambda: _run(name, rest))


def _front_parser() -> argparse.ArgumentParser:
    listed = (
        f"{heading}:\n" + "".join(f"  {name:<13}{about}\n" for name, (_, about) in group.items())
        for heading, group in HEADINGS.items()
    )
    parser = argparse.ArgumentParser(
        prog="phrasespace",
        usage="%(prog)s COMMAND ...",
        description="From a corpus to vectors for words, phrases and sentences.\n\n"
        + "\n".join(listed),
        epilog="`phrasespace COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"phrasespace {__version__}")
    parser.add_argument("COMMAND", choices=COMMANDS, help=argparse.SUPPRESS)
    return parser


def _run(name: str, arguments: Sequence[str]) -> int | None:
    module, about = COMMANDS[name]
    parser = argparse.ArgumentParser(
        f"phrasespace {name}", description=f"{about[0].upper()}{about[1:]}."
    )
    command = importlib.import_module(f"phrasespace.commands.{module}").COMMANDS[name]
    command.add_arguments(parser)
    return command.run(parser.parse_intermixed_args(arguments))
