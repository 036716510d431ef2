"""NOTE_NLP's `note_id`, a 32-bit integer, for a record whose id may be anything."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import id_text
from rxvigil.tables import Column, read_table

LARGEST_ID = 2**31 - 1
SPARE_IDS = 2_000_000_000  # above the ids of real notes, as OMOP keeps a site's own concepts above the standard ones
WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,32})(?:\.0+)?")  # a data frame writes 7.0 in a column with gaps
COLUMNS = (Column("note_id"), Column("note_source_value", aliases=("id",)))
ADVICE = "For the ids of your NOTE table, give --note-ids, or extract with --id-column."

NoteIds = Callable[[object], int]


def integer(value: object) -> int | None:
    found = WHOLE_NUMBER.fullmatch(str(value).strip())
    return int(found[1]) if found and abs(int(found[1])) <= LARGEST_ID else None


def own_or_spare_ids(first_id: int, tell: Callable[[str], object]) -> NoteIds:
    """A note keeps an id that is an integer. Any other is numbered where its rows join to nobody else's note."""
    first = spare = SPARE_IDS + first_id
    taken = LARGEST_ID + 1  # the lowest of the spare ids that a note has as its own

    def number(id_: object) -> int:
        nonlocal spare, taken
        if (given := integer(id_)) is None:
            given, spare = spare, spare + 1
        elif given >= first:
            taken = min(taken, given)
        if spare > max(first, taken):
            raise RxvigilError(f"note_id has no room for the notes whose ids are not integers. {ADVICE}")
        if given == first < spare:
            tell(
                f"notes whose ids are not 32-bit integers are numbered from {first}, and term_modifiers holds each"
                f" one's own id as note_source_value. {ADVICE}"
            )
        return given

    return number


def listed_ids(path: Path) -> NoteIds:
    """From the user's NOTE table, or those two of its columns."""
    ids: dict[str | None, int | None] = {}
    for row in read_table(path, COLUMNS):
        if (number := integer(row.text("note_id"))) is None:
            raise RxvigilError(f"{row.place}: note_id is not a whole number up to {LARGEST_ID:,}.")
        source = row.text("note_source_value")
        ids[source] = number if ids.get(source, number) == number else None

    def look_up(id_: object) -> int:
        if (number := ids.get(id_text(id_))) is None:
            rows = "more than one row has" if id_text(id_) in ids else "no row has"
            raise RxvigilError(f"{path}: {rows} the note_source_value {json.dumps(id_text(id_), ensure_ascii=False)}.")
        return number

    return look_up
