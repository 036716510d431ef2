"""The sentences of a note that bear out a mention or an event."""

import re

from rxvigil.record import Finding, Medication

REACH = 300  # characters kept on each side of a mention: a list with no full stop can be as long as the note
BREAK = re.compile(r"[.?!]\s+(?=[A-Z])|\n")
GAP = "…"

Mention = Medication | Finding


def _sentence(text: str, mention: Mention) -> tuple[int, int]:
    if sentence := mention["sentence"]:
        return sentence[0], sentence[-1]
    # The record has no sentences: the nearest breaks serve.
    first, last = max(mention["start"] - REACH - 1, 0), min(mention["end"] + REACH + 1, len(text))
    before = [found.end() for found in BREAK.finditer(text, first, mention["start"] + 1)]
    after = BREAK.search(text, mention["end"], last)
    return min(before[-1], mention["start"]) if before else first, after.end() if after else last


def evidence(text: str, *mentions: Mention, reach: int = REACH) -> str:
    """The mentions' sentences in the note's order, each once and on one line, with `…` where text is left out."""
    pieces: list[str] = []
    done, cut_short = None, False
    for mention in sorted(mentions, key=lambda mention: mention["start"]):
        opening, closing = _sentence(text, mention)
        start, end = max(opening, mention["start"] - reach), min(closing, mention["end"] + reach)
        if start > opening if done is None else text[done:start].strip():
            pieces.append(f" {GAP} ")
        elif done is not None:
            start = done
        pieces.append(text[start:end])
        done, cut_short = max(end, start), end < closing
    return " ".join(("".join(pieces) + f" {GAP}" * cut_short).split())
