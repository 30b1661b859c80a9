"""Runs the command line."""

import io
import signal
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

import deepnlp
from deepnlp.cli import main
from tests.support.corpora import SAMPLE

TRAIN, TEST = SAMPLE / "trips-train.conll", SAMPLE / "trips-test.conll"
COMMAND = [sys.executable, "-m", "deepnlp"]


def run(*arguments, stdin=b"", succeeds=True):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    result = subprocess.run([*COMMAND, *map(str, arguments)], input=data, capture_output=True)
    assert (result.returncode == 0) == succeeds, result.stderr.decode()
    return result.stdout.decode(), result.stderr.decode()


def call(*arguments, stdin=b"", succeeds=True):
    """Like `run`, but in this process, which is far quicker."""
    data = io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin)
    out, err, status = io.StringIO(), io.StringIO(), 0
    on_closed_pipe = signal.getsignal(signal.SIGPIPE)
    with (
        mock.patch("sys.stdin", io.TextIOWrapper(io.BufferedReader(data))),
        redirect_stdout(out),
        redirect_stderr(err),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("always", deepnlp.DataWarning)
        try:
            main(list(map(str, arguments)))
        except SystemExit as error:
            status = error.code
        finally:
            signal.signal(signal.SIGPIPE, on_closed_pipe)
    assert (status == 0) == succeeds, err.getvalue()
    return out.getvalue(), err.getvalue()


def refusal(*arguments, stdin=b""):
    """The one line with which the command fails."""
    (line,) = call(*arguments, stdin=stdin, succeeds=False)[1].splitlines()
    return line
