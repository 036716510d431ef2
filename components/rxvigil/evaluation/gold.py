"""The facts that annotations state. Unlike training, scoring keeps spans that overlap or are discontinuous."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from rxvigil.annotations.passages import LINK, REJECTED_LINK, is_partly_reviewed, to_passages
from rxvigil.annotations.standoff import Standoff, TextBound
from rxvigil.pipes.facts import Fact, Place


class Gold(NamedTuple):
    """A text that the pipeline reads in one piece. It starts at `offset` of the note in which the facts are placed.

    Where only some events were reviewed, `facts` has the accepted ones and `rejected` the others.
    """

    name: str
    text: str
    offset: int
    facts: set[Fact]
    rejected: set[Fact] | None = None


def _place(text: str, span: TextBound) -> Place:
    """brat cuts a span at each line break, so fragments with only white space between them are one."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(span["fragments"]):
        if joined and not text[joined[-1][1] : start].strip():
            start, earlier_end = joined.pop()
            end = max(end, earlier_end)
        joined.append((start, end))
    return tuple(joined)


def _facts(text: str, standoff: Standoff, link: str = LINK) -> set[Fact]:
    mentions = {
        span["id"]: Fact(kind, (_place(text, span),))
        for span in standoff["spans"]
        if (kind := span["label"].lower()) in ("drug", "finding")
    }
    facts = set(mentions.values())
    values = {(remark["target"], remark["label"].lower()): remark["value"] for remark in standoff["attributes"]}
    for id_, mention in mentions.items():
        if mention.kind == "drug" and values.get((id_, "status")):  # else its action was not annotated either
            given = ((kind, values.get((id_, kind))) for kind in ("status", "action"))
            facts.update(Fact(kind, mention.places, value.lower()) for kind, value in given if value)
    for relation in standoff["relations"]:
        ends = {mentions[id_].kind: mentions[id_].places for _, id_ in relation["arguments"] if id_ in mentions}
        if relation["label"].lower() == link and len(ends) == 2:
            facts.add(Fact("event", ends["drug"] + ends["finding"]))
    return facts


def to_gold(text: str, standoff: Standoff, *, passages: bool = False) -> list[Gold]:
    """The whole note, or each of the passages into which training cuts it."""
    cut = to_passages(text, standoff, Counter())  # this also refuses a status or an action that is not the record's
    if is_partly_reviewed(standoff):
        events = (
            {fact for fact in _facts(text, standoff, link) if fact.kind == "event"} for link in (LINK, REJECTED_LINK)
        )
        return [Gold(standoff["name"], text, 0, *events)]
    pieces: list[Gold] = []
    end = 0
    for piece in [passage.text for passage in cut] if passages and cut else [text]:
        pieces.append(Gold(standoff["name"], piece, text.index(piece, end), set()))
        end = pieces[-1].offset + len(piece)
    for fact in _facts(text, standoff):
        at = bisect_right(pieces, fact.places[0][0][0], lo=1, key=lambda piece: piece.offset)
        pieces[at - 1].facts.add(fact)
    return pieces
