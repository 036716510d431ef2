"""Concept ids from the user's OMOP vocabulary: an Athena download, or an export of the CONCEPT table."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rxvigil.errors import RxvigilError
from rxvigil.exports.omop.note_ids import integer
from rxvigil.files import read_lines
from rxvigil.record import Code, Finding
from rxvigil.tables import HEAD_LINES, PARQUET, Column, Fault, Row, read_table, scan_delimited, suffix_of
from rxvigil.terminology.code_tables import MEDDRA, RXNORM
from rxvigil.terminology.names import name_key

NO_CONCEPT = 0
INGREDIENT, FINDING = "ingredient", "finding"
CONCEPT = (
    "concept_id",
    "concept_name",
    "domain_id",
    "vocabulary_id",
    "concept_class_id",
    "standard_concept",
    "concept_code",
)
MAPPINGS = ("Maps to", "MedDRA - SNOMED eq")

Index = dict[tuple[str, str], int]


class Concepts(NamedTuple):
    standard: int
    source: int


def _rows(path: Path, names: Sequence[str], marks: Sequence[str] = ("",)) -> Iterator[Row]:
    """Athena's files have tabs and no quoting, and tens of millions of lines: those with no mark go unparsed."""
    if suffix_of(path) in PARQUET:
        yield from read_table(path, names)
        return

    def lines() -> Iterator[str]:
        for number, line in enumerate(read_lines(path)):
            if "\t" not in line:
                yield line
            else:
                yield line.replace('"', "") if number < HEAD_LINES or any(mark in line for mark in marks) else "\n"

    for row in scan_delimited(lines(), str(path), tuple(map(Column, names))):
        if isinstance(row, Fault):
            raise RxvigilError(row.message)
        yield row


def _id(row: Row, column: str) -> int:
    if (number := integer(row.text(column))) is None:
        raise RxvigilError(f"{row.place}: {column} is not a whole number.")
    return number


def _add(index: Index, kind: str, key: str, id_: int) -> None:
    """A name or code that stands for two concepts stands for none."""
    index[kind, key] = id_ if index.get((kind, key), id_) == id_ else NO_CONCEPT


def _find(index: Index, keys: Iterable[tuple[str, str]]) -> int:
    return next(filter(None, map(index.get, keys)), NO_CONCEPT)


class Vocabulary:
    def __init__(self, path: Path) -> None:
        """`path` is the CONCEPT table, or a folder that holds it, and perhaps CONCEPT_SYNONYM and _RELATIONSHIP."""
        self._names: Index = {}
        self._synonyms: Index = {}
        self._codes: Index = {}
        self._mapped: Index = {}
        self._findings: set[int] = set()
        files = (
            {file.name.split(".")[0].lower(): file for file in path.iterdir()} if path.is_dir() else {"concept": path}
        )
        if "concept" not in files:
            raise RxvigilError(f"{path}: no CONCEPT.csv here. Give the folder of an unpacked Athena download.")
        self._read_concepts(files["concept"])
        if "concept_synonym" in files:
            self._read_synonyms(files["concept_synonym"])
        if "concept_relationship" in files:
            self._read_mappings(files["concept_relationship"])

    def _read_concepts(self, path: Path) -> None:
        for row in _rows(path, CONCEPT, ("Ingredient", "SNOMED", "MedDRA")):
            domain, vocabulary, class_, standard = (row.text(name).lower() for name in CONCEPT[2:6])
            if vocabulary == MEDDRA and class_ in ("pt", "llt"):
                _add(self._codes, MEDDRA, row.text("concept_code"), _id(row, "concept_id"))
                kind = MEDDRA
            elif standard == "s" and vocabulary.startswith(RXNORM) and class_ == INGREDIENT:
                _add(self._codes, vocabulary, row.text("concept_code"), _id(row, "concept_id"))
                kind = vocabulary
            elif (
                standard == "s"
                and vocabulary == "snomed"
                and (domain == "condition" or class_ in ("clinical finding", "disorder"))
            ):
                self._findings.add(_id(row, "concept_id"))
                kind = FINDING
            else:
                continue
            _add(self._names, kind, name_key(row.text("concept_name")), _id(row, "concept_id"))
        if not self._names:
            raise RxvigilError(f"{path}: the table has no RxNorm ingredient, SNOMED finding or MedDRA term.")

    def _read_synonyms(self, path: Path) -> None:
        for row in _rows(path, ("concept_id", "concept_synonym_name")):
            if (id_ := _id(row, "concept_id")) in self._findings:
                _add(self._synonyms, FINDING, name_key(row.text("concept_synonym_name")), id_)

    def _read_mappings(self, path: Path) -> None:
        sources = {id_ for (system, _), id_ in self._codes.items() if system == MEDDRA}
        if not sources:
            return
        for row in _rows(path, ("concept_id_1", "concept_id_2", "relationship_id", "invalid_reason"), MAPPINGS):
            if row.text("relationship_id") in MAPPINGS and not row.text("invalid_reason"):
                source, target = _id(row, "concept_id_1"), _id(row, "concept_id_2")
                if source in sources and target in self._findings:
                    _add(self._mapped, row.text("relationship_id"), str(source), target)

    def ingredient(self, name: str, codes: Sequence[Code]) -> Concepts:
        own = [(RXNORM, code["code"]) for code in codes if code["system"] == RXNORM and code["name"] == name]
        names = [(vocabulary, name_key(name)) for vocabulary in (RXNORM, "rxnorm extension")]
        id_ = _find(self._codes, own) or _find(self._names, names)
        return Concepts(id_, id_)

    def finding(self, finding: Finding) -> Concepts:
        keys = [name_key(name) for name in (finding["term"], finding["text"]) if name]
        codes = [(MEDDRA, code["code"]) for code in finding["codes"] if code["system"] == MEDDRA]
        source = _find(self._codes, codes) or _find(self._names, [(MEDDRA, key) for key in keys])
        names = [(FINDING, key) for key in keys]
        standard = (
            _find(self._mapped, [(mapping, str(source)) for mapping in MAPPINGS])
            or _find(self._names, names)
            or _find(self._synonyms, names)
        )
        return Concepts(standard, source or standard)
