"""The one reader of users' tables: CSV, TSV, JSON Lines and Parquet, streamed, as people save them.

    for row in read_table(path, ["name", Column("code", aliases=("rxcui",)), Column("system", required=False)]):
        row.place, row.text("name"), row.cells["code"]

Errors name the file and the line, never a cell: a cell may be a note.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from rxvigil.errors import RxvigilError
from rxvigil.files import LONGEST_LINE, UNDECODED, read_lines, undecodable

DELIMITED, JSON_LINES, PARQUET = (".csv", ".tsv"), (".jsonl", ".ndjson"), (".parquet",)
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = "\t,;|"
NO_SEPARATOR = "\x1f"
HEAD_LINES = 50  # how far down a header is looked for
PARQUET_ROWS = 64
LINE_TOO_LONG = "the line is over the limit of {:,} characters."


class Column(NamedTuple):
    """A wanted column. Letter case, spaces, hyphens and underscores in a header do not matter."""

    name: str
    aliases: tuple[str, ...] = ()
    required: bool = True
    option: str | None = None  # the command's option that names another column


class Row(NamedTuple):
    place: str  # "notes.csv, line 3"
    number: int  # the line on which the row starts; in Parquet, the row from 1
    cells: dict[str, Any]  # by `Column.name`: as stored, and None where the table lacks the cell

    def text(self, name: str) -> str:
        """A cell as a trimmed string, empty where it is missing."""
        value = self.cells[name]
        return "" if value is None else str(value).strip()


class Fault(NamedTuple):
    """A row that cannot be read, in a table whose other rows can."""

    message: str


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's kind, in lower case and looking through `.gz`."""
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).suffix.lower()


def read_table(path: Path, columns: Sequence[str | Column], encoding: str | None = None) -> Iterator[Row]:
    """The rows that are not empty. The first that cannot be read raises.

    Give `encoding` only where the user can set it with `--encoding`; otherwise the file must be UTF-8.
    """
    for row in scan_table(path, columns, encoding):
        if isinstance(row, Fault):
            raise RxvigilError(row.message)
        yield row


def scan_table(path: Path, columns: Sequence[str | Column], encoding: str | None = None) -> Iterator[Row | Fault]:
    """Like `read_table`, but only a fault that puts later rows in doubt raises."""
    wanted = tuple(Column(column) if isinstance(column, str) else column for column in columns)
    if suffix_of(path) in PARQUET:
        return _scan_parquet(path, wanted)
    scan = scan_json_lines if suffix_of(path) in JSON_LINES else scan_delimited
    return scan(_lines(path, encoding), str(path), wanted, encoding)


