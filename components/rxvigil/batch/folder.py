"""The files in a folder of shards.

A shard's receipt is written before the shard takes its name, so every `part-*` has one. Names that start with `_` or
`.` are skipped by Spark and pyarrow, which can therefore read the folder as it is.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from rxvigil.batch.sources import MANIFEST
from rxvigil.errors import RxvigilError
from rxvigil.files import read_text, replacing

RECEIPTS, FAILED, FINISHED, LOCK = "_receipts", "_failed.ndjson", "_SUCCESS", "_lock"
FORMAT = "--format"


class Receipt(NamedTuple):
    digest: str  # of the notes that the shard stands for
    size: int  # of the shard, in bytes
    records: int
    failures: list[dict[str, Any]]


def read_json(path: Path, *keys: str) -> dict[str, Any]:
    try:
        value = json.loads(read_text(path))
    except json.JSONDecodeError:
        value = None
    if not isinstance(value, dict) or not value.keys() >= set(keys):
        raise RxvigilError(f"{path}: the file is damaged. Run again into an empty folder.")
    return value


def write_json(path: Path, value: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(value, indent=1) + "\n")


class ShardFolder(NamedTuple):
    path: Path
    format: str

    @classmethod
    def written_at(cls, path: Path) -> "ShardFolder":
        return cls(path, read_json(path / MANIFEST, FORMAT)[FORMAT])

    def part(self, index: int) -> Path:
        return self.path / f"part-{index:05}.{self.format}"

    def receipt_path(self, index: int) -> Path:
        return self.path / RECEIPTS / f"{index:05}.json"

    def receipt(self, index: int) -> Receipt:
        fields = read_json(self.receipt_path(index), *Receipt._fields)
        return Receipt(*(fields[name] for name in Receipt._fields))

    def written(self) -> int:
        """How many shards have been written, whether or not they are still there."""
        names = [*self.path.glob("part-*"), *(self.path / RECEIPTS).glob("[0-9]*.json")]
        numbers = (path.name.removeprefix("part-").partition(".")[0] for path in names)
        return max((int(number) + 1 for number in numbers if number.isdecimal()), default=0)

    def is_whole(self, index: int) -> bool:
        size = self.receipt(index).size
        return self.part(index).is_file() and self.part(index).stat().st_size == size

    def is_finished(self) -> bool:
        return (self.path / FINISHED).exists()
