"""Reading and writing files, with errors that name the file and never quote it."""

import codecs
import errno
import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rxvigil.errors import RxvigilError

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
LONGEST_LINE = 1 << 26  # characters in a line or a cell
UNDECODED = re.compile("[\udc80-\udcff]")  # what `decode_lines` leaves for a byte that is not in the encoding


def undecodable(what: str, encoding: str | None) -> RxvigilError:
    """`encoding` is the user's `--encoding`, or None where the command has no such option for this file."""
    option = ", or name its encoding with --encoding (such as cp1252, cp874 or utf-16)" if encoding else ""
    return RxvigilError(f"{what} is not {(encoding or 'utf-8').upper()}. Save the file as UTF-8{option}.")


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise RxvigilError(
            f"--encoding {encoding}: not a known encoding. Try utf-8, cp1252, cp874 or utf-16."
        ) from None


def decode_lines(
    stream: IO[bytes], name: str, encoding: str | None = None, longest: int = LONGEST_LINE
) -> Iterator[str]:
    """Lines with their ends untouched and no byte-order mark.

    The caller, who can name the place, looks for `UNDECODED` and for a line that was cut at `longest`.
    """
    codec = encoding or "utf-8"
    text = io.TextIOWrapper(stream, codec, "surrogateescape", newline="")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest), ""), 1):
            cut = len(line) == longest
            if number == 1:
                line = line.removeprefix("\ufeff")
                if line.encode(codec, "surrogateescape").startswith(codecs.BOM_UTF8) and not is_utf8(codec):
                    raise RxvigilError(f"{name}: the file is marked as UTF-8. Leave out --encoding.")
            yield line
            while cut:
                cut = (rest := text.readline(longest)) != "" and not rest.endswith(("\n", "\r"))
    except UnicodeError:
        raise undecodable(f"{name}: the text", encoding) from None
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf-8")


def read_lines(path: Path, encoding: str | None = None, longest: int = LONGEST_LINE) -> Iterator[str]:
    """`decode_lines` of a file, which may be compressed as `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield from decode_lines(stream, str(path), encoding, longest)  # type: ignore[arg-type]
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise RxvigilError(f"{path}: not a gzip file, or cut short.") from None
    except OSError as error:
        raise RxvigilError(f"{path}: {error.strerror}.") from None


def decode(data: bytes, place: str, encoding: str = "utf-8-sig") -> str:
    """Bytes to text, line ends untouched."""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise undecodable(f"{place}: byte {error.start}", None) from None


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return decode(path.read_bytes(), str(path), encoding)
    except OSError as error:
        raise RxvigilError(f"{path}: {error.strerror}.") from None


def json_line(value: object) -> bytes:
    """UTF-8. Half a character, as in a file name of another encoding, is left as JSON's escape for it."""
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace") + b"\n"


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
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())  # or a power cut could leave the new name on an empty file
        scratch.replace(path)
    except OSError as error:
        if error.errno and (error.errno in DISK_FULL or error.filename == str(scratch)):
            raise RxvigilError(f"{path}: could not be written: {os.strerror(error.errno)}.") from None
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing(path: Path | None) -> Iterator[IO[bytes]]:
    """A stream that replaces the file once the block succeeds, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(path) as scratch, scratch.open("wb") as stream:
            yield stream
