"""How far after a drug's name the text still speaks of taking it."""

from collections.abc import Sequence

from rxvigil.dosing.compose import DOSING
from rxvigil.dosing.lexer import Atom

SEPARATORS = {"comma", "semicolon", "and", "or", "then"}
# Kinds that only join. Any other kind outside DOSING is a foreign word: a sign that the subject has changed.
JOINERS = SEPARATORS | {
    *("glue", "it", "modifier", "a", "the", "of", "at", "on", "in", "to", "from", "by", "per", "every", "more"),
    *("dash", "colon", "open", "close", "course", "occasion", "change", "except"),
    *("shared", "respectively", "alternating", "daily_total", "each_time", "mixed"),
}
BARRIERS = {"stop", "pause", "maybe"}
# Kinds that are dosing even a few foreign words from the name, and kinds that are so only right beside it.
UNMISTAKABLE = {"amount", "previous", "auc_value", "difference", "percent", "quantity", "ceiling"}
COMMONPLACE = {"bare", "time", "timing", "days", "clock_time", "possible_time", "counted", "form"}
# An order is about its drug alone, so these are dosing in one even after a remark.
DIRECTIONS = {
    "dose_times",
    "day_pattern",
    "rate",
    "per_period",
    "by_date",
    "days_a_week",
    "duration",
    "prn",
    "quantity",
    "ceiling",
    "route",
    "site",
}
# In an order, the words after these name a reason, a part of the body or a drink.
OPEN_AN_ASIDE = {"usual_route", "route", "site", "mixed"}
MOST_FOREIGN_WORDS = 4
MOST_REMARK_WORDS = 8
MOST_ASIDE_WORDS = 7


def has(phrases: Sequence[Atom], *kinds: str) -> bool:
    return any(phrase.kind in kinds for phrase in phrases)


def _aside(phrases: Sequence[Atom], first: int) -> Sequence[Atom]:
    """The words from `first` on that name a reason or a place: `mild pain or fever`, `the left heel`."""
    end = first
    for i, phrase in enumerate(phrases[first : first + MOST_ASIDE_WORDS], first):
        if phrase.kind == "word" or (phrase.kind, i) == ("stop", first):
            end = i + 1
        elif phrase.kind not in ("or", "of", "to", "per", "dash", "the", "a") and (phrase.kind, i) != ("glue", first):
            break
    return phrases[first:end]


def _qualifies_another_noun(phrase: Atom, following: Sequence[Atom], *, parted: bool) -> bool:
    """`2 liters of fluid`, `and IV fluids`, `and daily weights`, `3 refills`."""
    kinds = [other.kind for other in following[:2]]
    if kinds in (["of", "word"], ["of", "stop"]):
        return phrase.kind in ("amount", "bare")
    return kinds[:1] in (["word"], ["stop"]) and (
        phrase.kind == "bare" or (parted and phrase.kind in ("route", "rate"))
    )


def _later_change(phrases: Sequence[Atom], start: int, *, order: bool) -> int | None:
    """Where the sentence comes back to the drug: `..., so we will cut it to 5 mg`."""
    for i in range(start, len(phrases)):
        if phrases[i].kind in ("maybe", "pause"):
            break
        if phrases[i].kind in ("amount", "dose_times") and i and phrases[i - 1].kind == "to":
            first = i - 1
            while first > start and phrases[first - 1].kind in ("change", "it", "occasion", "the", "glue", "modifier"):
                first -= 1
            is_dose = phrases[i].kind == "dose_times" or phrases[i].value.counted or has(phrases[first:i], "glue")
            if has(phrases[first:i], "change") and (has(phrases[first:i], "it", "occasion") or (order and is_dose)):
                return first
    return None


def _may_follow_remark(phrases: Sequence[Atom], at: int, kept: Sequence[Atom], pending: Sequence[Atom]) -> bool:
    """Whether a phrase of an order is dosing although foreign words come before it."""
    phrase, read = phrases[at], {other.kind for other in kept[:MOST_REMARK_WORDS]}
    if has(pending[-MOST_ASIDE_WORDS:], *SEPARATORS - {"then"}):
        return False
    if phrase.kind == "amount":
        return phrase.value.counted or not read & {"amount", "dose_times"}
    if phrase.kind == "bare":  # the strength, after a word that is part of the name
        return not kept and has(phrases[at + 1 : at + 2], "close", "dose_times")
    if phrase.kind == "timing":  # `ทา ... บริเวณผื่น เช้า-เย็น`
        return bool(kept) and not read & {"timing", "dose_times", "prn"}
    return phrase.kind in DIRECTIONS or phrase.kind == "usual_route"


def _run(phrases: Sequence[Atom], limit: int, *, order: bool) -> tuple[list[Atom], int]:
    """The phrases up to where the text turns to something else, and the index of that place."""
    kept: list[Atom] = []
    pending: list[Atom] = []
    foreign, has_amount = 0, False
    i = read = 0
    while i < len(phrases) and phrases[i].kind not in BARRIERS:
        phrase, kind = phrases[i], phrases[i].kind
        i += 1
        parted = has(pending[-MOST_ASIDE_WORDS:], *SEPARATORS)
        if kind in DOSING:
            allowed = limit // 2 if has_amount else limit if kind in UNMISTAKABLE else 0
            allowed = 0 if parted or kind in COMMONPLACE else allowed
            if order and limit and foreign and _may_follow_remark(phrases, i - 1, kept, pending):
                allowed = MOST_REMARK_WORDS
            if foreign > allowed:
                break
            if _qualifies_another_noun(phrase, phrases[i : i + 2], parted=has(pending[-2:], "and", "or")):
                break
            kept += [*pending, phrase]
            pending, foreign, parted, read = [], 0, False, i
            has_amount |= kind in ("amount", "dose_times")
        elif kind in JOINERS:
            pending.append(phrase)
        elif kind != "for":
            foreign += 1
        if not foreign and not parted:
            if kind in ("for", "prn") and (reason := _aside(phrases, i)):
                first = next(word for word in reason if word.kind in ("word", "stop"))
                kept.append(Atom("indication", None, first.start, reason[-1].end))
                i += len(reason)
            elif kind == "to" and has(phrases[i : i + 1], "the") and (place := _aside(phrases, i)):
                i += len(place)
                pending.pop()
            elif order and kind in OPEN_AN_ASIDE:
                i += len(_aside(phrases, i))
    if not foreign:
        kept += [phrase for phrase in pending if phrase.kind in ("respectively", "alternating")]
    return kept, read


def reach(phrases: Sequence[Atom], limit: int = MOST_FOREIGN_WORDS, *, order: bool = False) -> list[Atom]:
    """Those of the phrases after a name that are its dosing. `limit` foreign words may come before an amount."""
    kept, read = _run(phrases, limit, order=order)
    if limit and (change := _later_change(phrases, read, order=order)) is not None:
        kept += _run(phrases[change:], limit, order=order)[0]
    return kept
