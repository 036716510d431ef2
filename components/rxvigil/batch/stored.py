"""Stored records, read back: from a JSON Lines file, a Parquet file, a folder of shards or standard input."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rxvigil.batch.folder import ShardFolder
from rxvigil.batch.schema import ShapeError, arrow_schema, conform
from rxvigil.batch.sources import MANIFEST, STDIN
from rxvigil.errors import RxvigilError
from rxvigil.files import decode_lines, read_lines
from rxvigil.record import FORMAT_VERSION, Record
from rxvigil.tables import JSON_LINES, PARQUET, Column, Fault, json_objects, read_table, suffix_of

LISTS = ("medications", "findings", "adverse_events")
LONGEST_RECORD = 1 << 30  # characters: a long list of drugs has a record hundreds of times its size


def read_records(path: Path | str) -> Iterator[Record]:
    """Each record, in order, with the fields that an earlier release did not write filled as `null`, `[]` or `false`.

    Parquet holds `id`, `patient` and `date` as strings, so compare ids with `str()`. A fault raises `RxvigilError`.
    """
    path = Path(path)
    if path == STDIN:
        yield from _from_json(
            decode_lines(sys.stdin.buffer, "standard input", longest=LONGEST_RECORD), "standard input"
        )
        return
    for file in _parts(path) if path.is_dir() else [path]:
        if suffix_of(file) in PARQUET:
            columns = [Column(name, required=name in LISTS) for name in [*arrow_schema().names, "error"]]
            for row in read_table(file, columns):
                if row.cells.pop("error") is None:  # Spark keeps a row for a note that failed
                    yield _record(row.cells, row.place)
        else:
            yield from _from_json(read_lines(file, longest=LONGEST_RECORD), str(file))


def _parts(path: Path) -> list[Path]:
    if not (path / MANIFEST).exists():  # Spark's output, or shards that were copied alone
        parts = [part for part in path.glob("part-*") if suffix_of(part) in JSON_LINES + PARQUET]
        if not parts:
            raise RxvigilError(f"{path}: the folder holds no shards, such as part-00000.jsonl. Name the records' file.")
        return sorted(parts, key=lambda part: ([int(n) for n in re.findall(r"^part-(\d+)", part.name)], part.name))
    folder = ShardFolder.written_at(path)
    if not folder.is_finished():
        raise RxvigilError(f"{path}: the run has not finished. Run its `rxvigil extract` command again.")
    indexes = range(folder.written())
    if broken := next((folder.part(index) for index in indexes if not folder.is_whole(index)), None):
        raise RxvigilError(f"{broken}: the shard is missing or changed. Run its `rxvigil extract` command again.")
    return [folder.part(index) for index in indexes]


def _from_json(lines: Iterable[str], name: str) -> Iterator[Record]:
    for item in json_objects(lines, name, longest=LONGEST_RECORD):
        if isinstance(item, Fault):
            raise RxvigilError(item.message)
        yield _record(item[1], f"{name}, line {item[0]}")


def _record(fields: dict[str, Any], place: str) -> Record:
    if lacking := [name for name in LISTS if fields.get(name) is None]:
        raise RxvigilError(f'{place}: not a record, since it has no "{lacking[0]}". Give what `rxvigil extract` wrote.')
    fields["versions"] = fields.get("versions") or {"record": FORMAT_VERSION, "pipeline": "unknown"}
    try:
        record = conform(fields)
    except ShapeError as error:
        raise RxvigilError(f'{place}: "{".".join(error.args)}" is missing or of the wrong type.') from None
    if record["versions"]["record"] > FORMAT_VERSION:
        raise RxvigilError(f"{place}: a later release wrote this record. Upgrade rxvigil.")
    medications, findings = range(len(record["medications"])), range(len(record["findings"]))
    if any(e["medication"] not in medications or e["finding"] not in findings for e in record["adverse_events"]):
        raise RxvigilError(f"{place}: an adverse event names a medication or a finding that the record lacks.")
    return record
