"""The `rxvigil` command: argument handling only."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rxvigil.annotations.convert import convert as convert_annotations
from rxvigil.batch.extract import Settings
from rxvigil.batch.run import run
from rxvigil.errors import RxvigilError

SOME_NOTES_FAILED, NOTHING_DONE = 1, 2

# Typer's own tracebacks can print local variables, and so note text.
app = typer.Typer(
    help="Medications, dosing and adverse drug events from clinical notes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


class Format(StrEnum):
    jsonl = "jsonl"


@contextmanager
def _reporting_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader of our output has left; Typer exits quietly
    except (RxvigilError, OSError) as error:
        typer.echo(f"rxvigil: {error}", err=True)
        raise typer.Exit(NOTHING_DONE) from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@app.command()
def extract(
    inputs: Annotated[list[Path], typer.Argument(help=".txt or .jsonl files, folders, or - for standard input.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")] = None,
    output_format: Annotated[Format, typer.Option("--format", help="The format of the records.")] = Format.jsonl,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Processes. Default: one a core.")] = None,
    model: Annotated[Path | None, typer.Option(help="A saved pipeline to use instead of the shipped one.")] = None,
    terms: Annotated[
        list[Path] | None,
        typer.Option(help="More drug names: a two-column table or an RxNorm folder. Repeatable."),
    ] = None,
) -> None:
    """Write one JSON record for each note. Exits with 1 if some notes could not be read."""
    with _reporting_errors():
        target = None if output == Path("-") else output
        failures = run(inputs, target, Settings(model, tuple(terms or ())), jobs or _cores())
    if failures:
        raise typer.Exit(SOME_NOTES_FAILED)


@app.command()
def convert(
    source: Annotated[Path, typer.Argument(help="A folder of brat .txt and .ann files.")],
    output: Annotated[Path, typer.Argument(help="The DocBin to write, ending in .spacy.")],
) -> None:
    """Convert brat annotations to a spaCy DocBin."""
    with _reporting_errors():
        counts = convert_annotations(source, output)
    typer.echo(f"{output}: " + ", ".join(f"{count} {kind}" for kind, count in counts.items()))
