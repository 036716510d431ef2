"""What the study asks of every method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from spacy.language import Language

from rxvigil.pipes import sentence_factories  # noqa: F401  (registers the components that a method is saved as)
from rxvigil.pipes.categories.component import PRESENT
from rxvigil.studies.blank import blank
from rxvigil.studies.runs import Result
from rxvigil.studies.toxicity.sentences import Sentence


class Training(NamedTuple):
    fit: list[Sentence]
    validation: list[Sentence]

    @property
    def whole(self) -> list[Sentence]:
        return self.fit + self.validation


class Method(ABC):
    """`parts` are the sets of categories that are learnt together. Each is stored as a result of its own."""

    parts: Sequence[Sequence[str]]

    def check(self) -> None:  # noqa: B027  (most methods need nothing from outside)
        """Fails now, and not hours into the study, if a model or a server is missing."""

    @abstractmethod
    def predict(self, training: Training, texts: list[str], categories: Sequence[str], seed: int) -> Result:
        """`predicted` has, for each category, True, False or None (a failure) for each text."""


class Trainable(Method):
    @abstractmethod
    def add_to(self, nlp: Language, training: Training, seed: int) -> None:
        """Learns every category, and adds the outcome as a component."""


def thresholded(scores: dict[str, list[float]]) -> Result:
    return {"predicted": {name: [score >= PRESENT for score in values] for name, values in scores.items()}}


class RuleMethod(Method):
    """Keywords in context, without the reader: it is no rule, and it learnt from the project's corpus."""

    def __init__(self, categories: Sequence[str], files: Sequence[str]) -> None:
        self.parts = [categories]
        self._nlp = blank("rxvigil_sentences", "rxvigil_sections", "rxvigil_categories")
        for file in files:
            self._nlp.get_pipe("rxvigil_categories").add_categories(file)  # type: ignore[attr-defined]

    def predict(self, training: Training, texts: list[str], categories: Sequence[str], seed: int) -> Result:
        cats = [doc.cats for doc in self._nlp.pipe(texts)]
        return thresholded({name: [each[name] for each in cats] for name in categories})
