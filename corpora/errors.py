"""Errors that a user can mend. The command line prints them without a traceback."""


class PhrasespaceError(Exception):
    """The message says what is wrong, where, and what to do about it."""


class InputError(PhrasespaceError, ValueError):
    """A file, a text or a setting that cannot be used."""


class MissingFileError(InputError, FileNotFoundError):
    """A path that names nothing."""


class UnknownKeyError(PhrasespaceError, KeyError):
    """A word or phrase that has no vector."""

    def __str__(self) -> str:
        # KeyError would show the message in quotes.
        return str(self.args[0])
