"""A user's own table of MedDRA, ATC or RxNorm codes."""

import re
from collections.abc import Iterator
from pathlib import Path

from rxvigil.errors import RxvigilError
from rxvigil.files import read_text
from rxvigil.record import Code
from rxvigil.tables import Column, Row, read_table

MEDDRA, ATC, RXNORM = "meddra", "atc", "rxnorm"
SHAPES = {
    MEDDRA: re.compile(r"1\d{7}"),
    ATC: re.compile(r"[A-Z](?:\d\d(?:[A-Z](?:[A-Z](?:\d\d)?)?)?)?"),
    RXNORM: re.compile(r"\d{1,7}"),
}
NAMES = (
    "ctcae term", "term", "llt name", "pt name", "preferred term", "meddra term", "ingredient", "atc name",
    "atc level name", "concept name", "generic name", "drug name", "drug", "str",
)  # fmt: skip
COLUMNS = (
    Column("name", aliases=NAMES),
    Column("code", aliases=("concept code",), required=False),
    Column("system", aliases=("vocabulary id", "vocabulary", "code system"), required=False),
    Column(MEDDRA, aliases=("meddra code", "llt code", "pt code", "meddra llt code", "meddra pt code"), required=False),
    Column(ATC, aliases=("atc code",), required=False),
    Column(RXNORM, aliases=("rxcui", "rxnorm code", "rxnorm cui"), required=False),
)


def _code(system: str, written: str, name: str, place: str) -> Code:
    """Where no system is named, the code's shape tells it: the three do not overlap."""
    code = written.upper().removesuffix(".0")  # a spreadsheet's or data frame's whole number
    if system and system not in SHAPES:
        raise RxvigilError(f"{place}: the system must be one of {', '.join(SHAPES)}.")
    fitting = [known for known in ([system] if system else SHAPES) if SHAPES[known].fullmatch(code)]
    if not fitting:
        raise RxvigilError(f"{place}: the code has not the form of any {system or 'MedDRA, ATC or RxNorm'} code.")
    if not name:
        raise RxvigilError(f"{place}: the code has no name beside it.")
    return Code(system=fitting[0], code=code, name=name.lower())


def _row_codes(row: Row) -> Iterator[Code]:
    for column in ("code", *SHAPES):
        system = row.text("system").lower() if column == "code" else column
        for code in filter(None, re.split(r"[\s;,|]+", row.text(column))):
            yield _code(system, code, row.text("name"), row.place)


def _release_codes(path: Path) -> Iterator[Code]:
    """`llt.asc` and `pt.asc` of a MedDRA release have no header, and begin each line `code$name$`."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip():
            code, name, *_ = f"{line}$".split("$")
            yield _code(MEDDRA, code, name, f"{path}, line {number}")


def read_codes(path: Path) -> list[Code]:
    if path.suffix.lower() == ".asc":
        codes = list(_release_codes(path))
    else:
        codes = [code for row in read_table(path, COLUMNS) for code in _row_codes(row)]
    if not codes:
        raise RxvigilError(f'{path}: the table has no codes. It needs the columns "name" and "code".')
    return codes
