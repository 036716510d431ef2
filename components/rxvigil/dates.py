"""Dates as people and spreadsheets spell them. One that could be read in two ways is refused, never guessed."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time

from rxvigil.errors import RxvigilError

ORDERS = ("dmy", "mdy", "ymd")
NO_DATE = ("", "na", "n/a", "nan", "nat", "null", "none", "unknown", "-", "\\n", "#n/a")
BUDDHIST_ERA, FIRST_BUDDHIST_YEAR = 543, 2400
ENGLISH = "january february march april may june july august september october november december"
THAI = "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม"
THAI_SHORT = "มค กพ มีค เมย พค มิย กค สค กย ตค พย ธค"
MONTHS = {
    **{name: at for names in (ENGLISH, THAI, THAI_SHORT) for at, name in enumerate(names.split(), 1)},
    **{name[:3]: at for at, name in enumerate(ENGLISH.split(), 1)},
    "sept": 9,
}
CLOCK = re.compile(
    r"(?:(?<=\d)t|[\s:_])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?|น\.?)?\s*(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$"
)
FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|at)\b|วันที่|เวลา|[พค]\.\s?ศ\.?"
    r"|(?<=[\u0e01-\u0e4e])\."
)
PART = re.compile(r"\d+|[^\d\s.,/-]+")
COMPACT = re.compile(r"((?:19|2[0-5])\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?)?")


class AmbiguousDateError(RxvigilError):
    """The order of day, month and year has to be given."""


def parse_date(value: object, place: str, order: str | None = None) -> date | None:
    """A `date`, or a `datetime` where a time other than midnight is given, or None for an empty cell.

    `order` is one of `ORDERS`, from the user's `--date-order` or from `settle_order`. It applies only to dates in
    numbers that do not start with a four-digit year. Years from 2400 are taken for the Thai Buddhist era.
    """
    if value is None or str(value).strip().lower() in NO_DATE:
        return None
    readings = _readings(value)
    found = {when for name, when in readings.items() if order in (name, None)}
    if len(found) > 1:
        raise AmbiguousDateError(
            f"{place}: the date can be read in more than one way, and the other dates do not settle which."
            " Give --date-order dmy, mdy or ymd."
        )
    if not found:
        how = f" in the order {order}" if readings else ""
        raise RxvigilError(f"{place}: the date is not a day, a month and a year{how}. Write it like 2024-03-25.")
    return found.pop()


def settle_order(values: Iterable[object]) -> str | None:
    """The one order that fits every date of a column, if there is just one."""
    orders = set(ORDERS)
    for value in values:
        orders &= _readings(value).keys() or orders
    return orders.pop() if len(orders) == 1 else None


def _readings(value: object) -> dict[str, date]:
    """The date under each order in which it exists."""
    text = str(value).strip().lower()
    if len(text) > 64:
        return {}
    if compact := COMPACT.fullmatch(text):
        text = "{}-{}-{} {}:{}:{}".format(*compact.groups("00"))
    clock = CLOCK.search(text)
    parts = PART.findall(FILLER.sub("", text[: clock.start()] if clock else text))
    if len(parts) != 3:
        return {}
    readings = {}
    for order in ORDERS:
        fields = dict(zip(_evident_order(parts) or order, parts, strict=True))
        try:
            day = date(_year(fields["y"], fields["m"]), MONTHS.get(fields["m"]) or int(fields["m"]), int(fields["d"]))
            readings[order] = _at(day, clock) if clock else day
        except (ValueError, OverflowError):
            continue
    return readings


def _evident_order(parts: list[str]) -> str | None:
    first, second, last = parts
    if first in MONTHS:
        return "mdy"
    if len(first) == 4:
        return "ymd"
    is_buddhist = last.isdecimal() and int(last) >= FIRST_BUDDHIST_YEAR
    return "dmy" if second in MONTHS or (is_buddhist and second.isdecimal() and int(second) <= 12) else None


def _year(digits: str, month: str) -> int:
    year = int(digits)
    if len(digits) == 4 and 1800 <= year < 2800:
        return year - BUDDHIST_ERA if year >= FIRST_BUDDHIST_YEAR else year
    if len(digits) == 2 and month in MONTHS and not month.isascii() and year >= 40:
        return 2500 + year - BUDDHIST_ERA
    if len(digits) == 2 and not 40 <= year < 80:  # 67 may be 1967, or 2567 of the Buddhist era
        return year + (2000 if year < 40 else 1900)
    raise ValueError


def _at(day: date, clock: re.Match[str]) -> date:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    zone = "Z" if (clock["zone"] or "").isalpha() else clock["zone"] or ""
    seconds = f"{int(clock['second'] or 0):02}{clock['fraction'] or ''}"
    moment = time.fromisoformat(f"{hour:02}:{int(clock['minute']):02}:{seconds}{zone}")
    return datetime.combine(day, moment) if moment.replace(tzinfo=None) != time() else day
