"""Sentence boundaries for notes: full stops, list items, headings, and line breaks that are not wraps."""

import re

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc

from rxvigil.pipes.doctext import note_text, words
from rxvigil.pipes.tokenizer import BEFORE_LOST_BREAK
from rxvigil.thai import ORDER_MARK, THAI_RUN

NEVER_FINAL = re.compile(r"drs?|mrs?|ms|prof|st|vs|approx|e\.g|i\.e|cf|q|vit|gr|c|h|e|s|incl|esp")
SHORTENED = re.compile(
    r"(?:[a-z]\.)+[a-z]|mg|mcg|meq|ml|cc|gm?|u|iu|oz|tsp|tbsp|tabs?|caps?|hrs?|min|wks?|mos?|yrs?|sec"
    r"|gtts?|inj|susp|sol|oint|supp|subq|subcu|po|prn|[bqt]id|q?hs|qd|disp|sig|no|etc|pts?|cont|d|(?:q\.?)?\d+(?:h|hrs?|d)"
)
# Capitalised words that carry a prescription on: `p.o. BID`, `q.a.m. Monday`.
CARRIES_ON = re.compile(
    r"(?:PRN|P\.R\.N|[BTQ]\.?I\.?D|Q\.?(?:D|HS|H\.S|AM|PM|\d+)|[AP]\.?M|P\.?O|IV|IM|OU|OD|OS|AND|OR"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?)(?![A-Za-z])"
)
# `on p.o. Lasix` goes on, but `changed to p.o. She` does not.
LEADS_IN = re.compile(r"\b(?:on|with|to|of|some|uses?|given|takes?|start(?:ed)?|continued?|received) $", re.IGNORECASE)
OPENER = re.compile(r"(?:S?[Hh]e|H[ei][rs]|The[ynr]?e?|This|We|I[tfn]?|A[nst]?|On|No|Patient|Will|After|Follow)\b")
# A line that ends in one of these was wrapped, however short it is.
UNFINISHED = re.compile(
    r"(?:[,(]|\b(?:and|or|nor|of|to|for|with|without|the|an|any|in|by|from|at|than|that|which|is|was|were"
    r"|has|had|have|but|every|q|per|denies|denied|(?<!\bif )on|(?<!vitamin )a))$"
)
MID_SENTENCE = re.compile(r"[\d(]")
WRAPPED_LINE_LENGTH = 55

STOP = re.compile(r"(?<![.!?])[.!?]+[\"')\]]*\s*(?=\S)")
LAST_WORD = re.compile(r"(?:[A-Za-z]\.)*[A-Za-z0-9]+$")
LINE_BREAK = re.compile(r"[\n\r\f\u2028\u2029]\s*")
BULLET = re.compile(r"[-*#>+–—•·▪◦●]|\(?\d{1,2}[.)](?!\d)|[a-z][.)] ")
LABEL = re.compile(r"[^\W\d][\w /&'-]{0,40}:")
HEADING = re.compile(r"(?<![A-Z])(?<![A-Z,/&-] )(?<![/&-])[A-Z]{3}[A-Z /&-]{0,40}:|[•▪◦●]")
LOST_BREAK = re.compile(BEFORE_LOST_BREAK)
MARKER = re.compile(r"\(?\d{1,2}[.)]")


def _stop_ends_sentence(text: str, stop: re.Match[str]) -> bool:
    following = text[stop.end()]
    if following in ",;:)/":
        return False
    if stop.start() and THAI_RUN.match(text, stop.start() - 1):
        return False  # Thai has full stops only in abbreviations
    if stop[0][0] != ".":
        return stop[0][-1].isspace() and following.isupper()
    glued = not stop[0][-1].isspace()
    last = LAST_WORD.search(text, max(stop.start() - 16, 0), stop.start())
    word = last[0] if last else ""
    if NEVER_FINAL.fullmatch(word.lower()) and (len(word) > 1 or not following.isupper()) and word != "MS":
        # Upper case is a diagnosis (MR), not a title.
        return word in ("MR", "ST", "DR") and not text[stop.end() : stop.end() + 2].isupper()
    if glued:
        return following.isupper() and text[stop.end() + 1 : stop.end() + 2] != "."
    if SHORTENED.fullmatch(word.lower()) or (len(word) == 1 and word.isalpha()):
        leads_to_name = last and "." in word and LEADS_IN.search(text, max(last.start() - 12, 0), last.start())
        carries_on = CARRIES_ON.match(text, stop.end()) or (leads_to_name and not OPENER.match(text, stop.end()))
        all_capitals = word.isupper() and text[stop.end() : stop.end() + 2].isupper()  # headings are found apart
        return following.isupper() and not (carries_on or all_capitals)
    return True


def _break_ends_sentence(text: str, gap: re.Match[str], line_start: int) -> bool:
    line = text[line_start : gap.start()].rstrip()
    after = gap.end()
    blank_line = len((gap[0] + ".").splitlines()) > 2
    if blank_line or BULLET.match(text, after) or LABEL.match(text, after) or line.endswith(":"):
        return True
    if UNFINISHED.search(line[-12:]):
        return False
    carries_on = text[after : after + 1].islower() or MID_SENTENCE.match(text, after) or CARRIES_ON.match(text, after)
    return not (len(line) >= WRAPPED_LINE_LENGTH and carries_on) or bool(ORDER_MARK.search(line))


def sentence_offsets(text: str) -> set[int]:
    """The characters at which sentences start, apart from numbered items, which are tokens."""
    starts = {stop.end() for stop in STOP.finditer(text) if _stop_ends_sentence(text, stop)}
    starts.update(heading.start() for heading in HEADING.finditer(text))
    starts.update(word.end() for word in LOST_BREAK.finditer(text))
    line_start = 0
    for gap in LINE_BREAK.finditer(text):
        if _break_ends_sentence(text, gap, line_start):
            starts.add(gap.end())
        line_start = gap.end()
    return starts


def split_sentences(doc: Doc) -> Doc:
    """Set sentence starts. A Doc that a parser has already split is left as it is."""
    if not len(doc) or doc.has_annotation("DEP"):
        return doc
    offsets = np.fromiter(sentence_offsets(note_text(doc)), dtype="uint64")
    starts = np.isin(doc.to_array(IDX), offsets)
    tokens = words(doc)
    for i, word in enumerate(tokens):
        if word[-1] in ".)" and MARKER.fullmatch(word):
            starts[i] = True
            if i + 1 < len(tokens):
                starts[i + 1 + (tokens[i + 1].isspace() and i + 2 < len(tokens))] = False
    starts[0] = True
    doc.from_array([SENT_START], np.where(starts, 1, -1).astype("uint64"))  # type: ignore[arg-type]
    return doc


def with_sentences(doc: Doc) -> Doc:
    """The Doc, split here if no earlier component has done it."""
    return doc if doc.has_annotation("SENT_START") else split_sentences(doc)


def item_marker_end(text: str, start: int) -> int:
    """Where a sentence's own words begin, after any bullet or item number."""
    marker = BULLET.match(text, start)
    return marker.end() if marker else start
