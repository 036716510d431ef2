"""FHIR's quantities, concepts, dates and strings. An element may be built with empty parts, which `pruned` drops."""

import re
from collections.abc import Iterable
from typing import Any

from rxvigil.exports.note_dates import iso_date
from rxvigil.exports.wording import COUNTED
from rxvigil.record import Code

Element = dict[str, Any]

UCUM, SNOMED = "http://unitsofmeasure.org", "http://snomed.info/sct"
SYSTEMS = {
    "rxnorm": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "atc": "http://www.whocc.no/atc",
    "meddra": "http://terminology.hl7.org/CodeSystem/mdr",
}
TIME_UNITS = ("min", "h", "d", "wk", "mo")
UCUM_CODES = {
    **{unit: f"{{{unit}}}" for unit in COUNTED},  # UCUM's way to write a count of things
    **{unit: unit for unit in ("g", "mg", "ng", "mmol", "mCi", "L", "mL", "%", "kg", "m2", *TIME_UNITS)},
    "mcg": "ug",
    "mEq": "meq",
    "U": "[iU]",  # UCUM's own `U` is a unit of enzyme activity
    "mU": "m[iU]",
    "grain": "[gr]",
    "drop": "[drp]",
    "teaspoon": "[tsp_m]",
    "tablespoon": "[tbs_m]",
    "inch": "[in_i]",
}
ZONED = re.compile(r".*(?:[+-](?:0\d|1[0-3]):\d\d|[+-]14:00)")
NOT_TEXT = re.compile(r"[\s\x00-\x1f\ufeff]+")


def quantity(value: float, unit: str | None) -> Element:
    """Coded in UCUM where every part of the unit is known."""
    parts = [UCUM_CODES.get(part, "") for part in (unit or "").split("/")]
    return {"value": value, "unit": unit, **({"system": UCUM, "code": "/".join(parts)} if all(parts) else {})}


def span_of(low: float, high: float, unit: str | None) -> Element:
    return {"low": quantity(min(low, high), unit), "high": quantity(max(low, high), unit)}


def coded(system: str, code: str | None, text: str | None = None) -> Element:
    return {"coding": [code and {"system": system, "code": code}], "text": text}


def concept(text: str, codes: Iterable[Code]) -> Element:
    codings = [{"system": SYSTEMS[code["system"]], "code": code["code"]} for code in codes if code["system"] in SYSTEMS]
    return {"coding": codings, "text": text}


def date_time(value: object) -> str | None:
    """FHIR allows a time only with its zone, so one without is dropped."""
    moment = iso_date(value)
    return moment if moment is None or ZONED.fullmatch(moment) else moment.partition("T")[0]


def pruned(value: Any) -> Any:
    """FHIR's JSON has no null, no empty string, list or object, and no control character."""
    if isinstance(value, dict):
        value = {name: kept for name, item in value.items() if (kept := pruned(item)) is not None}
    elif isinstance(value, list):
        value = [kept for item in value if (kept := pruned(item)) is not None]
    elif isinstance(value, str):
        value = NOT_TEXT.sub(" ", value).strip()
    else:
        return value
    return value or None
