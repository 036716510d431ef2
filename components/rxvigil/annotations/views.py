"""What each view of the standoff, for spaCy or for training, has to change or leave out."""

from collections import Counter, defaultdict
from itertools import pairwise

from spacy.tokens import Doc
from spacy.util import filter_spans

from rxvigil.annotations.passages import to_passages
from rxvigil.annotations.standoff import GOLD, Standoff, TextBound, extent
from rxvigil.errors import RxvigilError

IN_GOLD, IN_ENTS, IN_TRAINING = 'doc.spans["gold"] widens', "doc.ents leaves out", "training the reader leaves out"
Losses = defaultdict[str, Counter[str]]


def _has_gap(span: TextBound, text: str) -> bool:
    return any(text[end:start].strip() for (_, end), (start, _) in pairwise(sorted(span["fragments"])))


def set_ents(doc: Doc, standoff: Standoff, losses: Losses) -> None:
    """Give `doc.ents` the gold spans that a tagger can learn. Of two that overlap, the longer stays."""
    text, whole = doc.text, []
    for span, view in zip(standoff["spans"], doc.spans[GOLD], strict=True):
        start, end = extent(span)
        if not text[start:end].strip():
            losses[IN_ENTS]["zero-width or blank spans"] += 1
        elif _has_gap(span, text):
            losses[IN_GOLD]["discontinuous spans"] += 1
            losses[IN_ENTS]["discontinuous spans"] += 1
        else:
            losses[IN_GOLD]["spans that do not fit whole tokens"] += view.start_char < start or view.end_char > end
            # spaCy's entity recogniser cannot learn an entity that starts or ends with a whitespace token.
            words = [token.i for token in view if not token.is_space]
            entity = doc[words[0] : words[-1] + 1]
            entity.label_ = view.label_
            whole.append(entity)
    doc.set_ents(filter_spans(whole))
    losses[IN_ENTS]["stacked or overlapping spans"] += len(whole) - len(doc.ents)


def count_untrained(text: str, standoff: Standoff, losses: Losses) -> None:
    dropped = losses[IN_TRAINING]
    try:
        to_passages(text, standoff, dropped)
    except RxvigilError:
        dropped["documents with an unknown status or action, at which training stops"] += 1
    dropped["events"] += len(standoff["events"])
    dropped["equivalences"] += len(standoff["equivalences"])
