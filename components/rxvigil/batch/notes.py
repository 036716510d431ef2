"""Notes from files, folders and standard input.

    for note in read_notes(find_sources(paths, layout), layout): ...

A note that cannot be read becomes a `Failure`. A fault that puts the rest of a table in doubt raises.
"""

import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from rxvigil.batch.layout import CARRIED_FIELDS, KEEP_DATES, Layout
from rxvigil.batch.sources import STDIN, TABLES, Source, is_text
from rxvigil.dates import AmbiguousDateError, parse_date, settle_order
from rxvigil.errors import RxvigilError
from rxvigil.files import UNDECODED, decode_lines, read_lines, undecodable
from rxvigil.limits import LONGEST_NOTE, TOO_LONG, check_note
from rxvigil.tables import HEAD_LINES, Fault, Row, find_header, scan_delimited, scan_json_lines, scan_table, suffix_of

OPENS_OBJECT = re.compile(r'\s*\{\s*"')
YEAR_OR_MONTH = re.compile(r"(?:19|2[0-2])\d\d(?:-(?:0[1-9]|1[0-2]))?")  # de-identified dates
SAMPLED_OBJECTS = 1000

Rows = Iterable[Row | Fault]


class Note(NamedTuple):
    place: str
    fields: dict[str, Any]  # the id, and whatever else the record carries over
    text: str


class Failure(NamedTuple):
    message: str
    id: str | int | float | None = None

    def described(self) -> str:
        return self.message if self.id is None else f"{self.message} (id {json.dumps(self.id, ensure_ascii=False)})"


def read_notes(sources: Iterable[Source], layout: Layout) -> Iterator[Note | Failure]:
    for path, name in sources:
        if path == STDIN:
            yield from _piped_notes(name, layout)
        elif suffix_of(path) in TABLES:
            rows = scan_table(path, layout.columns(), layout.encoding)
            yield from _table_notes(rows, name, layout, _order_finder(path, layout))
        elif is_text(path):
            yield _whole_note(read_lines(path, layout.encoding), str(path), name, layout)
        else:
            yield from _json_notes(read_lines(path, layout.encoding), str(path), name, layout)


def _piped_notes(name: str, layout: Layout) -> Iterator[Note | Failure]:
    """JSON Lines, a table or one note, as its opening shows."""
    place, opening = "standard input", []
    lines = decode_lines(sys.stdin.buffer, place, layout.encoding)
    for line in lines:
        opening.append(line)
        if line.strip():
            break
    if not opening:
        return
    lines = chain(opening, lines)
    if OPENS_OBJECT.match(opening[-1]):
        yield from _json_notes(lines, place, name, layout)
        return
    head = list(islice(lines, HEAD_LINES))
    if layout.text or _has_header(opening[-1], head, layout):
        rows = scan_delimited(chain(head, lines), place, layout.columns(), layout.encoding)
        yield from _table_notes(rows, name, layout, lambda: None)
    else:
        yield _whole_note(chain(head, lines), place, name, layout)


def _has_header(first: str, head: list[str], layout: Layout) -> bool:
    """Below the first line, a header must name the text: `Patient | Date` may well stand in a note."""
    text, *others = columns = layout.columns()
    return find_header([first], columns)[2] > 1 or any(find_header(head, (text, other))[2] > 1 for other in others)


def _whole_note(lines: Iterable[str], place: str, name: str, layout: Layout) -> Note | Failure:
    parts, size = [], 0
    try:
        for line in lines:
            parts.append(line)
            if (size := size + len(line)) > LONGEST_NOTE:
                raise RxvigilError(f"{place}: {TOO_LONG}")
        text = "".join(parts)
        if byte := UNDECODED.search(text):
            raise undecodable(f"{place}: character {byte.start()}", layout.encoding)
        check_note(text, place)
    except RxvigilError as error:
        return Failure(str(error), name)
    return Note(place, {"id": name}, text)


def _note(row: Row, fields: dict[str, Any], layout: Layout) -> Note:
    column = layout.column("text").name
    if not isinstance(text := row.cells[column], str):
        raise RxvigilError(f'{row.place}: expected a string under "{column}".')
    check_note(text, row.place)
    return Note(row.place, fields, text)


