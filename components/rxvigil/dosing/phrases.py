"""Atoms to phrases: amounts, schedules, durations and the like.

Each rule is a regular expression over kinds of atom, so the rules serve any language. A phrase is an `Atom`
of a larger kind; an atom that no rule takes stays as it is.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import count, pairwise
from typing import Any, NamedTuple

from rxvigil.dosing.lexer import Atom, Meaning
from rxvigil.record import WEEKDAYS, Quantity

MEAL_TIMES = {"M": "MORN", "D": "NOON", "V": "EVE"}
USUAL_INTERVALS = (1, 2, 3, 4, 6, 8, 12, 24, 48, 72)
LONGEST_CYCLE = 120


class Amount(NamedTuple):
    """One number, a range (`span` says how it was joined), or the parts of a combination."""

    values: list[float]
    unit: str | None = None
    span: str | None = None
    per: Quantity | None = None
    form: str | None = None
    counted: bool = False
    route: str | None = None


class Rate(NamedTuple):
    frequency: float
    frequency_max: float | None
    period: float
    period_max: float | None
    period_unit: str


class Parts:
    """The atoms that one rule matched."""

    def __init__(self, atoms: Sequence[Atom]) -> None:
        self.atoms = atoms

    def all(self, *kinds: str) -> list[Any]:
        return [atom.value for atom in self.atoms if atom.kind in kinds]

    def first(self, *kinds: str) -> Any:
        return next(iter(self.all(*kinds)), None)

    def split(self, *kinds: str) -> tuple["Parts", "Parts"]:
        """The atoms before the first of these kinds, and those from it on."""
        at = next((i for i, atom in enumerate(self.atoms) if atom.kind in kinds), len(self.atoms))
        return Parts(self.atoms[:at]), Parts(self.atoms[at:])


Builder = Callable[[Parts], Meaning]
UNREAD: Meaning = ("unread", None)

_next_symbol = map(chr, count(0xE000))
SYMBOLS: defaultdict[str, str] = defaultdict(lambda: next(_next_symbol))
SHORTHAND = {
    "RANGE": "(number ((to|dash|or) number)?)",
    "MEASURED": "(dash? (unit|counted|times|period|occasion))",
    "LISTED": "(comma and?|and|per|dash|to)",
    "DOSE": "(number (dash number)?)",
    "DAY": "(weekday|day_letter)",
}
# Kinds that mean something only inside a phrase, and what they are outside one.
LEFT_OVER = {
    **dict.fromkeys(("symptom", "has", "day_letter", "hour_of", "time_word"), "word"),
    **{"upon": "maybe", "advice": "stop", "lasting": "more", "meals": "glue", "diluent": "glue"},
}
MOST_TIMES_A_DAY = 6
_rules: list[tuple[str, Builder, bool]] = []


def rule(pattern: str, *, orders_only: bool = False) -> Callable[[Builder], Builder]:
    """Register a rule. Where several match at one place, the first registered wins."""
    pattern = re.sub(r"[A-Z]+", lambda name: SHORTHAND[name[0]], pattern)
    pattern = re.sub(r"[a-z_]+", lambda kind: SYMBOLS[kind[0]], re.sub(r"\((?!\?)", "(?:", pattern))

    def register(builder: Builder) -> Builder:
        _rules.append((re.sub(r"\s", "", pattern), builder, orders_only))
        return builder

    return register


def _length(parts: Parts) -> tuple[float, float | None, str]:
    """The shortest and longest of a length of time, and its unit. Years are given in months."""
    unit = parts.first("period") or "h"
    numbers = parts.all("number") or [2 if parts.all("other") else 1]
    factor, unit = (12, "mo") if unit == "yr" else (1, unit)
    return numbers[0] * factor, numbers[1] * factor if len(numbers) > 1 else None, unit


def _quantity(parts: Parts) -> Quantity:
    value, _, unit = _length(parts)
    return {"value": value, "unit": unit}


def _schedule(code: str) -> Rate:
    frequency, period, unit = code.split()
    length = _length(Parts([Atom("number", int(period), 0, 0), Atom("period", unit, 0, 0)]))
    return Rate(int(frequency), None, *length)


def _rate(rate: Rate) -> Meaning:
    ranges = (rate.frequency, rate.frequency_max), (rate.period, rate.period_max)
    sound = all(least > 0 and (most is None or most > least) for least, most in ranges)
    return ("rate", rate) if sound and rate.frequency == int(rate.frequency) else UNREAD


def counted_as(value: str) -> tuple[str, str | None, str | None]:
    """The unit of a `counted` word, and the form and the route that it implies."""
    product, _, route = value.partition("|")
    unit, _, form = product.partition(" ")
    return unit, form or None, route or None


def _unit(parts: Parts) -> str | None:
    counted = parts.first("counted")
    return parts.first("unit", "occasion") or (counted and counted_as(counted)[0])


@rule("from DOSE (counted|unit)? times number", orders_only=True)
def _previous_shorthand(parts: Parts) -> Meaning:
    return "previous", {"value": parts.first("number"), "unit": _unit(parts)}


@rule("DOSE times number (?!unit|period|occasion|times (?!number period)) counted?", orders_only=True)
def _dose_times(parts: Parts) -> Meaning:
    """`1x2`: one tablet, twice a day."""
    *values, times = parts.all("number")
    sound = all(values) and values == sorted(set(values)) and times in range(1, MOST_TIMES_A_DAY + 1)
    if not sound or parts.first("times") != "sign":
        return UNREAD
    unit, form, route = counted_as(parts.first("counted") or "")
    amount = Amount(values, unit or None, "to" if len(values) == 2 else None, None, form, True, route)
    return "dose_times", (amount, Rate(times, None, 1, None, "d"))


@rule("(?<=each_time|usual_route|site) RANGE times (?=every|per_period|prn|upon|time_word)", orders_only=True)
@rule("(?<=each_time) RANGE times (?!number)", orders_only=True)
def _presses(parts: Parts) -> Meaning:
    """`พ่น 2 ครั้ง ทุก 6 ชม.` counts sprays."""
    return _counted(Parts([*parts.atoms, Atom("counted", "", 0, 0)]))


@rule("DOSE times (?=when|prn)", orders_only=True)
def _dose_at(parts: Parts) -> Meaning:
    """`1 x hs`."""
    return _presses(parts) if parts.first("times") == "sign" else _count(parts)


@rule("number times schedule", orders_only=True)
def _dose_scheduled(parts: Parts) -> Meaning:
    """`1 x tid`, unlike `2 x daily`."""
    rate = _schedule(parts.first("schedule"))
    if rate.frequency == 1 or not parts.first("number"):
        return _frequency(parts)
    return "dose_times", (Amount(parts.all("number"), counted=True), rate)


@rule("(?<=per_period|each_time) counted (?!and_a_half)", orders_only=True)
def _one(parts: Parts) -> Meaning:
    """`วันละเม็ด`."""
    return _counted(Parts([Atom("number", 1, 0, 0), *parts.atoms]))


@rule("first", orders_only=True)
def _at_first(parts: Parts) -> Meaning:
    return "duration", (1, None, parts.first("first"))


@rule("beside at (?=when)", orders_only=True)
def _beside_meal_at(parts: Parts) -> Meaning:
    """`พร้อมมื้อเย็น`."""
    return "timing", [parts.first("beside")]


@rule("most (per_period|each_time) RANGE (unit|counted|times)?", orders_only=True)
def _ceiling_per_period(parts: Parts) -> Meaning:
    per = {"value": 1, "unit": parts.first("per_period")} if parts.all("per_period") else None
    unit = "dose" if parts.all("times") else _unit(parts)
    return "ceiling", {"value": parts.all("number")[-1], "unit": unit, "per": per}


@rule("per_period (RANGE? (times|meals) | multiple)", orders_only=True)
@rule("RANGE meals ((per|a) period)?", orders_only=True)
def _times_per_period(parts: Parts) -> Meaning:
    """`วันละ 3 ครั้ง`, `3 เวลา`."""
    least, most, *_ = [*(parts.all("number", "multiple") or [1]), None]
    return _rate(_schedule(f"1 1 {parts.first('per_period') or 'd'}")._replace(frequency=least, frequency_max=most))


@rule("per_period RANGE period", orders_only=True)
def _days_per_period(parts: Parts) -> Meaning:
    """`สัปดาห์ละ 3 วัน` does not say how often on those days."""
    return "glue", None


@rule("per_period", orders_only=True)
def _amount_per_period(parts: Parts) -> Meaning:
    """`วันละ` before an amount."""
    return "per_period", _schedule(f"1 1 {parts.first('per_period')}")


@rule("number? counted and_a_half", orders_only=True)
def _and_a_half(parts: Parts) -> Meaning:
    return _counted(Parts([Atom("number", (parts.first("number") or 1) + 0.5, 0, 0), parts.atoms[-2]]))


@rule(
    "(upon|time_word) (?=has? symptom) (?!(has|symptom|word|or|and|glue|number){1,9} (advice|pause))", orders_only=True
)
@rule("time_word (?=word|has)", orders_only=True)
def _when_needed(parts: Parts) -> Meaning:
    """`เมื่อปวด`, but not `ถ้าปวดให้มาพบแพทย์`."""
    return "prn", None


@rule("(mixed (in|and)?|and|in) (number unit)? diluent+ (RANGE (unit|word))?", orders_only=True)
def _dilution(parts: Parts) -> Meaning:
    """The volume in `ผสมน้ำ 100 ml` or `+ NSS 100 ml` is no dose."""
    return ("mixed", None) if set(parts.all("unit")) <= {"mL", "L", "%"} else UNREAD


@rule("change (?=symptom)", orders_only=True)
def _relieving(parts: Parts) -> Meaning:
    return "for", None


@rule("lasting (lasting|more|glue){0,3} RANGE period (?!ago|stop|advice|beside (?!meal))", orders_only=True)
def _lasting(parts: Parts) -> Meaning:
    return "duration", _length(parts)


@rule("(at|time_word)? (clock oclock?|number hour_of)", orders_only=True)
def _time_of_order(parts: Parts) -> Meaning:
    """`21.00 น.`, and `3 ทุ่ม`, whose hours count from six in the evening."""
    hour, _, minute = str(parts.first("clock", "number")).partition(":")
    if not hour.isdigit() or (hours := int(hour) + int(parts.first("hour_of") or 0)) > 24:
        return UNREAD
    return "clock_time", f"{hours % 24:02}:{int(minute or 0):02}"


@rule("time_word (?=when|meal|beside|number)", orders_only=True)
def _at(parts: Parts) -> Meaning:
    return "at", None


@rule("except? every? (DAY (LISTED? DAY){1,6} | (?<=every|except) DAY)", orders_only=True)
def _short_weekdays(parts: Parts) -> Meaning:
    """`จ-ศ`. One such letter alone is as likely to be another abbreviation."""
    return _weekdays(
        Parts([atom._replace(kind="weekday") if atom.kind == "day_letter" else atom for atom in parts.atoms])
    )


@rule("number (dash number){2,3} (unit|counted)?", orders_only=True)
def _order_through_the_day(parts: Parts) -> Meaning:
    if parts.first("unit") not in (None, "U") and all(parts.all("number")):
        return _amount(parts)
    return _through_the_day(parts)


@rule("grains", orders_only=True)
def _grains(parts: Parts) -> Meaning:
    return "amount", Amount([int(parts.first("grains"))], "grain")


@rule("(RANGE|slashed) stop")
def _laboratory_value(parts: Parts) -> Meaning:
    return "stop", None


@rule("(malformed|ratio) (unit|counted)?")
@rule("(number unit?) (per|for) every? number unit (of|over) word")
@rule("number times number (?!MEASURED)")
@rule("number (comma number){2,12} unit?")
def _unreadable(parts: Parts) -> Meaning:
    return UNREAD


@rule(
    """(most|daily_most) (occasion|of|glue|colon|schedule){0,3} RANGE (unit|counted|occasion|times)?
    ((per|a|in|every) a? (number dash?)? period | schedule)?"""
)
def _ceiling(parts: Parts) -> Meaning:
    amount, rest = parts.split("number")[1].split("per", "a", "in", "every", "schedule")
    per: Quantity | None = _quantity(rest) if rest.all("period") else None
    if parts.all("daily_most") or "1 1 d" in parts.all("schedule"):
        per = {"value": 1, "unit": "d"}
    unit = "dose" if amount.all("times") else _unit(amount)
    return "ceiling", {"value": amount.all("number")[-1], "unit": unit, "per": per}


@rule("(dispense (colon|of)? hash?|hash) number (counted|unit)?")
def _dispensed(parts: Parts) -> Meaning:
    return "quantity", {"value": parts.first("number"), "unit": _unit(parts)}


@rule("occasion hash? number (?!MEASURED|to|dash|route|schedule|every)")
def _ordinal(parts: Parts) -> Meaning:
    """`cycle 4` and `dose 6` count occasions."""
    return "word", None


@rule("(beside? number|word) refills | refills (colon|times)? number")
def _refills(parts: Parts) -> Meaning:
    return "glue", None


@rule("from a? auc (of|colon|open)? number")
def _previous_auc(parts: Parts) -> Meaning:
    return "previous", {"value": parts.first("number"), "unit": "AUC"}


@rule("auc (of|colon|open)? number (to (auc (of|colon|open)?)? number (?!MEASURED))?")
def _auc(parts: Parts) -> Meaning:
    """`AUC 6 -> 5` is 5."""
    return "auc_value", parts.all("number")[-1]


@rule("(for|times)? number period on (comma|per|and|then){0,2} number period ago")
@rule("(for|times|lasting)? number period comma? then? (pause|except) modifier? number period", orders_only=True)
def _on_and_off(parts: Parts) -> Meaning:
    """`2 weeks on, 1 week off`."""
    lengths = list(zip(parts.all("number"), parts.all("period"), strict=True))
    if not all(number and unit in ("d", "wk") for number, unit in lengths):
        return UNREAD
    (on, unit), (off, off_unit) = lengths
    days = sum(number * (7 if unit == "wk" else 1) for number, unit in lengths)
    cycle = {"value": on + off, "unit": unit} if unit == off_unit else {"value": days, "unit": "d"}
    return "on_and_off", ((on, None, unit), cycle)


@rule("number occasion (?=stop)")
def _dose_levels(parts: Parts) -> Meaning:
    return "word", None


@rule("in? (number divided occasion? | divided (in? number occasion)?)")
def _divided(parts: Parts) -> Meaning:
    return "divided_into", parts.first("number")


@rule("from (number|slashed) (unit (per basis)?|counted|(?=to|close|schedule|every|multiple|route))")
@rule("from schedule (?=to)")
def _previous(parts: Parts) -> Meaning:
    unit = "/".join(filter(None, [_unit(parts), parts.first("basis")])) or None
    return "previous", {"value": parts.first("number"), "unit": unit} if parts.all("number") else None


@rule("number unit (of (the|glue|more|word){0,2})? occasion (?!change)")
def _share_of_dose(parts: Parts) -> Meaning:
    return ("percent", parts.first("number")) if parts.first("unit") == "%" else _amount(parts)


@rule("((of|every|in|on) (a|every)?)? number dash? period occasion")
def _cycle_length(parts: Parts) -> Meaning:
    return ("cycle_length", _quantity(parts)) if parts.first("occasion") == "cycle" else ("time", None)


@rule("by number (unit|counted)")
@rule("number unit occasion? (?=change (?!to|by|glue|from))")
@rule("number unit occasion? change (of|in) the?")
def _difference(parts: Parts) -> Meaning:
    if parts.all("by") or parts.first("unit") == "%":
        return "difference", {"value": parts.first("number"), "unit": _unit(parts)}
    return _amount(parts)


@rule(
    """(RANGE dash? times | multiple ((to|or|dash) (multiple|number times))?) dash?
    (((per|a|every|in) a?)? (other? (number dash?)? period | schedule))"""
)
def _frequency(parts: Parts) -> Meaning:
    last = max(i for i, atom in enumerate(parts.atoms) if atom.kind in ("times", "multiple"))
    times, each = Parts(parts.atoms[: last + 1]).all("number", "multiple"), Parts(parts.atoms[last + 1 :])
    if each.all("number") and not each.all("per", "a", "every", "in"):
        return UNREAD
    base = _schedule(each.first("schedule")) if each.all("schedule") else Rate(1, None, *_length(each))
    if base.frequency > 1:
        return UNREAD
    return _rate(base._replace(frequency=times[0], frequency_max=times[1] if len(times) > 1 else None))


@rule("every dash? (other | number (period? (to|dash|or) every? number)? dash?)? period")
@rule("RANGE period (?=prn)")
def _interval(parts: Parts) -> Meaning:
    return _rate(Rate(1, None, *_length(parts))) if len(set(parts.all("period"))) == 1 else UNREAD


@rule("every RANGE (?!MEASURED|meridiem|oclock|word)")
def _bare_interval(parts: Parts) -> Meaning:
    return _rate(Rate(1, None, *_length(parts))) if set(parts.all("number")) <= set(USUAL_INTERVALS) else UNREAD


@rule("every? schedule ((to|or|dash|per) schedule)?")
def _fixed_schedule(parts: Parts) -> Meaning:
    first, *others = map(_schedule, parts.all("schedule"))
    if not others:
        return "rate", first
    least, most = sorted([first, others[0]])
    return _rate(least._replace(frequency_max=most.frequency)) if least[2:] == most[2:] else UNREAD


@rule("(per|a) period (?!ago|beside|course)")
def _per_period(parts: Parts) -> Meaning:
    return ("rate", Rate(1, None, *_length(parts))) if parts.first("period") in ("d", "wk", "mo") else ("time", None)


@rule("(for|times) (a|the|more|to){0,3} (RANGE dash? more?|a) period (?!ago) course?")
@rule("(a|more)? RANGE dash? more? period (course|(?=of))")
@rule("course of (a|more)? RANGE period")
@rule("(for|times) (the more|more) period")
def _duration(parts: Parts) -> Meaning:
    return "duration", _length(parts)


@rule("over (a|more)? (RANGE dash?|a) period")
@rule("number dash period (?=glue|route)")
def _infusion_time(parts: Parts) -> Meaning:
    if parts.first("period") in ("min", "h"):
        return "infusion_time", _quantity(parts)
    return "time", None


@rule("(in|beside)? more? (RANGE dash? more?|a) period (ago|beside (?!the? meal))?")
def _point_in_time(parts: Parts) -> Meaning:
    plain = not parts.all("in", "beside", "ago", "a")
    return "time", _length(parts) if plain else None


@rule("on? period hash? number ((?=dash period number)|(?!MEASURED)) (LISTED period? number (?!MEASURED)){0,12}")
def _cycle_days(parts: Parts) -> Meaning:
    numbers = parts.all("number")
    if parts.first("period") != "d" or max(numbers) > LONGEST_CYCLE:
        return "word", None
    days = [int(numbers[0])]
    for before, atom in pairwise(a for a in parts.split("number")[1].atoms if a.kind != "period"):
        if atom.kind == "number":
            days += range(days[-1] + 1, int(atom.value) + 1) if before.kind in ("to", "dash") else [int(atom.value)]
    return "cycle_days", days


@rule("times more? RANGE (occasion|(?!MEASURED)) | (for (a|more){0,2})? RANGE more? occasion")
@rule("(for (a|more){0,2})? number times (?!number) | multiple (?!word|glue|the)")
def _count(parts: Parts) -> Meaning:
    return "count", {"value": parts.all("number", "multiple")[-1], "unit": parts.first("occasion") or "dose"}


@rule("at? (clock meridiem? | number (oclock meridiem?|meridiem))")
def _clock(parts: Parts) -> Meaning:
    hour, _, minute = str(parts.first("clock", "number")).partition(":")
    half = parts.first("meridiem")
    if not hour.isdigit() or int(hour) > (12 if half else 23):
        return UNREAD
    if not half and parts.all("oclock"):
        return "word", None
    # With no `at` and no minutes, `2 a.m.` may as well be two tablets in the morning.
    kind = "clock_time" if parts.all("at", "clock", "oclock") else "possible_time"
    return kind, f"{int(hour) % 12 + 12 * (half == 'EVE') if half else int(hour):02}:{minute or '00'}"


@rule(
    """(number (unit? (to|dash|or) number)? | slashed | number dash number dash number) dash? unit
    (per basis)? (per occasion | (per number? unit){1,2} | (per|a) short_period)?"""
)
def _amount(parts: Parts) -> Meaning:
    head, tail = parts.split("per", "a")
    units = head.all("unit")
    values = head.first("slashed") or head.all("number")
    joint = next((atom.kind for atom in head.atoms[:-2] if atom.kind in ("to", "dash", "or")), None)
    per: Quantity | None = None
    if tail.all("unit"):
        if tail.first("unit") == units[0] and tail.all("number") and len(tail.all("unit")) == 1:
            values = [*values, tail.first("number")]
        elif tail.first("unit") in ("mL", "g", "L") and len(tail.all("unit")) == 1:
            per = {"value": tail.first("number") or 1, "unit": tail.first("unit")}
        else:
            return UNREAD
    if len(set(units)) > 1 or not all(values):
        return UNREAD
    if head.all("slashed") and units == ["mL"] and len(values) == 2:  # `125/5 mL`
        return "amount", Amount(values[:1], per={"value": values[1], "unit": "mL"})
    unit = "/".join([units[0], *tail.all("basis", "short_period")])
    return "amount", Amount(values, unit, joint if len(values) == 2 else None, per)


@rule("number per number (unit|(?!MEASURED))")
def _spoken_slash(parts: Parts) -> Meaning:
    """`10 per 325`, `125 per 5 mL`."""
    values, unit = parts.all("number"), parts.all("unit")
    if not all(values):
        return UNREAD
    slashed = [Atom("slashed", values, 0, 0), *parts.atoms[3:]]
    return _amount(Parts(slashed)) if unit else _bare_number(Parts(slashed))


@rule("number dash number dash number (dash number)? counted?")
def _through_the_day(parts: Parts) -> Meaning:
    return "day_pattern", Amount(parts.all("number"), _unit(parts))


@rule("RANGE (of? a|dash)? counted")
def _counted(parts: Parts) -> Meaning:
    unit, form, route = counted_as(parts.first("counted"))
    values = parts.all("number")
    if not all(values) or values != sorted(set(values)):
        return UNREAD
    return "amount", Amount(values, unit or None, "to" if len(values) == 2 else None, None, form, True, route)


@rule("number ((to|dash|or) number (?!times|period|dash number unit))? | slashed")
def _bare_number(parts: Parts) -> Meaning:
    values = parts.first("slashed") or parts.all("number")
    joint = parts.atoms[1].kind if len(parts.atoms) > 1 else None
    return ("bare", Amount(values, span=joint)) if all(values) else ("word", None)


@rule("beside (the|glue)? meal ((comma and?|and) meal){0,3}")
def _with_meals(parts: Parts) -> Meaning:
    return "timing", [parts.first("beside") + meal for meal in parts.all("meal")]


@rule("at meal ((comma and?|and) meal){0,3}")
def _at_meals(parts: Parts) -> Meaning:
    return "timing", [MEAL_TIMES.get(meal, f"C{meal}") for meal in parts.all("meal")]


@rule("(every|in the?|at)? (when|meridiem)")
def _time_of_day(parts: Parts) -> Meaning:
    codes = parts.first("when", "meridiem").split()
    return "timing", [f"{code}*" if code in ("AC", "PC", "C") else code for code in codes]


@rule("except? (on|every)? weekday (LISTED? weekday){0,6}")
def _weekdays(parts: Parts) -> Meaning:
    days: list[str] = []
    named = [atom for atom in parts.atoms if atom.kind in ("weekday", "to", "dash")]
    is_range = [atom.kind for atom in named] in (["weekday", "to", "weekday"], ["weekday", "dash", "weekday"])
    for value in parts.all("weekday"):
        days += value.split()
    if is_range:
        first, last = WEEKDAYS.index(days[0]), WEEKDAYS.index(days[-1])
        days = [WEEKDAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)]
    return "except_days" if parts.all("except") else "days", [day for day in WEEKDAYS if day in days]


@rule("on other period")
def _alternate_days(parts: Parts) -> Meaning:
    return _rate(Rate(1, None, *_length(parts)))


@rule("(?<=unit) per counted")
def _per_counted(parts: Parts) -> Meaning:
    return "counted", parts.first("counted")


@cache
def _grammar(order: bool) -> tuple[re.Pattern[str], list[Builder]]:
    rules = [(pattern, builder) for pattern, builder, orders_only in _rules if order or not orders_only]
    return re.compile("|".join(f"({pattern})" for pattern, _ in rules)), [builder for _, builder in rules]


def to_phrases(atoms: Sequence[Atom], *, order: bool = False) -> list[Atom]:
    grammar, builders = _grammar(order)
    # `10 mg/h` is one amount, while `10 mg/day` is an amount and a schedule.
    atoms = [
        atom._replace(kind="short_period")
        if atom.kind == "period" and atom.value in ("min", "h") and i > 1 and _ends_rate(atoms[i - 2], atoms[i - 1])
        else atom
        for i, atom in enumerate(atoms)
    ]
    phrases: list[Atom] = []
    position = 0
    for match in grammar.finditer("".join([SYMBOLS[atom.kind] for atom in atoms])):
        own = atoms[match.start() : match.end()]
        meaning = builders[(match.lastindex or 1) - 1](Parts(own))
        phrases += [*atoms[position : match.start()], Atom(*meaning, own[0].start, own[-1].end, tuple(own))]
        position = match.end()
    phrases += atoms[position:]
    return [p._replace(kind=LEFT_OVER[p.kind]) if p.kind in LEFT_OVER else p for p in phrases] if order else phrases


def _ends_rate(unit: Atom, per: Atom) -> bool:
    return unit.kind in ("unit", "basis") and per.kind in ("per", "a")
