"""Change labels, through a table or to upper concepts. The earlier label stays as `original_label`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from rxvigil.annotations.standoff import Link, Standoff, TextBound, links
from rxvigil.errors import RxvigilError
from rxvigil.tables import Column, read_table
from rxvigil.terminology.snomed import UnknownConceptError, UpperConcepts, concept_id

COLUMNS = (
    Column("from", ("source", "old", "old_label", "original", "concept", "concept_id")),
    Column("to", ("target", "new", "new_label", "label")),
)


def _key(label: str) -> str:
    return concept_id(label) or label.strip().casefold()


def _set_label(annotation: TextBound | Link, label: str) -> None:
    if label != annotation["label"]:
        annotation["original_label"] = annotation.get("original_label", annotation["label"])
        annotation["label"] = label


def read_labels(path: Path) -> dict[str, str]:
    labels: dict[str, str] = {}
    for row in read_table(path, COLUMNS):
        if not row.text("from") or not row.text("to"):
            raise RxvigilError(f'{row.place}: a row needs a label under both "from" and "to".')
        if labels.setdefault(_key(row.text("from")), row.text("to")) != row.text("to"):
            raise RxvigilError(f"{row.place}: an earlier row maps this label to another.")
    return labels


def _to_upper_concepts(
    standoff: Standoff, concepts: UpperConcepts, table: dict[str, str], notices: Counter[str]
) -> None:
    """A span's concept is its label, or else its normalisation or the feature that links it to SNOMED CT."""
    linked = defaultdict(list)
    for remark in [*standoff["normalisations"], *standoff["attributes"]]:
        value = remark["value"] or ""
        if concept_id(value) and not value.isdigit():  # a bare number in some other feature may be anything
            linked[remark["target"]].append(value)
    for span in standoff["spans"]:
        label = span["label"]
        value = label if concept_id(label) else next(iter(linked[span["id"]]), label)
        try:
            _set_label(span, concepts.label(value))
        except UnknownConceptError as error:
            if _key(label) in table:
                continue
            what = f"concept {error.concept} is {error.reason}" if error.concept else "they name no concept or number"
            notices[f"spans keep their label: {what}"] += 1


def relabel(
    standoffs: Sequence[Standoff], table: dict[str, str], concepts: UpperConcepts | None, notices: Counter[str]
) -> None:
    """Upper concepts come first, so that the table can rename them. A row for the original label has the last word."""
    used = set()
    for standoff in standoffs:
        annotations: list[TextBound | Link] = [*standoff["spans"], *links(standoff)]
        originals = [annotation["label"] for annotation in annotations]
        if concepts:
            _to_upper_concepts(standoff, concepts, table, notices)
        for annotation, original in zip(annotations, originals, strict=True) if table else ():
            if key := next((key for key in (_key(original), _key(annotation["label"])) if key in table), None):
                _set_label(annotation, table[key])
                used.add(key)
            else:
                notices["annotations keep a label that the label table lacks"] += 1
    notices["rows of the label table match nothing"] += len(table.keys() - used)
