"""Notes to records, in order, in one process or several."""

import json
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from rxvigil.batch.notes import Failure, Note
from rxvigil.batch.settings import Settings, open_pipeline
from rxvigil.batch.workers import WorkerDiedError, map_in_workers
from rxvigil.errors import RxvigilError
from rxvigil.files import json_line
from rxvigil.record import Record

CHUNK_CHARACTERS = 20_000
NOTE_OVERHEAD = 200  # so that a chunk of empty notes ends too

Chunk = list[Note | Failure]


class Result(NamedTuple):
    """A note's record, as the line of UTF-8 JSON that a worker sends back, and the note."""

    line: bytes
    text: str

    @property
    def record(self) -> Record:
        """Parsed anew on each use."""
        return json.loads(self.line)


def _line(settings: Settings, note: Note) -> bytes | Failure:
    nlp = open_pipeline(settings)
    try:
        return json_line({**note.fields, **nlp(note.text)._.record, "id": note.fields["id"]})
    except Exception as error:  # its message could quote the note
        message = f"{note.place}: the pipeline failed on this note with {type(error).__name__}."
        return Failure(message, note.fields["id"])


def _lines(settings: Settings, chunk: Chunk) -> list[bytes | Failure]:
    return [item if isinstance(item, Failure) else _line(settings, item) for item in chunk]


def _results(chunk: Chunk, lines: list[bytes | Failure]) -> Iterator[Result | Failure]:
    for note, line in zip(chunk, lines, strict=True):
        yield line if isinstance(line, Failure) else Result(line, note.text)  # type: ignore[union-attr]


def _chunks(notes: Iterable[Note | Failure]) -> Iterator[Chunk]:
    chunk: Chunk = []
    size = 0
    for note in notes:
        chunk.append(note)
        size += NOTE_OVERHEAD + (len(note.text) if isinstance(note, Note) else 0)
        if size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def extract(
    notes: Iterable[Note | Failure], settings: Settings, jobs: int = 1
) -> Generator[Result | Failure, None, None]:
    """One result or failure for each note. Close the generator to stop its workers early."""
    chunks = _chunks(notes)
    first = list(islice(chunks, jobs))
    if len(first) < 2:
        for chunk in chain(first, chunks):
            yield from _results(chunk, _lines(settings, chunk))
        return
    open_pipeline(settings)  # forked workers share it
    try:
        for chunk, lines in map_in_workers(partial(_lines, settings), chain(first, chunks), len(first)):
            yield from _results(chunk, lines)
    except WorkerDiedError as death:
        place = next((f"{note.place}: a" for note in death.task if isinstance(note, Note)), "A")
        raise RxvigilError(
            f"{place} worker died on this note or one soon after, perhaps for lack of memory."
            " Run again with fewer --jobs."
        ) from None
