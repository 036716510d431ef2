"""The `._` attributes of Docs and Spans. All hold plain data, so Docs survive `DocBin` and `n_process`."""

import json
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from rxvigil.record import FLAGS

# Nested values are stored as JSON text, because a DocBin turns every list into a tuple.
NESTED_ON_DOC = ("record", "links", "events", "sentence_scores", "category_evidence", "llm_answers", "standoff")
NESTED_ON_SPAN = ("ingredients", "dosing", "codes", "graph", "cues", "scores")
PLAIN_ON_SPAN = {
    **dict.fromkeys(("status", "action", "stop_reason", "term", "grade", "outcome")),
    **{f"is_{flag}": False for flag in (*FLAGS, "resolved")},
}


def _key(name: str, owner: Doc | Span) -> str:
    place = f":{owner.start_char}:{owner.end_char}" if isinstance(owner, Span) else ""
    return f"rxvigil:{name}{place}"


def _get(name: str, owner: Doc | Span) -> Any:
    stored = owner.doc.user_data.get(_key(name, owner))
    return None if stored is None else json.loads(stored)


def _set(name: str, owner: Doc | Span, value: Any) -> None:
    owner.doc.user_data[_key(name, owner)] = json.dumps(value, ensure_ascii=False)


def register() -> None:
    """Declare each attribute, unless another library (medspaCy, say) already has."""
    for owner, names in ((Doc, NESTED_ON_DOC), (Span, NESTED_ON_SPAN)):
        for name in names:
            if not owner.has_extension(name):
                owner.set_extension(name, getter=partial(_get, name), setter=partial(_set, name))
    for name, default in PLAIN_ON_SPAN.items():
        if not Span.has_extension(name):
            Span.set_extension(name, default=default)
