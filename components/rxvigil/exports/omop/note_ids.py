"""NOTE_NLP's `note_id`, a 32-bit integer, for a record whose id may be anything."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import id_text
from rxvigil.tables import Column, read_table

LARGEST_ID = 2**31 - 1
WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,32})(?:\.0+)?")  # a data frame writes 7.0 in a column with gaps
COLUMNS = (Column("note_id"), Column("note_source_value", aliases=("id",)))

NoteIds = Callable[[object], int]


def integer(value: object) -> int | None:
    found = WHOLE_NUMBER.fullmatch(str(value).strip())
    return int(found[1]) if found and abs(int(found[1])) <= LARGEST_ID else None


def own_id(id_: object) -> int:
    if (number := integer(id_)) is None:
        raise RxvigilError(
            f"note {json.dumps(id_, ensure_ascii=False)}: OMOP's note_id is a whole number up to {LARGEST_ID:,}, and"
            " this id is not. Name the column that holds it with --id-column when you extract; or give --note-ids with"
            " a table of note_id and note_source_value; or, if the notes are not in NOTE yet, give --number-notes."
        )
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
