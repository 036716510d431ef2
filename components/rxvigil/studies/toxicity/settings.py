"""The sections of a toxicity study's config."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from rxvigil.pipes.llm.settings import Connection
from rxvigil.studies.config import Encoder, Section

# One name stands for a list of one, which is easier to type as an override.
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Data(Section):
    path: Names = Field(min_length=1)
    group: Literal["auto", "patient", "note", "sentence"] = "auto"
    categories: Names = Field([])
    files: Names = Field([])
    llm_sample: int | None = Field(None, ge=2)


class Save(Section):
    methods: Names = Field([])


class Rules(Section):
    pass


class Seeded(Section):
    runs: int | None = Field(None, ge=1)


class Ngrams(Seeded):
    ngrams: int = Field(2, ge=1, le=5)


class Logistic(Ngrams):
    c: float = Field(1.0, gt=0)


class Svm(Ngrams):
    c: float = Field(1.0, gt=0)


class Forest(Ngrams):
    trees: int = Field(100, ge=1)


class FineTuned(Encoder, Seeded):
    per_category: bool = True


class ZeroShot(Seeded, Connection):
    pass


class ErrorAnalysis(ZeroShot):
    examples: int = Field(6, ge=1)


METHODS: dict[str, type[Section]] = {
    "rules": Rules,
    "logistic": Logistic,
    "svm": Svm,
    "forest": Forest,
    "encoder": FineTuned,
    "zero_shot": ZeroShot,
    "error_analysis": ErrorAnalysis,
}
