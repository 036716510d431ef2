"""The factories of `rxvigil_llm` and `rxvigil_classifier`, which are not part of the shipped pipeline."""

from collections.abc import Callable

from pydantic import ValidationError
from spacy.language import Language
from spacy.tokens import Doc

from rxvigil import extensions
from rxvigil.errors import RxvigilError
from rxvigil.pipes.llm.settings import Connection

extensions.register()


@Language.factory(
    "rxvigil_llm",
    default_config={**Connection().model_dump(), "categories": [], "files": [], "strict": False},
    assigns=["doc.cats", "doc._.category_evidence", "doc._.llm_answers"],
)
def make_llm(
    nlp: Language,
    name: str,
    model: str,
    host: str,
    temperature: float,
    seed: int,
    num_ctx: int,
    num_predict: int,
    reason_length: int,
    think: bool | str,
    timeout: float,
    retries: int,
    categories: list[str],
    files: list[str],
    strict: bool,
) -> Callable[[Doc], Doc]:
    given = locals()  # spaCy wants each setting as a parameter of its own
    from rxvigil.pipes.llm.component import LanguageModel

    try:
        connection = Connection(**{key: given[key] for key in Connection.model_fields})
    except ValidationError as error:
        problem = error.errors()[0]
        raise RxvigilError(f"{name}: {problem['loc'][0]}: {problem['msg']}.") from None
    return LanguageModel(connection, categories=categories, files=files, strict=strict)


@Language.factory("rxvigil_classifier", assigns=["doc.cats", "doc._.category_evidence"])
def make_classifier(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    from rxvigil.pipes.classifier.component import Classifier

    return Classifier()
