"""The sentences of a note that bear out a mention or an event."""

import re

from rxvigil.record import Finding, Medication

REACH = 300  # characters kept on each side of a mention: a list with no full stop can be as long as the note
BREAK = re.compile(r"[.?!]\s+(?=[A-Z])|\n")
SPACE = re.compile(r"\s")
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


def _window(text: str, mention: Mention, reach: int) -> tuple[int, int, bool, bool]:
    """The sentence within reach, and whether each end is cut. Cuts fall between words: half of `1500` misleads."""
    opening, closing = _sentence(text, mention)
    start, end = max(opening, mention["start"] - reach), min(closing, mention["end"] + reach)
    if start > opening and (space := SPACE.search(text, start - 1, mention["start"])):
        start = space.end()
    if end < closing and (spaces := [found.start() for found in SPACE.finditer(text, mention["end"], end + 1)]):
        end = spaces[-1]
    return start, end, start > opening, end < closing


def evidence(text: str, *mentions: Mention, reach: int = REACH) -> str:
    """The mentions' sentences in the note's order, each once and on one line, with `…` where text is left out."""
    quoted, done, ends_cut = "", None, False
    for mention in sorted(mentions, key=lambda mention: mention["start"]):
        start, end, starts_cut, ends_cut = _window(text, mention, reach)
        if done is not None and not text[done:start].strip():
            start = done
        elif done is not None or starts_cut:
            quoted += f" {GAP} "
        quoted += text[start:end]
        done = max(start, end)
    return " ".join((quoted + f" {GAP}" * ends_cut).split())
