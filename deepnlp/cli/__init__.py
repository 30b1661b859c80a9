"""The ``deepnlp`` command. Results go to standard output, and progress to standard error."""

from __future__ import annotations

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

import deepnlp
from deepnlp.cli._evaluate import evaluate
from deepnlp.cli._info import info
from deepnlp.cli._predict import predict
from deepnlp.cli._train import train

__all__ = ["main"]


@click.group(
    commands=[train, predict, evaluate, info],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(deepnlp.__version__, message="deepnlp %(version)s")
def _command() -> None:
    """Train small neural NLP models, and use them."""


def _fail(message: str, status: int) -> NoReturn:
    print("deepnlp:", " ".join(message.splitlines()), file=sys.stderr)
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> None:
    # As with other filters, a closed pipe ends the program at once and quietly.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        _command.main(arguments, prog_name="deepnlp", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("interrupted", 130)
    except deepnlp.DeepNLPError as error:
        _fail(str(error), 1)
    except MemoryError:
        _fail("out of memory; use a smaller model or less data", 1)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python would try again as it exits.
        _fail(f"cannot write the output: {error.strerror}", 1)
