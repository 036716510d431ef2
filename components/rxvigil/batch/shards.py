"""A run into a folder of shards, which can be killed at any moment and started again.

Shard `k` stands for the `k`th stretch of `size` notes, failed ones included. A second run reads the input from its
start and checks each stretch against its receipt, so it needs no trust in file names or times, and works on a pipe.
"""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock, Timeout

from rxvigil.batch.extract import Result
from rxvigil.batch.folder import FAILED, FINISHED, FORMAT, LOCK, RECEIPTS, Receipt, ShardFolder, read_json, write_json
from rxvigil.batch.notes import Failure, Note
from rxvigil.batch.sources import MANIFEST
from rxvigil.batch.writers import WRITERS
from rxvigil.errors import RxvigilError
from rxvigil.files import replacing

LOCK_WAIT = 2  # seconds, for the workers of a killed run to leave

Item = TypeVar("Item")


class _Shard(NamedTuple):
    number: int
    digest: Any  # complete once the shard's last note has been read


def _stretches(items: Iterable[Item], size: int) -> Iterator[Iterator[Item]]:
    """Lazy, so each must be used up before the next is asked for."""
    rest = iter(items)
    for first in rest:
        yield chain([first], islice(rest, size - 1))


def _digested(notes: Iterable[Note | Failure], digest: Any) -> Iterator[Note | Failure]:
    for note in notes:
        # Not the place or a failure's message: they hold the input's path, which may be spelled in another way.
        digest.update(json.dumps([note.fields, note.text] if isinstance(note, Note) else [note.id]).encode())
        yield note


class ShardedRun:
    """Pass the notes through `remaining`, extract what it yields, and give the results to `write`."""

    def __init__(self, folder: ShardFolder, size: int) -> None:
        self._folder, self._size = folder, size
        self._earlier = folder.written()
        self._open: deque[_Shard] = deque()

    def remaining(self, notes: Iterable[Note | Failure], skip: Callable[[], object]) -> Iterator[Note | Failure]:
        """The notes that have no shard yet. `skip` is called for each of the others."""
        seen = 0
        for seen, stretch in enumerate(_stretches(notes, self._size), 1):
            shard = _Shard(seen - 1, hashlib.sha256())
            if seen <= self._earlier and self._folder.is_whole(shard.number):
                for _ in _digested(stretch, shard.digest):
                    skip()
                self._check(shard)
            elif seen > self._earlier and self._folder.is_finished():
                raise self._other_input("the input has more notes than that run had")
            else:
                self._open.append(shard)
                yield from _digested(stretch, shard.digest)
        if seen < self._earlier:
            raise self._other_input("the input has fewer notes than that run had")

    def write(self, results: Iterable[Result | Failure]) -> int:
        """Returns how many notes failed, in this run and in those that it continues."""
        for stretch in _stretches(results, self._size):
            self._write_shard(self._open.popleft(), stretch)
        failures = self._list_failures()
        (self._folder.path / FINISHED).touch()
        return failures

    def _write_shard(self, shard: _Shard, results: Iterable[Result | Failure]) -> None:
        failures, records = [], 0

        def succeeded() -> Iterator[Result]:
            nonlocal records
            for result in results:
                if isinstance(result, Failure):
                    failures.append({"id": result.id, "error": result.message})
                else:
                    records += 1
                    yield result

        with replacing(self._folder.part(shard.number)) as scratch:
            with scratch.open("wb") as stream:
                WRITERS[self._folder.format](succeeded(), stream)
            if shard.number < self._earlier:
                self._check(shard)
            receipt = Receipt(shard.digest.hexdigest(), scratch.stat().st_size, records, failures)
            write_json(self._folder.receipt_path(shard.number), receipt._asdict())

    def _list_failures(self) -> int:
        receipts = map(self._folder.receipt, range(self._folder.written()))
        failures = (failure for receipt in receipts for failure in receipt.failures)
        count = 0
        with replacing(self._folder.path / FAILED) as scratch, scratch.open("w") as stream:
            for failure in failures:
                stream.write(json.dumps(failure) + "\n")
                count += 1
        return count

    def _check(self, shard: _Shard) -> None:
        if shard.digest.hexdigest() != self._folder.receipt(shard.number).digest:
            raise self._other_input(f"the notes of {self._folder.part(shard.number).name} are not the same")

    def _other_input(self, how: str) -> RxvigilError:
        return RxvigilError(
            f"{self._folder.path}: the folder holds a run on a different input: {how}."
            " Give the same input and options to finish that run, or name an empty folder."
        )


@contextmanager
def sharded_run(path: Path, output_format: str, size: int, pipeline: dict[str, str]) -> Iterator[ShardedRun]:
    """Take the folder for this run alone. `pipeline` is the settings' fingerprint."""
    folder = ShardFolder(path, output_format)
    if path.exists() and not path.is_dir():
        raise RxvigilError(f"{path}: this is a file. Name a folder, or leave out the last slash to replace the file.")
    if (any(path.glob("part-*")) or folder.is_finished()) and not (path / MANIFEST).exists():
        raise RxvigilError(
            f"{path}: the folder holds another program's results, or has lost {MANIFEST}. Name an empty one."
        )
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / LOCK, timeout=LOCK_WAIT).acquire()
    except Timeout:
        raise RxvigilError(f"{path}: another run is writing to this folder. Wait for it, or name another.") from None
    with lock:
        _claim(folder, {FORMAT: output_format, "--shard-size": size, **pipeline})
        for scratch in [*path.glob(".part-*.part"), *path.glob("._*.part"), *(path / RECEIPTS).glob(".*.part")]:
            scratch.unlink()
        yield ShardedRun(folder, size)


def _claim(folder: ShardFolder, manifest: dict[str, Any]) -> None:
    indexes = range(folder.written())
    # With no record there is nothing to mix with, as after a wrong --encoding that failed every note.
    if not any(folder.receipt(index).records for index in indexes):
        (folder.path / FINISHED).unlink(missing_ok=True)
        for index in reversed(indexes):
            ShardFolder.written_at(folder.path).part(index).unlink(missing_ok=True)
            folder.receipt_path(index).unlink()
        write_json(folder.path / MANIFEST, manifest)
        return
    earlier = read_json(folder.path / MANIFEST)
    if changed := [name for name, value in manifest.items() if earlier.get(name) != value]:
        raise RxvigilError(
            f"{folder.path}: the folder holds a run with a different {' and '.join(changed)}."
            " Use the same to finish that run, or name an empty folder."
        )
