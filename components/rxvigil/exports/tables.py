"""The five tables, any of them in one pass over the notes (docs/tables.md)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, get_args, get_type_hints

from rxvigil.exports.entries import Entry
from rxvigil.exports.rows import EventRow, FindingRow, MedicationRow, event_rows, finding_rows, medication_rows
from rxvigil.exports.sinks import Columns, Put, csv_sink, parquet_sink, sheet_sink, workbook
from rxvigil.exports.summaries import PatientRow, RateRow, Summary
from rxvigil.files import writing

Rows = Iterable[Mapping[str, Any]]

ROW_TYPES = {
    "medications": MedicationRow,
    "findings": FindingRow,
    "events": EventRow,
    "patients": PatientRow,
    "rates": RateRow,
}
OF_A_NOTE: dict[str, Callable[[Entry], Rows]] = {
    "medications": medication_rows,
    "findings": finding_rows,
    "events": event_rows,
}
OF_ALL_NOTES: dict[str, Callable[[Summary], Rows]] = {"patients": Summary.patient_rows, "rates": Summary.rate_rows}
SINKS = {"csv": csv_sink, "parquet": parquet_sink}


def columns(table: str) -> Columns:
    return {name: (get_args(kind) or [kind])[0] for name, kind in get_type_hints(ROW_TYPES[table]).items()}


def _fill(entries: Iterable[Entry], puts: Mapping[str, Put]) -> None:
    summary = Summary()
    summarised = [table for table in puts if table in OF_ALL_NOTES]
    listed = [table for table in puts if table in OF_A_NOTE]
    for entry in entries:
        if summarised:
            summary.add(entry)
        for table in listed:
            for row in OF_A_NOTE[table](entry):
                puts[table](row)
    for table in summarised:
        for row in OF_ALL_NOTES[table](summary):
            puts[table](row)


def write_tables(entries: Iterable[Entry], kind: str, paths: Mapping[str, Path | None]) -> None:
    """Write each table to its path as `csv` or `parquet`. No file is replaced until all are complete."""
    with ExitStack() as files:
        streams = {table: files.enter_context(writing(path)) for table, path in paths.items()}
        with ExitStack() as sinks:
            _fill(entries, {t: sinks.enter_context(SINKS[kind](stream, columns(t))) for t, stream in streams.items()})
        for stream in streams.values():
            stream.flush()


def write_workbook(entries: Iterable[Entry], stream: IO[bytes], tables: Sequence[str] = tuple(ROW_TYPES)) -> None:
    with workbook(stream) as book, ExitStack() as sinks:
        _fill(entries, {table: sinks.enter_context(sheet_sink(book, table, columns(table))) for table in tables})
