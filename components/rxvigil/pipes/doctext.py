"""Quick views of a Doc. spaCy rebuilds `doc.text` from Token objects on every access."""

from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.tokens import Doc

_views: WeakKeyDictionary[Doc, tuple[list[str], str]] = WeakKeyDictionary()


def _view(doc: Doc) -> tuple[list[str], str]:
    view = _views.get(doc)
    if view is None or len(view[0]) != len(doc):
        strings = doc.vocab.strings
        tokens = [strings[orth] for orth in doc.to_array(ORTH).tolist()]
        spaces = doc.to_array(SPACY).tolist()
        text = "".join([word + " " if space else word for word, space in zip(tokens, spaces, strict=True)])
        view = _views[doc] = tokens, text
    return view


def words(doc: Doc) -> list[str]:
    return _view(doc)[0]


def note_text(doc: Doc) -> str:
    return _view(doc)[1]


def sentence_bounds(doc: Doc) -> list[int]:
    """The token at which each sentence starts, then `len(doc)`. An unsplit Doc is one sentence."""
    if not len(doc):
        return [0]
    return [0, *(np.flatnonzero(doc.to_array(SENT_START)[1:] == 1) + 1).tolist(), len(doc)]
