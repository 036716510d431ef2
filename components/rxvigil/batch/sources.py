"""The files that a command's inputs stand for, checked before any work starts."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rxvigil.batch.layout import Layout
from rxvigil.errors import RxvigilError
from rxvigil.files import check_encoding
from rxvigil.tables import DELIMITED, JSON_LINES, PARQUET, Column, Row, scan_table, suffix_of

STDIN = Path("-")
TEXT, TABLES = ".txt", DELIMITED + PARQUET
KINDS = ".txt, .jsonl, .csv, .tsv or .parquet"
MANIFEST = "_run.json"  # marks a folder of shards


class Source(NamedTuple):
    path: Path
    name: str


def is_text(path: Path) -> bool:
    return path.suffix.lower() == TEXT


def _is_readable(path: Path) -> bool:
    return is_text(path) or suffix_of(path) in JSON_LINES + DELIMITED or path.suffix.lower() in PARQUET


def _name(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("").as_posix()


def _raise(error: OSError) -> None:
    raise RxvigilError(f"{error.filename}: {error.strerror}.")


def walk(folder: Path) -> Iterator[Path]:
    """The files at any depth, by name, but for hidden ones and folders of shards."""
    for root, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and not os.path.exists(Path(root, n, MANIFEST)))
        yield from (Path(root, name) for name in sorted(names) if not name.startswith("."))


def _holds_records(path: Path, layout: Layout) -> bool:
    """Whether a file is an earlier run's JSON Lines, which has no text."""
    if suffix_of(path) not in JSON_LINES or not path.is_file():
        return False
    columns = Column("adverse_events"), Column("versions"), layout.column("text")._replace(required=False)
    with suppress(RxvigilError):  # reading the notes reports it
        first = next(scan_table(path, columns, layout.encoding), None)
        return isinstance(first, Row) and first.cells[columns[-1].name] is None
    return False


def _check_header(path: Path, layout: Layout) -> None:
    if suffix_of(path) in TABLES:
        next(scan_table(path, layout.columns(), layout.encoding), None)


def _in_folder(folder: Path, layout: Layout, tell: Callable[[str], object]) -> list[Path]:
    files = [path for path in walk(folder) if _is_readable(path) and not _holds_records(path, layout)]
    if not files:
        raise RxvigilError(f"{folder}: the folder holds no {KINDS} files of notes.")
    found, skipped = [], []
    for path in files:
        if not is_text(path) and path.is_file() and not path.stat().st_size:
            continue  # the shell may be sending this run's output there
        try:
            _check_header(path, layout)
            found.append(path)
        except RxvigilError as error:
            skipped.append(error)
    # Beside .txt or .jsonl notes, a table may well be an index or a list of drugs. Among tables alone it is a fault.
    if skipped and all(suffix_of(path) in TABLES for path in found):
        raise skipped[0]
    for cause in skipped:
        tell(f"skipped {cause}")
    return found


def find_sources(
    inputs: Sequence[Path], layout: Layout, output: Path | None = None, tell: Callable[[str], object] = lambda _: None
) -> list[Source]:
    """A text file's name, without `.txt`, is its note's id. `tell` hears of each table that a folder's walk skips."""
    check_encoding(layout.encoding)
    sources = []
    written = output.resolve() if output else None
    for path in inputs:
        if path == STDIN:
            sources.append(Source(path, "stdin"))
        elif path.is_dir():
            if path.resolve() == written:
                raise RxvigilError(f"{output}: the output folder is an input. Name another folder.")
            found = _in_folder(path, layout, tell)
            sources += [Source(file, _name(file.relative_to(path))) for file in found]
        elif not path.exists():
            raise RxvigilError(f"{path}: no such file or folder.")
        elif not _is_readable(path):
            raise RxvigilError(f"{path}: not a kind of file that can be read. Give {KINDS}, or pipe it to '-'.")
        else:
            if path.is_file():  # a named pipe can be read only once
                _check_header(path, layout)
            sources.append(Source(path, _name(Path(path.name))))
    if written and written.exists() and any(source.path.resolve() == written for source in sources):
        raise RxvigilError(f"{output}: the output would overwrite an input. Name another file.")
    if len({source.name for source in sources}) < len(sources):
        return [Source(path, path.as_posix()) for path, _ in sources]
    return sources


def count_notes(sources: Sequence[Source]) -> int | None:
    """How many notes there are, where that is known without reading them."""
    return len(sources) if all(is_text(source.path) for source in sources) else None
