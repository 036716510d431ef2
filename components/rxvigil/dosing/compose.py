"""One drug's phrases to its `Dosing`: which amount is the strength, and where one dosage ends and the next begins."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from rxvigil.dosing.lexer import Atom
from rxvigil.dosing.phrases import MOST_TABLETS, Amount, Rate, counted_as
from rxvigil.dosing.steps import SOLID_FORMS, UNTIMED_MEALS, Step, finish, set_rate
from rxvigil.record import WEEKDAYS, Dosing, Quantity, empty_dosing, excerpt

NOTHING = Atom("", None, 0, 0)
LEAST_REDUCTION = 10
DOSE_REDUCED = re.compile(r"\bDR ?$")
IN_TOTAL = re.compile(r" (?:in )?total\b", re.IGNORECASE)
# Few products are stronger than this percentage, so of any other drug a larger one is a share of its dose.
STRONGEST = 25
CONCENTRATED = {
    *("dextrose", "glucose", "urea", "zinc oxide", "salicylic acid", "trichloroacetic acid", "magnesium sulfate"),
    *("ethanol", "isopropyl alcohol", "nitrous oxide", "oxygen", "helium", "petrolatum", "sorbitol", "phenol"),
    *("magnesium", "zinc", "barium", "barium sulfate", "hydrogen peroxide", "glycerin", "silver nitrate"),
}
YEARS = [year for year in range(1950, 2050) if year != 2000]
INSULIN_MIXES = ([70, 30], [75, 25], [50, 50], [30, 70])
DAILY = Rate(1, None, 1, None, "d")
WEEKLY = DAILY._replace(period_unit="wk")
PATTERN_TIMES = {2: ("MORN", "EVE"), 3: ("MORN", "NOON", "EVE"), 4: ("MORN", "NOON", "EVE", "HS")}
# Taken daily, and prescribed by the week's total.
TOTALLED_WEEKLY = {"warfarin", "acenocoumarol", "phenprocoumon", "levothyroxine"}
TIMED = {
    *("rate", "timing", "days", "other_days", "route", "prn", "duration", "clock_time", "daily_or_eye"),
    *("usual_route", "per_period", "clock_times", "by_date"),
}


class Unreadable(Exception):
    """The phrase does not fit what came before it, so reading stops there."""


@dataclass
class Composer:
    text: str
    ingredients: Sequence[str]
    changing: bool = False
    result: Dosing = field(default_factory=empty_dosing)
    steps: list[Step] = field(default_factory=lambda: [Step(1)])
    joiners: set[str] = field(default_factory=set)  # the joining words since the last phrase
    current: Atom = NOTHING
    last: Atom | None = None
    following: Sequence[Atom] = ()
    before_name: bool = False
    in_previous: bool = False
    pattern: list[Step] = field(default_factory=list)  # the dosages of a `12-0-8`
    accepted: list[Atom] = field(default_factory=list)

    @property
    def step(self) -> Step:
        return self.steps[-1]

    @property
    def is_change(self) -> bool:
        """Whether the phrase at hand is what the dosing is changed to."""
        return "to" in self.joiners and (self.changing or "change" in self.joiners)

    @property
    def is_increment(self) -> bool:
        """Whether the phrase at hand says how a dose already read will move: `and increase 2 units`."""
        moves = "change" in self.joiners and "to" not in self.joiners
        return moves and bool(self.step.measured) and self.result["form"] != "patch"  # a patch is changed for a new one

    @property
    def is_insulin(self) -> bool:
        return any(name.startswith("insulin") for name in self.ingredients)

    @property
    def is_for_the_eye(self) -> bool:
        return self.result["form"] == "drops" or self.result["route"] == "ophthalmic"

    def open_step(self, *, later: bool) -> None:
        self.steps.append(Step(self.step.dosage["sequence"] + later))

    def comes_next(self, *kinds: str) -> bool:
        passed = ("glue", "on", "to", "the", "in", "at", "each_time")
        upcoming = next((p for p in self.following if p.kind not in passed), None)
        return upcoming is not None and upcoming.kind in kinds

    def make_room(self, amount: Amount) -> bool:
        """Open the dosage that a further amount belongs to. False if it only restates the one before."""
        step, taken = self.step, self.step.counted if amount.counted else self.step.measured
        if step.is_empty or not (step.counted or step.measured):
            return True
        if "open" in self.joiners and self.last and self.last.kind == "amount" and not amount.counted:
            return bool(step.counted and step.counted.values == [1] and not step.measured)
        if (
            not (amount.counted or step.measured)
            and step.counted
            and step.counted.values != [1]
            and self.is_called_total()
        ):
            return False  # `3 tablets 1500 mg total` gives no strength
        if taken and not amount.counted and step.counted and self.follows_a_count() and self.comes_next("counted"):
            self.set_strength(amount)  # `80 mg (two 40 mg tablets)`
            step.measured = None
            return False
        if "alternating" in self.joiners:
            self.open_step(later=False)
            step.dosage["alternating"] = self.step.dosage["alternating"] = True
        elif "except" in self.joiners and any(phrase.kind == "days" for phrase in self.following[:3]):
            self.open_step(later=False)
            self.step.is_exception = True
        elif step.dosage["duration"] and (taken or self.comes_next("duration")):
            if self.joiners <= {"glue"} and not self.comes_next(*TIMED, "amount", "counted"):
                raise Unreadable  # a remark on the course, such as `5 mL = 250 mg`
            self.open_step(later=True)
        elif self.is_change:
            if any(p.kind == "time" for p in self.following):
                self.open_step(later=True)
            else:
                self.replace_dose(taken or step.measured or step.counted)
        elif step.is_timed and self.joiners & {"and", "comma", "semicolon"} and (taken or self.has_own_timing(step)):
            self.open_step(later=bool(step.dosage["cycle_days"] == [1]))
        elif taken and self.is_another_time(step):
            self.open_step(later=False)
        elif taken and taken[:2] == amount[:2]:
            return False
        elif taken and not amount.counted and (self.result["form"] or step.counted) and not self.result["strength"]:
            self.set_strength(taken)  # `20 mg tablets, take 40 mg`
            step.measured = None
        elif taken:
            raise Unreadable
        return True

    def follows_a_count(self) -> bool:
        return self.last is not None and self.last.kind == "bare" and self.joiners <= {"of", "a", "times"}

    def is_called_total(self) -> bool:
        return bool(IN_TOTAL.match(self.text, self.current.end))

    def has_own_timing(self, step: Step) -> bool:
        return bool(step.dosage["when"] or step.dosage["days"]) and self.comes_next("timing", "days", "other_days")

    def is_another_time(self, step: Step) -> bool:
        return bool(step.dosage["when"]) and self.comes_next("timing")

    def replace_dose(self, old: Amount | None) -> None:
        if old and len(old.values) == 1:
            self.result["previous_dose"] = {"value": old.values[0], "unit": old.unit}
        if len(self.steps) == 1:
            self.accepted = [p for p in self.accepted if p.kind not in ("dose_times", "rate", "timing", "days")]
        kept = self.step.measured if old and old.counted else None
        self.steps[-1] = Step(self.step.dosage["sequence"], measured=kept)

    def set_strength(self, amount: Amount) -> None:
        if self.result["strength"] and not self.is_change:
            if self.result["strength"]["values"] != amount.values:
                raise Unreadable
            return
        self.result["strength"] = {"values": amount.values, "unit": amount.unit, "per": amount.per}

    def amount(self, amount: Amount) -> None:
        if self.is_increment and not self.step.dosage["duration"]:
            raise Unreadable
        values = amount.values
        if self.is_insulin and amount.unit == "U" and len(values) == 2 and not (amount.span or amount.per):
            if values not in INSULIN_MIXES:
                self.day_pattern(amount)  # `20/10 units`: morning and evening
            return
        if amount.span and not amount.counted:
            combination = len(self.ingredients) > 1 or values[0] > values[1] or values[1] > 10 * values[0]
            if amount.span == "dash" and combination:
                amount = amount._replace(span=None)  # `5-325 mg`
            elif amount.span == "to" and (self.changing or values[0] > values[1]) and not self.before_name:
                self.result["previous_dose"] = {"value": values[0], "unit": amount.unit}
                amount = amount._replace(values=values[1:], span=None)
            elif values[0] >= values[1]:
                raise Unreadable
        if self.is_insulin and amount.per and amount.per["unit"] == "g":
            raise Unreadable  # a carbohydrate ratio
        is_share = amount.unit == "%" and not self.may_be_concentration(values[-1])
        if amount.unit == "%" and values[0] >= 50 and (self.is_change or (is_share and "at" in self.joiners)):
            self.result["percent_of_dose"] = values[0]
            return
        if amount.unit == "%" and self.is_reduction(values):
            self.result["change_by"] = {"value": values[0], "unit": "%"}
            return
        if amount.per or amount.unit == "%" or (len(amount.values) > 1 and not amount.span):
            if amount.span or is_share:
                raise Unreadable
            self.set_strength(amount)
            return
        counted = amount.counted or amount.unit in ("mL", "L")
        if counted and amount.unit == "mL" and self.last and self.last.kind == "amount" and "in" in self.joiners:
            return  # the diluent
        amount = amount._replace(counted=counted)
        if self.make_room(amount):
            self.result["form"] = self.result["form"] or amount.form
            if counted:
                self.step.counted = amount
            else:
                self.step.measured = amount
                self.step.given |= self.before_name and not self.comes_next("counted")

    def may_be_concentration(self, percent: float) -> bool:
        if self.before_name or self.result["form"] or self.comes_next("form"):
            return True
        if self.step.measured and self.step.is_timed:  # `5 mg daily, 10% better`
            return False
        is_unknown = not self.ingredients and "at" not in self.joiners
        return percent <= STRONGEST or is_unknown or not CONCENTRATED.isdisjoint(self.ingredients)

    def is_reduction(self, values: list[float]) -> bool:
        """Whether a percentage is the size of a change, as in `reduce paclitaxel 20%`, and not a cream's strength."""
        if len(values) > 1 or values[0] < LEAST_REDUCTION or "to" in self.joiners or self.before_name:
            return False
        says_change = (
            self.changing
            or "change" in self.joiners
            or DOSE_REDUCED.search(self.text, max(self.current.start - 8, 0), self.current.start)
        )
        return bool(says_change) and not self.comes_next("form", "counted", "route", "rate", "amount")

    def breakdown(self, _: object) -> None:
        self.step.given = True

    def on_and_off(self, value: tuple[tuple[float, None, str], Quantity]) -> None:
        self.duration(value[0])
        self.step.dosage["cycle_length"] = value[1]

    def bare(self, amount: Amount) -> None:
        """A number with no unit: a count of tablets, or an amount, as its place suggests."""
        values, step = amount.values, self.step
        timed = self.comes_next(*TIMED)
        spelt = self.text[self.current.start].isalpha() or "/" in self.text[self.current.start : self.current.end]
        small = max(values) <= MOST_TABLETS and all(value * 4 == int(value * 4) for value in values)
        sized = bool(self.result["strength"] or any(s.measured for s in self.steps))
        if len(values) > 1 and not amount.span:
            self.slashed(amount, timed=timed)
        elif self.before_name and not self.comes_next("of"):
            if small:
                self.amount(amount._replace(counted=True))
        elif step.measured and step.is_timed and not step.counted and timed and self.joiners and not spelt:
            self.in_unit_of(step.measured, amount)  # `20 units at breakfast and 10 at supper`
        elif len(self.steps) > 1 and step.is_empty and (like := self.steps[-2].counted or self.steps[-2].measured):
            self.in_unit_of(like, amount)
        elif "to" in self.joiners and step.measured and not step.counted and not spelt:
            self.amount(amount._replace(unit=step.measured.unit))
        elif small and (
            sized or spelt or (timed and values in ([1], [2])) or amount.span or self.result["form"] or step.counted
        ):
            is_portion = [phrase.kind for phrase in self.following[:3]] == ["of", "a", "amount"]
            if not (timed or is_portion or self.comes_next("amount") or (sized and spelt and not self.following)):
                raise Unreadable
            if not (spelt or self.result["form"] or values == [1]) and self.comes_before_weekly():
                raise Unreadable  # `3 weekly` is three tablets a week to some, and every three weeks to others
            self.amount(amount._replace(counted=True, unit=step.counted.unit if step.counted else None))
        elif (
            small and self.comes_next("amount") and values[0] == int(values[0]) and not self.following[0].value.counted
        ):
            self.amount(amount._replace(counted=True))  # `2 500 mg tablets`
        elif not timed and (values[0] in YEARS or self.joiners == {"glue"}):
            return  # `Lipitor 2007`; `her Dilantin was 12`
        elif self.last and self.last.kind == "previous" and "to" in self.joiners:
            self.amount(amount)
        elif sized or (not timed and (self.last or self.joiners & {"in", "on", "comma", "and", "semicolon"})):
            raise Unreadable
        else:
            self.amount(amount)

    def comes_before_weekly(self) -> bool:
        return any(p.kind == "rate" and p.value == WEEKLY and len(p.parts) == 1 for p in self.following[:1])

    def in_unit_of(self, like: Amount, amount: Amount) -> None:
        """A number takes the unit of the dose before, unless it may as well count tablets: `300 mg, and 2 at night`."""
        size = amount.values[-1]
        is_slight = size * MOST_TABLETS <= like.values[0] or (size <= 2 and self.result["form"] in SOLID_FORMS)
        if is_slight and size < MOST_TABLETS / 2 and not like.counted and like.unit not in ("U", None):
            raise Unreadable
        self.amount(amount._replace(unit=like.unit, counted=like.counted))

    def slashed(self, amount: Amount, *, timed: bool) -> None:
        """`20/25` with no unit is the strength of a combination, unless it is a date or an insulin's mix."""
        if amount.values in INSULIN_MIXES and self.is_insulin:
            return
        if not self.last and (timed or len(amount.values) == len(self.ingredients) or self.comes_next("amount")):
            if not self.joiners & {"on", "in", "glue"} or timed or amount.values[0] > 12:
                self.set_strength(amount)
        elif amount.values[0] > 12:
            raise Unreadable

    def day_pattern(self, amount: Amount) -> None:
        """`12-0-8`: the doses of morning, noon and evening."""
        values = amount.values
        # Not a date, nor Ortho-Novum 7-7-7.
        plausible = self.is_insulin or amount.unit == "U" or 0 in values or max(values) <= 3
        if self.step.counted or not plausible or not 0 < max(values) <= 200:
            raise Unreadable
        if self.step.measured:
            self.set_strength(self.step.measured)
        sequence = self.steps.pop().sequence
        for value, code in zip(values, PATTERN_TIMES[len(values)], strict=True):
            if value:
                self.steps.append(Step(sequence, counted=Amount([value], amount.unit)))
                self.step.dosage["when"] = [code]
                self.pattern.append(self.step)

    def rate(self, rate: Rate) -> None:
        is_pace = self.last and self.last.kind == "difference" and not self.joiners
        if self.is_increment or is_pace or (self.result["change_by"] and not (self.step.measured or self.step.counted)):
            raise Unreadable  # `going up weekly`, `by 10 mg each week`: the pace of a change
        dosage = self.step.dosage
        known = tuple(dosage[name] for name in Rate._fields)  # type: ignore[literal-required]
        days = rate.period * {"d": 1, "wk": 7, "mo": 30}.get(rate.period_unit, 0)
        if (dosage["frequency"] or dosage["cycle_days"]) and rate.frequency == 1 and days >= 7 and known != rate:
            dosage["cycle_length"] = {"value": rate.period, "unit": rate.period_unit}
            return
        if dosage["frequency"] and known != rate and not self.is_change:
            if known == (1, None, 1, None, "d") and rate.period_unit in ("h", "d") and days <= 1:
                self.step.is_total = True  # `900 mg a day, t.i.d.`
            elif times_a_day(rate) == times_a_day(Rate(*known)):
                return
            elif rate == DAILY and dosage["period_unit"] == "h" and not self.joiners:
                return  # `every 12 hours daily`
            else:
                raise Unreadable
        set_rate(dosage, rate)

    def timing(self, codes: list[str]) -> None:
        if self.step in self.pattern and codes[0].endswith("*"):
            for step in self.pattern:
                step.dosage["when"].append(codes[0].rstrip("*"))
            return
        if "it" in self.joiners and "to" not in self.joiners and codes[0] in ("MORN", "AFT", "EVE"):
            return  # `this morning` happens once
        step = self.step
        times, named = step.dosage["frequency"], set(step.dosage["when"])
        extra = times and (not named or (times == 3 and named <= UNTIMED_MEALS)) and codes[0] in ("HS", "NIGHT")
        leads = (step.counted or step.measured) and step.dosage["when"] and self.comes_next("amount")
        if (extra and "and" in self.joiners) or (leads and self.joiners & {"and", "comma"}):
            self.open_step(later=False)  # `t.i.d. and at bedtime`; `morning 20 units, evening 10 units`
            self.step.repeats = not leads
        self.step.times_add_up |= "and" in self.joiners and bool(self.step.dosage["times"])
        self.step.each_meal |= any(code.endswith("*") for code in codes)
        when = self.step.dosage["when"]
        when += [code for code in (code.rstrip("*") for code in codes) if code not in when]

    def days(self, days: list[str]) -> None:
        if self.joiners == {"to"} and not self.changing:
            return  # `through Sunday`
        self.step.dosage["days"] = [day for day in WEEKDAYS if day in days or day in self.step.dosage["days"]]

    def except_days(self, days: list[str]) -> None:
        self.step.dosage["days"] = [day for day in self.step.dosage["days"] or WEEKDAYS if day not in days]

    def other_days(self, _: object) -> None:
        named = [day for step in self.steps[:-1] for day in step.dosage["days"]]
        if named:
            self.except_days(named)

    def duration(self, length: tuple[float, float | None, str]) -> None:
        if self.step.dosage["duration"]:
            raise Unreadable
        self.step.dosage["duration"] = {"value": length[0], "unit": length[2]}
        self.step.dosage["duration_max"] = length[1]

    def time(self, length: tuple[float, float | None, str] | None) -> None:
        """`once a day 30 days` has a duration; `30 minutes before meals` and `2 days ago` have none."""
        if length and length[2] not in ("min", "h") and self.last and self.is_bare_duration(self.last):
            self.current = self.current._replace(kind="duration")
            self.duration(length)

    def is_bare_duration(self, last: Atom) -> bool:
        return last.kind == "rate" and not self.joiners

    def count(self, count: Quantity) -> None:
        self.step.dosage["count"] = self.step.dosage["count"] or count

    def divided_into(self, doses: float | None) -> None:
        self.step.is_total = True
        if doses and self.step.dosage["period_unit"] == "d":
            set_rate(self.step.dosage, Rate(doses, None, 1, None, "d"))
        elif self.step.dosage["frequency"] == 1 and self.step.dosage["period_unit"] == "d":
            set_rate(self.step.dosage, None)

    def site(self, value: str) -> None:
        self.result["site"], _, route = value.partition("|")
        self.result["route"] = self.result["route"] or route or None

    def daily_or_eye(self, value: str) -> None:
        if self.means_eye():
            self.current = self.current._replace(kind="site")
            self.site(value)
        else:
            self.read_as_rate(DAILY)

    def means_eye(self) -> bool:
        return self.is_for_the_eye or any(phrase.kind == "rate" for phrase in self.following[:2])

    def read_as_rate(self, rate: Rate) -> None:
        self.current = self.current._replace(kind="rate", value=rate)
        self.rate(rate)

    def counted(self, value: str) -> None:
        unit, form, _ = counted_as(value)
        self.result["form"] = self.result["form"] or form
        if self.step.counted and not self.step.counted.unit:
            self.step.counted = self.step.counted._replace(unit=unit)

    def prn(self, _: object) -> None:
        if "change" not in self.joiners or self.is_change:  # not `titrate as needed`
            self.step.dosage["as_needed"] = True

    def clock_time(self, time: str) -> None:
        self.step.times_add_up |= "and" in self.joiners and bool(self.last and self.last.kind == "timing")
        self.step.dosage["times"].append(time)

    def possible_time(self, time: str) -> None:
        sized = self.step.counted or (self.step.measured and int(time[:2]) % 12 > 4)
        if not (sized or self.step.dosage["times"] or self.step.dosage["frequency"]):
            raise Unreadable
        self.clock_time(time)

    def previous(self, quantity: dict | None) -> None:
        self.result["previous_dose"] = quantity  # type: ignore[typeddict-item]
        self.in_previous = True

    def indication(self, _: object) -> None:
        if self.result["indication"]:
            self.current = self.current._replace(kind="word")
        else:
            self.result["indication"] = excerpt(self.text, *self.current[2:4])

    def unread(self, _: object) -> None:
        self.result["unread_dosing"].append(excerpt(self.text, *self.current[2:4]))

    def begins_later_step(self, phrase: Atom) -> bool:
        return "then" in self.joiners and not self.step.is_empty

    def finish(self) -> Dosing:
        return finish(self.result, self.steps)

    def read(self, phrases: Sequence[Atom]) -> None:
        for i, phrase in enumerate(phrases):
            if phrase.kind not in DOSING:
                self.joiners.add(phrase.kind)
                self.in_previous &= phrase.kind not in ("to", "close", "comma")
                self.step.is_total |= phrase.kind == "daily_total"
                continue
            if self.in_previous or ("from" in self.joiners and phrase.kind in ("rate", "timing")):
                self.in_previous = True
                self.joiners.discard("from")
                continue
            if self.begins_later_step(phrase):
                self.open_step(later=True)
            self.current, self.following = phrase, phrases[i + 1 : i + 7]
            try:
                if self.result["unread_dosing"] and phrase.kind in ("amount", "bare") and not self.before_name:
                    raise Unreadable  # the rungs of a sliding scale
                if phrase.kind in FIELDS:
                    FIELDS[phrase.kind](self, phrase.value)
                else:
                    getattr(self, phrase.kind)(phrase.value)
            except Unreadable:
                self.result["unread_dosing"].append(excerpt(self.text, phrase.start, max(p.end for p in phrases)))
                return
            if self.current.kind not in ("time", "unread", "word"):
                self.result["dosing_evidence"].append([phrase.start, phrase.end])
                self.accepted.append(self.current)
            self.last, self.joiners = phrase, set()


