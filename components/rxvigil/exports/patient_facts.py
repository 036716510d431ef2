"""What of a record is about the patient, and the names under which it is counted."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from rxvigil.exports.entries import id_text
from rxvigil.record import AdverseEvent, Finding, Medication, Record

NEVER_TAKEN = ("planned", "not_taken")


class PatientEvent(NamedTuple):
    event: AdverseEvent
    medication: Medication
    finding: Finding


def _plain(name: str) -> str:
    return " ".join(name.lower().split())


def patient_of(record: Record) -> str | None:
    return (id_text(record.get("patient")) or "").strip() or None


def drug_names(medication: Medication) -> list[str]:
    """The ingredients; or, for a class or a name that was not resolved, the name in lower case."""
    return medication["ingredients"] or [_plain(medication["text"])]


def term_name(finding: Finding) -> str:
    """The CTCAE term, or else the finding in lower case."""
    return finding["term"] or _plain(finding["text"])


def was_taken(medication: Medication) -> bool:
    return medication["status"] not in (*NEVER_TAKEN, "allergy")


def was_had(finding: Finding) -> bool:
    return not (finding["negated"] or finding["hypothetical"] or finding["family"])


def reasons(record: Record) -> Iterator[str | None]:
    """Each medication's indication, unless it holds a finding that the patient does not have."""
    absent = sorted((finding["end"], finding["start"]) for finding in record["findings"] if not was_had(finding))
    for medication in record["medications"]:
        if reason := medication["indication"]:
            at = bisect_right(absent, reason["start"], key=lambda place: place[0])
            yield None if at < len(absent) and absent[at][1] < reason["end"] else reason["text"]
        else:
            yield None


def patient_events(record: Record) -> Iterator[PatientEvent]:
    """The events that befell this patient.

    One whose drug is planned or not taken ("will not rechallenge with X, which caused...") counts only if the note
    also says that the patient took that drug, or is allergic to it. `medication` is then that other mention.
    """
    taken: dict[tuple[str, ...], Medication] = {}
    for medication in record["medications"]:
        if medication["status"] not in NEVER_TAKEN:
            taken.setdefault(tuple(drug_names(medication)), medication)
    for event in record["adverse_events"]:
        named, finding = record["medications"][event["medication"]], record["findings"][event["finding"]]
        drug = taken.get(tuple(drug_names(named))) if named["status"] in NEVER_TAKEN else named
        if drug and was_had(finding):
            yield PatientEvent(event, drug, finding)
