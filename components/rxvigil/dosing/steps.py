"""Dosages under construction, and what is settled only once all of a drug's phrases are read."""

from dataclasses import dataclass, field
from itertools import pairwise

from rxvigil.dosing.phrases import MEAL_TIMES, Amount, Rate
from rxvigil.record import WEEKDAYS, Dosage, Dose, Dosing, empty_dosage

GIVEN_WHOLE = {"intravenous", "intramuscular", "subcutaneous", "intrathecal", "epidural", "intra-articular"}
SOLID_FORMS = {"tablet", "capsule"}
UNTIMED_MEALS = {"AC", "PC", "C"}


@dataclass(eq=False)
class Step:
    """One dosage. `measured` is an amount of drug (500 mg), `counted` one of product (2 tablets, 5 mL)."""

    sequence: int
    measured: Amount | None = None
    counted: Amount | None = None
    given: bool = False  # the measured amount is plainly what is given each time
    is_total: bool = False  # the amount is for the whole day
    repeats: bool = False  # it takes the dose of the dosage before
    is_exception: bool = False  # on its days it replaces the dosage before
    each_meal: bool = False
    loosely_daily: bool = False  # `1x1` and `วันละ 2 เม็ด` give way to a more exact schedule
    amount_per_day: bool = False  # the amount is for the day, if that has several times
    times_lead: bool = False  # its time was written before its amount
    times_add_up: bool = False  # its clock times are further to its times of day: `at 8 a.m. and noon`
    by_date: bool = False  # it is taken on odd dates, or on even ones
    dosage: Dosage = field(init=False)

    def __post_init__(self) -> None:
        self.dosage = empty_dosage(self.sequence)

    @property
    def is_timed(self) -> bool:
        dosage = self.dosage
        return any((dosage["frequency"], dosage["when"], dosage["days"], dosage["times"], dosage["cycle_days"]))

    @property
    def is_empty(self) -> bool:
        return not (self.measured or self.counted) and self.dosage == empty_dosage(self.sequence)


def set_rate(dosage: Dosage, rate: Rate | None) -> None:
    dosage.update(rate._asdict() if rate else dict.fromkeys(Rate._fields))  # type: ignore[typeddict-item]


def _dose(amount: Amount) -> Dose:
    return {"value": amount.values[0], "max": amount.values[1] if amount.span else None, "unit": amount.unit}


def _is_strength(step: Step, dosing: Dosing) -> bool:
    """Whether a step's measured amount describes the product, and not what is taken each time."""
    amount = step.measured
    if not amount or amount.span or dosing["strength"] or step.is_total:
        return False
    if step.counted and step.counted.unit != "patch":
        # `1 mL (40 mg)` is one dose twice over, not a strength.
        return step.counted.unit not in ("mL", "L") and "/" not in (amount.unit or "")
    if dosing["form"] == "patch":
        return True
    plainly_given = step.given or dosing["route"] in GIVEN_WHOLE or "/" in (amount.unit or "") or amount.unit == "U"
    return dosing["form"] in SOLID_FORMS or not plainly_given


def _imply_frequency(step: Step) -> None:
    """`at bedtime` is once a day and `at 8:00 and 20:00` twice; `before meals` gives no number."""
    dosage = step.dosage
    moments = {MEAL_TIMES.get(code[-1], code) if code[:-1] in UNTIMED_MEALS else code for code in dosage["when"]}
    moments = {"HS" if moment == "NIGHT" else moment for moment in moments - UNTIMED_MEALS}
    times = len(dosage["times"]) + len(moments) if step.times_add_up else len(dosage["times"]) or len(moments)
    if step.amount_per_day and times > 1 and dosage["period_unit"] == "d" and dosage["frequency"] == 1:
        step.is_total, dosage["frequency"] = True, times
    if times and not dosage["frequency"] and not (step.each_meal and "HS" in moments):
        set_rate(dosage, Rate(times, None, 1, None, "d"))


def _alternate(steps: list[Step]) -> None:
    """Two doses that alternate daily are each taken every second day."""
    turns = [step.dosage for step in steps if step.dosage["alternating"]]
    if any(dosage["frequency"] == 1 and dosage["period_unit"] == "d" for dosage in turns):
        for dosage in turns:
            set_rate(dosage, Rate(1, None, len(turns), None, "d"))


def finish(dosing: Dosing, steps: list[Step]) -> Dosing:
    # A further dose with no time of its own (`and 30 mg for breakthrough`) cannot be placed.
    steps = [
        step
        for i, step in enumerate(steps)
        if not i
        or (step.sequence > steps[i - 1].sequence and not step.is_empty)
        or (step.is_timed or step.dosage["as_needed"] or step.dosage["alternating"])
    ]
    amount = steps[0].measured
    alone = sum(bool(step.measured) for step in steps) == 1
    same_product = alone or (
        steps[0].counted and all(step.measured in (None, amount) for step in steps if step.counted)
    )
    if amount and same_product and _is_strength(steps[0], dosing):
        dosing["strength"] = {"values": amount.values, "unit": amount.unit, "per": None}
        for step in steps:
            if alone or step.counted:
                step.measured = None
    for i, step in enumerate(steps):
        dosage = step.dosage
        _imply_frequency(step)
        amount = step.counted or step.measured
        if step.counted and step.measured and (step.counted.unit in ("mL", "L") or "/" in (step.measured.unit or "")):
            amount = step.measured
        elif (
            step.counted and step.measured and not step.measured.span and not dosing["strength"]
        ):  # tablets of differing strengths
            amount = step.measured._replace(
                values=[count * step.measured.values[0] for count in step.counted.values],
                span=step.counted.span,
            )
        if amount:
            dosage["daily_total" if step.is_total else "dose"] = _dose(amount)
            if dosage["dose"] and not amount.unit and amount.counted and dosing["form"] in SOLID_FORMS:
                dosage["dose"]["unit"] = dosing["form"]
        elif i and (step.repeats or step.sequence > steps[i - 1].sequence):
            dosage["dose"] = steps[i - 1].dosage["dose"]
        if dosage["cycle_days"] == [1] and steps[-1].sequence > step.sequence and not dosage["duration"]:
            dosage["cycle_days"], dosage["duration"] = [], {"value": 1, "unit": "d"}  # `on day 1, then`
        if step.is_exception:
            steps[0].dosage["days"] = [day for day in steps[0].dosage["days"] or WEEKDAYS if day not in dosage["days"]]
    for earlier, later in reversed(list(pairwise(steps))):
        if earlier.sequence == later.sequence and not earlier.dosage["duration"]:
            earlier.dosage["duration"] = later.dosage["duration"]  # `1 at noon and 2 at night for a week`
            earlier.dosage["duration_max"] = later.dosage["duration_max"]
    _alternate(steps)
    dosing["dosages"] = [step.dosage for step in steps if step.dosage != empty_dosage(step.sequence)]
    return dosing
