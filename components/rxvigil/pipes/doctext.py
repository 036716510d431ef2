"""Quick views of a Doc. spaCy rebuilds `doc.text` from Token objects on every access."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import IDX, ORTH, SENT_START, SPACY
from spacy.tokens import Doc, Span

ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")


class _View(NamedTuple):
    words: list[str]
    exact: str
    plain: str


_views: WeakKeyDictionary[Doc, _View] = WeakKeyDictionary()


def _view(doc: Doc) -> _View:
    view = _views.get(doc)
    if view is None or len(view.words) != len(doc):
        strings = doc.vocab.strings
        tokens = [strings[orth] for orth in doc.to_array(ORTH).tolist()]
        spaces = doc.to_array(SPACY).tolist()
        text = "".join([word + " " if space else word for word, space in zip(tokens, spaces, strict=True)])
        view = _views[doc] = _View(tokens, text, ODD_SPACE.sub(" ", text))
    return view


def words(doc: Doc) -> list[str]:
    return _view(doc).words


def exact_text(doc: Doc) -> str:
    return _view(doc).exact


def note_text(doc: Doc) -> str:
    """The text for rules to match: the same offsets, with no-break and other spaces as plain ones."""
    return _view(doc).plain


def sentence_bounds(doc: Doc) -> list[int]:
    """The token at which each sentence starts, then `len(doc)`. An unsplit Doc is one sentence."""
    if not len(doc):
        return [0]
    return [0, *(np.flatnonzero(doc.to_array(SENT_START)[1:] == 1) + 1).tolist(), len(doc)]


def sentence_characters(doc: Doc) -> list[int]:
    """The character at which each sentence starts, then the length of the text."""
    return [*doc.to_array(IDX)[sentence_bounds(doc)[:-1]].tolist(), len(exact_text(doc))]


def in_lists(spans: Iterable[Span], joined: Callable[[Span, Span], object]) -> list[list[Span]]:
    """Group spans into runs in which each is `joined` to the next."""
    lists: list[list[Span]] = []
    for span in spans:
        if lists and joined(lists[-1][-1], span):
            lists[-1].append(span)
        else:
            lists.append([span])
    return lists
