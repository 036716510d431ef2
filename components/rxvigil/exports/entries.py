"""What every writer takes: a record, and its note if the user gave it."""

from collections.abc import Callable, Iterable
from typing import IO, NamedTuple

from rxvigil.record import Record


class Entry(NamedTuple):
    record: Record
    text: str | None


Writer = Callable[[Iterable[Entry], IO[bytes]], None]


def id_text(value: object) -> str | None:
    """A note's or patient's id as text that UTF-8 can hold: an id may be a number, or a file name in any encoding."""
    return None if value is None else str(value).encode(errors="backslashreplace").decode()
