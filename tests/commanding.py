"""The one way in which tests run a command."""

import contextlib
import io
import sys

from phrasespace.cli import main


class Outcome(tuple):
    """The exit status and all that was said. `out` and `err` are the two streams apart."""

    def __new__(cls, status, out, err):
        outcome = super().__new__(cls, (status, out + err))
        outcome.status, outcome.out, outcome.err = status, out, err
        return outcome


def run(*arguments, status=None):
    """With a `status`, it must end so."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        ended = main([str(argument) for argument in arguments])
    # Passed on, for pytest to show when a test fails.
    sys.stdout.write(out.getvalue())
    sys.stderr.write(err.getvalue())
    assert status in (None, ended), out.getvalue() + err.getvalue()
    return Outcome(ended, out.getvalue(), err.getvalue())


def assert_one_message(code, said, *parts):
    assert code == 1 and said.count("error:") == 1 and "Traceback" not in said, said
    assert all(str(part) in said for part in parts), said
