"""Mend the FINDING entities that terms and grades depend on: part lists such as `N/V`, and mark what was missed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc, Span

from rxvigil.pipes.grades.terms import LONGEST_MENTION, TermReader
from rxvigil.pipes.wordings import Note, Place, Wordings
from rxvigil.record import FINDING, FLAGS

JOINT = re.compile(r"\s*(?:[/&+,]|\band\b|\bor\b)\s*")
GAP = re.compile(" ")
LOOK_BACK = 50
INHERITED = ("cues", "scores", *(f"is_{flag}" for flag in FLAGS))


def _parts(note: Note, span: Span, terms: TermReader) -> list[Span]:
    start, end = span.start_char, span.end_char
    joints = list(JOINT.finditer(note.text, start, min(end, start + LONGEST_MENTION)))
    if not joints or terms.ctcae.term(note.text[start:end], qualified=False):
        return [span]
    places = list(zip([start, *(j.end() for j in joints)], [*(j.start() for j in joints), end], strict=True))
    named = [terms(note, place, place) for place in places if place[0] < place[1]]
    parts = [part for place in places if (part := span.doc.char_span(*place, label=FINDING))]
    return parts if None not in named and len(set(named)) == len(parts) == len(places) else [span]


def split_lists(doc: Doc, note: Note, spans: Sequence[Span], terms: TermReader) -> bool:
    """Part each mention that names several terms. A part keeps the flags and the links of the whole."""
    parted = {span.start: (span, parts) for span in spans if len(parts := _parts(note, span, terms)) > 1}
    if not parted:
        return False
    for whole, parts in parted.values():
        for part in parts:
            for name in INHERITED:
                part._.set(name, whole._.get(name))
    kept = [span for span in doc.ents if span.start not in parted]
    doc.set_ents([*kept, *(part for _, parts in parted.values() for part in parts)])
    if doc._.links:
        starts = {start: [part.start for part in parts] for start, (_, parts) in parted.items()}
        doc._.links = [[drug, at, *rest] for drug, start, *rest in doc._.links for at in starts.get(start, [start])]
    return True


def _candidates(note: Note, markers: Iterable[re.Match[str]], words: Wordings) -> Iterator[list[Place]]:
    """For each place where a finding is due, the stretches that may name it, longest first."""
    text = note.text
    for marker in markers:
        if after := words["after_grade"].match(text, marker.end(), note.sentence(marker.start())[1]):
            start, end = after.span(1)
            yield [(start, stop) for stop in reversed([*(gap.start() for gap in GAP.finditer(text, start, end)), end])]
        earliest = max(note.sentence(marker.start())[0], marker.start() - LOOK_BACK)
        if before := words["before_grade"].search(text, earliest, marker.start()):
            start, end = before.span(1)
            yield [(first, end) for first in (start, *(gap.end() for gap in GAP.finditer(text, start, end)))]
    for run in words["letter_run"].finditer(text):
        yield from ([(at, at + 1)] for at in range(run.start(), run.end(), 2))
    for short in words["abbreviated"].finditer(note.exact):
        if words["degree"].search(text, max(short.start() - LOOK_BACK, 0), short.start()):
            yield [short.span()]


def missed(doc: Doc, note: Note, markers: Iterable[re.Match[str]], words: Wordings, terms: TermReader) -> list[Span]:
    """Spans that name a term and touch no entity."""
    found: list[Span] = []
    taken: set[int] | None = None
    for places in _candidates(note, markers, words):
        if taken is None:
            taken = {i for span in doc.ents for i in range(span.start, span.end)}
        for start, end in places:
            span = doc.char_span(start, end, label=FINDING)
            if span and taken.isdisjoint(range(span.start, span.end)) and terms.is_name(note, (start, end)):
                taken.update(range(span.start, span.end))
                found.append(span)
                break
    return sorted(found, key=lambda span: span.start)
