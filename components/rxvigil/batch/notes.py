"""Notes from files, folders and standard input. A note that cannot be read becomes a `Failure`, not an exception."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rxvigil.errors import RxvigilError
from rxvigil.files import decode, read_text

STDIN = Path("-")
TEXT, JSON_LINES = (".txt",), (".jsonl", ".ndjson")
CARRIED_FIELDS = ("patient", "date")
LONGEST_NOTE = 1_000_000
TOO_LONG = f"the note is over the limit of {LONGEST_NOTE:,} characters. Split it."
OPENS_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
UNUSABLE = re.compile("[\0\ud800-\udfff]")


class Note(NamedTuple):
    place: str
    fields: dict[str, Any]  # the id, and whatever else the record carries over
    text: str


class Failure(NamedTuple):
    message: str


class Source(NamedTuple):
    path: Path
    name: str


def _raise(error: OSError) -> None:
    raise RxvigilError(f"{error.filename}: {error.strerror}.")


def _walk(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(root, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in TEXT + JSON_LINES)


def find_sources(inputs: Sequence[Path], output: Path | None = None) -> list[Source]:
    """Check the inputs before any work starts. A text file's name, without `.txt`, is its note's id."""
    sources = []
    written = output.resolve() if output else None
    for path in inputs:
        if path.is_dir():
            found = [file for file in _walk(path) if not (file.resolve() == written and _holds_records(file))]
            if not found:
                raise RxvigilError(f"{path}: the folder holds no .txt or .jsonl files.")
            sources += [Source(file, file.relative_to(path).with_suffix("").as_posix()) for file in found]
        elif path == STDIN:
            sources.append(Source(path, "stdin"))
        elif not path.exists():
            raise RxvigilError(f"{path}: no such file or folder.")
        elif path.suffix.lower() not in TEXT + JSON_LINES:
            raise RxvigilError(f"{path}: not a kind of file that can be read. Give .txt or .jsonl, or pipe it to '-'.")
        else:
            sources.append(Source(path, path.stem))
    if written and written.exists() and any(source.path.resolve() == written for source in sources):
        raise RxvigilError(f"{output}: the output would overwrite an input. Name another file.")
    if len({source.name for source in sources}) < len(sources):
        return [Source(path, path.as_posix()) for path, _ in sources]
    return sources


def _holds_records(path: Path) -> bool:
    """Whether a file is an earlier run's output."""
    with path.open("rb") as lines:
        first = lines.readline()
    return not first or (b'"adverse_events":' in first and b'"versions":' in first)


def _note(place: str, fields: dict[str, Any], text: str) -> Note:
    if len(text) > LONGEST_NOTE:
        raise RxvigilError(f"{place}: {TOO_LONG}")
    if unusable := UNUSABLE.search(text):
        raise RxvigilError(f"{place}: character {unusable.start()} is not text. Save the note as UTF-8.")
    return Note(place, fields, text)


def _json_note(line: bytes, place: str, default_id: str) -> Note:
    try:
        row = json.loads(decode(line, place))
    except json.JSONDecodeError as error:
        raise RxvigilError(
            f"{place}, column {error.pos + 1}: not JSON ({error.msg}). Give one object a line."
        ) from None
    except RecursionError:
        row = None
    row = {key.strip().lower(): value for key, value in row.items()} if isinstance(row, dict) else {}
    if not isinstance(row.get("text"), str):
        raise RxvigilError(f'{place}: expected an object with a string under "text".')
    given = {name: row[name] for name in ("id", *CARRIED_FIELDS) if row.get(name) is not None}
    if wrong := [name for name, value in given.items() if not isinstance(value, str | int | float) or value != value]:
        raise RxvigilError(f'{place}: "{wrong[0]}" must be a string or a number.')
    return _note(place, {"id": default_id, **given}, row["text"])


def _json_notes(lines: Iterable[bytes], place: str, name: str) -> Iterator[Note | Failure]:
    for number, line in enumerate(lines, 1):
        if line.strip(b"\xef\xbb\xbf \t\r\n"):
            try:
                yield _json_note(line, f"{place}, line {number}", f"{name}:{number}")
            except RxvigilError as error:
                yield Failure(str(error))


def _piped_notes(name: str) -> Iterator[Note | Failure]:
    """JSON Lines if the first line that is not blank opens an object, and otherwise one note."""
    opening = []
    for line in sys.stdin.buffer:
        opening.append(line)
        if line.strip():
            break
    if opening and OPENS_OBJECT.match(opening[-1]):
        yield from _json_notes(chain(opening, sys.stdin.buffer), "standard input", name)
    elif opening:
        text = decode(b"".join(opening) + sys.stdin.buffer.read(), "standard input")
        yield _note("standard input", {"id": name}, text)


def read_notes(sources: Iterable[Source]) -> Iterator[Note | Failure]:
    for path, name in sources:
        try:
            if path == STDIN:
                yield from _piped_notes(name)
            elif path.suffix.lower() in JSON_LINES:
                with path.open("rb") as lines:
                    yield from _json_notes(lines, str(path), name)
            elif path.stat().st_size > 4 * LONGEST_NOTE + 3:
                yield Failure(f"{path}: {TOO_LONG}")
            else:
                yield _note(str(path), {"id": name}, read_text(path))
        except RxvigilError as error:
            yield Failure(str(error))
        except OSError as error:
            yield Failure(f"{path}: {error.strerror}.")


def count_notes(sources: Sequence[Source]) -> int | None:
    """How many notes there are, where that is known without reading them."""
    return len(sources) if all(source.path.suffix.lower() in TEXT for source in sources) else None
