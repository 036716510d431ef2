"""A Spark DataFrame of notes to a DataFrame of records."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rxvigil.batch.extract import Result, extract
from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Failure, Note, row_note
from rxvigil.batch.schema import arrow_schema
from rxvigil.batch.settings import Settings
from rxvigil.batch.writers import arrow_batches
from rxvigil.tables import Row, locate_columns

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame

Paths = Iterable[str | Path] | str | Path


def extract_records(
    notes: "DataFrame",
    *,
    id_column: str = "id",
    text_column: str = "text",
    patient_column: str | None = None,
    date_column: str | None = None,
    date_order: str | None = None,
    model: str | Path | None = None,
    terms: Paths = (),
    codes: Paths = (),
    categories: Paths = (),
) -> "DataFrame":
    """One row for each note: the columns of `--format parquet`, and `error`, which is null unless the note failed.

    The arguments are the options of `rxvigil extract`. Every worker needs rxvigil installed, and the named files at
    the same paths. Each Python worker loads the pipeline once.
    """
    from pyspark.sql.pandas.types import from_arrow_schema

    layout = Layout(id_column, text_column, patient_column, date_column, date_order=date_order)
    found = locate_columns(notes.columns, layout.columns(), "the DataFrame")
    quoted = ["`" + notes.columns[at].replace("`", "``") + "`" for at in found.values()]
    cells = notes.select([notes[name].cast("string").alias(f"cell{i}") for i, name in enumerate(quoted)])
    settings = Settings(_paths(model)[0] if model else None, _paths(terms), _paths(codes), _paths(categories))
    return cells.mapInArrow(partial(_partition, settings, layout, list(found)), from_arrow_schema(_schema()))


def _paths(given: Paths) -> tuple[Path, ...]:
    return tuple(Path(path).absolute() for path in ([given] if isinstance(given, str | Path) else given))


def _schema() -> "pa.Schema":
    import pyarrow as pa

    return arrow_schema().append(pa.field("error", pa.string()))


def _notes(batches: Iterable["pa.RecordBatch"], names: list[str], layout: Layout) -> Iterator[Note | Failure]:
    absent = dict.fromkeys(column.name for column in layout.columns())
    for batch in batches:
        for values in zip(*batch.columns, strict=True):
            cells = absent | {name: value.as_py() for name, value in zip(names, values, strict=True)}
            yield row_note(Row("this row", 0, cells), None, layout, lambda: None)


def _partition(
    settings: Settings, layout: Layout, names: list[str], batches: Iterable["pa.RecordBatch"]
) -> Iterator["pa.RecordBatch"]:
    lines = (
        result.line if isinstance(result, Result) else json.dumps({"id": result.id, "error": result.message}).encode()
        for result in extract(_notes(batches, names, layout), settings)
    )
    return arrow_batches(lines, _schema())
