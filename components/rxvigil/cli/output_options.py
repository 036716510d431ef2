"""The options of the commands that write results."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

OMOP = "OMOP"


class Format(StrEnum):
    jsonl = "jsonl"
    csv = "csv"
    xlsx = "xlsx"
    parquet = "parquet"
    fhir = "fhir"
    omop = "omop"
    html = "html"
    brat = "brat"


class Table(StrEnum):
    medications = "medications"
    findings = "findings"
    events = "events"
    patients = "patients"
    rates = "rates"


OutputFormat = Annotated[
    Format | None, typer.Option("--format", case_sensitive=False, help="Default: what the output's extension says.")
]
OutputTable = Annotated[
    Table | None,
    typer.Option(
        "--table",
        case_sensitive=False,
        help="For csv, xlsx and parquet. Default: all in a folder or a workbook, medications in a CSV file.",
    ),
]
Vocabulary = Annotated[
    Path | None,
    typer.Option("--vocabulary", help="An Athena folder or a CONCEPT table, for concept ids.", rich_help_panel=OMOP),
]
NoteIds = Annotated[
    Path | None,
    typer.Option(
        "--note-ids",
        help="A table of note_id and note_source_value, for ids that are not integers.",
        rich_help_panel=OMOP,
    ),
]
FirstId = Annotated[
    int | None, typer.Option("--first-id", min=1, help="The first note_nlp_id. Default: 1.", rich_help_panel=OMOP)
]
