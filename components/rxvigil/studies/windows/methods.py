"""The methods. Each gives a verdict and a score for every segment of a fold's test notes."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator
from spacy.language import Language
from spacy.tokens import Doc

from rxvigil.errors import RxvigilError
from rxvigil.pipeline import open_model
from rxvigil.pipes.segments import factories  # noqa: F401  (registers the components)
from rxvigil.pipes.segments.component import NEGATIVE, POSITIVE, THRESHOLD
from rxvigil.pipes.segments.segmenters import Segmenter
from rxvigil.studies.config import Encoder, Section
from rxvigil.studies.finetune import blank, fine_tune, save
from rxvigil.studies.folds import Fold
from rxvigil.studies.runs import Result
from rxvigil.studies.windows.items import Item, named_segmenter
from rxvigil.studies.windows.notes import Note

Items = Sequence[Sequence[Item]]
EVENTS = "rxvigil_events"


class Method(Section):
    segmenters: list[str] = Field(min_length=1)

    @field_validator("segmenters")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        for name in names:
            named_segmenter(name)
        return list(dict.fromkeys(names))


class Classifier(Method, Encoder):
    mark: bool = False
    save: bool = False


class Pipeline(Method):
    """The shipped pipeline or a saved one, which learns nothing from the study's notes."""

    model: Path | None = None


def apply_classifier(
    settings: Classifier, segmenter: Segmenter, items: Items, fold: Fold, seed: int, folder: Path
) -> Result:
    nlp = blank()
    fit, validation = ([_labelled(nlp, item) for i in side for item in items[i]] for side in fold[:2])
    tuned = fine_tune(settings, "textcat", fit, validation, seed)
    pipe = _add_segmenter(nlp, segmenter, tuned.nlp)
    if settings.save:
        save(nlp, folder)
    scores = [pipe.scores([item.segment.text for item in items[i]]) for i in fold.test]
    return _result(items, fold, scores, THRESHOLD) | {"epoch": tuned.epoch, "validation": tuned.scores}


def _labelled(nlp: Language, item: Item) -> Doc:
    doc = nlp.make_doc(item.segment.text)
    doc.cats = {POSITIVE: float(item.positive), NEGATIVE: float(not item.positive)}
    return doc


def _add_segmenter(nlp: Language, segmenter: Segmenter, trained: Language) -> Any:
    """The pipe that cuts a new note as the training notes were cut, around the trained `textcat`."""
    kind = "hybrid" if segmenter.words and segmenter.chunks else "windows" if segmenter.words else "splits"
    known = nlp.get_factory_meta(f"rxvigil_{kind}").default_config or {}
    config = {key: value for key, value in asdict(segmenter).items() if key in known}
    pipe: Any = nlp.add_pipe(f"rxvigil_{kind}", config=config | {"model": trained.get_pipe_config("textcat")["model"]})
    pipe.classifier = trained.get_pipe("textcat")
    return pipe


class PipelineEvents:
    """What a pipeline finds in whole notes. A segment takes the best event of any drug in its target."""

    def __init__(self, settings: Pipeline, notes: Sequence[Note]) -> None:
        self._nlp, self._notes = open_model(settings.model), notes
        if not {EVENTS, "rxvigil_record"} <= set(self._nlp.pipe_names):
            raise RxvigilError(
                f"{settings.model}: this pipeline finds no events. Give the folder that the export wrote."
            )
        # The events under the pipeline's threshold are still ranked, for the AUPRC.
        events: Any = self._nlp.get_pipe(EVENTS)
        self._threshold, events.threshold = events.threshold, 0
        self._found: dict[int, list[tuple[int, int, float]]] = {}

    def __call__(self, items: Items, fold: Fold) -> Result:
        scores = [[self._score(i, *item.segment.target) for item in items[i]] for i in fold.test]
        return _result(items, fold, scores, self._threshold)

    def _score(self, note: int, start: int, end: int) -> float:
        if note not in self._found:
            record = self._nlp(self._notes[note].text)._.record
            events = ((record["medications"][event["medication"]], event) for event in record["adverse_events"])
            self._found[note] = sorted((drug["start"], drug["end"], event["score"]) for drug, event in events)
        found = self._found[note]
        first, last = bisect_right(found, start, key=lambda drug: drug[1]), bisect_left(found, (end,))
        return max((score for _, _, score in found[first:last]), default=0.0)


def _result(items: Items, fold: Fold, scores: Sequence[Sequence[float]], threshold: float) -> Result:
    """A prediction is the note's number, the target's offsets, the label, the verdict and the score."""
    return {
        "predictions": [
            [i, *item.segment.target, item.positive, score >= threshold, score]
            for i, own in zip(fold.test, scores, strict=True)
            for item, score in zip(items[i], own, strict=True)
        ]
    }
