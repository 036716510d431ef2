"""Cut the sentences that the encoder is to read into windows that fit it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, pairwise

from spacy.tokens import Doc

from rxvigil.neural.pieces import LINE_BREAK, WordPieces
from rxvigil.pipes.doctext import note_text, sentence_bounds, words
from rxvigil.pipes.rule_pipe import builtin_rules
from rxvigil.pipes.terms import TERMS
from rxvigil.record import DRUG, FINDING
from rxvigil.terminology.thai_findings import in_english
from rxvigil.thai import THAI_RUN

HEADING_PIECES = 10
LONGEST_LINK = 70  # tokens between a drug and a finding
LEADS_TO_CAUSE = ("ยา", "การ", "ที่", "ได้", "ใช้", "ฉีด", "พ่น", "ทา", "ผล", "ฤทธิ์", "ตัว", "ขนาด", "นั้น", "อาการ", "เดิม")

Range = tuple[int, int]


@dataclass
class Window:
    """Tokens `start` to `end` of a Doc. Token `start + i` has the pieces from `edges[i]` to `edges[i + 1]`."""

    start: int
    end: int
    ids: list[int]
    edges: list[int]

    def rows(self, start: int, end: int) -> Range:
        return self.edges[start - self.start], self.edges[end - self.start]

    def margin(self, start: int, end: int) -> int:
        """How many tokens of context the window gives a span on its poorer side; negative if it is outside."""
        return min(start - self.start, self.end - end)


def _cuts(sizes: Sequence[int], breaks: Sequence[int], room: int) -> Iterator[Range]:
    """Ranges of at most `room` pieces that overlap a little, cut at `breaks` where one is near."""
    before = [0, *accumulate(sizes)]
    start = 0
    while (end := bisect_right(before, before[start] + room) - 1) < len(sizes):
        at_break = breaks[bisect_right(breaks, end) - 1]
        end = at_break if before[at_break] - before[start] > room // 2 else end
        yield start, end
        # Read the last sentence again, or its end if it is long, so that links across the cut are seen.
        earliest = bisect_right(before, before[end] - room // 3)
        start = max(breaks[bisect_right(breaks, end - 1) - 1], earliest, start + 1)
    yield start, len(sizes)


@cache
def _glosses() -> dict[str, str]:
    return {word: gloss for gloss, listed in builtin_rules("glosses").items() for word in listed.split(", ")}


def _in_english(doc: Doc) -> Sequence[str]:
    """The words for the encoder. It knows no Thai, so a Thai word is a gloss, or nothing."""
    tokens = words(doc)
    if not THAI_RUN.search(note_text(doc)):
        return tokens
    shown = [_glosses().get(word, " ") if THAI_RUN.match(word) else word for word in tokens]
    for term in doc.spans.get(TERMS, []):
        if term.label_ in (DRUG, FINDING) and THAI_RUN.match(tokens[term.start]):
            name = in_english(term.text) if term.label_ == FINDING else "medication"
            shown[term.start : term.end] = [name if name.isascii() else "symptoms", *" " * (len(term) - 1)]
    # A cause that has no gloss must not vanish, or the next drug would seem to be the cause.
    for i in (i for i, gloss in enumerate(shown[:-1], 1) if gloss == "from"):
        if shown[i] == " " and THAI_RUN.match(tokens[i]) and not tokens[i].startswith(LEADS_TO_CAUSE):
            shown[i] = "illness ,"
    return shown


def plan_windows(doc: Doc, stretches: Sequence[Range], pieces: WordPieces, size: int) -> list[Window]:
    """Windows of at most `size` pieces over the stretches. One that starts inside a section repeats its heading.

    The edges count the pieces of all the Doc's windows, laid end to end.
    """
    tokens, bounds = _in_english(doc), sentence_bounds(doc)
    sentence_starts = set(bounds)
    headings = [(span.start, span.end) for span in doc.spans.get("headings", [])]
    windows: list[Window] = []
    offset = 0
    for first, last in stretches:
        ids = [
            pieces(LINE_BREAK if "\n" in tokens[i] and i + 1 in sentence_starts else tokens[i])
            for i in range(first, last)
        ]
        breaks = [0, *(b - first for b in bounds[bisect_right(bounds, first) : bisect_right(bounds, last)])]
        for start, end in _cuts([len(own) for own in ids], breaks, size - HEADING_PIECES - 2):
            lead = [pieces.first]
            at = bisect_right(headings, (first + start, len(doc))) - 1
            if at >= 0 and headings[at][1] <= first + start:
                lead += list(chain.from_iterable(map(pieces, tokens[slice(*headings[at])])))[-HEADING_PIECES:]
            edges = list(accumulate(map(len, ids[start:end]), initial=offset + len(lead)))
            window_ids = [*lead, *chain.from_iterable(ids[start:end]), pieces.last]
            windows.append(Window(first + start, first + end, window_ids, edges))
            offset += len(window_ids)
    return windows


def token_rows(windows: Sequence[Window]) -> dict[int, Range]:
    """The rows of each token that has pieces, in order, from the window that shows most of its context."""
    rows: dict[int, Range] = {}
    for at, window in enumerate(windows):
        seam = (window.start + windows[at - 1].end) // 2 if at else 0
        for i, (start, end) in enumerate(pairwise(window.edges), window.start):
            if end > start and (i >= seam or i not in rows):
                rows[i] = start, end
    return rows


def best_window(windows: Sequence[Window], start: int, end: int) -> Window | None:
    """The window that holds a span with most context, if any holds it whole."""
    after = bisect_right(windows, start, key=lambda window: window.start)
    near = windows[max(after - 3, 0) : after]
    best = max(near, key=lambda window: window.margin(start, end), default=None)
    return best if best and best.margin(start, end) >= 0 else None
