"""`rxvigil_concepts`: not yet built; it passes Docs through."""

from spacy.language import Language
from spacy.tokens import Doc


class ConceptMarker:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        return doc
