"""The writer of each format, imported only when it is asked for."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import Entry, Writer
from rxvigil.exports.note_dates import telling_unreadable
from rxvigil.exports.targets import FORMATS, Target
from rxvigil.files import json_line, writing

Export = Callable[[Iterable[Entry]], None]
Tell = Callable[[str], object]


class OmopOptions(NamedTuple):
    vocabulary: Path | None = None
    note_ids: Path | None = None
    first_id: int | None = None


def _write_records(format_: str, entries: Iterable[Entry], stream: IO[bytes]) -> None:
    from rxvigil.batch.extract import Result
    from rxvigil.batch.writers import WRITERS

    WRITERS[format_]((Result(json_line(record), "") for record, _ in entries), stream)


def _omop_writer(options: OmopOptions, tell: Tell) -> Writer:
    from rxvigil.exports.omop.note_ids import listed_ids, own_or_spare_ids
    from rxvigil.exports.omop.note_nlp import write_note_nlp
    from rxvigil.exports.omop.vocabulary import Vocabulary

    first_id = options.first_id or 1
    return partial(
        write_note_nlp,
        note_ids=listed_ids(options.note_ids) if options.note_ids else own_or_spare_ids(first_id, tell),
        vocabulary=Vocabulary(options.vocabulary) if options.vocabulary else None,
        first_id=first_id,
    )


def _writer(target: Target, omop: OmopOptions, tell: Tell) -> Writer:
    """Of a format that is one file."""
    match target.format:
        case "xlsx":
            from rxvigil.exports.tables import write_workbook

            return partial(write_workbook, tables=[target.table]) if target.table else write_workbook
        case "fhir":
            from rxvigil.exports.fhir import write_bundles

            return write_bundles
        case "omop":
            return _omop_writer(omop, tell)
        case "html":
            from rxvigil.exports.review import write_page

            return write_page
    return partial(_write_records, target.format)


def _table_paths(target: Target) -> dict[str, Path | None]:
    """Empty unless the target is tables in files of their own. One Parquet file with no `--table` holds records."""
    from rxvigil.exports.tables import ROW_TYPES

    if target.format not in ("csv", "parquet"):
        return {}
    if target.path and target.is_folder:
        tables = [target.table] if target.table else list(ROW_TYPES)
        return {table: target.path / f"{table}.{target.format}" for table in tables}
    return {target.table or "medications": target.path} if target.table or target.format == "csv" else {}


def _export(target: Target, omop: OmopOptions, tell: Tell) -> Export:
    if target.format == "brat" and target.path:
        from rxvigil.exports.brat import check_folder, write_folder

        check_folder(target.path)
        return partial(write_folder, folder=target.path)
    if paths := _table_paths(target):
        from rxvigil.exports.tables import write_tables

        return partial(write_tables, kind=target.format, paths=paths)
    writer = _writer(target, omop, tell)

    def export(entries: Iterable[Entry]) -> None:
        with writing(target.file) as stream:
            writer(entries, stream)

    return export


def most_notes(target: Target) -> int | None:
    if target.format != "html":
        return None
    from rxvigil.exports.review.page import MOST_NOTES

    return MOST_NOTES


def check_inputs_are_kept(target: Target, inputs: Iterable[Path | None]) -> None:
    written = {path.resolve() for path in (target.path, target.file, *_table_paths(target).values()) if path}
    for path in inputs:
        if path and path.resolve() in written:
            raise RxvigilError(f"{path}: the output would overwrite an input. Name another with -o.")


def prepare(target: Target, omop: OmopOptions, terms: Sequence[Path], tell: Tell) -> Export:
    """Read the tables that the options name, so that a fault in one shows before the first note is read."""
    from rxvigil.exports.rxnorm import with_rxnorm
    from rxvigil.terminology.site_terms import ingredient_codes, is_release

    check_inputs_are_kept(target, [omop.vocabulary, omop.note_ids, *terms])
    write = _export(target, omop, tell)
    rxnorm = {key: code for path in filter(is_release, terms) for key, code in ingredient_codes(path).items()}
    tables = [target.table or "patients"] if target.format == "xlsx" else list(_table_paths(target))
    reads_dates = target.format == "fhir" or "patients" in tables

    def export(entries: Iterable[Entry]) -> None:
        entries = with_rxnorm(entries, rxnorm) if rxnorm else entries
        write(telling_unreadable(entries, tell) if reads_dates else entries)

    return export


def check_options(target: Target, omop: OmopOptions, has_notes: bool = True) -> None:
    if target.format != "omop" and (given := [name for name, value in omop._asdict().items() if value]):
        raise RxvigilError(f"--{given[0].replace('_', '-')} goes with --format omop.")
    if FORMATS[target.format].needs_notes and not has_notes:
        raise RxvigilError(f"--format {target.format} shows the notes' text. Give the notes with --notes.")
