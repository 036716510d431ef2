"""What to write and where: a command's output options, checked against each other before any work starts."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from rxvigil.errors import RxvigilError

JSON = (".jsonl", ".ndjson", ".json")
OTHER_SUFFIXES = (".tsv", ".xls", ".ods", ".xml", ".pdf", ".spacy", ".ann", ".gz", ".zip", ".bz2", ".xz", ".zst")


class Kind(NamedTuple):
    suffixes: tuple[str, ...]
    name: str  # of its file, where `-o` is a folder
    needs_notes: bool = False
    is_binary: bool = False


# A suffix implies the first format that has it.
FORMATS = {
    "jsonl": Kind(JSON, "records.jsonl"),
    "csv": Kind((".csv",), "medications.csv"),
    "xlsx": Kind((".xlsx",), "tables.xlsx", is_binary=True),
    "parquet": Kind((".parquet",), "records.parquet", is_binary=True),
    "fhir": Kind(JSON, "bundles.ndjson"),
    "omop": Kind((".csv",), "note_nlp.csv"),
    "html": Kind((".html", ".htm"), "review.html", needs_notes=True),
    "brat": Kind((), "brat/", needs_notes=True),
}
TABULAR = ("csv", "xlsx", "parquet")


class Target(NamedTuple):
    format: str
    path: Path | None  # None is standard output
    is_folder: bool
    table: str | None

    @property
    def holds_records(self) -> bool:
        """For `extract`, whose Parquet is whole records even in a folder."""
        return self.format in ("jsonl", "parquet") and self.table is None

    @property
    def file(self) -> Path | None:
        """Where a format of one file goes."""
        return self.path / FORMATS[self.format].name if self.path and self.is_folder else self.path


def choose_target(output: str | None, format_: str | None, table: str | None, default: str | None = None) -> Target:
    """`output` is as it was typed, since a last slash marks a folder."""
    path = None if output is None or output == "-" else Path(output)
    is_folder = path is not None and (str(output).endswith(("/", os.sep)) or path.is_dir())
    suffix = path.suffix.lower() if path and not is_folder else ""
    implied = next((name for name, kind in FORMATS.items() if suffix in kind.suffixes), None)
    chosen = format_ or implied or ("csv" if table else default)
    if chosen is None:
        raise RxvigilError(f"give --format, one of {', '.join(FORMATS)}.")
    kind = FORMATS[chosen]
    if (implied or suffix in OTHER_SUFFIXES) and suffix not in kind.suffixes:
        advice = f", or give --format {implied}" if implied else ""
        raise RxvigilError(f"{path}: --format {chosen} does not write {suffix}. Name it like {kind.name}{advice}.")
    if table and chosen not in TABULAR:
        raise RxvigilError(f"--table goes with --format {', '.join(TABULAR)}, not {chosen}.")
    if path is None and (chosen == "brat" or (kind.is_binary and sys.stdout.isatty())):
        raise RxvigilError(f"--format {chosen} needs a file or a folder. Give -o, such as -o {kind.name}.")
    return Target(str(chosen), path, is_folder, table and str(table))
