"""Rows to CSV, Parquet and Excel files. A sink is a context that gives a function to call with each row."""

import csv
import re
from codecs import BOM_UTF8, getwriter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any

from rxvigil.errors import RxvigilError
from rxvigil.spreadsheets import as_text

ROW_GROUP = 10_000
SHEET_ROWS = 1_048_576
WIDTHS = {"evidence": 80, "dosing": 50, "term": 30, "finding": 24, "ingredients": 24, "drug": 20, "written_as": 20}
# Where the list separator is `;`, Excel starts a cell there or at a line break, whatever the quotes say.
OPENS_FORMULA = re.compile(r'(?<=[;\t\r\n])(?="*[=+@-])')

Columns = Mapping[str, type]
Put = Callable[[Mapping[str, Any]], object]


def _cell(value: object) -> object:
    if isinstance(value, str):
        return OPENS_FORMULA.sub(" ", as_text(value))
    return str(value).lower() if isinstance(value, bool) else value


def _ids(row: Mapping[str, Any]) -> str:
    """Excel drops an id's leading zeros and rounds a long one, but leaves it alone inside words."""
    return ", ".join(f"{name} {row[key]}" for name, key in (("note", "note_id"), ("patient", "patient")) if row[key])


@contextmanager
def csv_sink(stream: IO[bytes], columns: Columns) -> Iterator[Put]:
    stream.write(BOM_UTF8)  # or Excel takes the file for the system's code page
    writer = csv.writer(getwriter("utf-8")(stream, "backslashreplace"))
    has_ids = "note_id" in columns
    writer.writerow([*columns, *["ids"] * has_ids])
    yield lambda row: writer.writerow(map(_cell, [*(row[name] for name in columns), *([_ids(row)] if has_ids else [])]))


@contextmanager
def parquet_sink(stream: IO[bytes], columns: Columns) -> Iterator[Put]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})
    fractions = [name for name, kind in columns.items() if kind is float]
    rows: list[Mapping[str, Any]] = []

    def flush() -> None:
        writer.write_batch(pa.RecordBatch.from_pylist(rows, schema))
        rows.clear()

    def put(row: Mapping[str, Any]) -> None:
        # Arrow refuses to round a long integer into a column of floats.
        rows.append({**row, **{name: float(row[name]) for name in fractions if row[name] is not None}})
        if len(rows) == ROW_GROUP:
            flush()

    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        yield put
        flush()


@contextmanager
def workbook(stream: IO[bytes]) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(prefix="rxvigil-") as folder:  # rows wait here, and go with it if the run fails
        book = Workbook(path := Path(folder, "book"), {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk
        with path.open("rb") as written:
            copyfileobj(written, stream)


@contextmanager
def sheet_sink(book: Any, name: str, columns: Columns) -> Iterator[Put]:
    sheet, rows = book.add_worksheet(name), 0
    sheet.write_row(0, 0, list(columns), book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    for at, column in enumerate(columns):
        sheet.set_column(at, at, WIDTHS.get(column, max(len(column) + 4, 11)))

    def put(row: Mapping[str, Any]) -> None:
        nonlocal rows
        if (rows := rows + 1) >= SHEET_ROWS:
            raise RxvigilError(f"the {name} table is over Excel's limit of {SHEET_ROWS:,} rows. Give --format parquet.")
        for at, column in enumerate(columns):
            if isinstance(value := row[column], str):
                # XlsxWriter copies a string inside <r> tags into the sheet as markup.
                sheet.write_string(rows, at, value + " " * value.endswith("</r>"))
            elif value is not None:
                sheet.write(rows, at, value)

    yield put
    sheet.autofilter(0, 0, rows, len(columns) - 1)
