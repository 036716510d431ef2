"""`rxvigil_ingredients`: resolves each DRUG entity to `span._.ingredients`."""

from functools import cached_property

from spacy.language import Language
from spacy.tokens import Doc

from rxvigil.pipes.orders import order_tokens
from rxvigil.record import DRUG
from rxvigil.terminology.drugs import DrugLexicon, builtin_drugs


class IngredientResolver:
    """Uses the names of the component called `terms`, or the built-in ones where the pipeline has none."""

    def __init__(self, nlp: Language, *, terms: str) -> None:
        self._nlp, self._terms = nlp, terms

    @cached_property
    def _builtin(self) -> DrugLexicon:
        return DrugLexicon(builtin_drugs())

    def __call__(self, doc: Doc) -> Doc:
        shared = self._terms in self._nlp.component_names
        lexicon = self._nlp.get_pipe(self._terms).lexicon if shared else self._builtin  # type: ignore[attr-defined]
        in_order = order_tokens(doc)
        for span in doc.ents:
            if span.label_ == DRUG:
                span._.ingredients = lexicon.ingredients(span.text, order=bool(in_order[span.start]))
        return doc
