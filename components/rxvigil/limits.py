"""What a note may hold, whether it comes through `nlp(text)`, the command or Spark."""

import re

from rxvigil.errors import RxvigilError

LONGEST_NOTE = 1_000_000
TOO_LONG = f"the note is over the limit of {LONGEST_NOTE:,} characters. Split it."
UNUSABLE = re.compile("[\0\ud800-\udfff]")


def check_note(text: str, place: str) -> None:
    if len(text) > LONGEST_NOTE:
        raise RxvigilError(f"{place}: {TOO_LONG}")
    if unusable := UNUSABLE.search(text):
        raise RxvigilError(
            f"{place}: character {unusable.start()} is not text. Save the note as UTF-8, or give its --encoding."
        )
