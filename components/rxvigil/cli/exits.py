"""Exit codes, and errors as messages."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from rxvigil.errors import RxvigilError

SOME_NOTES_FAILED, NOTHING_DONE = 1, 2


def say(message: str) -> None:
    typer.echo(f"rxvigil: {message}", err=True)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader of our output has left; Typer exits quietly
    except (RxvigilError, OSError) as error:
        say(str(error))
        raise typer.Exit(NOTHING_DONE) from None


@contextmanager
def tidying_up_when_terminated() -> Iterator[None]:
    """A scheduler's SIGTERM then removes the half-written file, as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
