"""Regular expressions kept as data, and the lower-cased text that they read."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from typing import Any

from spacy.tokens import Doc, Span

from rxvigil.pipes.doctext import exact_text, note_text, sentence_characters
from rxvigil.pipes.sentences import with_sentences

Place = tuple[int, int]

PART = re.compile(r"\{([a-z_]+)\}")
WRAP = re.compile(r"\s*\n\s*")
# Spaces, and what must keep its own: a set, an escape and a look-behind.
SPACE = re.compile(r" \??|\[(?:\\.|[^]\\])*\]|\\.|\(\?<[=!][^()]*\)")
GAPS = {" ": r"\s{1,8}", " ?": r"\s{0,8}"}
REACH = 160


def compile_wording(pattern: str, parts: Mapping[str, str]) -> re.Pattern[str]:
    """`{name}` stands for one of the parts. A pattern may be wrapped anywhere, and its spaces match any gap."""

    def filled(text: str) -> str:
        return PART.sub(lambda name: f"(?:{filled(parts[name[1]])})", WRAP.sub("", text))

    return re.compile(SPACE.sub(lambda found: GAPS.get(found[0], found[0]), filled(pattern)))


class Wordings(dict[str, re.Pattern[str]]):
    """One table of a rule file. Each pattern is compiled when it is first needed, to keep start-up short."""

    def __init__(self, rules: Mapping[str, Any], table: str) -> None:
        super().__init__()
        self._patterns, self._parts = rules[table], rules["parts"]

    def __missing__(self, name: str) -> re.Pattern[str]:
        self[name] = compile_wording(self._patterns[name], self._parts)
        return self[name]


class Note:
    """A Doc's text in lower case, with the same offsets, and its sentences."""

    def __init__(self, doc: Doc) -> None:
        self.exact = exact_text(doc)
        # U+0130 is the one character whose lower case is longer.
        self.text = note_text(doc).replace("İ", "i").lower().replace("’", "'")
        self.offsets = sentence_characters(with_sentences(doc))

    def sentence_number(self, at: int) -> int:
        return min(bisect_right(self.offsets, at), len(self.offsets) - 1) - 1

    def sentence(self, at: int) -> Place:
        number = self.sentence_number(at)
        return self.offsets[number], self.offsets[number + 1]

    def near(self, start: int, end: int) -> Place:
        """The sentence around a place, cut short so that a run-on text is read in linear time."""
        return max(self.sentence(start)[0], start - REACH), min(self.sentence(end - 1)[1], end + REACH)

    def marked(self, start: int, end: int) -> str:
        """The text `near` a place, with `@` for the place itself."""
        first, last = self.near(start, end)
        return "@".join(part.replace("@", " ") for part in (self.text[first:start], self.text[end:last]))


def add_cue(span: Span, name: str, place: Place) -> None:
    span._.cues = {**(span._.cues or {}), name: place}
