"""Divide a note into sections, named with medspaCy's categories."""

import copy
import importlib.util
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spacy.attrs import IDX
from spacy.tokens import Doc, Span

from rxvigil.errors import RxvigilError
from rxvigil.pipes.doctext import note_text
from rxvigil.pipes.headings import HeadingFinder, heading_key
from rxvigil.pipes.rule_pipe import RulePipe

RULES = Path(__file__).parent / "rules" / "sections.json"


def _medspacy_headings() -> dict[str, list[str]]:
    """Read medspaCy's section patterns without importing it, which is slow."""
    package = importlib.util.find_spec("medspacy")
    if package is None or package.origin is None:
        raise RxvigilError("The section rules build on medspaCy's. Install it with `pip install medspacy`.")
    patterns = Path(package.origin).parents[1] / "resources" / "en" / "section_patterns.json"
    headings: dict[str, list[str]] = {}
    for rule in json.loads(patterns.read_bytes())["section_rules"]:
        # medspaCy has two names for this one category.
        category = "allergies" if rule["category"] == "allergy" else rule["category"]
        headings.setdefault(category, []).append(rule["literal"])
    return headings


def _merged(old: Mapping[str, list[str]], new: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """Give each heading one category: the one in `new`, where both have it."""
    categories = {
        heading_key(heading): category
        for table in (old, new)
        for category, headings in table.items()
        for heading in headings
    }
    merged: dict[str, list[str]] = {}
    for heading, category in categories.items():
        merged.setdefault(category, []).append(heading)
    return merged


def built_in_rules() -> dict[str, Any]:
    rules = json.loads(RULES.read_bytes())
    return {**rules, "headings": _merged(_medspacy_headings(), rules["headings"])}


class Sectionizer(RulePipe):
    """Set `doc.spans["sections"]` (heading and body) and `doc.spans["headings"]`, labelled by category."""

    def __init__(self) -> None:
        self.set_rules(built_in_rules())

    def get_rules(self) -> dict[str, Any]:
        return copy.deepcopy(self._rules)

    def set_rules(self, rules: dict[str, Any]) -> None:
        self._finder = HeadingFinder(rules)
        self._rules = copy.deepcopy(rules)

    def add_headings(self, category: str, headings: Iterable[str]) -> None:
        """Teach the component headings, in any letter case. A heading that it knows moves to `category`."""
        phrases = [] if isinstance(headings, str) else list(headings)
        if not category or not phrases or not all(map(heading_key, phrases)):
            raise RxvigilError("Give a category and a list of headings, each with at least one letter.")
        self.set_rules({**self._rules, "headings": _merged(self._rules["headings"], {category: phrases})})

    def __call__(self, doc: Doc) -> Doc:
        offsets = doc.to_array(IDX).tolist()
        headings: list[Span] = []
        for start, end, category in self._finder(note_text(doc)):
            # Another tokenizer may leave a glued heading inside a longer token.
            first = max(bisect_right(offsets, start) - 1, headings[-1].end if headings else 0)
            if first < (last := bisect_left(offsets, end)):
                headings.append(Span(doc, first, last, category))
        ends = [*(heading.start for heading in headings), len(doc)][1:]
        doc.spans["headings"] = headings
        doc.spans["sections"] = [
            Span(doc, heading.start, end, heading.label) for heading, end in zip(headings, ends, strict=True)
        ]
        return doc
