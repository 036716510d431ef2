"""A pipeline to build on, which needs no torch."""

import spacy
from spacy.language import Language

from rxvigil.pipes import factories  # noqa: F401  (registers the components)


def blank(*components: str) -> Language:
    """The project's tokenizer, alone or with these components."""
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "rxvigil.Tokenizer.v1"}}})
    for name in components:
        nlp.add_pipe(name)
    return nlp
