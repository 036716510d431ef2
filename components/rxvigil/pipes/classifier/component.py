"""Scores each sentence with the saved models, and so the note."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import srsly
from spacy.tokens import Doc

from rxvigil.errors import RxvigilError
from rxvigil.pipes.classifier.ngrams import NgramModel
from rxvigil.pipes.classifier.textcat import TextcatModel
from rxvigil.pipes.sentence_cats import set_categories, worded_sentences

FILE = "models.msgpack"


class Classifier:
    """Each of `models` scores one or more categories."""

    def __init__(self) -> None:
        self.models: list[NgramModel | TextcatModel] = []

    def __call__(self, doc: Doc) -> Doc:
        if not self.models:
            raise RxvigilError("rxvigil_classifier has no model. Add it with source=spacy.load(a study's saved model).")
        places, texts = worded_sentences(doc)
        set_categories(doc, places, {name: scores for model in self.models for name, scores in model(texts).items()})
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps([model.state for model in self.models])

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        states = srsly.msgpack_loads(data)
        self.models = [NgramModel(state) if "ngrams" in state else TextcatModel.from_state(state) for state in states]
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, FILE).read_bytes())
