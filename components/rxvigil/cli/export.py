"""`rxvigil export`."""

from pathlib import Path
from typing import Annotated

import typer

from rxvigil.cli.exits import reporting_errors, say, tidying_up_when_terminated
from rxvigil.cli.note_options import DateColumn, DateOrder, Encoding, IdColumn, PatientColumn, TextColumn
from rxvigil.cli.output_options import FirstId, NoteIds, OutputFormat, OutputTable, Vocabulary

RECORDS = "What `rxvigil extract` wrote: JSON Lines, Parquet, a folder of shards, or - for standard input."
NOTES = "The notes that were extracted, for evidence sentences; html and brat need them. Repeatable."
OUTPUT = "A file to write, or DIR/ for every table. Default: standard output."


def export(
    records: Annotated[Path, typer.Argument(help=RECORDS)],
    # Not a Path, which would drop the last slash.
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PATH", help=OUTPUT)] = None,
    output_format: OutputFormat = None,
    table: OutputTable = None,
    notes: Annotated[list[Path] | None, typer.Option(help=NOTES)] = None,
    terms: Annotated[Path | None, typer.Option(help="An RxNorm release, for the codes of ingredients.")] = None,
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
    """Write stored records as tables, FHIR, OMOP, a review page or brat, without running the pipeline."""
    from rxvigil.batch.layout import Layout
    from rxvigil.exports.formats import OmopOptions
    from rxvigil.exports.run import export_records
    from rxvigil.exports.targets import choose_target

    layout = Layout(id_column, text_column, patient_column, date_column, encoding, date_order)
    omop = OmopOptions(vocabulary, note_ids, first_id)
    with reporting_errors(), tidying_up_when_terminated():
        export_records(records, notes or [], layout, choose_target(output, output_format, table), omop, terms, say)
