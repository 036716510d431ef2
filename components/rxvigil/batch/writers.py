"""Whole records to a stream of bytes: as JSON Lines, or as Parquet with one row a note."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any

from rxvigil.batch.extract import Result
from rxvigil.batch.layout import CARRIED_FIELDS
from rxvigil.batch.schema import arrow_schema

if TYPE_CHECKING:
    import pyarrow as pa

LONG_INTEGER = re.compile(rb"[ \[]\d{16}")
BATCH_BYTES = 4_000_000  # of JSON in one Arrow batch, which is one Parquet row group

Writer = Callable[[Iterable[Result], IO[bytes]], None]


def write_json_lines(results: Iterable[Result], stream: IO[bytes]) -> None:
    for result in results:
        stream.write(result.line)


def write_parquet(results: Iterable[Result], stream: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(stream, arrow_schema(), compression="zstd") as writer:
        for batch in _batches(results):
            writer.write_batch(batch)


def _batches(results: Iterable[Result]) -> Iterator["pa.RecordBatch"]:
    import pyarrow as pa

    rows: list[Mapping[str, Any]] = []
    size = 0
    for line, _ in results:
        row = json.loads(line)
        carried = {
            field: str(row[field]).encode(errors="backslashreplace")
            for field in CARRIED_FIELDS
            if row.get(field) is not None
        }
        if LONG_INTEGER.search(line):  # Arrow refuses to round one into a column of floats
            row = json.loads(line, parse_int=lambda digits: int(digits) if len(digits) < 16 else float(digits))
        rows.append(row | carried)
        if (size := size + len(line)) >= BATCH_BYTES:
            yield pa.RecordBatch.from_pylist(rows, arrow_schema())
            rows, size = [], 0
    if rows:
        yield pa.RecordBatch.from_pylist(rows, arrow_schema())


WRITERS: dict[str, Writer] = {"jsonl": write_json_lines, "parquet": write_parquet}
