"""Errors that a user can mend. The command line prints them without a traceback."""

import os

AnyPath = str | os.PathLike[str]


class PhrasespaceError(Exception):
    """The message says what is wrong, where, and what to do about it."""


class InputError(PhrasespaceError, ValueError):
    """A file, a text or a setting that cannot be used."""


class MissingFileError(InputError, FileNotFoundError):
    """A path that names nothing."""


class DamagedError(InputError):
    """A file of a space that is not as it was written. The arguments are its path and the cause."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} is damaged ({self.args[1]}). Run `phrasespace verify` on the space: "
            "it finds all damage, and says how to mend it."
        )


class UnknownKeyError(PhrasespaceError, KeyError):
    """A word or phrase that has no vector."""

    def __str__(self) -> str:
        # KeyError would show the message in quotes.
        return str(self.args[0])
