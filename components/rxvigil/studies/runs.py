"""The run folder: one result a file, so that an interrupted study resumes."""

import hashlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rxvigil.errors import RxvigilError
from rxvigil.files import read_text, replacing
from rxvigil.studies.config import StudyConfig
from rxvigil.studies.folds import Fold

Result = dict[str, Any]
MANIFEST = "study.json"


class Run:
    """`data` is the items as plain data, texts and labels included. Only its digest is stored.

    `free` names the settings that only choose which results to compute, and so may change between runs.
    """

    def __init__(
        self, config: StudyConfig, data: Iterable[Any], folds: Sequence[Fold], free: Sequence[str] = ()
    ) -> None:
        self.folder = config.study.output
        sections = {name: values for name, values in config.sections.items() if name not in ("paths", "vars")}
        settings = {key: value for key, value in _flatten(sections) if key.rpartition(".")[2] not in free}
        del settings["study.output"]
        facts = {"the data": _digest(data), "the folds": _digest(folds), "rxvigil's version": version("rxvigil")}
        self._claim(facts | settings)

    def result(self, method: str, fold: int, seed: int, compute: Callable[[], Result], part: str = "") -> Result:
        """The stored result, computed first if there is none, with `seconds` added. Put no note text in it.

        `part` tells apart several results of one method, such as one for each category.
        """
        path = self.folder / "results" / method / f"{_file_name(part)}fold{fold}-seed{seed}.json"
        if not path.exists():
            start = time.perf_counter()
            result = compute()
            seconds = time.perf_counter() - start
            _write(path, {"seconds": seconds} | result)
            print(f"{method} {part}".strip() + f", fold {fold}, seed {seed}: {seconds:.1f} s", file=sys.stderr)
        return _read(path)

    def has_results(self, method: str = "") -> bool:
        return any((self.folder / "results" / method).rglob("*.json"))

    def _claim(self, manifest: dict[str, Any]) -> None:
        path = self.folder / MANIFEST
        if path.exists():
            stored = _read(path)
            self._refuse_changes(stored, manifest)
            manifest = {key: value for key, value in stored.items() if self.has_results(_method(key))} | manifest
        elif self.folder.is_file() or any(self.folder.glob("[!.]*")):
            raise RxvigilError(f"{self.folder}: this holds something other than a study. Name a new folder.")
        _write(path, manifest)

    def _refuse_changes(self, stored: dict[str, Any], manifest: dict[str, Any]) -> None:
        """Methods may be added and left out, and a setting may change while no result depends on it."""
        methods = {_method(key) for key in manifest}
        changed = [
            key
            for key in manifest | stored
            if stored.get(key) != manifest.get(key) and _method(key) in methods and self.has_results(_method(key))
        ]
        if changed:
            raise RxvigilError(
                f"{self.folder}: since its results were stored, there is a change to {', '.join(changed)}. "
                "Undo that, or name a new folder with --output."
            )


def _method(key: str) -> str:
    """The method that a setting belongs to, or nothing for a setting of the whole study."""
    return key.split(".")[1] if key.startswith("methods.") else ""


def _file_name(part: str) -> str:
    return f"{_digest([part])[:12]}-" if part else ""


def _flatten(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _digest(items: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(json.dumps(item, sort_keys=True).encode() + b"\n")
    return digest.hexdigest()


def _write(path: Path, value: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(value, default=lambda array: array.tolist()), "utf-8")


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError:
        raise RxvigilError(f"{path}: this file is damaged. Delete it, and run the study again.") from None
