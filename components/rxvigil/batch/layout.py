"""Where a table keeps its notes, and how its files are written."""

from typing import NamedTuple

from rxvigil.tables import Column

CARRIED_FIELDS = ("id", "patient", "date")
KEEP_DATES = "keep"
ALIASES = {"id": ("note_id",), "patient": ("patient_id", "person_id"), "date": ("note_date",)}


class Layout(NamedTuple):
    """A column left as None has its default name, and all but the text may then be absent."""

    id: str | None = None
    text: str | None = None
    patient: str | None = None
    date: str | None = None
    encoding: str = "utf-8"
    date_order: str | None = None  # one of `dates.ORDERS`, or `KEEP_DATES`

    def column(self, field: str) -> Column:
        named = getattr(self, field)
        aliases = () if named else ALIASES.get(field, ())
        return Column(named or field, aliases, required=bool(named) or field == "text", option=f"--{field}-column")

    def columns(self) -> tuple[Column, ...]:
        return tuple(self.column(field) for field in ("text", *CARRIED_FIELDS))
