"""The options of every command that reads notes. Pass their values to `batch.layout.Layout`, in this order."""

from enum import StrEnum
from typing import Annotated

import typer

PANEL = "Reading notes"


class Order(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"
    keep = "keep"


def _column(field: str, holds: str) -> typer.models.OptionInfo:
    return typer.Option(
        f"--{field}-column", metavar="NAME", help=f"The column of {holds}. Default: {field}.", rich_help_panel=PANEL
    )


IdColumn = Annotated[str | None, _column("id", "note ids")]
TextColumn = Annotated[str | None, _column("text", "notes")]
PatientColumn = Annotated[str | None, _column("patient", "patient ids")]
DateColumn = Annotated[str | None, _column("date", "note dates")]
Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", help="Such as cp1252, cp874 or utf-16.", rich_help_panel=PANEL)
]
DateOrder = Annotated[
    Order | None,
    typer.Option("--date-order", help="How to read 01/02/2024; keep leaves dates as written.", rich_help_panel=PANEL),
]
