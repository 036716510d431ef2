"""A category's file: reading it, checking it, and finding its keywords in a note."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from rxvigil.errors import RxvigilError
from rxvigil.files import read_text
from rxvigil.pipes.context.cues import expand
from rxvigil.pipes.terms import NameMatcher
from rxvigil.pipes.wordings import Note, Place, compile_wording
from rxvigil.terminology.names import name_key

BUILT_IN = Path(__file__).parent.parent / "rules" / "categories"
BUILT_IN_ORDER = ("drug_of_interest", "arrhythmia", "heart_failure", "valvular", "hfs_therapy")
CONDITIONS = ("when", "unless", "in_note")
# Each key's type. Every list but `groups` holds strings.
FILE_KEYS = {
    "name": str, "description": str, "keywords": list, "ignore": list, "ingredients": list, "terms": list,
    "parts": dict, "groups": list,
}  # fmt: skip
GROUP_KEYS = {"keywords": list, "capitals": bool, **dict.fromkeys(CONDITIONS, str)}
KINDS = {str: "text in quotes", list: "a list of texts in quotes", dict: "a table", bool: "true or false"}
SHORTEST_WITH_PLURAL = 3

Definition = dict[str, Any]


def _check_keys(table: Any, known: Mapping[str, type], place: str) -> None:
    if not isinstance(table, dict):
        raise RxvigilError(f"{place}: expected a table, under the heading [[groups]].")
    for key, value in table.items():
        if key not in known:
            raise RxvigilError(f"{place}: {key!r} is no setting. Use {', '.join(known)}.")
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not isinstance(value, known[key]) or (key != "groups" and not all(isinstance(i, str) for i in items)):
            raise RxvigilError(f"{place}: {key!r} must be {KINDS[known[key]]}.")
    if not all(name_key(phrase) for written in table.get("keywords", ()) for phrase in expand(written)):
        raise RxvigilError(f"{place}: a keyword is empty.")


def _check(definition: Definition, place: str) -> None:
    _check_keys(definition, FILE_KEYS, place)
    for number, group in enumerate(definition.get("groups", ()), 1):
        _check_keys(group, GROUP_KEYS, f"{place}, group {number}")
        if not group.get("keywords"):
            raise RxvigilError(f"{place}, group {number}: the group has no keywords.")
        for key in (key for key in CONDITIONS if key in group):
            try:
                compile_wording(group[key], definition.get("parts", {}))
            except KeyError as error:
                raise RxvigilError(f"{place}, group {number}: {key!r} uses {error}, which [parts] lacks.") from None
            except (re.error, RecursionError) as error:
                raise RxvigilError(f"{place}, group {number}: {key!r} is no regular expression ({error}).") from None
    if not any(definition.get(key) for key in ("keywords", "groups", "ingredients", "terms")):
        raise RxvigilError(f"{place}: the category has no keywords, ingredients or terms, so it can never match.")


def _load(path: Path) -> Definition:
    try:
        return {"name": path.stem, **tomllib.loads(read_text(path))}
    except tomllib.TOMLDecodeError as error:
        raise RxvigilError(f"{path}: not a TOML file ({error}).") from None


def builtin_definitions() -> list[Definition]:
    return [_load(BUILT_IN / f"{name}.toml") for name in BUILT_IN_ORDER]


def read_definitions(path: Path) -> list[Definition]:
    """The category of a file, or of each `.toml` file in a folder."""
    paths = sorted(file for file in path.iterdir() if file.suffix.lower() == ".toml") if path.is_dir() else [path]
    if not paths:
        raise RxvigilError(f"{path}: the folder has no .toml file.")
    definitions = [_load(file) for file in paths]
    for definition, file in zip(definitions, paths, strict=True):
        _check(definition, str(file))
    return definitions


def _keys(keywords: Sequence[str]) -> Iterator[str]:
    for key in (name_key(phrase) for written in keywords for phrase in expand(written)):
        yield key
        if len(key) >= SHORTEST_WITH_PLURAL and key[-1].isalpha() and key[-1] != "s":
            yield f"{key}s"


class Category:
    def __init__(self, definition: Definition) -> None:
        self.name: str = definition["name"]
        self.ingredients = {name.lower() for name in definition.get("ingredients", ())}
        self.terms = {name.lower() for name in definition.get("terms", ())}
        self._parts = definition.get("parts", {})
        self._compiled: dict[str, re.Pattern[str]] = {}
        self._groups: dict[str, list[Mapping[str, Any]]] = {key: [] for key in _keys(definition.get("ignore", ()))}
        for group in (definition, *definition.get("groups", ())):
            for key in _keys(group.get("keywords", ())):
                self._groups.setdefault(key, []).append(group)
        self._match = NameMatcher(self._groups)

    def _pattern(self, written: str) -> re.Pattern[str]:
        if written not in self._compiled:
            self._compiled[written] = compile_wording(written, self._parts)
        return self._compiled[written]

    def _cue(self, group: Mapping[str, Any], note: Note, place: Place, in_note: dict[str, bool]) -> Place | None:
        """The keyword, with the words that `when` ties to it, if the group's conditions hold."""
        start, end = place
        if group.get("capitals") and not note.exact[start:end].removesuffix("s").isupper():
            return None
        sentence = note.marked(start, end)
        if "unless" in group and self._pattern(group["unless"]).search(sentence):
            return None
        if needed := group.get("in_note"):
            if needed not in in_note:
                in_note[needed] = bool(self._pattern(needed).search(note.text))
            if not in_note[needed]:
                return None
        if "when" not in group:
            return place
        if not (found := self._pattern(group["when"]).search(sentence)):
            return None
        before, mark, after = found[0].strip().partition("@")
        return (start - len(before), end + len(after)) if mark else place

    def keywords(self, doc: Doc, note: Note, keys: Sequence[str], stops: set[int]) -> Iterator[tuple[Place, Place]]:
        """Each keyword that meets its conditions, and its cue. `keys` has the name key of each token."""
        in_note: dict[str, bool] = {}
        for first, last, key in self._match(keys, stops):
            span = doc[first:last]
            place = span.start_char, span.end_char
            cue = next(filter(None, (self._cue(group, note, place, in_note) for group in self._groups[key])), None)
            if cue:
                yield place, cue
