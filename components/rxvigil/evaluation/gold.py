"""The facts that annotations state. Unlike training, scoring keeps spans that overlap or are discontinuous."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from rxvigil.annotations.passages import to_passages
from rxvigil.annotations.scheme import LINK, REJECTED_LINK, is_partly_reviewed, stated
from rxvigil.annotations.standoff import Standoff, trimmed_fragments
from rxvigil.pipes.facts import KINDS, Fact


class Gold(NamedTuple):
    """A text that the pipeline reads in one piece. It starts at `offset` of the note in which the facts are placed.

    Where only some events were reviewed, `facts` has the accepted ones and `rejected` the others.
    """

    name: str
    text: str
    offset: int
    facts: set[Fact]
    rejected: set[Fact] | None = None

    @property
    def identity(self) -> tuple[str, str, int]:
        """What the versions of several annotators share."""
        return self.name, self.text, self.offset


def _facts(text: str, standoff: Standoff, link: str = LINK) -> set[Fact]:
    said = stated(standoff, Counter())
    places = {span["id"]: (trimmed_fragments(span, text),) for span in standoff["spans"]}
    facts = {Fact("event", places[drug] + places[finding]) for label, drug, finding in said.links if label == link}
    for id_, label in said.labels.items():
        facts.add(Fact(label.lower(), places[id_]))
        facts.update(Fact(kind, places[id_], value) for kind, value in said.values[id_].items() if kind in KINDS)
    return facts


def to_gold(text: str, standoff: Standoff, *, passages: bool = False) -> list[Gold]:
    """The whole note, or each of the passages into which training cuts it."""
    if is_partly_reviewed(standoff):
        events = (
            {fact for fact in _facts(text, standoff, link) if fact.kind == "event"} for link in (LINK, REJECTED_LINK)
        )
        return [Gold(standoff["name"], text, 0, *events)]
    pieces: list[Gold] = []
    end = 0
    cut = to_passages(text, standoff, Counter()) if passages else []
    for piece in [passage.text for passage in cut] or [text]:
        pieces.append(Gold(standoff["name"], piece, text.index(piece, end), set()))
        end = pieces[-1].offset + len(piece)
    for fact in _facts(text, standoff):
        at = bisect_right(pieces, fact.places[0][0][0], lo=1, key=lambda piece: piece.offset)
        pieces[at - 1].facts.add(fact)
    return pieces
