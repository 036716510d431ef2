"""The context rules, for components that must qualify words which are not entities."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from spacy.language import Language
from spacy.tokens import Doc

from rxvigil.pipes.context.component import Context
from rxvigil.pipes.context.cues import Cues, Mention, Place
from rxvigil.record import FINDING

NAME = "rxvigil_context"


class BorrowedContext:
    """Uses the pipeline's own rules, or the built-in ones where it has no context component."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    @property
    def is_shared(self) -> bool:
        return NAME in self._nlp.pipe_names

    @cached_property
    def _builtin(self) -> Context:
        return Context()

    def __call__(self, doc: Doc, places: Sequence[Place]) -> Iterator[Cues]:
        """The cues of each flag that holds for each of the places, which must be in order."""
        context: Context = self._nlp.get_pipe(NAME) if self.is_shared else self._builtin  # type: ignore[assignment]
        return context.read(doc, [Mention(*place, FINDING) for place in places])
