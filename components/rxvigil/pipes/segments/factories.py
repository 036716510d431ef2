"""The segmenters' factories, which are not part of the shipped pipeline."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from rxvigil.errors import RxvigilError
from rxvigil.record import DRUG

CLASSIFIER = {"model": None, "threshold": 0.5}
WINDOW = {"words": 15, "mark": False, "drug_labels": [DRUG]}
SPLIT = {"chunks": 10, "by_sentence": True, "max_words": None}


@Language.factory(
    "rxvigil_windows",
    default_config={"spans_key": "windows", **WINDOW, **CLASSIFIER},
    requires=["doc.ents"],
    assigns=["doc.spans"],
)
def make_windows(
    nlp: Language,
    name: str,
    spans_key: str,
    words: int,
    mark: bool,
    drug_labels: list[str],
    model: Model | None,
    threshold: float,
) -> Callable[[Doc], Doc]:
    cutting = {"words": words, "mark": mark}
    return _make(nlp, name, cutting, spans_key=spans_key, model=model, threshold=threshold, drug_labels=drug_labels)


@Language.factory(
    "rxvigil_splits", default_config={"spans_key": "splits", **SPLIT, **CLASSIFIER}, assigns=["doc.spans"]
)
def make_splits(
    nlp: Language,
    name: str,
    spans_key: str,
    chunks: int,
    by_sentence: bool,
    max_words: int | None,
    model: Model | None,
    threshold: float,
) -> Callable[[Doc], Doc]:
    cutting = {"chunks": chunks, "by_sentence": by_sentence}
    return _make(nlp, name, cutting, spans_key=spans_key, model=model, threshold=threshold, max_words=max_words)


@Language.factory(
    "rxvigil_hybrid",
    default_config={"spans_key": "hybrid", **WINDOW, **SPLIT, **CLASSIFIER},
    requires=["doc.ents"],
    assigns=["doc.spans"],
)
def make_hybrid(
    nlp: Language,
    name: str,
    spans_key: str,
    words: int,
    mark: bool,
    drug_labels: list[str],
    chunks: int,
    by_sentence: bool,
    max_words: int | None,
    model: Model | None,
    threshold: float,
) -> Callable[[Doc], Doc]:
    cutting = {"words": words, "mark": mark, "chunks": chunks, "by_sentence": by_sentence}
    settings = {"drug_labels": drug_labels, "max_words": max_words}
    return _make(nlp, name, cutting, spans_key=spans_key, model=model, threshold=threshold, **settings)


def _make(nlp: Language, name: str, cutting: dict[str, Any], **settings: Any) -> Callable[[Doc], Doc]:
    from rxvigil.pipes.segments.component import SegmentPipe
    from rxvigil.pipes.segments.segmenters import Segmenter

    for key, size in (cutting | settings).items():
        if key in ("words", "chunks", "max_words") and size is not None and size < 1:
            raise RxvigilError(f"The setting {key} of {name} is {size}. It must be 1 or more.")
    return SegmentPipe(nlp.vocab, name, Segmenter(**cutting), **settings)
