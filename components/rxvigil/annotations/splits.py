"""Split notes into train, dev and test, keeping each patient and each repeated text on one side."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from rxvigil.annotations.standoff import Annotated, Standoff
from rxvigil.errors import RxvigilError
from rxvigil.tables import Column, read_table

PARTS = ("train", "dev", "test")
COLUMNS = (
    Column("document", ("id", "name", "file", "note", "note_id", "document_id")),
    Column("patient", ("patient_id", "person_id", "subject_id", "mrn")),
)


def parse_shares(shares: str) -> dict[str, float]:
    """Shares such as 70/10/10 or 0.8,0.2 are proportions of train, dev and test. A share may be 0."""
    numbers = [number.removesuffix("%") for number in re.split(r"\s*[/,:]\s*", shares.strip())]
    if len(numbers) not in (2, 3) or not all(re.fullmatch(r"\d{0,9}\.?\d{1,9}", number) for number in numbers):
        raise RxvigilError("--split takes the shares of train, dev and test, as in 80/10/10, or 80/20 without a test.")
    parts = {part: float(number) for part, number in zip(PARTS, numbers, strict=False) if float(number)}
    if len(parts) < 2:
        raise RxvigilError("--split needs at least two shares above 0.")
    return {part: share / sum(parts.values()) for part, share in parts.items()}


def _bare(name: str) -> str:
    return re.sub(r"\.(txt|ann|tsv|xmi|json)$", "", name)


def patients_from_table(standoffs: Sequence[Standoff], path: Path) -> None:
    """The table may name a document with or without its folders and extension."""
    patients: dict[str, str] = {}
    for row in read_table(path, COLUMNS):
        if patients.setdefault(_bare(row.text("document")), row.text("patient")) != row.text("patient"):
            raise RxvigilError(f"{row.place}: an earlier row gives this document another patient.")
    for standoff in standoffs:
        name = _bare(standoff["name"])
        if not (patient := patients.get(name) or patients.get(PurePosixPath(name).name)):
            raise RxvigilError(f"{path}: no row gives the patient of document {standoff['name']}.")
        standoff["patient"] = patient


def patients_from_names(standoffs: Sequence[Standoff], pattern: str) -> None:
    """The patient is the pattern's first group, or its whole match, in the document's name."""
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise RxvigilError(f"--patient-pattern is not a regular expression: {error}.") from None
    for standoff in standoffs:
        match = compiled.search(standoff["name"])
        if not match or not (patient := match[min(compiled.groups, 1)]):
            raise RxvigilError(f"--patient-pattern finds no patient in the name of document {standoff['name']}.")
        standoff["patient"] = patient


def _groups(documents: Sequence[Annotated]) -> list[list[int]]:
    """Documents that are joined, however indirectly, by a name, a text or a patient."""
    leaders = list(range(len(documents)))

    def leader(i: int) -> int:
        while leaders[i] != i:
            leaders[i] = leaders[leaders[i]]
            i = leaders[i]
        return i

    first: dict[tuple[int, str], int] = {}
    for i, (text, standoff) in enumerate(documents):
        for key in enumerate((standoff["name"], " ".join(text.split()), standoff.get("patient", ""))):
            if key[1]:
                leaders[leader(i)] = leader(first.setdefault(key, i))
    groups = defaultdict(list)
    for i in range(len(documents)):
        groups[leader(i)].append(i)
    return list(groups.values())


def split(documents: Sequence[Annotated], shares: dict[str, float], seed: int = 0) -> dict[str, list[Annotated]]:
    """Deal the shuffled groups, each to the part that is furthest below its share."""
    groups = _groups(documents)
    if len(groups) < len(shares):
        raise RxvigilError(f"{len(shares)} parts need as many separate documents or patients; there are {len(groups)}.")

    def rank(group: list[int]) -> bytes:
        return hashlib.sha256(f"{seed} {min(documents[i][1]['name'] for i in group)}".encode()).digest()

    parts: dict[str, list[int]] = {part: [] for part in shares}
    for dealt, group in enumerate(sorted(groups, key=rank)):
        unfilled = [part for part in parts if not parts[part]]
        open_parts = unfilled if len(unfilled) == len(groups) - dealt else list(parts)
        parts[min(open_parts, key=lambda part: (len(parts[part]) + len(group) / 2) / shares[part])] += group
    return {part: [documents[i] for i in sorted(members)] for part, members in parts.items()}
