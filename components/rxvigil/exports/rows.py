"""A row for each medication, finding and event of a note (docs/tables.md)."""

from collections.abc import Iterator
from typing import TypedDict

from rxvigil.exports.entries import Entry, id_text
from rxvigil.exports.evidence import Mention, evidence
from rxvigil.exports.patient_facts import patient_events
from rxvigil.exports.wording import dosing_text, onset_text, strength_text
from rxvigil.record import Dosage, Record

PERIODS_IN_DAY = {"min": 1440, "h": 24, "d": 1, "wk": 1 / 7}


class NoteCells(TypedDict):
    note_id: str | None
    patient: str | None
    date: str | None


class MedicationRow(NoteCells):
    drug: str
    ingredients: str | None
    status: str | None
    action: str | None
    dosing: str | None
    evidence: str | None
    strength: str | None
    form: str | None
    route: str | None
    dose: float | None
    dose_max: float | None
    dose_unit: str | None
    times_a_day: float | None
    as_needed: bool | None
    dosing_unread: bool
    indication: str | None
    stop_reason: str | None
    rxnorm: str | None
    atc: str | None
    start: int
    end: int


class FindingRow(NoteCells):
    finding: str
    term: str | None
    grade: int | None
    negated: bool
    uncertain: bool
    hypothetical: bool
    historical: bool
    family: bool
    resolved: bool
    evidence: str | None
    meddra: str | None
    start: int
    end: int


class EventRow(NoteCells):
    drug: str
    ingredients: str | None
    finding: str
    term: str | None
    grade: int | None
    score: float
    evidence: str | None
    certainty: str | None
    action: str | None
    onset: str | None
    outcome: str | None
    dechallenge: bool | None
    rechallenge: bool | None
    admission: bool | None
    historical: bool
    drug_status: str | None
    dosing: str | None
    counted: bool
    rxnorm: str | None
    atc: str | None
    meddra: str | None
    drug_start: int
    finding_start: int


def _note_cells(record: Record) -> NoteCells:
    return NoteCells(
        note_id=id_text(record["id"]), patient=id_text(record.get("patient")), date=id_text(record.get("date"))
    )


def _evidence(entry: Entry, *mentions: Mention) -> str | None:
    return None if entry.text is None else evidence(entry.text, *mentions)


def _codes(mention: Mention, system: str) -> str | None:
    return "; ".join(code["code"] for code in mention["codes"] if code["system"] == system) or None


def _times_a_day(dosage: Dosage) -> float | None:
    """Only where one number is the whole truth: not for a range, nor for a drug that skips days of a week or cycle."""
    times, period, periods = dosage["frequency"], dosage["period"], PERIODS_IN_DAY.get(dosage["period_unit"] or "")
    if dosage["frequency_max"] or dosage["period_max"] or dosage["days"] or dosage["cycle_days"]:
        return None
    return round(times * periods / period, 4) if times and period and periods else None


def medication_rows(entry: Entry) -> Iterator[MedicationRow]:
    note = _note_cells(entry.record)
    for drug in entry.record["medications"]:
        # One step's numbers would misstate a taper, or doses that differ through the day.
        only = drug["dosages"][0] if len(drug["dosages"]) == 1 else None
        dose = only["dose"] if only else None
        yield MedicationRow(
            **note,
            drug=drug["text"],
            ingredients=" + ".join(drug["ingredients"]) or None,
            status=drug["status"],
            action=drug["action"],
            dosing=dosing_text(drug) or None,
            evidence=_evidence(entry, drug),
            strength=strength_text(drug["strength"]) if drug["strength"] else None,
            form=drug["form"],
            route=drug["route"],
            dose=dose["value"] if dose else None,
            dose_max=dose["max"] if dose else None,
            dose_unit=dose["unit"] if dose else None,
            times_a_day=_times_a_day(only) if only else None,
            as_needed=only["as_needed"] if only else None,
            dosing_unread=bool(drug["unread_dosing"]),
            indication=drug["indication"]["text"] if drug["indication"] else None,
            stop_reason=drug["stop_reason"],
            rxnorm=_codes(drug, "rxnorm"),
            atc=_codes(drug, "atc"),
            start=drug["start"],
            end=drug["end"],
        )


def finding_rows(entry: Entry) -> Iterator[FindingRow]:
    note = _note_cells(entry.record)
    for finding in entry.record["findings"]:
        yield FindingRow(
            **note,
            finding=finding["text"],
            term=finding["term"],
            grade=finding["grade"],
            negated=finding["negated"],
            uncertain=finding["uncertain"],
            hypothetical=finding["hypothetical"],
            historical=finding["historical"],
            family=finding["family"],
            resolved=finding["resolved"],
            evidence=_evidence(entry, finding),
            meddra=_codes(finding, "meddra"),
            start=finding["start"],
            end=finding["end"],
        )


def event_rows(entry: Entry) -> Iterator[EventRow]:
    record, note = entry.record, _note_cells(entry.record)
    counted = {(event["medication"], event["finding"]) for event, _, _ in patient_events(record)}
    for event in record["adverse_events"]:
        drug, finding = record["medications"][event["medication"]], record["findings"][event["finding"]]
        yield EventRow(
            **note,
            drug=drug["text"],
            ingredients=" + ".join(drug["ingredients"]) or None,
            finding=finding["text"],
            term=finding["term"],
            grade=finding["grade"],
            score=event["score"],
            evidence=_evidence(entry, drug, finding),
            certainty=event["certainty"],
            action=event["action"],
            onset=onset_text(event["onset"]) if event["onset"] else None,
            outcome=event["outcome"],
            dechallenge=event["dechallenge"],
            rechallenge=event["rechallenge"],
            admission=event["admission"],
            historical=finding["historical"],
            drug_status=drug["status"],
            dosing=dosing_text(drug) or None,
            counted=(event["medication"], event["finding"]) in counted,
            rxnorm=_codes(drug, "rxnorm"),
            atc=_codes(drug, "atc"),
            meddra=_codes(finding, "meddra"),
            drug_start=drug["start"],
            finding_start=finding["start"],
        )
