"""Exit codes, and errors as messages."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from rxvigil.errors import RxvigilError

SOME_NOTES_FAILED, NOTHING_DONE = 1, 2


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader of our output has left; Typer exits quietly
    except (RxvigilError, OSError) as error:
        typer.echo(f"rxvigil: {error}", err=True)
        raise typer.Exit(NOTHING_DONE) from None
