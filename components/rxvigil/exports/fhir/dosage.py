"""A medication's dosing as FHIR Dosages. What their fields would misstate is given only as text."""

from rxvigil.exports.fhir.datatypes import SNOMED, TIME_UNITS, Element, coded, quantity, span_of
from rxvigil.exports.wording import dosing_text, schedule_text
from rxvigil.record import Dosage, Dose, Medication, empty_dosage
from rxvigil.terminology.concept_ids import concept_id

LARGEST_COUNT = 2**31 - 1
# The routes for which the pipeline's own concepts have no id.
MORE_ROUTES = {
    "buccal": "54471007",
    "enteral": "417985001",
    "epidural": "404820008",
    "inhalation": "447694001",
    "intravesical": "372471009",
    "intravitreal": "418401004",
    "otic": "10547007",
    "sublingual": "37839007",
    "transdermal": "45890007",
}


def _is_count(value: float | None) -> bool:
    return value is None or (1 <= value <= LARGEST_COUNT and value == int(value))


def _count(value: float | None) -> int | None:
    return int(value) if value and _is_count(value) else None


def _as_period(step: Dosage) -> Dosage:
    """One dose in each cycle is a plain period: day 1 of 21 is every 21 days."""
    if len(step["cycle_days"]) != 1 or not (cycle := step["cycle_length"]) or step["frequency"] or step["period"]:
        return step
    return {**step, "frequency": 1, "period": cycle["value"], "period_unit": cycle["unit"], "cycle_days": []}


def _fits_timing(step: Dosage) -> bool:
    """Timing has no way to take turns or to skip the days of a cycle: it would claim doses that are not taken."""
    whole = _is_count(step["frequency"]) and _is_count(step["frequency_max"])
    return whole and not step["alternating"] and not step["cycle_days"]


def _timing(step: Dosage) -> Element:
    if not _fits_timing(step):
        return {"code": {"text": schedule_text(step)}}
    repeat: Element = {}
    if (duration := step["duration"]) and duration["unit"] in TIME_UNITS:
        if step["duration_max"]:
            repeat["boundsRange"] = span_of(duration["value"], step["duration_max"], duration["unit"])
        else:
            repeat["boundsDuration"] = quantity(duration["value"], duration["unit"])
    if (count := step["count"]) and count["unit"] == "dose":
        repeat["count"] = _count(count["value"])
    if (infusion := step["infusion_time"]) and infusion["unit"] in TIME_UNITS:
        repeat |= {"duration": infusion["value"], "durationUnit": infusion["unit"]}
    repeat |= {"frequency": _count(step["frequency"]), "frequencyMax": _count(step["frequency_max"])}
    if step["period"] and step["period_unit"] in TIME_UNITS:
        repeat |= {"period": step["period"], "periodMax": step["period_max"], "periodUnit": step["period_unit"]}
    repeat["dayOfWeek"] = step["days"]
    if step["times"]:  # FHIR allows clock times or times of day, never both
        repeat["timeOfDay"] = [f"{'00:00' if time == '24:00' else time}:00" for time in step["times"]]
    else:
        repeat["when"] = step["when"]
    return {"repeat": repeat}


def _amount(dose: Dose, per: str = "") -> Element:
    unit = dose["unit"] and dose["unit"] + per
    kind = "rate" if unit and "/" in unit and unit.rpartition("/")[2] in TIME_UNITS else "dose"
    if dose["max"] is None:
        return {f"{kind}Quantity": quantity(dose["value"], unit)}
    return {f"{kind}Range": span_of(dose["value"], dose["max"], unit)}


def _dose_and_rate(step: Dosage) -> Element | None:
    if step["dose"]:
        return _amount(step["dose"])
    total = step["daily_total"]
    return _amount(total, "/d") if total and total["unit"] else None


def _ceiling(medication: Medication) -> Element:
    if not (ceiling := medication["ceiling"]) or not (per := ceiling["per"]):
        return {}
    most = quantity(ceiling["value"], ceiling["unit"])
    if per["unit"] in TIME_UNITS:
        return {"maxDosePerPeriod": {"numerator": most, "denominator": quantity(per["value"], per["unit"])}}
    return {"maxDosePerAdministration": most} if per["unit"] == "dose" else {}


def dosages(medication: Medication) -> list[Element]:
    route, indication = medication["route"], medication["indication"]
    steps = medication["dosages"] or [empty_dosage(1)] * bool(dosing_text(medication))
    elements = []
    for step in steps:
        alone: Medication = {**medication, "dosages": [step]}
        as_needed: Element = {"asNeededBoolean": step["as_needed"] or None}
        if step["as_needed"] and indication:
            as_needed = {"asNeededCodeableConcept": {"text": indication["text"]}}
        elements.append(
            {
                "sequence": step["sequence"],
                "text": dosing_text(alone),
                "additionalInstruction": [{"text": "alternating doses" if step["alternating"] else None}],
                "timing": _timing(_as_period(step)),
                **as_needed,
                "site": {"text": medication["site"]},
                "route": route and coded(SNOMED, concept_id("ROU", route) or MORE_ROUTES.get(route), route),
                "doseAndRate": [_dose_and_rate(step)],
                **_ceiling(medication),
            }
        )
    return elements
