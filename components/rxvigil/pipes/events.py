"""`rxvigil_events`: decides which of the reader's drug-to-finding links are adverse events."""

from spacy.tokens import Doc


class EventFinder:
    def __init__(self, *, threshold: float) -> None:
        self.threshold = threshold

    def __call__(self, doc: Doc) -> Doc:
        spans = {span.start: span for span in doc.ents}
        doc._.events = [
            {"drug": d, "finding": f, "score": s, "cue": None}
            for d, f, s in doc._.links or []
            if s >= self.threshold
            and not (spans[f]._.is_negated or spans[f]._.is_hypothetical or spans[f]._.is_family)
        ]
        return doc
