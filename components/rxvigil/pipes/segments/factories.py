"""The segmenters' factories, which are not part of the shipped pipeline."""

from collections.abc import Callable

from pydantic import PositiveInt
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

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
    words: PositiveInt,
    mark: bool,
    drug_labels: list[str],
    model: Model | None,
    threshold: float,
) -> Callable[[Doc], Doc]:
    return make_hybrid(nlp, name, spans_key, words, mark, drug_labels, 0, True, None, model, threshold)


@Language.factory(
    "rxvigil_splits", default_config={"spans_key": "splits", **SPLIT, **CLASSIFIER}, assigns=["doc.spans"]
)
def make_splits(
    nlp: Language,
    name: str,
    spans_key: str,
    chunks: PositiveInt,
    by_sentence: bool,
    max_words: PositiveInt | None,
    model: Model | None,
    threshold: float,
) -> Callable[[Doc], Doc]:
    return make_hybrid(nlp, name, spans_key, 0, False, [], chunks, by_sentence, max_words, model, threshold)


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
    words: PositiveInt,
    mark: bool,
    drug_labels: list[str],
    chunks: PositiveInt,
    by_sentence: bool,
    max_words: PositiveInt | None,
    model: Model | None,
    threshold: float,
) -> Callable[[Doc], Doc]:
    from rxvigil.pipes.segments.component import SegmentPipe
    from rxvigil.pipes.segments.segmenters import Segmenter

    return SegmentPipe(
        nlp.vocab,
        name,
        Segmenter(words, chunks, by_sentence, mark),
        spans_key=spans_key,
        model=model,
        threshold=threshold,
        drug_labels=drug_labels,
        max_words=max_words,
    )