def times_a_day(rate: Rate) -> float:
    return rate.frequency / rate.period * {"min": 1440, "h": 24, "d": 1, "wk": 1 / 7, "mo": 1 / 30}[rate.period_unit]


def _first_wins(name: str, *, of_step: bool = False) -> Callable[[Composer, object], None]:
    def handle(composer: Composer, value: object) -> None:
        fields: dict = composer.step.dosage if of_step else composer.result  # type: ignore[assignment]
        fields[name] = fields[name] or value

    return handle


# The kinds that a method of the same name reads, those that only orders have, and those that just fill a field.
_METHODS = """amount bare day_pattern rate timing days except_days other_days duration time divided_into site
daily_or_eye counted prn clock_time possible_time previous indication unread on_and_off count breakdown"""
_IN_ORDERS = ("dose_times", "per_period", "usual_route", "eye", "clock_times", "by_date", "days_a_week", "stage")
FIELDS = {
    **{name: _first_wins(name) for name in ("route", "form", "quantity", "ceiling")},
    **{name: _first_wins(name, of_step=True) for name in ("cycle_days", "cycle_length", "infusion_time")},
    "auc_value": _first_wins("auc", of_step=True),
    "percent": _first_wins("percent_of_dose"),
    "difference": _first_wins("change_by"),
}
DOSING = frozenset([*_METHODS.split(), *_IN_ORDERS, *FIELDS])


