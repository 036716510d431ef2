"""The parts of medspaCy that the context rules run on, without the harm that importing it does."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

# medspaCy adds a filter that silences every warning.
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    from medspacy import get_doc_extensions, get_span_extensions
    from medspacy.common.medspacy_matcher import MedspacyMatcher
    from medspacy.context import ConTextModifier, ConTextRule

__all__ = ["ConTextModifier", "ConTextRule", "MedspacyMatcher"]

_getters: dict[str, Callable[[Any], Any]] = {}


def _call_getter(key: str, owner: Doc | Span) -> Any:
    return _getters[key](owner)


def _make_getters_picklable() -> None:
    """spaCy pickles every extension to spawn a worker, and some of medspaCy's getters are lambdas."""
    for owner, declared in ((Doc, get_doc_extensions()), (Span, get_span_extensions())):
        for name, settings in declared.items():
            getter = settings.get("getter")
            if getter and getter.__name__ == "<lambda>":
                key = f"{owner.__name__}.{name}"
                _getters[key] = getter
                if owner.has_extension(name) and getter in owner.get_extension(name):
                    owner.set_extension(name, getter=partial(_call_getter, key), force=True)


_make_getters_picklable()
