"""A fine-tuned encoder under spaCy's textcat, applied to sentences."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Self

from spacy import util
from spacy.language import Language

from rxvigil.errors import RxvigilError

LEFT_OUT = ["vocab"]  # its strings are the words of every sentence that the model has read


class TextcatModel:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        if not find_spec("spacy_transformers"):
            raise RxvigilError("This classifier is an encoder, which needs: pip install 'rxvigil[train]'")
        nlp = util.load_model_from_config(util.load_config_from_str(state["config"]))
        return cls(nlp.from_bytes(state["weights"], exclude=LEFT_OUT))

    @property
    def state(self) -> dict[str, Any]:
        return {"config": self._nlp.config.to_str(), "weights": self._nlp.to_bytes(exclude=LEFT_OUT)}

    def __call__(self, texts: Sequence[str]) -> dict[str, list[float]]:
        cats = [doc.cats for doc in self._nlp.pipe(texts)]
        names = [name for labels in self._nlp.pipe_labels.values() for name in labels]
        return {name: [float(each[name]) for each in cats] for name in names}
