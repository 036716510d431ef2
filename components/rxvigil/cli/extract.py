"""`rxvigil extract`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rxvigil.batch.extract import Settings
from rxvigil.batch.layout import Layout
from rxvigil.batch.run import run
from rxvigil.cli.exits import SOME_NOTES_FAILED, reporting_errors
from rxvigil.cli.note_options import DateColumn, DateOrder, Encoding, IdColumn, PatientColumn, TextColumn


class Format(StrEnum):
    jsonl = "jsonl"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    patient_column: PatientColumn = None,
    date_column: DateColumn = None,
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
) -> None:
    """Write one JSON record for each note. Exits with 1 if some notes could not be read."""
    with reporting_errors():
        target = None if output == Path("-") else output
        layout = Layout(id_column, text_column, patient_column, date_column, encoding, date_order)
        failures = run(inputs, target, Settings(model, tuple(terms or ())), jobs or _cores(), layout)
    if failures:
        raise typer.Exit(SOME_NOTES_FAILED)
