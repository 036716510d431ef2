"""Change labels, through a table or to upper concepts. The earlier label stays as `original_label`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rxvigil.annotations.standoff import Link, Reading, Remark, Standoff, TextBound, links, qualifiers
from rxvigil.errors import RxvigilError
from rxvigil.tables import Column, read_table
from rxvigil.terminology.snomed import UnknownConceptError, UpperConcepts, concept_id

COLUMNS = (
    Column("from", ("source", "old", "old_label", "original", "concept", "concept_id")),
    Column("to", ("target", "new", "new_label", "label")),
)


def _key(label: str) -> str:
    return concept_id(label) or "=".join(side.strip() for side in label.casefold().split("="))


def _set_label(annotation: TextBound | Link, label: str) -> None:
    if label != annotation["label"]:
        annotation["original_label"] = annotation.get("original_label", annotation["label"])
        annotation["label"] = label


def read_labels(path: Path) -> dict[str, str]:
    labels: dict[str, str] = {}
    for row in read_table(path, COLUMNS):
        if not row.text("from") or not row.text("to").partition("=")[0]:
            raise RxvigilError(f'{row.place}: a row needs a label under both "from" and "to".')
        if labels.setdefault(_key(row.text("from")), row.text("to")) != row.text("to"):
            raise RxvigilError(f"{row.place}: an earlier row maps this label to another.")
    return labels


def span_concepts(standoff: Standoff) -> dict[str, str]:
    """By span id: its label, unless only its normalisation or a feature links it to SNOMED CT."""
    linked: dict[str, str] = {}
    for remark in [*standoff["normalisations"], *standoff["attributes"]]:
        value = remark["value"] or ""
        if concept_id(value) and not value.isdigit():  # a bare number may be of any vocabulary, or none
            linked.setdefault(remark["target"], value)
    labels = {span["id"]: span["label"] for span in standoff["spans"]}
    return {id_: label if concept_id(label) else linked.get(id_, label) for id_, label in labels.items()}


def _to_upper_concepts(standoff: Standoff, concepts: UpperConcepts, reading: Reading) -> None:
    values = span_concepts(standoff)
    for span in standoff["spans"]:
        try:
            _set_label(span, concepts.label(values[span["id"]]))
        except UnknownConceptError as error:
            what = f"concept {error.concept} is {error.reason}" if error.concept else "they name no concept or number"
            reading.notices[f"spans keep their label: {what}"] += _key(span["label"]) not in reading.labels


def as_pair(attribute: Remark) -> str:
    """As a label table names it."""
    return f"{attribute['label']}={attribute['value'] or 'true'}"


def _rename_attribute(attribute: Remark, table: Mapping[str, str]) -> str | None:
    """By its row `NAME=VALUE`, else by its row `NAME`, which keeps the value. Return the row's key."""
    pair = as_pair(attribute)
    key = next((key for key in (_key(pair), _key(attribute["label"])) if key in table), None)
    if key:
        attribute.setdefault("original_label", pair)
        attribute["label"], _, value = map(str.strip, table[key].partition("="))
        if value or key == _key(pair):
            attribute["value"] = value or None
    return key


def relabel(standoffs: Sequence[Standoff], reading: Reading, concepts: UpperConcepts | None) -> None:
    """Upper concepts come first, so that the table can rename them. A row for the original label has the last word."""
    table = reading.labels
    used: set[str | None] = set()
    for standoff in standoffs:
        annotations: list[TextBound | Link] = [*standoff["spans"], *links(standoff)]
        originals = [annotation["label"] for annotation in annotations]
        if concepts:
            _to_upper_concepts(standoff, concepts, reading)
        if not table:
            continue
        used.update(_rename_attribute(attribute, table) for attribute in qualifiers(standoff))
        for annotation, original in zip(annotations, originals, strict=True):
            if key := next((key for key in (_key(original), _key(annotation["label"])) if key in table), None):
                _set_label(annotation, table[key])
                used.add(key)
            else:
                reading.notices["annotations keep a label that the label table lacks"] += 1
    reading.notices["rows of the label table match nothing"] += len(table.keys() - used)
