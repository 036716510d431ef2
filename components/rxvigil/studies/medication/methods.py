"""The methods. Each gives the spans that it finds in a fold's test notes, as character offsets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

import rxvigil
from rxvigil.errors import RxvigilError
from rxvigil.studies.config import Encoder, Section
from rxvigil.studies.finetune import blank, fine_tune
from rxvigil.studies.folds import Fold
from rxvigil.studies.medication.notes import Note
from rxvigil.studies.metrics import LabelledSpan
from rxvigil.studies.runs import Result

LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


class Rules(Section):
    """The shipped pipeline, which learns nothing from the study's notes."""


class Tagger(Encoder):
    save: bool = False


def apply_rules(notes: Sequence[Note], fold: Fold) -> Result:
    return {"spans": [_offsets(doc.spans["concepts"]) for doc in rxvigil.load().pipe(notes[i].text for i in fold.test)]}


def apply_tagger(settings: Tagger, notes: Sequence[Note], fold: Fold, seed: int, folder: Path) -> Result:
    """A tagger reads a line at a time, as a prescription has one statement to a line."""
    nlp = blank()
    fit, validation = ([doc for i in side for doc in labelled_lines(nlp, notes[i])] for side in fold[:2])
    if not any(doc.ents for doc in fit):
        raise RxvigilError("A fold's training notes have no labelled span. Annotate more notes.")
    tuned = fine_tune(settings, "ner", fit, validation, seed, folder if settings.save else None)
    spans = []
    for i in fold.test:
        lines = ((line[0], line.start()) for line in LINE.finditer(notes[i].text))
        spans.append([span for doc, at in tuned.nlp.pipe(lines, as_tuples=True) for span in _offsets(doc.ents, at)])
    return {"spans": spans, "epoch": tuned.epoch, "validation": tuned.scores}


def labelled_lines(nlp: Language, note: Note) -> Iterator[Doc]:
    """Spans are cut at line ends and widened to tokens, and of two that overlap the longer stays. Not for scoring."""
    waiting, current = note.spans[::-1], []
    for line in LINE.finditer(note.text):
        at, doc = line.start(), nlp.make_doc(line[0])
        while waiting and waiting[-1][0] < line.end():
            current.append(waiting.pop())
        current = [span for span in current if span[1] > at]
        spans = (
            doc.char_span(max(start - at, 0), min(end, line.end()) - at, label, alignment_mode="expand")
            for start, end, label in current
        )
        doc.set_ents(filter_spans(span for span in spans if span))
        yield doc


def _offsets(spans: Iterable[Span], at: int = 0) -> list[LabelledSpan]:
    return [(at + span.start_char, at + span.end_char, span.label_) for span in spans]
