"""The `phrasespace` commands. They parse, call the library, and print."""

import argparse
from collections.abc import Callable
from typing import NamedTuple


class Command(NamedTuple):
    add_arguments: Callable[[argparse.ArgumentParser], None]
    run: Callable[[argparse.Namespace], int | None]
