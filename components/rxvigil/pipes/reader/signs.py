"""Signs in the text that a name which no list has is a drug.

The tagger will call any rare word in a drug's place a drug (`closed with Monocryl`), and the lexicon has most real
ones, so an unlisted name needs a second sign.
"""

import re

from rxvigil.dosing.lexer import Lexer

DRUG_SECTIONS = {"medications", "allergies"}
STEM = (
    "(?:mab|tinib|ciclib|parib|cillin|m[yi]cin|cycline?|oxacin|azole?|vir|pril|sartan|olol|dipine?|statin|flozin"
    "|gliptin|glutide|xaban|parin|platin|taxel|rubicin|azepam|oxetine|triptan|caine|sone|olone)"
)
ENDS_IN_STEM = re.compile(rf"\w\w{STEM}\b", re.IGNORECASE)
DOSING_AFTER = re.compile(
    r"""[ :,(-]{0,3}(?:(?:at|to)\ )?(?:
      \(?\d[\d.,/-]*\)?\ ?(?:m[cg]|g\b|meq|iu|units?|ml|%|tab|cap|puff|drop|[x*]\ ?\d)
    | (?:\d[\d.,/-]*\ |one\ |two\ )?(?:[btq]\.?i\.?d|q\.?[dh\d]|p\.?r\.?n|p\.?o|daily|nightly|weekly|twice|as\ needed)\b
    | (?:tab(?:let)?|cap(?:sule)?|drop|inhaler|cream|ointment|lotion|syrup|spray|drip)s?\b
    | induced | (?:was|is|were)\ (?:stopped|held|discontinued|started|prescribed) | cause[sd])""",
    re.VERBOSE | re.IGNORECASE,
)
PRESCRIBING = re.compile(
    r"""(?:\d\ ?(?:mc?g|units)(?:\ of)?|(?:start|maintain)(?:ed)?(?:\ h[ei][rm])?\ on|prescribed|prescription\ for
    |tak(?:es?|ing)|discontinued?|refill(?:ed)?|samples\ of|trial\ of|doses?\ of|allergic\ to)\ (?:h(?:er|is)\ )?$""",
    re.VERBOSE | re.IGNORECASE,
)
# These lead up to much else too, so they count only before a name with a capital, as brands have.
LEADING = re.compile(
    r"""\b(?:on|from|(?:due|secondary|switched|changed)\ to|start(?:ed)?|begin|given|continue|received|held|hold|off
    |stop(?:ped)?|add(?:ed)?|try|tried|uses|increase|decrease)\ (?:(?:her|his|the)\ )?$""",
    re.VERBOSE | re.IGNORECASE,
)
BRAND = re.compile(r"[A-Z][a-z]{3}")
LISTED_BEFORE = re.compile(r"(?:^|[\n,;:.)*•-]|\band|\binclude[sd]?)\s*$", re.IGNORECASE)
# Advised in the very words that prescribe a drug.
EVERYDAY = {"ice", "heat", "salt", "water", "fluid", "fluids", "rest", "exercise", "exercises", "massage"}
REACH = 32


def _is_scheduled(lexer: Lexer, text: str, end: int) -> bool:
    """Whether a schedule follows, in any spelling that the dosing grammar has been given."""
    following = lexer(text, end, min(end + REACH, len(text)))[:1]
    return any(atom.kind == "schedule" and text[end : atom.start] == " " for atom in following)


def is_supported(lexer: Lexer, text: str, start: int, end: int, *, among_drugs: bool) -> bool:
    """`among_drugs` says that the name stands in a medication or allergy section, or next to a listed drug."""
    if not any(atom.kind == "word" and atom.end - atom.start > 2 for atom in lexer(text, start, end)):
        return False  # a number, an initial or a word of the dosing grammar
    if text[start:end].lower() in EVERYDAY:
        return False
    before = text[max(start - REACH, 0) : start]
    return bool(
        ENDS_IN_STEM.search(text, start, end)
        or DOSING_AFTER.match(text, end)
        or _is_scheduled(lexer, text, end)
        or PRESCRIBING.search(before)
        or (BRAND.match(text, start) and LEADING.search(before))
        or (among_drugs and LISTED_BEFORE.search(before))
    )
