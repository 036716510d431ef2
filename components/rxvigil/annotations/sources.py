"""Any supported source of annotations, as notes with their standoff."""

from collections.abc import Callable
from pathlib import Path

from rxvigil.annotations import brat, decisions, docbin
from rxvigil.annotations.inception import exports
from rxvigil.annotations.standoff import Annotated, Reading
from rxvigil.archives import Members, members

Reader = Callable[[Path, Members, Reading], list[Annotated]]


def has_suffix(suffix: str) -> Callable[[Members], bool]:
    return lambda files: any(name.suffix == suffix for name in files)


def _only_docbins(files: Members) -> bool:
    """A DocBin among exported documents is the output of an earlier run."""
    suffixes = {name.suffix.lower() for name in files}
    return ".spacy" in suffixes and suffixes.isdisjoint(exports.SUFFIXES)


# The first reader whose test accepts the source's files reads them. The last one explains what is supported.
READERS: list[tuple[Callable[[Members], bool], Reader]] = [
    (exports.is_project, exports.read_project),
    (has_suffix(".ann"), brat.read),
    (_only_docbins, docbin.read),
    (decisions.has_decisions, decisions.read),
    (lambda files: True, exports.read_documents),
]


def read_annotations(source: str | Path, reading: Reading | None = None) -> list[Annotated]:
    """Read brat, INCEpTION, review decisions or a DocBin, in a file, a folder or a zip, as `(text, standoff)`."""
    source = Path(source)
    with members(source) as files:
        reader = next(reader for accepts, reader in READERS if accepts(files))
        return reader(source, files, reading or Reading())
