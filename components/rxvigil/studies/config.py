"""A study's settings: a spaCy-style config, checked section by section."""

import configparser
import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, TypeVar

from confection import Config, ConfigValidationError, try_load_json
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rxvigil.errors import RxvigilError
from rxvigil.files import read_text


class Section(BaseModel):
    """The settings of one section. A name that it does not declare is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


S = TypeVar("S", bound=Section)


class Study(Section):
    kind: Literal["medication", "toxicity", "windows"]
    output: Path
    folds: int = Field(5, ge=1)
    seed: int = Field(0, ge=0, lt=2**31)
    runs: int = Field(1, ge=1)
    validation: float = Field(0.125, ge=0, lt=1)
    test: float = Field(0.2, gt=0, lt=1)

    @property
    def seeds(self) -> range:
        """One for each run of a stochastic method."""
        return range(self.seed, self.seed + self.runs)


class Encoder(Section):
    """A Hugging Face encoder, and how to fine-tune it. The defaults are those of Hugging Face's Trainer."""

    encoder: str
    epochs: int = Field(3, ge=1)
    batch_size: int = Field(16, ge=1)
    accumulate: int = Field(1, ge=1)
    learn_rate: float = Field(5e-5, gt=0)
    head_learn_rate: float = Field(1e-3, gt=0)
    warmup: float = Field(0.0, ge=0, lt=1)
    weight_decay: float = Field(0.0, ge=0)
    patience: int = Field(0, ge=0)
    best_by: str | None = None
    max_pieces: int | None = Field(None, ge=8)
    freeze_embeddings: bool = False
    global_attention: bool = True
    transformer_config: dict[str, Any] = {}


def parse_overrides(arguments: Sequence[str]) -> dict[str, Any]:
    """`--section.setting value` and `--section.setting=value`, with values read as the file's are."""
    overrides = {}
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if not name.startswith("--") or "." not in name:
            raise RxvigilError(f"{argument}: not an option. Write an override as --section.setting VALUE.")
        if not equals and (value := next(rest, "--")).startswith("--"):
            raise RxvigilError(f"{name}: give it a value.")
        overrides[name[2:]] = try_load_json(value)
    return overrides


class StudyConfig:
    def __init__(self, path: Path, overrides: Mapping[str, Any] | None = None, only: Sequence[str] = ()) -> None:
        self.path, self.only = path, only
        text = read_text(path)
        try:
            self.sections: dict[str, Any] = Config().from_str(text, overrides=dict(overrides or {}))
        except (ConfigValidationError, configparser.Error) as error:
            raise RxvigilError(f"{path}: {_cause(error)}") from None
        # Overrides make the parser sort the sections, but tables should list the methods as the file does.
        if methods := self.sections.get("methods"):
            self.sections["methods"] = dict(sorted(methods.items(), key=lambda item: text.find(f"[methods.{item[0]}]")))
        self.study = self.section("study", Study)

    def expect(self, *names: str) -> None:
        """Refuses sections other than these, [study], [methods], [training], and [paths] and [vars] for variables."""
        known = [*names, "study", "methods", "training", "paths", "vars"]
        for name in self.sections:
            if name not in known:
                raise RxvigilError(f"{self.path}: [{name}] is not a section of this study. {_hint(name, known)}")

    def section(self, name: str, model: type[S]) -> S:
        return self._check(name, self.sections.get(name, {}), model)

    def methods(self, models: Mapping[str, type[S]]) -> dict[str, S]:
        """Each [methods.NAME], as the model that its `method` names. [training] holds what they have in common."""
        sections, common = self.sections.get("methods", {}), self.sections.get("training", {})
        if not sections:
            raise RxvigilError(f"{self.path}: there is nothing to compare. Add a [methods.NAME] section.")
        settings = sorted({field for model in models.values() for field in model.model_fields})
        for key in common:
            if key not in settings:
                raise RxvigilError(f"{self.path}: [training] {key}: not a setting. {_hint(key, settings)}")
        for name in self.only:
            if name not in sections:
                raise RxvigilError(f"{self.path}: there is no [methods.{name}]. {_hint(name, list(sections))}")
        methods = {}
        for name, section in sections.items():
            if not isinstance(section, dict) or not re.fullmatch(r"\w[\w+-]*", name):
                raise RxvigilError(f"{self.path}: [methods] {name}: write [methods.NAME], of letters, digits and _+-.")
            own = dict(section)
            if (model := models.get(kind := str(own.pop("method", "")))) is None:
                raise RxvigilError(f"{self.path}: [methods.{name}] method: not known. {_hint(kind, list(models))}")
            inherited = {key: value for key, value in common.items() if key in model.model_fields}
            methods[name] = self._check(f"methods.{name}", inherited | own, model, inherited.keys() - own.keys())
        return {name: method for name, method in methods.items() if name in self.only or not self.only}

    def _check(self, name: str, values: Any, model: type[S], inherited: Collection[str] = ()) -> S:
        try:
            return model.model_validate(values)
        except ValidationError as error:
            # A misspelt name is also reported as a missing one, and is the better clue.
            problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
            key = str(problem["loc"][0]) if problem["loc"] else ""
            cause = {
                "extra_forbidden": f"not a setting. {_hint(key, list(model.model_fields))}",
                "missing": "this setting is required.",
            }.get(problem["type"], problem["msg"].removeprefix("Value error, ").rstrip(".") + ".")
            place = f"[{'training' if key in inherited else name}] {key}".strip()
            raise RxvigilError(f"{self.path}: {place}: {cause}") from None


def _hint(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."


def _cause(error: Exception) -> str:
    # The parser's own messages quote the line, and the file may be a note that was named by mistake.
    if isinstance(error.__context__, configparser.MissingSectionHeaderError):
        return "not a study config, which begins with a section such as [study]."
    if isinstance(error.__context__, configparser.ParsingError):
        return f"line {error.__context__.errors[0][0]} is neither a [section] nor a setting = value."
    if isinstance(error, ConfigValidationError) and error.errors:
        return "; ".join(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors)
    return " ".join(str(error).split())
