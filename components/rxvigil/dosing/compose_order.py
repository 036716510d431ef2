"""What differs in composing a Thai order: it leaves out units and joining words, and may put times first."""

import re
from dataclasses import dataclass
from itertools import groupby

from rxvigil.dosing.compose import (
    DAILY,
    DOSING,
    INSULIN_MIXES,
    MOST_TABLETS,
    NOTHING,
    TIMED,
    WEEKLY,
    Composer,
    Unreadable,
    times_a_day,
)
from rxvigil.dosing.lexer import Atom
from rxvigil.dosing.order_phrases import TIMES_A_DAY
from rxvigil.dosing.phrases import MEAL_TIMES, Amount, Rate
from rxvigil.dosing.steps import SOLID_FORMS, UNTIMED_MEALS, Step, set_rate
from rxvigil.record import WEEKDAYS, Dosage, Dosing, Quantity

DOSES = ("amount", "bare", "dose_times")
TIMES = ("timing", "days", "by_date")
CLAUSE_END = re.compile(r" *(?:[\n,;+)#]|$)")


def _is_many(amount: Amount) -> bool:
    return amount.values[0] >= MOST_TABLETS and not amount.span


def _name_meals(dosage: Dosage) -> None:
    """`pc เช้า` is one time, after breakfast."""
    sides = {code if code in UNTIMED_MEALS else code[:-1] for code in dosage["when"]} & UNTIMED_MEALS
    if len(sides) == 1:
        (side,) = sides
        meals = {time: side + meal for meal, time in MEAL_TIMES.items()}
        named = list(dict.fromkeys(meals.get(code, code) for code in dosage["when"] if code != side))
        if set(named) & set(meals.values()):
            dosage["when"] = named


def _share_times(steps: list[Step]) -> None:
    """A time written once holds for the dosages beside it: `จ-ศ 1 เม็ด ส-อา 2 เม็ด ก่อนนอน`, `เช้า 2 เย็น 1 หลังอาหาร`."""
    last = steps[-1].dosage["when"]
    if steps[-1].is_exception or all(step.dosage["days"] or step.by_date for step in steps):
        timed = [step.dosage["when"] for step in steps if step.dosage["when"]]
        for step in steps if len(timed) == 1 else ():
            step.dosage["when"] = list(timed[0])
    elif all(step.times_lead and set(step.dosage["when"]) <= set(MEAL_TIMES.values()) for step in steps[:-1]):
        for step in steps[:-1]:
            step.dosage["when"] += [code for code in last if code in UNTIMED_MEALS]


