"""`rxvigil extract`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rxvigil.cli.exits import SOME_NOTES_FAILED, reporting_errors
from rxvigil.cli.note_options import DateColumn, DateOrder, Encoding, IdColumn, PatientColumn, TextColumn

INPUTS = ".txt, .jsonl, .csv, .tsv or .parquet files, folders, or - for standard input."
OUTPUT = "A file to write, or DIR/ for shards that a second run resumes. Default: standard output."


class Format(StrEnum):
    jsonl = "jsonl"
    parquet = "parquet"


@contextmanager
def _tidying_up_when_terminated() -> Iterator[None]:
    """A scheduler's SIGTERM then removes the half-written file, as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def extract(
    inputs: Annotated[list[Path], typer.Argument(help=INPUTS)],
    # Not a Path, which would drop the last slash.
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PATH", help=OUTPUT)] = None,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="Default: jsonl, or parquet for a file named .parquet.")
    ] = None,
    shard_size: Annotated[int, typer.Option(min=1, help="The most notes in a shard.")] = 500,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Processes. Default: one a core.")] = None,
    model: Annotated[Path | None, typer.Option(help="A saved pipeline to use instead of the shipped one.")] = None,
    terms: Annotated[
        list[Path] | None,
        typer.Option(help="More drug names: a two-column table or an RxNorm folder. Repeatable."),
    ] = None,
    codes: Annotated[
        list[Path] | None, typer.Option(help="A MedDRA, ATC or RxNorm table whose codes to add. Repeatable.")
    ] = None,
    categories: Annotated[
        list[Path] | None, typer.Option(help="A file that defines a further category, or a folder of them. Repeatable.")
    ] = None,
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    patient_column: PatientColumn = None,
    date_column: DateColumn = None,
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
) -> None:
    """Write one record for each note. Exits with 1 if some notes could not be read."""
    from rxvigil.batch.layout import Layout
    from rxvigil.batch.run import Output, run
    from rxvigil.batch.settings import Settings
    from rxvigil.batch.workers import available_cores

    path = None if output is None or output == "-" else Path(output)
    is_folder = path is not None and (str(output).endswith(("/", os.sep)) or path.is_dir())
    is_parquet = path is not None and not is_folder and path.suffix.lower() == ".parquet"
    target = Output(path, output_format or (Format.parquet if is_parquet else Format.jsonl), is_folder, shard_size)
    settings = Settings(model, tuple(terms or ()), tuple(codes or ()), tuple(categories or ()))
    layout = Layout(id_column, text_column, patient_column, date_column, encoding, date_order)
    with reporting_errors(), _tidying_up_when_terminated():
        failures = run(inputs, target, settings, jobs or available_cores(), layout)
    if failures:
        raise typer.Exit(SOME_NOTES_FAILED)
