"""From a fine-grained SNOMED CT concept to the upper concept that labels it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from rxvigil.errors import RxvigilError
from rxvigil.tables import Column, read_table

DATA = Path(__file__).parent / "data"
UPPER = {
    "105590001": "SUB",
    "284009009": "ROU",
    "272103003": "TIM",
    "732935002": "UNI",
    "767524001": "MEAS",
    "763158003": "MED",
    "18629005": "PRO",
}
DECIMAL = "DEC"
UNKNOWN, INACTIVE, AMBIGUOUS = "under no known upper concept", "inactive", "equally near two upper concepts"
# A bare id, `id |term|`, a knowledge base's IRI or a brat normalisation.
CONCEPT = re.compile(
    r"(?:https?://(?:snomed\.info/id|purl\.bioontology\.org/ontology/SNOMEDCT)/|(?:SNOMED|SCT)[\w-]*:\s*)?"
    r"([1-9][0-9]{5,17})(?:[\s_]*\|.*)?",
    re.IGNORECASE | re.DOTALL,
)
NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:/\d+)?")

Overrides = str | Path | Mapping[str, str]


class UnknownConceptError(RxvigilError):
    def __init__(self, concept: str | None, reason: str) -> None:
        super().__init__(concept, reason)
        self.concept, self.reason = concept, reason

    def __str__(self) -> str:
        if self.concept is None:
            return "The value is neither a SNOMED CT concept nor a number. Give it a label in the overrides."
        return f"SNOMED CT concept {self.concept} is {self.reason}. Give it a label in the overrides."


def concept_id(value: str) -> str | None:
    """The id that a value names. A round number such as 500000 is a dose, although it is as long as an id."""
    match = CONCEPT.fullmatch(value := unicodedata.normalize("NFKC", value).strip())
    return match[1] if match and not (value.isdigit() and len(value.rstrip("0")) <= 3) else None


def _key(value: str) -> str:
    return concept_id(value) or value.strip()


def read_overrides(path: Path) -> dict[str, str]:
    labels: dict[str, str] = {}
    columns = [Column("concept", ("concept_id", "id", "sctid", "code")), Column("label", ("upper", "upper_concept"))]
    for row in read_table(path, columns):
        concept, label = _key(row.text("concept")), row.text("label")
        if not concept or not label:
            raise RxvigilError(f"{row.place}: a row needs both a concept and a label.")
        if re.fullmatch(
            r"\d(?:[.,]\d+)?E\+?\d+|\d{6,}[.,]0+|\d{1,3}(?:[,. '\xa0\u202f]\d{3}){2,}", concept, re.IGNORECASE
        ):
            raise RxvigilError(f"{row.place}: a spreadsheet wrote this id as a number. Format the column as text.")
        if labels.setdefault(concept, label) != label:
            raise RxvigilError(f"{row.place}: an earlier row gives this concept another label.")
    return labels


def _as_mapping(overrides: Overrides | None) -> Mapping[str, str]:
    return read_overrides(Path(overrides)) if isinstance(overrides, str | Path) else overrides or {}


@cache
def _builtin() -> dict[str, str]:
    """The table's own concepts, and those that the pipeline gives its spans."""
    own = {row.text("snomed"): row.text("label") for row in read_table(DATA / "concept_ids.tsv", ["snomed", "label"])}
    return {concept: label for concept, label in own.items() if concept} | read_overrides(DATA / "snomed_upper.tsv")


def _descend(anchors: dict[str, str], release: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Label every concept by its nearest anchor. One walk down answers for all the walks up."""
    from rxvigil.terminology.snomed_release import read_release  # Arrow is slow to import

    hierarchy = read_release(release)
    children: dict[int, list[int]] = defaultdict(list)
    for child, parent in zip(hierarchy.children.tolist(), hierarchy.parents.tolist(), strict=True):
        children[parent].append(child)
    level: dict[int, str | None] = {int(key): label for key, label in anchors.items() if concept_id(key)}
    found = dict(level)
    while level:
        below: dict[int, str | None] = {}
        for parent, label in level.items():
            for child in children.get(parent, ()):
                if child not in found and below.setdefault(child, label) != label:
                    below[child] = None
        found |= below
        level = below
    problems = dict.fromkeys(map(str, hierarchy.inactive.tolist()), INACTIVE)
    problems |= {str(concept): AMBIGUOUS for concept, label in found.items() if label is None}
    return {str(concept): label for concept, label in found.items() if label} | anchors, problems


@dataclass(frozen=True)
class UpperConcepts:
    """`labels` holds every concept that has a label, and `problems` says why some others have none."""

    labels: dict[str, str]
    problems: dict[str, str]

    @classmethod
    def load(cls, release: str | Path | None = None, overrides: Overrides | None = None) -> Self:
        """From an RF2 release, or without one from the built-in table. An override also covers its descendants."""
        given = _as_mapping(overrides)
        # An override may name its label by the upper concept's id.
        anchors = UPPER | {_key(str(key)): UPPER.get(_key(label), label) for key, label in given.items()}
        return cls(*_descend(anchors, Path(release))) if release else cls(_builtin() | anchors, {})

    def label(self, value: str | int) -> str:
        """The label of a concept or a number; an upper label is its own. Anything else raises `UnknownConceptError`."""
        value = str(value).strip()
        if label := self.labels.get(_key(value)):
            return label
        if concept := concept_id(value):
            raise UnknownConceptError(concept, self.problems.get(concept, UNKNOWN))
        if value in (*UPPER.values(), DECIMAL):
            return value
        if NUMBER.fullmatch(value):
            return DECIMAL
        raise UnknownConceptError(None, UNKNOWN)


@lru_cache(maxsize=1)
def _loaded(release: str | Path | None, overrides: tuple[tuple[str, str], ...]) -> UpperConcepts:
    return UpperConcepts.load(release, dict(overrides))


def upper_concept(value: str | int, release: str | Path | None = None, overrides: Overrides | None = None) -> str:
    """`upper_concept("26643006 |Oral route|")` is "ROU". The last release that was named stays loaded."""
    return _loaded(release, tuple(_as_mapping(overrides).items())).label(value)
