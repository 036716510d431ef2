"""A record's date, which JSON Lines notes may have spelled in any way."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from rxvigil.batch.notes import YEAR_OR_MONTH
from rxvigil.dates import NO_DATE, parse_date
from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import Entry


@lru_cache(maxsize=4096)
def iso_date(value: object, order: str | None = None) -> str | None:
    """ISO 8601, which sorts as text. None where there is no date, or it cannot be read in exactly one way."""
    if YEAR_OR_MONTH.fullmatch(str(value)):
        return str(value)
    try:
        day = parse_date(value, "", order)
    except RxvigilError:
        return None
    return day.isoformat() if day else None


def is_unreadable(value: object, order: str | None = None) -> bool:
    return iso_date(value, order) is None and str(value).strip().lower() not in NO_DATE


def in_iso(entries: Iterable[Entry], order: str) -> Iterator[Entry]:
    """With each date that can be read in this order of day, month and year rewritten."""
    for entry in entries:
        if day := iso_date(entry.record.get("date"), order):
            entry.record["date"] = day
        yield entry


def telling_unreadable(entries: Iterable[Entry], tell: Callable[[str], object]) -> Iterator[Entry]:
    unreadable = 0
    for entry in entries:
        unreadable += is_unreadable(entry.record.get("date"))
        yield entry
    if unreadable:
        tell(
            f"notes whose date is no date, or could be read in more than one way: {unreadable:,}."
            " A date that stays in doubt is left out. Give --date-order dmy, mdy or ymd."
        )
