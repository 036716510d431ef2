"""`rxvigil_windows`, `rxvigil_splits` and `rxvigil_hybrid`: a segmenter, with or without a classifier."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self, cast

from spacy.pipeline import TextCategorizer
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model

from rxvigil.errors import RxvigilError
from rxvigil.pipes.doctext import exact_text, sentence_characters
from rxvigil.pipes.segments.segmenters import Place, Segment, Segmenter
from rxvigil.pipes.sentences import with_sentences
from rxvigil.pipes.tokenizer import Tokenizer

POSITIVE, NEGATIVE = "ADE", "NO_ADE"
THRESHOLD = 0.5
BATCH_SIZE = 8


class SegmentPipe:
    """The classifier is a `textcat` inside the pipe, so that it reads segments and leaves `doc.cats` alone."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        segmenter: Segmenter,
        *,
        spans_key: str,
        model: Model | None,
        threshold: float,
        drug_labels: Sequence[str] = (),
        max_words: int | None = None,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise RxvigilError(f"The threshold of {name} is {threshold}. It must be from 0 to 1.")
        self.name, self.segmenter, self.spans_key, self.threshold = name, segmenter, spans_key, threshold
        self.drug_labels, self.max_words = {label.upper() for label in drug_labels}, max_words
        self.classifier: Any = TextCategorizer(vocab, model, name, threshold=threshold) if model else None

    def __call__(self, doc: Doc) -> Doc:
        segments = self.segments(doc)
        doc.spans[self.spans_key] = [_span(doc, segment.context) for segment in segments]
        if self.classifier:
            scores = self.scores([segment.text for segment in segments])
            marked = [
                _span(doc, segment.target, POSITIVE if score >= self.threshold else NEGATIVE)
                for segment, score in zip(segments, scores, strict=True)
            ]
            key = f"{self.spans_key}_marked"
            doc.spans[key] = SpanGroup(doc, name=key, spans=marked, attrs={"scores": scores})
        return doc

    def segments(self, doc: Doc) -> list[Segment]:
        if self.segmenter.words and not doc.has_annotation("ENT_IOB"):
            raise RxvigilError(
                f"{self.name} needs the drugs in doc.ents. Add it to rxvigil.load(), or after your own recogniser."
            )
        drugs = [(ent.start_char, ent.end_char) for ent in doc.ents if ent.label_.upper() in self.drug_labels]
        sentences = sentence_characters(with_sentences(doc)) if self.segmenter.chunks else []
        return self.segmenter(exact_text(doc), drugs, sentences, self._fits)

    def scores(self, texts: Sequence[str]) -> list[float]:
        """The probability of an adverse event for each text."""
        tokenizer, column = Tokenizer(self.classifier.vocab), self.classifier.labels.index(POSITIVE)
        batches = ([tokenizer(text) for text in batch] for batch in minibatch(texts, BATCH_SIZE))
        return [score for batch in batches for score in self.classifier.predict(batch)[:, column].tolist()]

    def _fits(self, text: str) -> bool:
        if self.max_words and len(text.split()) > self.max_words:
            return False
        layers = self.classifier.model.walk() if self.classifier else ()
        return all(layer.attrs["fits"](text) for layer in layers if "fits" in layer.attrs)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.classifier.to_bytes(exclude=["vocab"]) if self.classifier else b""

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if self.classifier:
            self.classifier.from_bytes(data, exclude=["vocab"])
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        if self.classifier:
            self.classifier.to_disk(path, exclude=["vocab"])

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        if self.classifier:
            self.classifier.from_disk(path, exclude=["vocab"])
        return self


def _span(doc: Doc, place: Place, label: str = "") -> Span:
    return cast(Span, doc.char_span(*place, label, alignment_mode="expand"))
