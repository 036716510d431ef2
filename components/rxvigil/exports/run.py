"""One run of `rxvigil export`: stored records, and perhaps their notes, to a format."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import read_notes
from rxvigil.batch.sources import STDIN, find_sources
from rxvigil.batch.stored import read_records
from rxvigil.dates import ORDERS
from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import Entry
from rxvigil.exports.formats import OmopOptions, check_inputs_are_kept, check_options, prepare
from rxvigil.exports.note_dates import in_iso
from rxvigil.exports.pairing import paired
from rxvigil.exports.targets import Target
from rxvigil.terminology.site_terms import is_release


def export_records(
    records: Path,
    notes: Sequence[Path],
    layout: Layout,
    target: Target,
    omop: OmopOptions,
    release: Path | None,
    tell: Callable[[str], object],
) -> None:
    check_options(target, omop, has_notes=bool(notes))
    if records == STDIN and STDIN in notes:
        raise RxvigilError("the records and the notes cannot both come from standard input.")
    if records != STDIN and not records.exists():
        raise RxvigilError(f"{records}: no such file or folder.")
    if not notes and (named := [field for field in ("id", "text", "patient", "date") if getattr(layout, field)]):
        raise RxvigilError(f"--{named[0]}-column names a column of the notes. Give them with --notes.")
    if release and not is_release(release):
        raise RxvigilError(f"{release}: not the folder of an RxNorm release. Drug names go to `rxvigil extract`.")
    sources = find_sources(notes, layout, tell=tell)
    check_inputs_are_kept(target, [records, *notes, *(source.path for source in sources)])
    export = prepare(target, omop, [release] if release else [], tell)
    entries: Iterable[Entry] = (Entry(record, None) for record in read_records(records))
    if notes:
        entries = paired(read_records(records), read_notes(sources, layout), layout)
    export(in_iso(entries, layout.date_order) if layout.date_order in ORDERS else entries)
