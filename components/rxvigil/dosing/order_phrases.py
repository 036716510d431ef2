"""The phrases that only Thai orders have. They come before the general rules."""

from collections.abc import Sequence

from rxvigil.dosing.lexer import Atom, Meaning
from rxvigil.dosing.phrases import (
    UNREAD,
    Amount,
    Parts,
    Rate,
    Rules,
    checked_rate,
    counted_as,
    length_of,
    read_amount,
    read_count,
    read_counted,
    read_day_pattern,
    read_frequency,
    read_on_and_off,
    read_weekdays,
    schedule_of,
    to_phrases,
    unit_of,
)

TIMES_A_DAY = range(1, 7)
# Kinds that mean something only inside a phrase, and what they are outside one.
LEFT_OVER = {
    **dict.fromkeys(("symptom", "has", "day_letter", "hour_of", "time_word", "nth", "compared", "degrees"), "word"),
    **{"upon": "maybe", "advice": "stop", "lasting": "more", "meals": "glue", "diluent": "glue"},
}

_rules = Rules(base=to_phrases)
rule = _rules.rule


@rule("from DOSE (counted|unit)? times number")
def _previous_shorthand(parts: Parts) -> Meaning:
    return "previous", {"value": parts.first("number"), "unit": unit_of(parts)}


@rule("number times number dash number (?=when|prn|route|beside|$)")
def _dose_times_range(parts: Parts) -> Meaning:
    """`1x3-4 pc`."""
    dose, least, most = parts.all("number")
    sound = dose and least in TIMES_A_DAY and most in TIMES_A_DAY and least < most and parts.first("times") == "sign"
    return ("dose_times", (Amount([dose], counted=True), Rate(least, most, 1, None, "d"))) if sound else UNREAD


@rule("DOSE times number (?!unit|period|occasion|times (?!number period)) counted?")
def _dose_times(parts: Parts) -> Meaning:
    """`1x2`: one tablet, twice a day."""
    *values, times = parts.all("number")
    sound = all(values) and values == sorted(set(values)) and times in TIMES_A_DAY
    if not sound or parts.first("times") != "sign":
        return UNREAD
    unit, form, route = counted_as(parts.first("counted") or "")
    amount = Amount(values, unit or None, "to" if len(values) == 2 else None, None, form, True, route)
    return "dose_times", (amount, Rate(times, None, 1, None, "d"))


@rule("(?<=each_time|usual_route|site) RANGE times (?=every|per_period|prn|upon|time_word)")
@rule("(?<=each_time) RANGE times (?!number)")
def _presses(parts: Parts) -> Meaning:
    """`พ่น 2 ครั้ง ทุก 6 ชม.` counts sprays."""
    return read_counted(Parts([*parts.atoms, Atom("counted", "", 0, 0)]))


@rule("DOSE times (?=when|prn)")
def _dose_at(parts: Parts) -> Meaning:
    """`1 x hs`."""
    return _presses(parts) if parts.first("times") == "sign" else read_count(parts)


@rule("number times schedule")
def _dose_scheduled(parts: Parts) -> Meaning:
    """`1 x tid`, unlike `2 x daily`."""
    rate = schedule_of(parts.first("schedule"))
    if rate.frequency == 1 or not parts.first("number") or parts.first("times") != "sign":
        return read_frequency(parts)
    return "dose_times", (Amount(parts.all("number"), counted=True), rate)


@rule("(?<=per_period|each_time) counted (?!and_a_half)")
def _one(parts: Parts) -> Meaning:
    """`วันละเม็ด`."""
    return read_counted(Parts([Atom("number", 1, 0, 0), *parts.atoms]))


@rule("first")
def _at_first(parts: Parts) -> Meaning:
    return "duration", (1, None, parts.first("first"))


@rule("beside at (?=when)")
def _beside_meal_at(parts: Parts) -> Meaning:
    """`พร้อมมื้อเย็น`."""
    return "timing", [parts.first("beside")]


@rule("most (per_period|each_time) RANGE (unit|counted|times)?")
def _ceiling_per_period(parts: Parts) -> Meaning:
    per = {"value": 1, "unit": parts.first("per_period")} if parts.all("per_period") else None
    unit = "dose" if parts.all("times") else unit_of(parts)
    return "ceiling", {"value": parts.all("number")[-1], "unit": unit, "per": per}


@rule("per_period (RANGE? (times|meals) | multiple)")
@rule("RANGE meals ((per|a) period)?")
def _times_per_period(parts: Parts) -> Meaning:
    """`วันละ 3 ครั้ง`, `3 เวลา`."""
    least, most, *_ = [*(parts.all("number", "multiple") or [1]), None]
    return checked_rate(
        schedule_of(f"1 1 {parts.first('per_period') or 'd'}")._replace(frequency=least, frequency_max=most)
    )


@rule("per_period RANGE period | (for|times|lasting)? RANGE period per period")
def _days_per_period(parts: Parts) -> Meaning:
    """`สัปดาห์ละ 3 วัน` narrows a schedule, and `10 วัน/เดือน` is a course in every month."""
    unit, cycle = [*parts.all("period"), *parts.all("per_period")]
    number, *others = parts.all("number")
    if (unit, cycle) == ("d", "wk") and not others and number in range(1, 8):
        return "days_a_week", number
    if unit in ("d", "wk") and cycle == "mo" and number:
        return "on_and_off", (length_of(parts), {"value": 1, "unit": "mo"})
    return "glue", None


@rule(
    "(?<!every|to) nth (number (dash|to) number (?!stop|per) | number (?=(glue|usual_route|each_time|colon)* number))"
)
def _stage(parts: Parts) -> Meaning:
    """`สัปดาห์ที่ 2`, `วันที่ 4-6`: the first and last period of a step of a taper."""
    numbers = parts.all("number")
    return ("stage", (numbers[0], numbers[-1], parts.first("nth"))) if numbers == sorted(numbers) else UNREAD


