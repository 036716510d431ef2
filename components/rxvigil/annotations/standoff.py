"""Annotations as plain standoff data, and the Doc that carries them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from spacy.tokens import Doc, Span

from rxvigil.pipes.tokenizer import Tokenizer

GOLD = "gold"
COMMENTS = ("comment", "comments", "note", "notes")  # names of features that hold free text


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
    original_label: NotRequired[str]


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
    labels: Mapping[str, str] = field(default_factory=dict)  # from `labels.read_labels`
    notices: Counter[str] = field(default_factory=Counter)


def empty(name: str) -> Standoff:
    return Standoff(
        name=name, spans=[], relations=[], events=[], equivalences=[], attributes=[], normalisations=[], notes=[]
    )


def links(standoff: Standoff) -> list[Link]:
    return [*standoff["relations"], *standoff["events"], *standoff["equivalences"]]


def remarks(standoff: Standoff) -> list[Remark]:
    return [*standoff["attributes"], *standoff["normalisations"], *standoff["notes"]]


def qualifiers(standoff: Standoff) -> list[Remark]:
    """The attributes, without the features that only repeat an annotation's label."""
    annotations: list[TextBound | Link] = [*standoff["spans"], *standoff["relations"]]
    labels = {each["id"]: each.get("original_label", each["label"]) for each in annotations}
    return [each for each in standoff["attributes"] if not each["value"] or each["value"] != labels.get(each["target"])]


def trimmed_fragments(span: TextBound, text: str) -> tuple[tuple[int, int], ...]:
    """Without the blanks at their edges. brat cuts a span at each line break, so blanks alone do not part two."""
    fragments: list[tuple[int, int]] = []
    for start, end in sorted(span["fragments"]):
        if fragments and not text[fragments[-1][1] : start].strip():
            start, earlier_end = fragments.pop()
            end = max(end, earlier_end)
        if words := (covered := text[start:end]).strip():
            start += len(covered) - len(covered.lstrip())
            end = start + len(words)
        fragments.append((start, end))
    return tuple(fragments)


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
