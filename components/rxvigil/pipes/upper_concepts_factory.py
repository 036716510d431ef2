"""The factory of `rxvigil_upper_concepts`, which is not part of the shipped pipeline."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc


@Language.factory(
    "rxvigil_upper_concepts",
    default_config={"spans_key": None, "release": None, "overrides": None},
    assigns=["doc.spans"],
)
def make_upper_concepts(
    nlp: Language, name: str, spans_key: str | None, release: str | None, overrides: str | dict[str, str] | None
) -> Callable[[Doc], Doc]:
    from rxvigil.pipes.upper_concepts import UpperConceptMapper

    return UpperConceptMapper(spans_key=spans_key, release=release, overrides=overrides)
