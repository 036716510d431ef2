"""What a note says by its layout: the answers of a form, and the lists that a lead-in governs."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

TICKED = r"(?:\[ ?[xX✓✔] ?\]|\([xX]\)|[☑☒✓✔])"
UNTICKED = r"(?:\[[ _]?\]|\( \)|[☐□])"
NO = r"no|n|none|nil|never|denie[sd]|negative|neg|absent|not (?:present|reported)|false|grade 0|0(?![./]\d)"
YES = r"yes|y|present|positive|pos|true"
REMARK = r"(?: (?:noted|reported|seen|today|now|currently|at present|at this time|per patient|any))?"
# The answer must be all that the field holds: `Rash: no`, but not `Rash: no better`.
FIELD_END = r"(?= ?(?:$|[\n\r\t,;.|(])|  | since | [\w/-]{2,20}(?: [a-z]{2,20})?[:?] ?(?:yes|no|none|denies|\d)\b)"
FIELD = re.compile(
    rf"(?:[:=?]|(?<=\s)[-–—]|[-–—](?= )|\t|\|)\s{{0,12}}(?:"
    rf"(?:(?P<no>{NO})|{YES}){REMARK}{FIELD_END}"
    rf"|(?:[ \t]{{0,8}}(?:(?P<ticked_no>{TICKED} ?no?)|(?:{TICKED}|{UNTICKED}) ?(?:yes|no|y|n))\b){{2}})",
    re.IGNORECASE,
)
# One answer for each label, in the same order: `Fever / rash: no / yes`.
ROW = re.compile(rf":[ \t]{{0,8}}((?:(?:{NO}|{YES}) ?/ ?){{1,12}}(?:{NO}|{YES})){FIELD_END}", re.IGNORECASE)
CELL = re.compile(r"[^/\s](?:[^/]*[^/\s])?")
DENIAL = re.compile(NO, re.IGNORECASE)
LONGEST_ANSWER = 60
LABEL = re.compile(r"[^:;|\t\n\r]*$")
LONGEST_LABEL = 80
# How many characters of a label may follow its last mention: `Rash in the past week: no`.
LABEL_TAIL = 24
MARK = re.compile(rf"(?P<no>[(\[] ?[-−–] ?[)\]]|{UNTICKED})|[(\[] ?\+ ?[)\]]|{TICKED}")
MARK_COMES_LAST = re.compile(r"[ \t]*(?:$|[,;.\n\r])")
MINUS = re.compile(r"(?<=[\w,;:] )[-−]$")

LEAD_IN = re.compile(r":[ \t]*+(?=[\n\r•▪◦●]|\(?1[.)](?!\d))")
BULLET = re.compile(r"[-*+–—•·▪◦●]|\(?\d{1,2}[.)](?!\d)|[a-z][.)] ")
BLANK_LINE = re.compile(r"\n[ \t]*\r?\n|\r\r")
LONGEST_PLAIN_ITEM = 80


class Answer(NamedTuple):
    """A form's `yes` or `no`, at `start` to `end`, for the mentions that start from `first` to `last`."""

    start: int
    end: int
    negated: bool
    first: int
    last: int


def _fields(text: str, start: int, end: int, mentions: Sequence[tuple[int, int]]) -> Iterator[Answer]:
    for field in FIELD.finditer(text, start, end + LONGEST_ANSWER):
        at = field.start()
        if at >= end:
            return
        label = LABEL.search(text, max(start, at - LONGEST_LABEL), at)
        first = label.start() if label else at
        if any(first <= left and 0 <= at - right <= LABEL_TAIL for left, right in mentions):
            place = field.span("no" if field["no"] else 0)
            yield Answer(*place, bool(field["no"] or field["ticked_no"]), first, at)
        start = field.end()


def _rows(text: str, start: int, end: int) -> Iterator[Answer]:
    for row in ROW.finditer(text, start, end):
        label = LABEL.search(text, max(start, row.start() - LONGEST_LABEL), row.start())
        labels, cells = [*CELL.finditer(text, *label.span())] if label else [], [*CELL.finditer(text, *row.span(1))]
        if len(labels) == len(cells):
            for name, cell in zip(labels, cells, strict=True):
                yield Answer(*cell.span(), bool(DENIAL.fullmatch(cell[0])), *name.span())


def _marks(text: str, start: int, end: int, fields: Sequence[Answer]) -> Iterator[Answer]:
    marks = [
        mark
        for mark in MARK.finditer(text, start, end)
        if not any(field.start <= mark.start() < field.end for field in fields)
    ]
    if not marks:
        return
    # `fever (-) rash (+)` puts each mark after its term, `(-) fever (+) rash` before.
    trailing = MARK_COMES_LAST.match(text, marks[-1].end(), end)
    for at, mark in enumerate(marks):
        if trailing:
            first = marks[at - 1].end() if at else start
            first = max(first, text.rfind(",", first, mark.start()))
            last = mark.start()
        else:
            first, last = mark.end(), marks[at + 1].start() if at + 1 < len(marks) else end
            last = min(stop for stop in (text.find(";", first, last), last) if stop >= 0)
        yield Answer(*mark.span(), mark["no"] is not None, first, last)


def answers(text: str, start: int, end: int, mentions: Sequence[tuple[int, int]]) -> list[Answer]:
    """The fields (`Rash: no`), signs (`(-) rash`, `+cough, -rash`) and checkboxes of one sentence."""
    found = [*_rows(text, start, end), *_fields(text, start, end, mentions)]
    found += _marks(text, start, end, tuple(found))
    for left, right in mentions:
        if MINUS.search(text, max(left - 1, start), left) and text.find("+", start, end) >= 0:
            found.append(Answer(left - 1, left, True, left, right))
    return found


def _bullet(text: str, start: int) -> tuple[str, int] | None:
    """The kind of bullet that opens a sentence, and its indent."""
    bullet = BULLET.match(text, start)
    if bullet is None:
        return None
    before = text[max(start - 16, 0) : start]
    outdented = before.rstrip(" \t")
    indent = len(before) - len(outdented) if outdented[-1:] in "\n\r" else 0
    return re.sub(r"\w+", "1", bullet[0]), indent


def lead_ins(text: str, bounds: Sequence[int], headings: set[int]) -> dict[int, int]:
    """Map each sentence that is a list item to the sentence that leads the list in.

    `bounds` holds the character at which each sentence starts, then the length of the text.
    """
    governed = {}
    leads = {bisect_left(bounds, colon.start() + 1) - 1: colon.end() for colon in LEAD_IN.finditer(text)}
    for lead, colon in leads.items():
        if lead + 2 >= len(bounds) or text[colon : bounds[lead + 1]].strip():
            continue
        style = _bullet(text, bounds[lead + 1])
        if style and style == _bullet(text, bounds[lead]):
            continue
        for item in range(lead + 1, len(bounds) - 1):
            start, previous = bounds[item], text[bounds[item - 1] : bounds[item]]
            if item in leads or start in headings:
                break
            if style:
                if _bullet(text, start) == style:
                    governed[item] = lead
                elif previous.rstrip(" \t")[-1:] in "\n\r":
                    break
                continue
            # Without bullets, the list is the short lines up to a blank line, a label or a full stop.
            line = text[start : bounds[item + 1]].rstrip()
            ended = BLANK_LINE.search(previous) or previous.rstrip().endswith(".")
            if ":" in line or (item > lead + 1 and (ended or len(line) > LONGEST_PLAIN_ITEM or line.endswith("."))):
                break
            governed[item] = lead
    return governed
