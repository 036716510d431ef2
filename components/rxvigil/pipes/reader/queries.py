"""What the heads are asked about a Doc's mentions, as ranges of the encoder's rows."""

from bisect import bisect_left
from collections.abc import Sequence

from spacy.tokens import Span

from rxvigil.pipes.reader.windows import LONGEST_LINK, Range, Window, best_window
from rxvigil.record import DRUG, FINDING


def mention_rows(windows: Sequence[Window], mentions: Sequence[Span]) -> list[tuple[Span, Range]]:
    """Each mention that the encoder read, with its rows."""
    placed = ((span, best_window(windows, span.start, span.end)) for span in mentions)
    return [(span, window.rows(span.start, span.end)) for span, window in placed if window]


def pair_rows(windows: Sequence[Window], mentions: Sequence[Span]) -> list[tuple[Range, tuple[int, ...]]]:
    """The first tokens of each drug and finding that are near each other in one window, with their rows."""
    findings = [(span.start, span.end) for span in mentions if span.label_ == FINDING]
    pairs: list[tuple[Range, tuple[int, ...]]] = []
    for drug in ((span.start, span.end) for span in mentions if span.label_ == DRUG):
        first = bisect_left(findings, (drug[0] - LONGEST_LINK, 0))
        for finding in findings[first : bisect_left(findings, (drug[1] + LONGEST_LINK, 0))]:
            if window := best_window(windows, min(drug[0], finding[0]), max(drug[1], finding[1])):
                pairs.append(((drug[0], finding[0]), (*window.rows(*drug), *window.rows(*finding))))
    return pairs
