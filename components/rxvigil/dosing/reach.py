"""How far after a drug's name the text still speaks of taking it."""

from collections.abc import Sequence
from itertools import takewhile

from rxvigil.dosing.compose import DOSING
from rxvigil.dosing.lexer import Atom
from rxvigil.dosing.phrases import MOST_TABLETS, to_phrases
from rxvigil.dosing.steps import SOLID_FORMS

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
MAKE_UP = {"amount", "bare", "counted", "count", "and", "of", "a"}
MOST_FOREIGN_WORDS = 4
MOST_PLACE_WORDS = 12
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


def _occasion(phrases: Sequence[Atom], first: int) -> list[Atom]:
    """The words from `first` on that time a dose by something other than the clock: `each loose stool`."""
    words = _aside(phrases, first + 1) if has(phrases[first : first + 1], "every") else ()
    return [phrases[first], *words] if words else []


def _place_length(phrases: Sequence[Atom], first: int) -> int:
    """How many phrases from `first` on name parts of the body: `both hands`, `her arms, legs and trunk`."""
    length = 0
    for n, phrase in enumerate(phrases[first : first + MOST_PLACE_WORDS], 1):
        if (phrase.kind, phrase.value) == ("word", "body"):
            length = n
        elif phrase.value != "side" and phrase.kind not in ("the", "glue", "shared", "of", "comma", "and", "or", "per"):
            break
    return length


def _unread(phrases: Sequence[Atom]) -> Atom:
    return Atom("unread", None, phrases[0].start, phrases[-1].end)


def _has_unknown_basis(phrases: Sequence[Atom]) -> bool:
    """`75 mg/cm2` is not 75 mg."""
    kinds = [phrase.kind for phrase in phrases]
    return kinds == ["amount", "per", "word"] and phrases[1].end == phrases[0].end + 1 and not phrases[0].value.counted


def _with_ceilings(phrases: Sequence[Atom]) -> list[Atom]:
    """After a dose, `up to 3 g a day` is a ceiling, unless the dose is being changed."""
    result, dosed, i = [], False, 0
    while i < len(phrases):
        phrase, read = phrases[i], []
        if dosed and (phrase.kind, phrase.value) == ("to", "up") and has(phrases[i + 1 : i + 2], "amount"):
            atoms = [atom for later in phrases[i + 1 : i + 3] for atom in later.parts or [later]]
            read = to_phrases([phrase._replace(kind="most"), *atoms])
        is_ceiling = len(read) == 1 and read[0].kind == "ceiling" and read[0].value["per"] is not None
        result.append(read[0] if is_ceiling else phrase)
        dosed = (dosed or phrase.kind == "amount") and phrase.kind != "change"
        i += 3 if is_ceiling else 1
    return result


def _with_breakdown(kept: list[Atom]) -> list[Atom]:
    """In `1500 mg (3 tablets)` and `1500 mg (3 x 500 mg)`, the brackets only say how the dose is made up."""
    at = next((i for i, phrase in enumerate(kept) if phrase.kind == "open"), 0)
    sizes = [phrase.value.unit for phrase in kept[:at] if phrase.kind == "amount"]
    inside = list(takewhile(lambda phrase: phrase.kind in MAKE_UP, kept[at + 1 :]))
    end = at + 1 + len(inside)
    is_closed = end >= len(kept) or kept[end].kind == "close"
    if sizes not in (["mg"], ["g"], ["mcg"]) or has(kept[:at], "counted", "form", "bare") or not is_closed:
        return kept
    counts = [
        phrase.value.values
        for phrase in inside
        if (phrase.kind == "bare" and has(inside, "amount"))
        or (phrase.kind == "amount" and phrase.value.form in SOLID_FORMS)
    ]
    names_the_product = [phrase.kind for phrase in inside] == ["bare", "amount", "counted"]
    is_counted_again = any(phrase.kind == "amount" and phrase.value.counted for phrase in kept[end:])
    if counts in ([], [[1]]) or len(counts[0]) > 1 or names_the_product or is_counted_again:
        return kept
    if counts[0][0] > MOST_TABLETS:  # more likely the bottle than the dose
        return [*kept[:at], *kept[end + 1 :], _unread(inside)]
    return [*kept[:at], Atom("breakdown", None, inside[0].start, inside[-1].end), *kept[end + 1 :]]


