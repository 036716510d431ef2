"""A lossless tokenizer for clinical notes: `doc.text` always equals the input."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from rxvigil.terminology.drugs import thai_names
from rxvigil.terminology.thai_findings import words_and_findings
from rxvigil.thai import FRACTION_SIGNS, RUN_TOGETHER, THAI, THAI_RUN

# Only these headings are cut off a preceding word, so that tall-man names (predniSONE) stay whole.
GLUED_HEADING = (
    "(?:ALLERG|ASSESSMENT|CURRENT|DIAGNOS|DISCHARGE|FAMILY|HISTORY|HOSPITAL|IMPRESSION|LABORATOR"
    "|MEDICATION|PAST |PHYSICAL|PLAN:|REVIEW|SOCIAL)"
)
BEFORE_LOST_BREAK = r"\b[a-z]{2,30}(?=[A-Z][a-z])"  # `dailyLasix`
TOKEN = re.compile(
    rf"""(
      [A-Za-z](?:\.[A-Za-z](?![A-Za-z])){{1,5}}\.?          # b.i.d.  p.o
    | (?<=[\d{FRACTION_SIGNS}])[xX]\d(?![\d.]) | {RUN_TOGETHER}    # 1x2opc
    | (?:[A-Za-z]{{1,2}}\d\d?[A-Za-z]?|[Hh]g?[Bb]A1[Cc])(?![^\W_]|[.,]\d)    # B12  q6h  D5W
    | [A-Za-z][a-z]{{1,30}}(?={GLUED_HEADING}) | {BEFORE_LOST_BREAK}
    | [A-Za-z]{{1,8}}[nN]['’][tT]\b | ['’][sS]\b
    | [{THAI}]+
    | [^\W\d_{THAI}{FRACTION_SIGNS}]+
    | [56]-(?:FU|Fu|fu|FC|MP|mp|TG|ASA)\b
    | \d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?
    | (?<![^\s(/-])\.\d+
    | \S
    )([ ]?)
    | (\s+)""",
    re.VERBOSE,
)
NUMBERED = re.compile(r"(?:\((?=\d\d?\)))?(?<!\d)([1-9]\d?)[.)](?=\s+\S|[^\W\d])")
ORDERED = re.compile(r" ?[a-z]{3,20} ?\(\d")
LONGEST_ITEM = 1500


def _marker_setting(text: str, start: int) -> str | None:
    """How sure the characters before a number make it that the number opens a list item."""
    before = text[max(start - 12, 0) : start]
    line = before.rpartition("\n")[2].rpartition("\r")[2]
    if not line.strip():
        return "line"
    if re.search(r"[^\W\d]{2}\.$|\.[^\W\d]\.$|[%)]\.$|\d[^\W\d]\.$", line):
        return "glued"
    if re.search(r"[:.;]\s+$|\D[:.]$", line):
        return "opening"
    if re.search(r"(?:[1-9]|\d\d)\.$", line):
        return "decimal"
    return "inline" if re.search(r"\s$|[a-z]{3}$", line) else None


def _opens_item(text: str, marker: re.Match[str], item: tuple[int, bool]) -> bool:
    """Whether a number inside a line opens an item. `item` is the last one's start, and whether it had brackets."""
    following = text[marker.end() : marker.end() + 3].lstrip()[:1]
    if marker[0][0] == "(":  # not the strength in `warfarin (3) 1x1`
        dosed = not THAI_RUN.match(following) or any(map(str.isdigit, text[item[0] : marker.start()]))
        return item[1] and following.isalpha() and dosed
    return (
        marker[0][-1] == ")"
        or following.isupper()
        or bool(THAI_RUN.match(following) or ORDERED.match(text, marker.end()))
    )


def list_markers(text: str) -> Iterator[tuple[int, int]]:
    """Find the numbers of list items, also where lost line breaks glued them to the item before.

    In `QVAR 40.3. Lasix` only the list's own count tells item 3 from a dose of 40.3.
    """
    found = [(m, setting) for m in NUMBERED.finditer(text) if (setting := _marker_setting(text, m.start()))]
    last, last_end, glued, bracketed = 0, 0, False, False
    for at, (match, setting) in enumerate(found):
        number = int(match[1])
        follows = last > 0 and number == last + 1 and match.start() - last_end < LONGEST_ITEM
        if setting in ("line", "glued"):
            accepted = True
        elif setting == "opening":
            accepted = follows or number == 1
        else:
            later = [(int(m[1]), s) for m, s in found[at + 1 : at + 9]]
            surer = next(((n, s) for n, s in later if s in ("line", "glued", "opening")), (0, ""))
            opens = setting == "inline" and number == 1 and later[:1] == [(2, "inline")]
            accepted = opens or (follows and surer[0] != number)
            if setting == "decimal":
                accepted &= glued or surer == (number + 1, "glued")
            else:
                accepted &= _opens_item(text, match, item=(last_end, bracketed or opens))
        if accepted:
            last, last_end, bracketed = number, match.end(), match[0][0] == "("
            glued = setting != "line" and not text[match.start() - 1].isspace()
            yield match.span()


def _in_thai_words(found: list[tuple[str, str, str]]) -> Iterator[tuple[str, str, str]]:
    """Divide each Thai run. Drug names are cut out first, since pythainlp's dictionary has few of them."""
    for word, space, gap in found:
        if not THAI_RUN.match(word):
            yield word, space, gap
            continue
        pieces = thai_names().split(word)
        *words, last = [
            w for i, piece in enumerate(pieces) if piece for w in ([piece] if i % 2 else words_and_findings(piece))
        ]
        yield from ((word, "", "") for word in words)
        yield last, space, ""


def split(text: str) -> tuple[list[str], list[bool]]:
    """Cut text into words, and say for each whether one plain space follows it."""
    found: list[tuple[str, str, str]] = []
    position = 0
    for start, end in list_markers(text):
        found += TOKEN.findall(text, position, start)
        space = " " if text.startswith(" ", end) else ""
        found.append((text[start:end], space, ""))
        position = end + len(space)
    found += TOKEN.findall(text, position)
    if not text.isascii() and THAI_RUN.search(text):
        found = list(_in_thai_words(found))
    return [word or gap for word, _, gap in found], [bool(space) for _, space, _ in found]


class Tokenizer:
    """Stands in for spaCy's tokenizer. It has no settings, so it saves nothing."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        words, spaces = split(text)
        return Doc(self.vocab, words=words, spaces=spaces)

    def to_bytes(self, **_: Any) -> bytes:
        return b""

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        return None

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        return self


def create_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab)
