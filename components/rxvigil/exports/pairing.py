"""Stored records, each with its note."""

import json
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Failure, Note
from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import Entry, id_text
from rxvigil.record import Excerpt, Record


def _key(id_: object) -> str | None:
    """Parquet and CSV hold as text an id that JSON holds as a number."""
    return id_text(int(id_) if isinstance(id_, float) and id_.is_integer() else id_)


def _misplaced(record: Record, text: str) -> Excerpt | None:
    mentions: list[Excerpt] = [*record["medications"], *record["findings"]]
    return next((mention for mention in mentions if text[mention["start"] : mention["end"]] != mention["text"]), None)


class _Notes:
    """Notes in the records' order pass straight through. Any others wait in a temporary database, not in memory."""

    def __init__(self, notes: Iterable[Note | Failure], waiting: sqlite3.Connection) -> None:
        self._ahead, self._waiting = iter(notes), waiting
        waiting.executescript("CREATE TABLE notes (id TEXT, note BLOB); CREATE INDEX by_id ON notes (id)")

    def take(self, record: Record) -> Note:
        key, rejected = _key(record["id"]), None
        for row, stored in self._waiting.execute("SELECT rowid, note FROM notes WHERE id = ?", [key]):
            rejected = note = pickle.loads(stored)
            if isinstance(note, Note) and not _misplaced(record, note.text):
                self._waiting.execute("DELETE FROM notes WHERE rowid = ?", [row])
                return note
        for note in self._ahead:
            own = _key(note.fields["id"] if isinstance(note, Note) else note.id)
            if own == key:  # ids may repeat, so a later note may yet fit
                if isinstance(note, Note) and not _misplaced(record, note.text):
                    return note
                rejected = note
            self._waiting.execute("INSERT INTO notes VALUES (?, ?)", [own, pickle.dumps(note)])
        raise _unmatched(record, rejected)


def _unmatched(record: Record, rejected: Note | Failure | None) -> RxvigilError:
    name = json.dumps(record["id"], ensure_ascii=False)
    if isinstance(rejected, Failure):
        return RxvigilError(rejected.described())
    if rejected and (mention := _misplaced(record, rejected.text)):
        return RxvigilError(
            f"{rejected.place}: characters {mention['start']} to {mention['end']} are not what record {name} found"
            " there. Give the notes that were extracted, with the same line ends and --encoding."
        )
    return RxvigilError(
        f"--notes: there is no note for record {name}. Give the inputs and the --id-column that `rxvigil extract` had."
    )


def paired(records: Iterable[Record], notes: Iterable[Note | Failure], layout: Layout) -> Iterator[Entry]:
    """Notes may come in any order, and those without a record are passed over.

    A note gives the patient and the date where its record has none, or where the user named their column.
    """
    # SQLite unlinks a nameless database as it opens it, and writes to it only what its cache cannot hold.
    with closing(sqlite3.connect("")) as waiting:
        store = _Notes(notes, waiting)
        for record in records:
            if record["id"] is None:
                raise RxvigilError('a record has no "id", so its note cannot be found. Give each its note\'s id.')
            try:
                note = store.take(record)
            except sqlite3.OperationalError as error:
                raise RxvigilError(
                    f"--notes: {error}. Free some room in TMPDIR, or sort the notes as the records."
                ) from None
            for field in ("patient", "date"):
                if field in note.fields and (field not in record or getattr(layout, field)):
                    record[field] = note.fields[field]
            yield Entry(record, note.text)
