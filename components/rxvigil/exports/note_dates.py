"""A record's date, which JSON Lines notes may have spelled in any way."""

from functools import lru_cache

from rxvigil.batch.notes import YEAR_OR_MONTH
from rxvigil.dates import parse_date
from rxvigil.errors import RxvigilError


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