def _carried(row: Row, field: str, value: Any) -> str | int | float:
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise RxvigilError(f'{row.place}: "{field}" must be a string or a number.')


def _json_notes(lines: Iterable[str], place: str, name: str, layout: Layout) -> Iterator[Note | Failure]:
    """Values are carried as they are given, since JSON has types of its own. Any object may lack all but the text."""
    text, *others = layout.columns()
    columns = (text, *(column._replace(aliases=(), required=False) for column in others))
    rows = _ending_in_fault(scan_json_lines(lines, place, columns, layout.encoding))
    if named := [column for column in others if column.required]:
        sample = list(islice(rows, SAMPLED_OBJECTS))
        objects = [row for row in sample if isinstance(row, Row)]
        for column in named:
            if objects and all(row.cells[column.name] is None for row in objects):
                raise RxvigilError(f'{place}: no field is named "{column.name}". Check {column.option}.')
        rows = chain(sample, rows)
    for row in rows:
        if isinstance(row, Fault):
            yield Failure(row.message)
            continue
        fields: dict[str, Any] = {"id": f"{name}:{row.number}"}
        try:
            for field, column in zip(CARRIED_FIELDS, others, strict=True):
                if (value := row.cells[column.name]) is not None:
                    fields[field] = _carried(row, field, value)
            if layout.date_order and (day := _date(row, fields.pop("date", None), layout, lambda: None)) is not None:
                fields["date"] = day
            yield _note(row, fields, layout)
        except RxvigilError as error:
            yield Failure(str(error), fields["id"])


def _ending_in_fault(rows: Rows) -> Iterator[Row | Fault]:
    try:
        yield from rows
    except RxvigilError as error:
        yield Fault(str(error))


def _table_notes(rows: Rows, name: str, layout: Layout, order: Callable[[], str | None]) -> Iterator[Note | Failure]:
    for count, row in enumerate(rows, 1):
        note = Failure(row.message) if isinstance(row, Fault) else row_note(row, f"{name}:{count}", layout, order)
        # A note that lacks its quotes spills its later lines into the id column, and failures are printed.
        yield Failure(note.message) if isinstance(note, Failure) and " " in str(note.id) else note


def row_note(row: Row, default_id: str | None, layout: Layout, order: Callable[[], str | None]) -> Note | Failure:
    """A table's row as a note. `order` is asked for the order of day and month where a date does not show it."""
    fields: dict[str, Any] = {"id": default_id}
    try:
        for field in CARRIED_FIELDS:
            value = _plain(row.cells[layout.column(field).name])
            if (value := _date(row, value, layout, order) if field == "date" else value) is not None:
                fields[field] = _carried(row, field, value)
        return _note(row, fields, layout)
    except AmbiguousDateError:
        raise
    except RxvigilError as error:
        return Failure(str(error), fields["id"])


def _plain(value: Any) -> Any:
    """A cell as JSON can hold it. A data frame stores a column of whole numbers with gaps as floats."""
    if isinstance(value, str | UUID):
        return str(value).strip() or None
    if isinstance(value, float | Decimal) and not math.isinf(value):
        return None if math.isnan(value) else int(value) if value == int(value) else str(value)
    return value


def _date(row: Row, value: Any, layout: Layout, order: Callable[[], str | None]) -> Any:
    if value is None:
        return None
    if layout.date_order == KEEP_DATES or YEAR_OR_MONTH.fullmatch(str(value)):
        return value if isinstance(value, str | int | float) else str(value)
    try:
        try:
            day = parse_date(value, row.place, layout.date_order)
        except AmbiguousDateError:
            day = parse_date(value, row.place, order())
    except RxvigilError as error:
        raise type(error)(f"{error} To carry dates over as they are, give --date-order {KEEP_DATES}.") from None
    return day and day.isoformat()


def _order_finder(path: Path, layout: Layout) -> Callable[[], str | None]:
    """Reads the table through for its order of day and month, once, and only if a date needs it."""

    @cache
    def order() -> str | None:
        # A fault further on is reported when the notes reach it.
        rows = _ending_in_fault(scan_table(path, layout.columns(), layout.encoding)) if path.is_file() else ()
        return settle_order(row.cells[layout.column("date").name] for row in rows if isinstance(row, Row))

    return order
