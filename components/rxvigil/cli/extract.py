"""`rxvigil extract`."""

from pathlib import Path
from typing import Annotated

import typer

from rxvigil.cli.exits import SOME_NOTES_FAILED, reporting_errors, say, tidying_up_when_terminated
from rxvigil.cli.note_options import DateColumn, DateOrder, Encoding, IdColumn, PatientColumn, TextColumn
from rxvigil.cli.output_options import FirstId, NoteIds, OutputFormat, OutputTable, Vocabulary

INPUTS = ".txt, .jsonl, .csv, .tsv or .parquet files, folders, or - for standard input."
OUTPUT = "A file, or DIR/ for every table or for resumable shards of records. Default: standard output."


def extract(
    inputs: Annotated[list[Path], typer.Argument(help=INPUTS)],
    # Not a Path, which would drop the last slash.
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PATH", help=OUTPUT)] = None,
    output_format: OutputFormat = None,
    table: OutputTable = None,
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
    vocabulary: Vocabulary = None,
    note_ids: NoteIds = None,
    first_id: FirstId = None,
) -> None:
    """Write each note's record, by default as JSON Lines. Exits with 1 if some notes could not be read."""
    from rxvigil.batch.layout import Layout
    from rxvigil.batch.run import Output, run
    from rxvigil.batch.settings import Settings
    from rxvigil.batch.workers import available_cores
    from rxvigil.exports import formats
    from rxvigil.exports.entries import Entry
    from rxvigil.exports.targets import choose_target

    settings = Settings(model, tuple(terms or ()), tuple(codes or ()), tuple(categories or ()))
    layout = Layout(id_column, text_column, patient_column, date_column, encoding, date_order)
    omop = formats.OmopOptions(vocabulary, note_ids, first_id)
    with reporting_errors(), tidying_up_when_terminated():
        target = choose_target(output, output_format, table, default="jsonl")
        formats.check_options(target, omop)
        written = Output(target.path, target.format, target.is_folder, shard_size)
        if not target.holds_records:
            formats.check_inputs_are_kept(target, inputs)
            export = formats.prepare(target, omop, settings.terms, say)
            written = written._replace(
                export=lambda results: export(Entry(result.record, result.text) for result in results),
                most_notes=formats.most_notes(target),
            )
        failures = run(inputs, written, settings, jobs or available_cores(), layout)
    if failures:
        raise typer.Exit(SOME_NOTES_FAILED)
