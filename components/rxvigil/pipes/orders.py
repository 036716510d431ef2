"""Tell the sentences that are written in the Thai manner, which rules read, from English prose."""

import re
from bisect import bisect_right
from itertools import pairwise
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from rxvigil.pipes.doctext import note_text, sentence_bounds, sentence_characters
from rxvigil.thai import ORDER_MARK, TERSE_MARK

ABBREVIATED = re.compile(
    r"(?<![a-z])(?:p?o|sc|iv|im|od|[btq]id|[ap]c|hs|prn|q ?\d+|tabs?|caps?)(?![a-z])|#\d|\d ?m[cg]", re.I
)
PROSE = re.compile(r"\b(?:the|was|were|is|are|s?he|his|her|has|had|been|will|patient|denies|but)\b", re.IGNORECASE)

_found: WeakKeyDictionary[Doc, tuple[list[int], bytearray]] = WeakKeyDictionary()


def _find(doc: Doc, bounds: list[int]) -> bytearray:
    text, marks = note_text(doc), bytearray(len(doc))
    starts = [mark.start() for mark in ORDER_MARK.finditer(text)]
    terse = [mark.start() for mark in TERSE_MARK.finditer(text)]
    if not starts and not terse:
        return marks
    offsets = sentence_characters(doc)
    marked = {bisect_right(offsets, start) - 1 for start in starts}
    hinted = {bisect_right(offsets, start) - 1 for start in terse}
    for at, (start, end) in enumerate(pairwise(offsets)):
        is_short = at in hinted or (marked and ABBREVIATED.search(text, start, end))
        if at in marked or (is_short and not PROSE.search(text, start, end)):
            marks[bounds[at] : bounds[at + 1]] = b"\1" * (bounds[at + 1] - bounds[at])
    return marks


def order_tokens(doc: Doc) -> bytearray:
    """Marks the tokens of each order: a sentence with Thai letters or shorthand, or a terse one in the same note."""
    bounds = sentence_bounds(doc)
    if doc not in _found or _found[doc][0] != bounds:
        _found[doc] = bounds, _find(doc, bounds)
    return _found[doc][1]
