"""Reading and writing files, with errors that name the file and never quote it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rxvigil.errors import RxvigilError


def decode(data: bytes, place: str, encoding: str = "utf-8-sig") -> str:
    """Bytes to text, line ends untouched."""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise RxvigilError(f"{place}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from None


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return decode(path.read_bytes(), str(path), encoding)
    except OSError as error:
        raise RxvigilError(f"{path}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once the block succeeds, so a failed run loses nothing."""
    if path.is_dir():
        raise RxvigilError(f"{path}: this is a folder. Name a file to write.")
    if path.exists() and not path.is_file():  # a device or a pipe
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        scratch.touch(mode=path.stat().st_mode if path.exists() else 0o666)
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