@rule("(?<=when|meal) number period beside (?!meal|when)")
def _days_after(parts: Parts) -> Meaning:
    """After a whole direction, `3 วันหลังให้เคมี` is how long it holds."""
    is_length = parts.first("beside") == "PC" and parts.first("number") > 1
    return "time", length_of(parts) if is_length else None


@rule("per_period")
def _amount_per_period(parts: Parts) -> Meaning:
    """`วันละ` before an amount."""
    return "per_period", schedule_of(f"1 1 {parts.first('per_period')}")


@rule("number? counted and_a_half")
def _and_a_half(parts: Parts) -> Meaning:
    return read_counted(Parts([Atom("number", (parts.first("number") or 1) + 0.5, 0, 0), parts.atoms[-2]]))


@rule(
    """(upon|maybe|time_word|prn (for|maybe|upon)?) (word|stop|symptom|has){1,4} compared{1,2} open? (number|slashed)
    (degrees|stop)? (?=$|every|schedule|hash|close)"""
)
def _past_a_threshold(parts: Parts) -> Meaning:
    """`ถ้า SBP > 160`, where no instruction follows it."""
    return "prn", None


@rule("(upon|time_word|nth) (?=has? symptom) (?!CONDITION{1,12} (advice|pause|change to|usual_route change))")
@rule("time_word (?=word|has|symptom+ pause)")
def _when_needed(parts: Parts) -> Meaning:
    """`เมื่อปวด`, but not `ถ้าปวดให้มาพบแพทย์`."""
    return "prn", None


@rule("(mixed (in|and)?|and|in) (number unit)? diluent+ (per number)? (to? RANGE (unit|word))?")
def _dilution(parts: Parts) -> Meaning:
    """The volume in `ผสมน้ำ 100 ml` or `+ NSS 100 ml` is no dose."""
    return ("mixed", None) if set(parts.all("unit")) <= {"mL", "L", "%"} else UNREAD


@rule("change (?=symptom)")
def _relieving(parts: Parts) -> Meaning:
    return "for", None


@rule("lasting (lasting|more|glue){0,3} RANGE period (?!AGO|stop|advice|beside (?!meal))")
def _lasting(parts: Parts) -> Meaning:
    return "duration", length_of(parts)


@rule("(at|time_word)? (clock oclock?|number hour_of)")
def _time_of_order(parts: Parts) -> Meaning:
    """`21.00 น.`, and `3 ทุ่ม`, whose hours count from six in the evening."""
    hour, _, minute = str(parts.first("clock", "number")).partition(":")
    if not hour.isdigit() or (hours := int(hour) + int(parts.first("hour_of") or 0)) > 24:
        return UNREAD
    return "clock_time", f"{hours % 24:02}:{int(minute or 0):02}"


@rule("(at|time_word)? number ((comma|dash|and) number){0,5} oclock")
def _hours(parts: Parts) -> Meaning:
    """`8-12-16 น.`"""
    hours = parts.all("number")
    return ("clock_times", [f"{int(h) % 24:02}:00" for h in hours]) if all(h in range(25) for h in hours) else UNREAD


@rule("time_word (?=when|meal|beside|number)")
def _at(parts: Parts) -> Meaning:
    return "at", None


@rule("(?<=when|meal|number|period|weekday|day_letter) pause modifier? every? DAY (LISTED? DAY){0,6} (?!word|AGO)")
def _days_off(parts: Parts) -> Meaning:
    """`งดวันอาทิตย์` and `หยุด ส-อา` are days off, but `หยุดวันอาทิตย์` may be the end."""
    is_weekly = parts.first("pause") == "skip" or parts.all("every") or len(parts.all("weekday", "day_letter")) > 1
    return ("except_days", _short_weekdays(parts)[1]) if is_weekly else ("pause", None)


@rule("except? every? (DAY (LISTED? DAY){1,6} | (?<=every|except) DAY)")
def _short_weekdays(parts: Parts) -> Meaning:
    """`จ-ศ`. One such letter alone is as likely to be another abbreviation."""
    return read_weekdays(
        Parts([atom._replace(kind="weekday") if atom.kind == "day_letter" else atom for atom in parts.atoms])
    )


@rule("number (dash number){2,3} (unit|counted)?")
def _order_through_the_day(parts: Parts) -> Meaning:
    if parts.first("unit") not in (None, "U") and all(parts.all("number")):
        return read_amount(parts)
    return read_day_pattern(parts)


@rule("grains")
def _grains(parts: Parts) -> Meaning:
    return "amount", Amount([int(parts.first("grains"))], "grain")


@rule("(for|times|lasting)? number period comma? then? (pause|except) modifier? number period")
def _on_then_paused(parts: Parts) -> Meaning:
    return read_on_and_off(parts)


def _with_half_periods(atoms: Sequence[Atom]) -> list[Atom]:
    """`1 เดือนครึ่ง` is 1.5 months."""
    folded: list[Atom] = []
    for atom in atoms:
        if atom.kind == "and_a_half" and [other.kind for other in folded[-2:]] == ["number", "period"]:
            folded[-2:] = folded[-2]._replace(value=folded[-2].value + 0.5), folded[-1]._replace(end=atom.end)
        else:
            folded.append(atom)
    return folded


def to_order_phrases(atoms: Sequence[Atom]) -> list[Atom]:
    phrases = _rules(_with_half_periods(atoms))
    return [p._replace(kind=LEFT_OVER[p.kind]) if p.kind in LEFT_OVER else p for p in phrases]
