"""A Spark DataFrame of notes to a DataFrame of records."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rxvigil.batch.extract import extract
from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Failure, row_note
from rxvigil.batch.schema import arrow_schema
from rxvigil.batch.settings import Settings
from rxvigil.tables import Row, locate_columns

if TYPE_CHECKING:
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
    from pyspark.sql import functions
    from pyspark.sql.pandas.types import from_arrow_schema

    layout = Layout(id_column, text_column, patient_column, date_column, date_order=date_order)
    found = locate_columns(notes.columns, layout.columns(), "the DataFrame")
    cells = [notes["`" + notes.columns[at].replace("`", "``") + "`"].cast("string") for at in found.values()]
    settings = Settings(_paths(model)[0] if model else None, _paths(terms), _paths(codes), _paths(categories))

    def record_of(*values: str | None) -> str:
        return _record_json(dict(zip(found, values, strict=True)), settings, layout)

    # Spark may evaluate a deterministic function again for each filter or column that uses it.
    function = functions.udf(record_of, useArrow=False).asNondeterministic()
    schema = from_arrow_schema(arrow_schema()).add("error", "string")
    return notes.select(functions.from_json(function(*cells), schema).alias("record")).select("record.*")


def _paths(given: Paths) -> tuple[Path, ...]:
    return tuple(Path(path).absolute() for path in ([given] if isinstance(given, str | Path) else given))


def _record_json(cells: dict[str, str | None], settings: Settings, layout: Layout) -> str:
    row = Row("the row", 0, {column.name: cells.get(column.name) for column in layout.columns()})
    (result,) = extract([row_note(row, None, layout, lambda: None)], settings)
    if isinstance(result, Failure):
        return json.dumps({"id": result.id, "error": result.message})
    return result.line.decode()
