"""The base of components whose rules are data, saved with the pipeline."""

import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import srsly


def builtin_rules(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "rules" / f"{name}.toml").read_text("utf-8"))


class RulePipe(ABC):
    """Loading replaces the rules. A component that pickles badly as it is defines `__reduce__` itself."""

    @abstractmethod
    def get_rules(self) -> Any:
        """The rules in force, as data that JSON can hold."""

    @abstractmethod
    def set_rules(self, rules: Any) -> None:
        """Replace the rules with data in the form that `get_rules` gives."""

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return str(srsly.json_dumps(self.get_rules())).encode()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.set_rules(srsly.json_loads(data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, "rules.json").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, "rules.json").read_bytes())