@dataclass
class OrderComposer(Composer):
    usual: str | None = None  # the route that a verb suggests, unless one is named

    @property
    def is_change(self) -> bool:
        return "to" in self.joiners

    def amount(self, amount: Amount) -> None:
        values = amount.values
        is_supply = amount.counted and self.step.counted and _is_many(amount)
        if self.is_insulin and amount.span == "dash" and values[0] > values[1]:
            self.day_pattern(amount)  # `20-10 u`: morning and evening
        elif is_supply and not self.is_change and not self.comes_next(*TIMED, "time"):
            self.result["quantity"] = self.result["quantity"] or {"value": values[0], "unit": amount.unit}
        else:
            super().amount(amount)
            self.usual = self.usual or amount.route
            self.step.given |= "each_time" in self.joiners and not amount.counted
            self.step.times_lead |= bool(self.step.dosage["when"] or self.step.dosage["days"] or self.step.by_date)

    def bare(self, amount: Amount) -> None:
        """A number is the strength if it is in brackets, as in `Amlo (5)`, or has the dose after it."""
        is_first = not (self.step.measured or self.step.counted or amount.span or self.before_name)
        is_open = not self.result["strength"] or self.is_change
        is_mix = self.is_insulin and amount.values in INSULIN_MIXES
        bracketed = "open" in self.joiners and not self.step.is_timed
        counted = any(phrase.kind == "amount" and phrase.value.counted for phrase in self.following[:1])
        dosed = counted or self.comes_next("dose_times", "day_pattern")
        if is_first and is_open and not is_mix and (bracketed or dosed):
            self.set_strength(amount)
        elif is_first and self.step.is_timed and (earlier := self.steps[-2:-1]) and earlier[0].times_lead:
            like = earlier[0].counted or earlier[0].measured or amount  # `เช้า 2 เย็น 1`
            self.amount(amount._replace(unit=like.unit, counted=like.counted))
        else:
            super().bare(amount)

    def dose_times(self, value: tuple[Amount, Rate]) -> None:
        amount, rate = value
        is_measured = max(amount.values) > MOST_TABLETS or (self.is_insulin and not amount.unit)  # `500x2`
        self.amount(amount._replace(counted=not is_measured))
        dosage = self.step.dosage
        if dosage["frequency"] == 1 and dosage["period_unit"] == "d" and (dosage["period"] or 1) > 1:
            dosage["frequency"] = rate.frequency  # `วันเว้นวัน 1x2`
        else:
            self.rate(rate)
        self.step.loosely_daily = True

    def count(self, count: Quantity) -> None:
        """`1 tab x 3` is three times a day."""
        crossed = [part.kind for part in self.current.parts] == ["times", "number"] and count["value"] in TIMES_A_DAY
        if crossed and not self.step.is_timed and (self.step.counted or self.comes_next("timing", "duration")):
            self.read_as_rate(DAILY._replace(frequency=count["value"]))
            self.step.loosely_daily = True
        else:
            super().count(count)

    def per_period(self, rate: Rate) -> None:
        if "change" in self.joiners and not self.is_change and self.step.is_timed:
            raise Unreadable  # `ลดสัปดาห์ละ 1 เม็ด` is the pace of a taper
        self.rate(rate)
        self.step.loosely_daily = self.step.amount_per_day = rate == DAILY

    def rate(self, rate: Rate) -> None:
        """A second schedule may only say on which days the first holds: `1x2 ทุกวัน`, `1x1 วันเว้นวัน`."""
        step = self.step
        if step in self.pattern and times_a_day(rate) in (1, len(self.pattern)):
            return  # `12-0-8 bid`
        known = Rate(*(step.dosage[name] for name in Rate._fields))  # type: ignore[literal-required]
        if not known.frequency or self.is_change:
            super().rate(rate)
        elif rate == DAILY and times_a_day(known) >= 1:
            return
        elif step.loosely_daily and rate.frequency == 1 and times_a_day(rate) < 1 and not step.dosage["duration"]:
            set_rate(step.dosage, rate._replace(frequency=known.frequency))
        elif step.loosely_daily and known == DAILY and times_a_day(rate) >= 1:
            step.is_total |= step.amount_per_day and times_a_day(rate) > 1
            set_rate(step.dosage, rate)
        else:
            super().rate(rate)

    def timing(self, codes: list[str]) -> None:
        if self.step in self.pattern and not codes[0].endswith("*"):
            return  # `1-0-1 เช้า เย็น`
        self.open_step_for_time()
        super().timing(codes)

    def days(self, days: list[str]) -> None:
        self.open_step_for_time()
        super().days(days)

    def except_days(self, days: list[str]) -> None:
        """A dose straight after the excepted days is theirs: `1x1 ยกเว้นวันพุธ กิน 2 เม็ด`."""
        super().except_days(days)
        if self.step.counted and self.dose_follows() and not self.comes_next("comma", "semicolon", "then"):
            self.open_step(later=False)
            super().days(days)

    def other_days(self, _: object) -> None:
        if self.step.dosage["days"] and self.dose_follows():
            self.open_step(later=False)
        super().other_days(None)

    def by_date(self, _: object) -> None:
        """`วันคู่`, `วันคี่`: on even or on odd dates."""
        self.open_step_for_time()
        self.rate(DAILY._replace(period=2))
        self.step.by_date = True

    def days_a_week(self, days: float) -> None:
        if self.step.dosage["days"] or days == len(WEEKDAYS) or self.comes_next("days"):
            return
        if self.step.dosage["frequency"] not in (None, 1) or len(set(self.step.dosage["when"]) - UNTIMED_MEALS) > 1:
            raise Unreadable
        set_rate(self.step.dosage, WEEKLY._replace(frequency=days))

    def stage(self, value: tuple[float, float, str]) -> None:
        """Numbered days or weeks are a step's length if they follow on from the step before; else they may be dates."""
        first, last, unit = value
        lengths = {step.sequence: step.dosage["duration"] for step in self.steps}.values()
        if first != 1 + sum(length["value"] for length in lengths if length and length["unit"] == unit):
            raise Unreadable
        if self.step.dosage["duration"]:
            self.open_step(later=True)
        self.duration((last - first + 1, None, unit))

    def clock_times(self, times: list[str]) -> None:
        self.step.dosage["times"] += times

    def open_step_for_time(self) -> None:
        """`เช้า 2 เม็ด เย็น 1 เม็ด`: where times come first, a further time begins the next dosage."""
        if self.step.times_lead and self.dose_follows():
            self.open_step(later=False)

    def dose_follows(self) -> bool:
        phrase = next((p for p in self.following if p.kind in DOSING - {*TIMES, "usual_route"}), NOTHING)
        is_supply = phrase.kind == "amount" and phrase.value.form in SOLID_FORMS and _is_many(phrase.value)
        return phrase.kind in DOSES and not is_supply

    def is_another_time(self, step: Step) -> bool:
        """`1x1 o ac จ-ศ 2x1 o ac ส-อา`."""
        kinds, days = {phrase.kind for phrase in self.following}, step.dosage["days"]
        on_other_days = ("days" in kinds and (days or "except" in self.joiners)) or ("other_days" in kinds and days)
        return bool(
            on_other_days or (step.by_date and "by_date" in kinds) or (step.dosage["when"] and "timing" in kinds)
        )

    def is_bare_duration(self, last: Atom) -> bool:
        if last.kind == "indication" and any(p.parts[0].kind == "upon" for p in self.accepted[-2:-1] if p.parts):
            return False  # `ถ้าไม่ถ่าย 3 วัน` is all condition
        return not self.step.dosage["duration"] and self.joiners <= {"open", "close", "comma", "glue"}

    def begins_later_step(self, phrase: Atom) -> bool:
        """`then` may also lead to the next direction for the same dose: mix, then drink."""
        step = self.step
        is_over = step.dosage["duration"] or step.dosage["count"]
        is_new_dose = phrase.kind in DOSES and (step.counted or step.measured)
        is_new_rate = phrase.kind in ("rate", "per_period") and step.is_timed
        return super().begins_later_step(phrase) and bool(is_over or is_new_dose or is_new_rate)

    def divided_into(self, doses: float | None) -> None:
        if sum(phrase.kind == "amount" for phrase in self.following) > 1:  # the day's total, then each part of it
            self.steps[-1] = Step(self.step.sequence, measured=self.step.measured if self.step.counted else None)
        elif doses or not self.step.counted or self.step.amount_per_day or self.comes_next(*TIMED):
            super().divided_into(doses)  # otherwise it is the tablet that is divided

    def usual_route(self, route: str) -> None:
        self.usual = self.usual or route

    def eye(self, value: str) -> None:
        """`BE` and `LE` are eyes where the drug is for the eye, or where they are all that says how it is given."""
        start, end = self.current.start, self.current.end
        is_open = not (self.result["form"] or self.result["route"] or self.usual) and self.text[start:end].isupper()
        stands_alone = CLAUSE_END.match(self.text, end) or any(p.start <= end + 1 for p in self.following[:1])
        if self.is_for_the_eye or self.result["form"] in ("ointment", "gel") or (is_open and stands_alone):
            self.site(value)

    def means_eye(self) -> bool:
        """`od` is once a day, unless something else gives an eye drop's schedule."""
        is_scheduled = self.step.is_timed or self.comes_next("rate", "timing")
        return self.is_for_the_eye and not self.result["site"] and is_scheduled

    def finish(self) -> Dosing:
        self.result["route"] = self.result["route"] or self.usual
        for _, together in groupby(self.steps, lambda step: step.sequence):
            _share_times(list(together))
        dosing = super().finish()
        for dosage in dosing["dosages"]:
            _name_meals(dosage)
        return dosing