def read_cells(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is not empty, for a delimited table that may lack a header."""
    lines = _decoded(_lines(path, None), str(path), None)
    head = list(islice(lines, HEAD_LINES))
    # The separator is the one that most rows have; csv.Sniffer is misled by a title or by a list in a cell.
    separator = max(SEPARATORS, key=lambda mark: sum(mark in line for line in head))
    for number, cells in _split(chain(head, lines), str(path), separator, padded=True):
        yield number, [cell.strip() for cell in cells]


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    if path.suffix.lower() in WORKBOOKS:
        raise RxvigilError(f"{path}: a workbook cannot be read. Save the sheet as CSV UTF-8.")
    return read_lines(path, encoding)


def _key(name: str) -> str:
    return re.sub(r"[\s_\ufeff-]+", "", name).casefold()


@lru_cache(maxsize=64)
def _matches(header: tuple[str, ...], columns: tuple[Column, ...]) -> dict[str, list[int]]:
    """Where in the header each column stands, under the first of its names that is there."""
    keys = [_key(name) for name in header]
    found = {}
    for column in columns:
        if key := next((key for key in map(_key, (column.name, *column.aliases)) if key in keys), None):
            found[column.name] = [at for at, other in enumerate(keys) if other == key]
    return found


def locate_columns(
    header: Sequence[str], columns: tuple[Column, ...], place: str, noun: str = "column"
) -> dict[str, int]:
    """Where in a header each column stands. A required one that is missing raises, as does one that is there twice."""
    found = _matches(tuple(header), columns)
    for column in columns:
        if column.required and column.name not in found:
            advice = f" Name the right one with {column.option}." if column.option else ""
            raise RxvigilError(f'{place}: no {noun} is named "{column.name}".{advice}')
        if len(found.get(column.name, ())) > 1:
            raise RxvigilError(f'{place}: more than one {noun} is named "{column.name}". Rename or remove the others.')
    return {name: places[0] for name, places in found.items()}


def _pick(values: Sequence[Any], columns: tuple[Column, ...], found: dict[str, int]) -> dict[str, Any]:
    return {c.name: values[at] if (at := found.get(c.name, len(values))) < len(values) else None for c in columns}


def _decoded(lines: Iterable[str], name: str, encoding: str | None) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        # UTF-16 without a byte-order mark passes for UTF-8 with a zero between the letters.
        if UNDECODED.search(line) or (number == 1 and "\0" in line):
            raise undecodable(f"{name}, line {number}: the text", encoding)
        if len(line) >= LONGEST_LINE - 1:
            raise RxvigilError(f"{name}, line {number}: {LINE_TOO_LONG.format(LONGEST_LINE)}")
        yield line


def _split(
    lines: Iterable[str], name: str, separator: str, padded: bool, skipped: int = 0
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    number = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                if skipped + reader.line_num > number and _swallows_rows(cells, separator):
                    raise csv.Error
                yield number, cells
            number = skipped + reader.line_num + 1
    except csv.Error:
        raise RxvigilError(
            f"{name}, line {number}: a quotation mark opens a cell but does not close it properly"
            f" (read as far as line {skipped + reader.line_num})."
            ' Put the whole cell in quotes, and write each quote inside it twice ("").'
        ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether two stray quotes, the second perhaps an inch mark, made one cell out of several rows.

    That is valid CSV, and shows only in that each further line is as wide as the row and starts with a like id.
    """
    if len(cells) < 2 or len(cells[0]) > 64 or not re.search(r"\d", cells[0]):
        return False
    like_id = r"\d+".join(map(re.escape, re.split(r"\d+", cells[0])))
    opens_row = re.compile(rf"(?!\d+,\d{{1,3}}\s){like_id}{re.escape(separator)}(?! )")  # not `1,000 mg`
    further = [line for line in separator.join(cells).splitlines()[1:] if line.strip()]
    return bool(further) and all(opens_row.match(line) and line.count(separator) == len(cells) - 1 for line in further)


def find_header(head: Sequence[str], columns: tuple[Column, ...]) -> tuple[int, str, int]:
    """The index of the line that names the required columns and most others, its separator, and how many it names."""
    required = {column.name for column in columns if column.required}
    best, found = (0, 0, 0, 0), (0, ",", 0)
    for at in range(len(head)):
        for separator in (NO_SEPARATOR, *SEPARATORS):
            try:
                cells = next(csv.reader(head[at:], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                continue
            named = _matches(tuple(cell[:200] for cell in cells[:5000]), columns).keys()
            if named and (score := (len(required & named), len(named), -at, len(cells))) > best:
                best, found = score, (at, separator, len(named))
        if best[0] == len(required) and found[2] > 1:
            break
    return found


def scan_delimited(
    lines: Iterable[str], name: str, columns: tuple[Column, ...], encoding: str | None = None
) -> Iterator[Row | Fault]:
    lines = _decoded(lines, name, encoding)
    head = list(islice(lines, HEAD_LINES))
    at, separator, named = find_header(head, columns)
    if not named:
        locate_columns((), columns, name)
        raise RxvigilError(f"{name}: no header names any of {', '.join(column.name for column in columns)}.")
    # Space after a separator belongs to the cell, unless the header shows that the table was typed with it.
    padded = all(cell.startswith(" ") for cell in head[at].split(separator)[1:] or [""])
    rows = _split(chain(head[at:], lines), name, separator, padded, skipped=at)
    _, header = next(rows)
    found = locate_columns(header, columns, f"{name}, line {at + 1}")
    width = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    needed = max((found[column.name] + 1 for column in columns if column.required), default=0)
    for number, cells in rows:
        place = f"{name}, line {number}"
        if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
            yield Fault(
                f"{place}: the header has {width} columns but this row has {len(cells)}."
                " Put quotes around a cell that holds the separator or a line break."
            )
        elif [cells[0].lstrip("\ufeff"), *cells[1:]] != header:  # files joined end to end repeat their header
            yield Row(place, number, _pick(cells, columns, found))


def json_objects(
    lines: Iterable[str], name: str, encoding: str | None = None, longest: int = LONGEST_LINE
) -> Iterator[tuple[int, dict[str, Any]] | Fault]:
    """The number and object of each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff")) or line.isspace():
            continue
        place = f"{name}, line {number}"
        if len(line) >= longest - 1:
            yield Fault(f"{place}: {LINE_TOO_LONG.format(longest)}")
            continue
        if UNDECODED.search(line):
            yield Fault(str(undecodable(f"{place}: the text", encoding)))
            continue
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            yield Fault(f"{place}, column {error.pos + 1}: not JSON ({error.msg}). Give one object a line.")
        except (RecursionError, ValueError):
            yield Fault(f"{place}: the JSON is nested too deeply, or has too long a number.")
        else:
            yield (
                (number, value) if isinstance(value, dict) else Fault(f"{place}: expected an object. Give one a line.")
            )


def scan_json_lines(
    lines: Iterable[str], name: str, columns: tuple[Column, ...], encoding: str | None = None
) -> Iterator[Row | Fault]:
    for item in json_objects(lines, name, encoding):
        if isinstance(item, Fault):
            yield item
            continue
        number, fields = item
        place = f"{name}, line {number}"
        try:
            yield Row(
                place,
                number,
                _pick(list(fields.values()), columns, locate_columns(list(fields), columns, place, "field")),
            )
        except RxvigilError as error:
            yield Fault(str(error))


def _scan_parquet(path: Path, columns: tuple[Column, ...]) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    number = 0
    try:
        with path.open("rb") as stream, pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            found = {name: names[at] for name, at in locate_columns(names, columns, str(path)).items()}
            absent = dict.fromkeys(column.name for column in columns)
            for batch in file.iter_batches(PARQUET_ROWS, columns=list(set(found.values())), use_threads=False):
                arrays = [batch[stored] for stored in found.values()]
                # Python's datetime has no nanoseconds.
                arrays = [
                    a.cast(pa.timestamp("us", a.type.tz), safe=False) if pa.types.is_timestamp(a.type) else a
                    for a in arrays
                ]
                for values in zip(*(array.to_pylist() for array in arrays), strict=True):
                    number += 1
                    if len(found) < len(names) or any(value not in (None, "") for value in values):  # not an empty row
                        yield Row(f"{path}, row {number}", number, absent | dict(zip(found, values, strict=True)))
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or "not a Parquet file, or damaged" + f" after row {number}" * bool(
            number
        )
        raise RxvigilError(f"{path}: {cause}.") from None
