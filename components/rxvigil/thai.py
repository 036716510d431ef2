"""Thai script, and the shorthand in which Thai hospitals write orders."""

import os
import re
from collections.abc import Callable
from functools import cache, lru_cache

THAI = "\u0e01-\u0e4f"
THAI_RUN = re.compile(f"[{THAI}]+")
FRACTION_SIGNS = "½¼¾⅓⅔"
LONGEST_RUN = 200
READ_ONLY = "PYTHAINLP_READ_ONLY"

_ROUTE, _RATE, _MEAL = "(?:p?o|sc|iv)", "(?:od|[btq]id)", "(?:[ap]c|hs)"
_END = r"(?:prn)?(?:[qx](?=\ ?\d))?(?![a-z])"
# The first of several abbreviations typed as one word: the `o` of `opc`, the `tab` of `tabpohs`.
RUN_TOGETHER = rf"""(?=[tcmposibqahxTCMPOSIBQAHX])(?i:
    (?: (?:tabs?|caps?|m[gl])(?={_ROUTE}?{_RATE}?{_MEAL}?{_END}) | {_ROUTE}(?={_RATE}?{_MEAL}?{_END})
      | (?<=\d)x(?=(?:{_RATE}|{_MEAL}){_MEAL}?{_END})
      | {_RATE}(?={_MEAL}?{_END}) | (?:[ap]c|hs|prn)(?={_END}) )(?=[a-z])(?!s\b))"""

_ORDER_WORD = rf"(?:{_ROUTE}?(?:{_RATE}|{_MEAL}|prn)|{_ROUTE})(?![a-z])"
_TIMES = r"\ ?[x*×]\ ?[1-6๑-๖](?!\d|[.,/]\d|[ -]?(?:[cm]m|m[cg]|inch|in\b|day|d\b|week|wk|month|dose|x\ ?\d+\ ?[cm]m))"
# What only an order in the Thai manner has. Each begins at a mark or a digit, which keeps English text quick to scan.
ORDER_MARK = re.compile(
    rf"""(?=[\d({FRACTION_SIGNS}{THAI}o])(?:
      [{THAI}]+
    | (?<![\d.])(?:1|0?\.2?5|1\.5|1/[24]|[๑{FRACTION_SIGNS}]){_TIMES}
    | \d{_TIMES}\ ?(?:{_ORDER_WORD}|\#)
    | (?:(?<=\d\))|(?<=\d\)\ )|(?<=mg\ )|(?<=mg\)\ )|(?<=\d\ ))[2-4]{_TIMES}
    | (?:(?<=[a-z])|(?<=[a-z]\ ))\(\d[\d./]*\)[ ,]*
      (?:[\d{FRACTION_SIGNS}./-]+\ ?(?:[x*×-]\ ?\d|tab|cap|puff)|{_ORDER_WORD})
    | (?<![\dp-])(?<!para\ )(?<!\bp\ )\d\d?-(?:0-\d\d?|\d\d?-0)(?![\d/])
    | (?<![\d-])\d\d?-\d\d?-\d\d?\ ?(?:u|units?|sc|[ap]c)\b
    | \d\ ?(?:(?<!\d\d)nb|tsf|[x*]\ ?(?:hs|[btq]id)|(?:tabs?|caps?|puffs?|ml)\ ?[x*]\ ?[1-4]\ ?(?:p?o\ ?)?[ap]c)\b
    | (?<=[a-z])\(\d[\d./]*\)\ ?\d | \d(?-i:u)/\d+\ ?ml | \d\ ?(?:tab|cap)s?{_ORDER_WORD}
    | (?<![a-z/.'])o\ ?(?:{_RATE}|{_MEAL}|prn|stat|q\ ?\d+\ ?h?r?)(?![a-z]))""",
    re.VERBOSE | re.IGNORECASE,
)
# British habits that Thai hospitals share. They mark an order only where there is no prose around them.
TERSE_MARK = re.compile(
    r"""(?<![a-z.])(?=[bcdegino-t])(?: (?:po|sc|iv|tabs?|caps?)\ (?:od|[ap]c) | (?:od|[btq]id)\ [ap]c
    | (?:drops?|gtt|ed)\ (?-i:[BLR]E) | (?-i:[BR]E)\ (?:hs|od|[btq]id) | (?-i:NSS)\ (?:up\ to\ )?\d+\ ?ml
    | (?:(?<=%)|(?<=%\ ))d/?[wn] | (?-i:NB)\ (?:prn|q\ ?\d+\ ?h?r?) )(?![a-z.])""",
    re.VERBOSE | re.IGNORECASE,
)


@cache
def _segmenter() -> Callable[[str], list[str]]:
    """pythainlp's dictionary segmenter. Unless it is read-only, importing it makes a folder in the user's home."""
    unset = READ_ONLY not in os.environ and "PYTHAINLP_READ_MODE" not in os.environ
    if unset:
        os.environ[READ_ONLY] = "1"
    try:
        from pythainlp.tokenize.newmm import segment

        segment("ยา")  # loads the dictionary
    finally:
        if unset:
            del os.environ[READ_ONLY]
    return segment


@lru_cache(maxsize=20_000)
def _short_run(run: str) -> tuple[str, ...]:
    return tuple(_segmenter()(run))


def thai_words(run: str) -> list[str]:
    """The words of a run of Thai letters. A long run is read in pieces, so that time stays linear."""
    words: list[str] = []
    start = 0
    while len(run) - start > LONGEST_RUN:
        piece = _short_run(run[start : start + LONGEST_RUN])
        # The cut may have broken the last words: read them again with what follows.
        kept = piece[:-2] if sum(map(len, piece[-2:])) < LONGEST_RUN // 2 else piece
        words += kept
        start += sum(map(len, kept))
    return [*words, *_short_run(run[start:])]
