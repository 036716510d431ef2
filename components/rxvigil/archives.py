"""A folder, a zip or a single file, as one set of named files."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from rxvigil.errors import RxvigilError
from rxvigil.files import decode

MAX_READ_BYTES = 500_000_000


@dataclass(frozen=True)
class Member:
    """One file. `place` names it in messages."""

    place: str
    size: int
    opener: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):  # zipfile's errors for passwords and methods
            raise RxvigilError(f"{self.place}: the zip is damaged, encrypted or packed in an unusual way.") from None
        except OSError as error:
            raise RxvigilError(f"{self.place}: {error.strerror}.") from None

    def read(self) -> bytes:
        if self.size > MAX_READ_BYTES:
            raise RxvigilError(f"{self.place}: it is larger than the limit of {MAX_READ_BYTES // 10**6} MB.")
        with self.open() as stream:
            return stream.read(self.size)

    def text(self, encoding: str = "utf-8-sig") -> str:
        return decode(self.read(), self.place, encoding)


Members = dict[PurePosixPath, Member]


def _visible(name: PurePosixPath) -> bool:
    """Hidden folders hold copies, such as Jupyter's checkpoints, which would be read as further documents."""
    return not any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in name.parts)


def _unzip(file: Path | IO[bytes], place: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise RxvigilError(f"{place}: this is not a whole zip file. Download or export it again.") from None


def _zipped(archive: zipfile.ZipFile, place: str) -> Members:
    entries = {PurePosixPath(info.filename.replace("\\", "/")): info for info in archive.infolist()}
    return {
        name: Member(f"{place}: {name}", info.file_size, partial(archive.open, info))
        for name, info in sorted(entries.items())
        if not info.is_dir() and _visible(name)
    }


def on_disk(path: Path) -> Member:
    if not path.exists():
        raise RxvigilError(f"{path}: no such file or folder.")
    return Member(str(path), path.stat().st_size, lambda: path.open("rb"))


def inside(member: Member) -> Members:
    """The files of a zip that is itself a member."""
    return _zipped(_unzip(io.BytesIO(member.read()), member.place), member.place)


@contextmanager
def members(source: Path) -> Iterator[Members]:
    """Every file under a folder or in a zip, by relative name and in order, or else the one file."""
    if source.is_dir():
        paths = {PurePosixPath(path.relative_to(source).as_posix()): path for path in sorted(source.rglob("*"))}
        yield {name: on_disk(path) for name, path in paths.items() if _visible(name) and path.is_file()}
    elif source.suffix.lower() == ".zip" and source.exists():
        with _unzip(source, str(source)) as archive:
            yield _zipped(archive, str(source))
    else:
        yield {PurePosixPath(source.name): on_disk(source)}
