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
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        ended = main([str(argument) for argument in arguments])
    said, warned = (stream.buffer.getvalue().decode() for stream in (out, err))
    # Passed on, for pytest to show when a test fails.
    sys.stdout.write(said)
    sys.stderr.write(warned)
    assert status in (None, ended), said + warned
    return Outcome(ended, said, warned)


def assert_one_message(code, said, *parts):
    assert code == 1 and said.count("error:") == 1 and "Traceback" not in said, said
    assert all(str(part) in said for part in parts), said