def _qualifies_another_noun(phrase: Atom, following: Sequence[Atom], *, parted: bool) -> bool:
    """`2 liters of fluid`, `and IV fluids`, `and daily weights`, `3 refills`."""
    kinds = [other.kind for other in following[:2]]
    if kinds in (["of", "word"], ["of", "stop"]):
        return phrase.kind in ("amount", "bare")
    if phrase.kind == "ceiling" and kinds[:1] == ["word"]:  # `limit 2 drinks`
        return not phrase.value["per"] and (parted or not phrase.value["unit"])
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


def _left_over(rest: Sequence[Atom], kept: Sequence[Atom]) -> list[Atom]:
    """What is surely more of the drug's dosing, beyond a remark: a ceiling, or a further dose, which is flagged."""
    amounts = [phrase.value for phrase in kept if phrase.kind == "amount"]
    units = {amount.unit for amount in amounts} | {"mg" for amount in amounts if amount.counted}
    found: list[Atom] = []
    for i, phrase in enumerate(rest if amounts else ()):
        if phrase.kind in ("stop", "pause") or _qualifies_another_noun(phrase, rest[i + 1 : i + 3], parted=True):
            break
        if phrase.kind == "ceiling" and phrase.value["per"]:
            return [*found, phrase if phrase.value["unit"] in (*units, "tablet", "dose") else _unread([phrase])]
        opens_step = i > 0 and rest[i - 1].kind in SEPARATORS
        if not found and opens_step and phrase.kind == "amount" and phrase.value.unit in units:
            found.append(_unread(_run(rest[i:], 0, order=False)[0] or [phrase]))
    return found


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
            if not order and _has_unknown_basis(phrases[i - 1 : i + 2]):
                return [*kept, _unread(phrases[i - 1 : i + 2])], i + 2
            kept += [*pending, phrase]
            pending, foreign, parted, read = [], 0, False, i
            has_amount |= kind in ("amount", "dose_times")
        elif kind in ("to", "on", "over", "in") and not (foreign or parted) and (place := _place_length(phrases, i)):
            i += place
            continue
        elif kind == "beside" and has_amount and not foreign and (occasion := _occasion(phrases, i)):
            kept.append(_unread([phrase, *occasion]))
            i = read = i + len(occasion)
        elif kind in JOINERS:
            pending.append(phrase)
        elif kind != "for":
            foreign += 1
        if not foreign and not parted:
            if kind in ("for", "prn") and (reason := _aside(phrases, i)):
                first = next(word for word in reason if word.kind in ("word", "stop"))
                kept.append(Atom("indication", None, first.start, reason[-1].end))
                i += len(reason)
            elif kind == "to" and has(phrases[i : i + 1], "the") and (words := _aside(phrases, i)):
                i += len(words)
                pending.pop()
            elif order and kind in OPEN_AN_ASIDE:
                i += len(_aside(phrases, i))
    if not foreign:
        kept += [phrase for phrase in pending if phrase.kind in ("respectively", "alternating")]
    return kept, read


def reach(phrases: Sequence[Atom], limit: int = MOST_FOREIGN_WORDS, *, order: bool = False) -> list[Atom]:
    """Those of the phrases after a name that are its dosing. `limit` foreign words may come before an amount."""
    phrases = _with_ceilings(phrases)
    kept, read = _run(phrases, limit, order=order)
    if limit and (change := _later_change(phrases, read, order=order)) is not None:
        kept += _run(phrases[change:], limit, order=order)[0]
    elif limit and not order:
        kept = _with_breakdown(kept) + _left_over(phrases[read:], kept)
    return kept
