"""Atoms to phrases: amounts, schedules, durations and the like.

Each rule is a regular expression over kinds of atom, so the rules serve any language. A phrase is an `Atom`
of a larger kind; an atom that no rule takes stays as it is.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import Any, NamedTuple

from rxvigil.dosing.lexer import Atom, Meaning
from rxvigil.record import WEEKDAYS, Quantity

MEAL_TIMES = {"M": "MORN", "D": "NOON", "V": "EVE"}
USUAL_INTERVALS = (1, 2, 3, 4, 6, 8, 12, 24, 48, 72)
LONGEST_CYCLE = 120
MOST_TABLETS = 10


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
    "AGO": "(ago|off)",
    "DOSE": "(number (dash number)?)",
    "DAY": "(weekday|day_letter)",
    "CONDITION": "(has|symptom|word|or|and|glue|number|change|in|period|compared|degrees)",
}


class Rules:
    """Patterns over kinds of atom. Where several match at one place, the first registered wins, and `base` last."""

    def __init__(self, base: "Rules | None" = None) -> None:
        self._own: list[tuple[str, Builder]] = []
        self._base = base

    def rule(self, pattern: str) -> Callable[[Builder], Builder]:
        pattern = re.sub(r"[A-Z]+", lambda name: SHORTHAND[name[0]], pattern)
        pattern = re.sub(r"[a-z_]+", lambda kind: SYMBOLS[kind[0]], re.sub(r"\((?!\?)", "(?:", pattern))

        def register(builder: Builder) -> Builder:
            self._own.append((re.sub(r"\s", "", pattern), builder))
            return builder

        return register

    @cached_property
    def _compiled(self) -> tuple[re.Pattern[str], list[Builder]]:
        rules = self._own + (self._base._own if self._base else [])
        return re.compile("|".join(f"({pattern})" for pattern, _ in rules)), [builder for _, builder in rules]

    def __call__(self, atoms: Sequence[Atom]) -> list[Atom]:
        grammar, builders = self._compiled
        atoms = _with_intervals(_with_short_periods(atoms))
        phrases: list[Atom] = []
        position = 0
        for match in grammar.finditer("".join([SYMBOLS[atom.kind] for atom in atoms])):
            own = atoms[match.start() : match.end()]
            meaning = builders[(match.lastindex or 1) - 1](Parts(own))
            phrases += [*atoms[position : match.start()], Atom(*meaning, own[0].start, own[-1].end, tuple(own))]
            position = match.end()
        return [*phrases, *atoms[position:]]


to_phrases = Rules()
rule = to_phrases.rule


def length_of(parts: Parts) -> tuple[float, float | None, str]:
    """The shortest and longest of a length of time, and its unit. Years are given in months."""
    unit = parts.first("period", "interval") or "h"
    numbers = parts.all("number") or [2 if parts.all("other") else 1]
    factor, unit = (12, "mo") if unit == "yr" else (1, unit)
    return numbers[0] * factor, numbers[1] * factor if len(numbers) > 1 else None, unit


def _quantity(parts: Parts) -> Quantity:
    value, _, unit = length_of(parts)
    return {"value": value, "unit": unit}


def schedule_of(code: str) -> Rate:
    frequency, period, unit = code.split()
    length = length_of(Parts([Atom("number", int(period), 0, 0), Atom("period", unit, 0, 0)]))
    return Rate(int(frequency), None, *length)


def checked_rate(rate: Rate) -> Meaning:
    ranges = (rate.frequency, rate.frequency_max), (rate.period, rate.period_max)
    sound = all(least > 0 and (most is None or most > least) for least, most in ranges)
    return ("rate", rate) if sound and rate.frequency == int(rate.frequency) else UNREAD


def counted_as(value: str) -> tuple[str, str | None, str | None]:
    """The unit of a `counted` word, and the form and the route that it implies."""
    product, _, route = value.partition("|")
    unit, _, form = product.partition(" ")
    return unit, form or None, route or None


def unit_of(parts: Parts) -> str | None:
    counted = parts.first("counted")
    return parts.first("unit", "occasion") or (counted and counted_as(counted)[0])


@rule("(RANGE|slashed) stop")
def _laboratory_value(parts: Parts) -> Meaning:
    return "stop", None


@rule("(malformed|ratio) (unit|counted)?")
@rule("(number unit?) (per|for) every? number unit (of|over) word")
@rule("number unit for every number (?!MEASURED|to|dash)")
@rule("number times number (?!MEASURED)")
@rule("number (comma number){2,12} unit?")
def _unreadable(parts: Parts) -> Meaning:
    return UNREAD


@rule("for? most? RANGE period (a|per) period")
def _days_a_week(parts: Parts) -> Meaning:
    if parts.all("period") in (["min", "d"], ["h", "d"]):  # a patch worn for `12 hours a day`
        return "rate", Rate(1, None, 1, None, "d")
    if parts.all("period") != ["d", "wk"]:
        return UNREAD
    least, most, _ = length_of(parts)
    return checked_rate(Rate(least, most, 1, None, "wk"))


@rule("(for a?)? most of? RANGE period")
def _longest_course(parts: Parts) -> Meaning:
    return "duration", length_of(parts)


@rule(
    """(most|daily_most) (occasion|of|glue|colon|open|schedule){0,3} RANGE (unit|counted|occasion|times)?
    ((per|a|in|every) a? (number dash?)? period | schedule)?"""
)
def _ceiling(parts: Parts) -> Meaning:
    amount, rest = parts.split("number")[1].split("per", "a", "in", "every", "schedule")
    per: Quantity | None = _quantity(rest) if rest.all("period") else None
    if parts.all("daily_most") or "1 1 d" in parts.all("schedule"):
        per = {"value": 1, "unit": "d"}
    unit = "dose" if amount.all("times") else unit_of(amount)
    if not unit and not per and amount.all("number")[-1] > MOST_TABLETS:
        return UNREAD  # `for fever, max 102`
    return "ceiling", {"value": amount.all("number")[-1], "unit": unit, "per": per}


@rule("(dispense (colon|of)? hash?|hash) number (counted|unit)?")
def _dispensed(parts: Parts) -> Meaning:
    return "quantity", {"value": parts.first("number"), "unit": unit_of(parts)}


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


@rule("(for|times)? number period on (comma|per|and|then){0,2} number period AGO")
@rule("(for|times) number period (comma|and|then){1,2} (glue|a)? number dash? period off")
def read_on_and_off(parts: Parts) -> Meaning:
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
    unit = "/".join(filter(None, [unit_of(parts), parts.first("basis")])) or None
    return "previous", {"value": parts.first("number"), "unit": unit} if parts.all("number") else None


@rule("number unit (of (the|glue|more|word){0,2})? occasion (?!change)")
def _share_of_dose(parts: Parts) -> Meaning:
    return ("percent", parts.first("number")) if parts.first("unit") == "%" else read_amount(parts)


@rule("((of|every|in|on) (a|every)?)? number dash? period occasion")
def _cycle_length(parts: Parts) -> Meaning:
    return ("cycle_length", _quantity(parts)) if parts.first("occasion") == "cycle" else ("time", None)


@rule("by number (unit|counted)")
@rule("number unit occasion? (?=change (?!to|by|glue|from))")
@rule("number unit occasion? change (of|in) the?")
def _difference(parts: Parts) -> Meaning:
    if parts.all("by") or parts.first("unit") == "%":
        return "difference", {"value": parts.first("number"), "unit": unit_of(parts)}
    return read_amount(parts)


@rule(
    """(RANGE dash? times | multiple ((to|or|dash) (multiple|number times))?) dash?
    (((per|a|every|in) a?)? (other? (number dash?)? period | schedule))"""
)
def read_frequency(parts: Parts) -> Meaning:
    last = max(i for i, atom in enumerate(parts.atoms) if atom.kind in ("times", "multiple"))
    times, each = Parts(parts.atoms[: last + 1]).all("number", "multiple"), Parts(parts.atoms[last + 1 :])
    if each.all("number") and not each.all("per", "a", "every", "in"):
        return UNREAD
    base = schedule_of(each.first("schedule")) if each.all("schedule") else Rate(1, None, *length_of(each))
    if base.frequency > 1:
        return UNREAD
    return checked_rate(base._replace(frequency=times[0], frequency_max=times[1] if len(times) > 1 else None))


@rule("every dash? (other | number (period? (to|dash|or) every? number)? dash?)? period")
@rule("RANGE period (?=prn)")
@rule("every? RANGE dash? interval")
def _interval(parts: Parts) -> Meaning:
    return checked_rate(Rate(1, None, *length_of(parts))) if len(set(parts.all("period", "interval"))) == 1 else UNREAD


@rule("every RANGE (?!MEASURED|meridiem|oclock|word)")
def _bare_interval(parts: Parts) -> Meaning:
    return (
        checked_rate(Rate(1, None, *length_of(parts))) if set(parts.all("number")) <= set(USUAL_INTERVALS) else UNREAD
    )


@rule("every? schedule ((to|or|dash|per) schedule)?")
def _fixed_schedule(parts: Parts) -> Meaning:
    first, *others = map(schedule_of, parts.all("schedule"))
    if not others:
        return "rate", first
    least, most = sorted([first, others[0]])
    return checked_rate(least._replace(frequency_max=most.frequency)) if least[2:] == most[2:] else UNREAD


@rule("(per|a) period (?!AGO|beside|course)")
def _per_period(parts: Parts) -> Meaning:
    return ("rate", Rate(1, None, *length_of(parts))) if parts.first("period") in ("d", "wk", "mo") else ("time", None)


@rule("(for|times) (a|the|more|to){0,3} (RANGE dash? more?|a) period (?!AGO) course?")
@rule("(a|more)? RANGE dash? more? period (course|(?=of))")
@rule("course of (a|more)? RANGE period")
@rule("(for|times) (the|a)? more period")
def _duration(parts: Parts) -> Meaning:
    return "duration", length_of(parts)


@rule("over (a|more)? (RANGE dash?|a) period")
@rule("number dash period (?=glue|route)")
def _infusion_time(parts: Parts) -> Meaning:
    if parts.first("period") in ("min", "h"):
        return "infusion_time", _quantity(parts)
    return "time", None


@rule("(in|beside)? more? (RANGE dash? more?|a) period (AGO|beside (?!the? meal))?")
def _point_in_time(parts: Parts) -> Meaning:
    plain = not parts.all("in", "beside", "ago", "a")
    return "time", length_of(parts) if plain else None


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
@rule("(for (a|more){0,2})? number times (?!number) | multiple (?!word|glue|the|a)")
def read_count(parts: Parts) -> Meaning:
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
def read_amount(parts: Parts) -> Meaning:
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
    return read_amount(Parts(slashed)) if unit else _bare_number(Parts(slashed))


@rule("number dash number dash number (dash number)? counted?")
def read_day_pattern(parts: Parts) -> Meaning:
    return "day_pattern", Amount(parts.all("number"), unit_of(parts))


@rule("RANGE (of? a|dash)? counted")
def read_counted(parts: Parts) -> Meaning:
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


@rule("the more when")
def _one_time_of_day(parts: Parts) -> Meaning:
    """`the first night` and `the next morning` come once."""
    return "time", None


@rule("(every|in the?|at)? (when|meridiem)")
def _time_of_day(parts: Parts) -> Meaning:
    codes = parts.first("when", "meridiem").split()
    return "timing", [f"{code}*" if code in ("AC", "PC", "C") else code for code in codes]


@rule("except? (on|every)? weekday (LISTED? weekday){0,6}")
def read_weekdays(parts: Parts) -> Meaning:
    days: list[str] = []
    named = [atom for atom in parts.atoms if atom.kind in ("weekday", "to", "dash")]
    joins = [atom.kind != "weekday" for atom in named]
    is_list = any(join and later for join, later in zip(joins, joins[2:], strict=False))  # `Mon-Wed-Fri`
    for i, atom in enumerate(named):
        if not joins[i]:
            days += atom.value.split()
        elif not is_list:
            first, last = WEEKDAYS.index(days[-1]), WEEKDAYS.index(named[i + 1].value[:3])
            days += [WEEKDAYS[(first + step) % 7] for step in range((last - first) % 7)]
    return "except_days" if parts.all("except") else "days", [day for day in WEEKDAYS if day in days]


@rule("on? the other number period")
def _other_days(parts: Parts) -> Meaning:
    return "other_days" if parts.first("period") == "d" else "time", None


@rule("on other period")
def _alternate_days(parts: Parts) -> Meaning:
    return checked_rate(Rate(1, None, *length_of(parts)))


@rule("(?<=unit) per counted")
def _per_counted(parts: Parts) -> Meaning:
    return "counted", parts.first("counted")


def _with_short_periods(atoms: Sequence[Atom]) -> list[Atom]:
    """`10 mg/h` is one amount, while `10 mg/day` is an amount and a schedule."""
    return [
        atom._replace(kind="short_period")
        if atom.kind == "period" and atom.value in ("min", "h") and i > 1 and _ends_rate(atoms[i - 2], atoms[i - 1])
        else atom
        for i, atom in enumerate(atoms)
    ]


def _with_intervals(atoms: Sequence[Atom]) -> list[Atom]:
    """`8 hourly` and `3-weekly` are lengths of time between doses."""
    marked = list(atoms)
    for i, atom in enumerate(atoms):
        if i and atom.kind == "schedule" and atom.value in ("1 1 h", "1 1 wk", "1 1 mo"):
            number, dash = atoms[max(i - 2, 0)], atoms[i - 1]
            hyphened = (number.kind, dash.kind) == ("number", "dash") and number.end + 1 == atom.start
            if hyphened or (atom.value == "1 1 h" and dash.kind == "number" and dash.value in USUAL_INTERVALS):
                marked[i] = atom._replace(kind="interval", value=atom.value.split()[-1])
    return marked


def _ends_rate(unit: Atom, per: Atom) -> bool:
    return unit.kind in ("unit", "basis") and per.kind in ("per", "a")
