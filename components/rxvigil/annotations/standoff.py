"""Annotations as plain standoff data, and the Doc that carries them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from spacy.tokens import Doc, Span

from rxvigil.pipes.tokenizer import Tokenizer

GOLD = "gold"


class TextBound(TypedDict):
    id: str
    label: str
    fragments: list[list[int]]
    layer: NotRequired[str]
    original_label: NotRequired[str]


class Link(TypedDict):
    """A relation, an equivalence or an event. Each argument is `[role, id]`."""

    id: str
    label: str
    arguments: list[list[str]]
    layer: NotRequired[str]
    original_label: NotRequired[str]


class Remark(TypedDict):
    """An attribute, a normalisation or a note on the annotation `target`."""

    id: str
    label: str
    target: str
    value: str | None
    text: str | None


class BratFiles(TypedDict):
    """The `.ann` as it was written, and the `.conf` files above it by relative path."""

    ann: str
    configs: dict[str, str]


class Standoff(TypedDict):
    name: str
    spans: list[TextBound]
    relations: list[Link]
    events: list[Link]
    equivalences: list[Link]
    attributes: list[Remark]
    normalisations: list[Remark]
    notes: list[Remark]
    annotator: NotRequired[str]
    finished: NotRequired[bool]
    patient: NotRequired[str]
    brat: NotRequired[BratFiles]


Annotated = tuple[str, Standoff]
KINDS = ("spans", "relations", "events", "equivalences", "attributes", "normalisations", "notes")


@dataclass
class Reading:
    """What to take from a source that offers a choice. Readers count in `notices` what the user should know."""

    annotators: Sequence[str] = ()
    every_annotator: bool = False
    curated: bool = False
    unfinished: bool = False
    layers: Sequence[str] = ()
    features: Sequence[str] = ()
    typesystem: Path | None = None
    notices: Counter[str] = field(default_factory=Counter)


def empty(name: str) -> Standoff:
    return Standoff(
        name=name, spans=[], relations=[], events=[], equivalences=[], attributes=[], normalisations=[], notes=[]
    )


def links(standoff: Standoff) -> list[Link]:
    return [*standoff["relations"], *standoff["events"], *standoff["equivalences"]]


def remarks(standoff: Standoff) -> list[Remark]:
    return [*standoff["attributes"], *standoff["normalisations"], *standoff["notes"]]


def extent(span: TextBound) -> tuple[int, int]:
    return min(start for start, _ in span["fragments"]), max(end for _, end in span["fragments"])


def to_doc(tokenizer: Tokenizer, text: str, standoff: Standoff) -> Doc:
    """Keep the annotations whole in `doc._.standoff`, with `doc.spans["gold"]` as a view in whole tokens."""
    doc = tokenizer(text)
    starts = [token.idx for token in doc]
    ends = [token.idx + len(token) for token in doc]
    spans = []
    for span in standoff["spans"]:
        start, end = extent(span)
        first = bisect_right(ends, start)
        last = max(bisect_left(starts, end), first) if end > start else first
        spans.append(Span(doc, first, last, label=span["label"], span_id=span["id"]))
    doc.spans[GOLD] = spans
    doc._.standoff = standoff
    return doc
