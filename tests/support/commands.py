"""Runs the command line."""

import subprocess
import sys

from tests.support.corpora import SAMPLE

TRAIN, TEST = SAMPLE / "trips-train.conll", SAMPLE / "trips-test.conll"
COMMAND = [sys.executable, "-m", "deepnlp"]


def run(*arguments, stdin=b"", succeeds=True):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    result = subprocess.run([*COMMAND, *map(str, arguments)], input=data, capture_output=True)
    assert (result.returncode == 0) == succeeds, result.stderr.decode()
    return result.stdout.decode(), result.stderr.decode()
