"""`phrasespace build`."""

from phrasespace.commands import Command
from pipeline.launcher import add_build_arguments, build_from

COMMANDS = {"build": Command(add_build_arguments, build_from)}
