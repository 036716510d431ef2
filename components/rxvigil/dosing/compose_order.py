"""What differs in composing a Thai order: it leaves out units and joining words, and may put times first."""

from dataclasses import dataclass

from rxvigil.dosing.compose import DAILY, DOSING, INSULIN_MIXES, MOST_TABLETS, TIMED, Composer, times_a_day
from rxvigil.dosing.lexer import Atom
from rxvigil.dosing.order_phrases import TIMES_A_DAY
from rxvigil.dosing.phrases import MEAL_TIMES, Amount, Rate
from rxvigil.dosing.steps import UNTIMED_MEALS, Step, set_rate
from rxvigil.record import Dosage, Dosing, Quantity

DOSES = ("amount", "bare", "dose_times")


def _name_meals(dosage: Dosage) -> None:
    """`pc เช้า` is one time, after breakfast."""
    sides = {code if code in UNTIMED_MEALS else code[:-1] for code in dosage["when"]} & UNTIMED_MEALS
    if len(sides) == 1:
        (side,) = sides
        meals = {time: side + meal for meal, time in MEAL_TIMES.items()}
        named = list(dict.fromkeys(meals.get(code, code) for code in dosage["when"] if code != side))
        if set(named) & set(meals.values()):
            dosage["when"] = named


@dataclass
class OrderComposer(Composer):
    usual: str | None = None  # the route that a verb suggests, unless one is named

    @property
    def is_change(self) -> bool:
        return "to" in self.joiners

    def amount(self, amount: Amount) -> None:
        values = amount.values
        is_supply = amount.counted and self.step.counted and values[0] >= MOST_TABLETS and not amount.span
        if self.is_insulin and amount.span == "dash" and values[0] > values[1]:
            self.day_pattern(amount)  # `20-10 u`: morning and evening
        elif is_supply and not self.is_change and not self.comes_next(*TIMED, "time"):
            self.result["quantity"] = self.result["quantity"] or {"value": values[0], "unit": amount.unit}
        else:
            super().amount(amount)
            self.usual = self.usual or amount.route
            self.step.given |= "each_time" in self.joiners and not amount.counted
            self.step.times_lead |= bool(self.step.dosage["when"] or self.step.dosage["days"])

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
        else:
            super().bare(amount)

    def dose_times(self, value: tuple[Amount, Rate]) -> None:
        amount, rate = value
        is_measured = max(amount.values) > MOST_TABLETS or (self.is_insulin and not amount.unit)  # `500x2`
        self.amount(amount._replace(counted=not is_measured))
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

    def open_step_for_time(self) -> None:
        """`เช้า 2 เม็ด เย็น 1 เม็ด`: where times come first, a further time begins the next dosage."""
        kinds = (p.kind for p in self.following if p.kind in DOSING - {"timing", "days", "usual_route"})
        if self.step.times_lead and next(kinds, None) in DOSES:
            self.open_step(later=False)

    def is_another_time(self, step: Step) -> bool:
        """`1x1 o ac จ-ศ 2x1 o ac ส-อา`."""
        kinds, days = {phrase.kind for phrase in self.following}, step.dosage["days"]
        on_other_days = ("days" in kinds and (days or "except" in self.joiners)) or ("other_days" in kinds and days)
        return bool(on_other_days or (step.dosage["when"] and "timing" in kinds))

    def is_bare_duration(self, last: Atom) -> bool:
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
        else:
            super().divided_into(doses)

    def usual_route(self, route: str) -> None:
        self.usual = self.usual or route

    def eye(self, value: str) -> None:
        """`BE` and `LE` are eyes only where the drug can be for the eye."""
        if self.is_for_the_eye or self.result["form"] in ("ointment", "gel"):
            self.site(value)

    def means_eye(self) -> bool:
        """`od` is once a day, unless something else gives an eye drop's schedule."""
        is_scheduled = self.step.is_timed or self.comes_next("rate", "timing")
        return self.is_for_the_eye and not self.result["site"] and is_scheduled

    def finish(self) -> Dosing:
        self.result["route"] = self.result["route"] or self.usual
        dosing = super().finish()
        for dosage in dosing["dosages"]:
            _name_meals(dosage)
        return dosing
