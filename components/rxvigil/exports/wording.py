"""Dosing and the course of an event, in words. They are English whatever the note's language."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import groupby

from rxvigil.record import Dosage, Dose, Dosing, Onset, Quantity, Strength

TIME_UNITS = {"min": "minute", "h": "hour", "d": "day", "wk": "week", "mo": "month"}
COUNTED = {
    "ampule", "application", "bottle", "capful", "capsule", "cycle", "dose", "drop", "grain", "inch", "injection",
    "lozenge", "ounce", "pack", "patch", "piece", "puff", "pump", "sachet", "scoop", "spoon", "spray",
    "suppository", "tablespoon", "tablet", "teaspoon", "tube", "unit", "vial", *TIME_UNITS.values(),
}  # fmt: skip
PLURALS = {"inch": "inches", "patch": "patches", "suppository": "suppositories"}
NO_UNIT = "(no unit)"
TIMES: dict[float, str] = {1: "once", 2: "twice"}
WHEN = {
    "MORN": "in the morning",
    "NOON": "at noon",
    "AFT": "in the afternoon",
    "EVE": "in the evening",
    "NIGHT": "at night",
    "HS": "at bedtime",
    "WAKE": "on waking",
    **{
        side + letter: f"{word} {meal}"
        for side, word in (("AC", "before"), ("PC", "after"), ("C", "with"))
        for letter, meal in (("", "meals"), ("M", "breakfast"), ("D", "lunch"), ("V", "dinner"))
    },
}


def _joined(parts: Iterable[object], between: str = " ") -> str:
    return between.join(str(part) for part in parts if part)


def _listed(items: Sequence[str]) -> str:
    return _joined([", ".join(items[:-1]), *items[-1:]], " and ")


def number_text(value: float) -> str:
    """Never with an exponent or a trailing zero, which are easily misread in a dose."""
    return f"{Decimal(f'{value:.10g}'):f}"


def amount_text(value: float, unit: str | None, most: float | None = None) -> str:
    """`2 tablets`, `1 to 2 puffs`, `14 days`. A dash would let a spreadsheet take a range for a date."""
    number = number_text(value) + ("" if most is None else f" to {number_text(most)}")
    name = "unit" if unit == "U" else TIME_UNITS.get(unit or "", unit)
    if name in COUNTED and (most or value) > 1:
        name = PLURALS.get(name, f"{name}s")
    return number + name if name == "%" else _joined([number, name])


def _quantity(quantity: Quantity, most: float | None = None) -> str:
    return amount_text(quantity["value"], quantity["unit"], most)


def _per(per: Quantity | None) -> str:
    if per is None:
        return ""
    unit = per["unit"] or ""
    return "/" + (TIME_UNITS.get(unit, unit) if per["value"] == 1 and unit else _quantity(per))


def dose_text(dose: Dose) -> str:
    """A bare number is marked, or it would run into the schedule's: `2 3 times a day`."""
    return amount_text(dose["value"], dose["unit"], dose["max"]) + ("" if dose["unit"] else f" {NO_UNIT}")


def strength_text(strength: Strength) -> str:
    """`5/325 mg`, `100 units/10 mL`. A bare `5/10` is marked, or it would pass for a count or a date."""
    if not strength["values"]:
        return ""
    *others, last = strength["values"]
    text = "/".join([*map(number_text, others), amount_text(last, strength["unit"])]) + _per(strength["per"])
    return text if strength["unit"] else f"{text} {NO_UNIT}"


def _frequency(dosage: Dosage) -> str:
    times, most, period, unit = dosage["frequency"], dosage["frequency_max"], dosage["period"], dosage["period_unit"]
    often = "" if times is None else (most is None and TIMES.get(times)) or amount_text(times, "times", most)
    if period is None or unit is None:
        return often
    if period == 1 and dosage["period_max"] is None:
        name = TIME_UNITS.get(unit, unit)
        return f"{often} {'an' if unit == 'h' else 'a'} {name}" if often else f"every {name}"
    return _joined([often != "once" and often, "every", amount_text(period, unit, dosage["period_max"])])


def _cycle(dosage: Dosage) -> str:
    days, length = dosage["cycle_days"], dosage["cycle_length"]
    runs = [[day for _, day in run] for _, run in groupby(enumerate(days), lambda pair: pair[1] - pair[0])]
    named = [name for run in runs for name in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run))]
    return _joined(
        [
            days and f"on day{'s' * (len(days) > 1)} {_listed(named)}",
            length and f"{'of' if days else 'in'} a cycle of {_quantity(length)}",
        ]
    )


def schedule_text(dosage: Dosage) -> str:
    """When and for how long: `twice a day after meals for 14 days`."""
    return _joined(
        [
            _frequency(dosage),
            _listed([WHEN.get(code, code) for code in dosage["when"]]),
            dosage["times"] and f"at {_listed(dosage['times'])}",
            dosage["days"] and f"on {_listed([day.title() for day in dosage['days']])}",
            _cycle(dosage),
            dosage["as_needed"] and "as needed",
            dosage["duration"] and f"for {_quantity(dosage['duration'], dosage['duration_max'])}",
            dosage["count"] and f"for {_quantity(dosage['count'])}",
        ]
    )


def dosage_text(dosage: Dosage) -> str:
    """One step: `3 tablets twice a day after meals for 14 days`."""
    return _joined(
        [
            dosage["dose"] and dose_text(dosage["dose"]),
            dosage["daily_total"] and f"a daily total of {dose_text(dosage['daily_total'])}, divided",
            dosage["auc"] is not None and f"AUC {number_text(dosage['auc'])}",
            dosage["infusion_time"] and f"over {_quantity(dosage['infusion_time'])}",
            schedule_text(dosage),
        ]
    )


def steps_text(dosages: Sequence[Dosage]) -> str:
    """All the steps: concurrent ones are joined by `and`, and a taper's by `then`."""
    stages = []
    for _, group in groupby(dosages, lambda dosage: dosage["sequence"]):
        stage = list(group)
        between = " alternating with " if any(dosage["alternating"] for dosage in stage) else " and "
        stages.append(_joined(map(dosage_text, stage), between))
    return _joined(stages, ", then ")


def dosing_text(dosing: Dosing) -> str:
    """All that was read of a medication's dosing, and the note's own words for what was not. May be empty."""
    strength, ceiling, share = dosing["strength"], dosing["ceiling"], dosing["percent_of_dose"]
    taken = [
        _joined([strength and strength_text(strength), dosing["form"]]),
        dosing["route"],
        dosing["site"],
        steps_text(dosing["dosages"]),
    ]
    return _joined(
        [
            _joined(taken, ", "),
            ceiling and f"at most {_quantity(ceiling)}{_per(ceiling['per'])}",
            share is not None and f"at {amount_text(share, '%')} of the dose",
            dosing["change_by"] and f"changed by {_quantity(dosing['change_by'])}",
            dosing["previous_dose"] and f"previously {_quantity(dosing['previous_dose'])}",
            dosing["quantity"] and f"dispensed {_quantity(dosing['quantity'])}",
            *(f"not read: {' '.join(unread['text'].split())}" for unread in dosing["unread_dosing"]),
        ],
        "; ",
    )


def onset_text(onset: Onset) -> str:
    """`cycle 2, day 9`, `after 2 weeks`."""
    parts = [
        onset["cycle"] is not None and f"cycle {onset['cycle']}",
        onset["day"] is not None and f"day {onset['day']}",
        onset["after"] and f"after {_quantity(onset['after'])}",
    ]
    return _joined(parts, ", ") or " ".join(onset["text"].split())
