"""Notes to lines of JSON, in order, in one process or several."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language

from rxvigil.batch.notes import Failure, Note
from rxvigil.errors import RxvigilError
from rxvigil.pipeline import load

CHUNK_CHARACTERS = 20_000
NOTE_OVERHEAD = 200  # so that a chunk of empty notes ends too
CHUNKS_AHEAD = 4

Chunk = list[Note | Failure]


class Settings(NamedTuple):
    model: Path | None = None
    terms: tuple[Path, ...] = ()


@lru_cache(maxsize=1)
def open_pipeline(settings: Settings) -> Language:
    """Load once a process. A forked worker finds its parent's pipeline here."""
    if settings.model and not (settings.model / "config.cfg").is_file():
        raise RxvigilError(f"{settings.model}: not a saved pipeline, since it has no config.cfg.")
    nlp = spacy.load(settings.model) if settings.model else load()
    for name in ["rxvigil_record", *(["rxvigil_terms"] if settings.terms else [])]:
        if name not in nlp.pipe_names:
            raise RxvigilError(f"{settings.model}: the pipeline has no {name}. Give the folder that the export wrote.")
    for path in settings.terms:
        nlp.get_pipe("rxvigil_terms").add_terms(path)  # type: ignore[attr-defined]
    return nlp


def _line(nlp: Language, note: Note) -> bytes | Failure:
    try:
        record = {**note.fields, **nlp(note.text)._.record, "id": note.fields["id"]}
        return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
    except Exception as error:  # its message could quote the note
        return Failure(f"{note.place}: the pipeline failed on this note with {type(error).__name__}.")


def _run(settings: Settings, chunk: Chunk) -> list[bytes | Failure]:
    nlp = open_pipeline(settings)
    return [item if isinstance(item, Failure) else _line(nlp, item) for item in chunk]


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


def _run_in_workers(settings: Settings, chunks: Iterable[Chunk], jobs: int) -> Iterator[bytes | Failure]:
    pool = ProcessPoolExecutor(jobs)
    waiting: deque[Future[list[bytes | Failure]]] = deque()
    try:
        for chunk in chunks:
            waiting.append(pool.submit(_run, settings, chunk))
            if len(waiting) > CHUNKS_AHEAD * jobs:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise RxvigilError("A worker died, perhaps for lack of memory. Run again with fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def extract(notes: Iterable[Note | Failure], settings: Settings, jobs: int) -> Iterator[bytes | Failure]:
    """One line of UTF-8 JSON, or a failure, for each note."""
    open_pipeline(settings)
    chunks = _chunks(notes)
    first = list(islice(chunks, jobs))
    if len(first) > 1:
        yield from _run_in_workers(settings, chain(first, chunks), len(first))
    else:
        for chunk in chain(first, chunks):
            yield from _run(settings, chunk)