class Reading(NamedTuple):
    """A drug's dosing, and the phrases that it was read from."""

    dosing: Dosing
    phrases: list[Atom]


def _without_weekly_totals(phrases: Sequence[Atom]) -> list[Atom]:
    """`21 mg/wk` is no weekly dose of warfarin. It sums up the doses, and is flagged where they are not given."""
    totals = [
        i
        for i, (amount, rate) in enumerate(pairwise(phrases))
        if (amount.kind, rate.kind, rate.value) == ("amount", "rate", WEEKLY) and rate.parts[0].kind in ("per", "a")
    ]
    dropped = {*totals, *(i + 1 for i in totals)}
    rest = [phrase for i, phrase in enumerate(phrases) if i not in dropped]
    if totals and not any(phrase.kind in ("amount", "dose_times") for phrase in rest):
        rest.append(Atom("unread", None, phrases[totals[0]].start, phrases[totals[-1] + 1].end))
    return rest


def compose(composer: Composer, lead: Sequence[Atom], before: Sequence[Atom], after: Sequence[Atom]) -> Reading:
    """`lead` is the few words before the statement (`increase her`), `before` and `after` flank the name."""
    leading = {phrase.kind for phrase in lead}
    if "pause" in leading:  # `hold Plavix for 5 days` does not say how long it is taken
        after = [phrase for phrase in after if phrase.kind not in ("duration", "time", "count", "days")]
    if TOTALLED_WEEKLY.intersection(composer.ingredients):
        after = _without_weekly_totals(after)
    composer.changing, composer.before_name = "change" in leading, True
    composer.read(before)
    composer.before_name, composer.last, composer.joiners = False, None, set()
    composer.read(after)
    return Reading(composer.finish(), composer.accepted)
