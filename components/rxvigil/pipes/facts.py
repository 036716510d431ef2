"""What a Doc says of its drugs, findings and events, in the form in which it is scored."""

from typing import NamedTuple

from spacy.tokens import Doc

from rxvigil.record import DRUG, FINDING

KINDS = ("drug", "finding", "status", "action", "event")
LIKELY_LINK = 0.5

Place = tuple[tuple[int, int], ...]  # the character ranges of a mention, which has several if it is discontinuous


class Fact(NamedTuple):
    """An event has two places, its drug's and its finding's. A status or an action has a value."""

    kind: str
    places: tuple[Place, ...]
    value: str | None = None


def doc_facts(doc: Doc, offset: int = 0) -> set[Fact]:
    """Where no pipe has chosen the events, they are the reader's likely links."""
    facts, places = set(), {}
    for span in (span for span in doc.ents if span.label_ in (DRUG, FINDING)):
        place = places[span.start] = ((span.start_char + offset, span.end_char + offset),)
        facts.add(Fact(span.label_.lower(), (place,)))
        if span.label_ == DRUG:
            facts.update(Fact(kind, (place,), value) for kind in ("status", "action") if (value := span._.get(kind)))
    if (events := doc._.events) is None:
        pairs = [(drug, finding) for drug, finding, score in doc._.links or [] if score >= LIKELY_LINK]
    else:
        pairs = [(event["drug"], event["finding"]) for event in events]
    return facts | {Fact("event", (places[d], places[f])) for d, f in pairs if d in places and f in places}
