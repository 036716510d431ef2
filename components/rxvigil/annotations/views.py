"""What each view of the standoff, for spaCy or for training, has to change or leave out."""

from collections import Counter, defaultdict

from spacy.tokens import Doc
from spacy.util import filter_spans

from rxvigil.annotations.labels import as_pair
from rxvigil.annotations.passages import to_passages
from rxvigil.annotations.scheme import unknown_values
from rxvigil.annotations.standoff import GOLD, Standoff, extent, trimmed_fragments

IN_GOLD, IN_ENTS = 'doc.spans["gold"] widens', "doc.ents leaves out"
TRAINED, UNTRAINED = "training the reader uses", "training the reader leaves out"
REFUSED = "training the reader stops, until --labels renames them, at"
Losses = defaultdict[str, Counter[str]]


def set_ents(doc: Doc, standoff: Standoff, losses: Losses) -> None:
    """Give `doc.ents` the gold spans that a tagger can learn. Of two that overlap, the longer stays."""
    text, whole = doc.text, []
    for span, view in zip(standoff["spans"], doc.spans[GOLD], strict=True):
        start, end = extent(span)
        if not text[start:end].strip():
            losses[IN_ENTS]["zero-width or blank spans"] += 1
        elif len(trimmed_fragments(span, text)) > 1:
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


def count_training(text: str, standoff: Standoff, losses: Losses) -> None:
    if unknown := unknown_values(standoff):
        losses[REFUSED].update(attribute.get("original_label", as_pair(attribute)) for attribute in unknown)
        return
    used, dropped = losses[TRAINED], losses[UNTRAINED]
    for passage in to_passages(text, standoff, dropped):
        used["links"] += len(passage.links) + len(passage.rejected or ())
        for mention in passage.mentions:
            used[f"{mention.label.lower()}s"] += 1
            used.update(statuses=int(bool(mention.status)), actions=int(bool(mention.action)), flags=len(mention.flags))
    dropped["events"] += len(standoff["events"])
    dropped["equivalences"] += len(standoff["equivalences"])
