"""Mend the FINDING entities that terms and grades depend on: part lists, join pieces, and mark what was missed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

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


def _replace(doc: Doc, changes: Mapping[int, Sequence[Span]]) -> None:
    """Put new spans in place of the entities that start at these tokens. The links follow."""
    new = {span.start: span for spans in changes.values() for span in spans}
    doc.set_ents([*(span for span in doc.ents if span.start not in changes), *new.values()])
    links: dict[tuple[int, int], float] = {}
    for drug, start, probability in doc._.links or ():
        for at in [span.start for span in changes[start]] if start in changes else [start]:
            links[drug, at] = max(probability, links.get((drug, at), 0))
    if doc._.links:
        doc._.links = [[*pair, probability] for pair, probability in links.items()]


def _inherit(span: Span, source: Span) -> Span:
    for name in INHERITED:
        span._.set(name, source._.get(name))
    return span


def split_lists(doc: Doc, note: Note, spans: Sequence[Span], terms: TermReader) -> bool:
    """Part each mention that lists several terms, and drop one that only names the scale."""
    changes: dict[int, list[Span]] = {}
    for span in spans:
        if terms.is_scale(note, (span.start_char, span.end_char)):
            changes[span.start] = []
        elif len(parts := _parts(note, span, terms)) > 1:
            changes[span.start] = [_inherit(part, span) for part in parts]
    if changes:
        _replace(doc, changes)
    return bool(changes)


def join_pieces(doc: Doc, note: Note, spans: Sequence[Span], terms: TermReader) -> bool:
    """Join two mentions that are one name, cut at a hyphen or a space: `acne`-`like rash`."""
    changes: dict[int, list[Span]] = {}
    for first, second in pairwise(spans):
        start, end = first.start_char, second.end_char
        touch = note.text[first.end_char : second.start_char] in ("-", " ") and first.start not in changes
        if touch and end - start <= LONGEST_MENTION and terms.ctcae.term(note.text[start:end], qualified=False):
            changes[first.start] = changes[second.start] = [
                _inherit(Span(doc, first.start, second.end, FINDING), first)
            ]
    if changes:
        _replace(doc, changes)
    return bool(changes)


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
    for predicate in words["predicate"].finditer(text):
        earliest = max(note.sentence(predicate.start())[0], predicate.start() - LOOK_BACK)
        if subject := words["subject"].search(text, earliest, predicate.start()):
            yield [(subject.start(), predicate.end())]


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
