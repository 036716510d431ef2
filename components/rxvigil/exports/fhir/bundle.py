"""A record's resources, with their ids and the references between them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO
from uuid import UUID, uuid5

from rxvigil.exports.entries import Entry, id_text
from rxvigil.exports.fhir.datatypes import Element, date_time, pruned
from rxvigil.exports.fhir.resources import adverse_event, allergy_intolerance, medication_statement
from rxvigil.exports.patient_facts import PatientEvent, patient_events, patient_of, reasons, was_taken
from rxvigil.files import json_line
from rxvigil.record import Excerpt, Record

NAMESPACE = UUID("5f1d7c0e-8a43-4b6f-9d52-3c7e21a9b4e8")  # changing it would change every id


def _id(within: UUID, *parts: object) -> UUID:
    return uuid5(within, json.dumps(parts))


def _patient_id(record: Record) -> UUID:
    """A note that names no patient has one of its own. Its id alone, such as `stdin`, would merge strangers."""
    if patient := patient_of(record):
        return _id(NAMESPACE, patient)
    mentions: list[Excerpt] = [*record["medications"], *record["findings"]]
    return _id(NAMESPACE, id_text(record["id"]), [(mention["start"], mention["text"]) for mention in mentions])


def _resources(record: Record, note: UUID, subject: Element) -> Iterator[Element]:
    name, date = id_text(record["id"]), date_time(record.get("date"))
    source = [name and {"type": "DocumentReference", "identifier": {"value": name}}]

    def own_id(mention: Excerpt) -> UUID:
        return _id(note, mention["start"], mention["text"])

    def heading(kind: str, mention: Excerpt) -> tuple[Element, Element]:
        place = {"value": f"{name or ''}#char={mention['start']},{mention['end']}"}
        return {"resourceType": kind, "id": str(own_id(mention))}, place

    reactions = defaultdict(list)
    suspects: dict[int, list[tuple[PatientEvent, str]]] = defaultdict(list)
    for event in patient_events(record):
        if event.medication["status"] == "allergy":
            reactions[event.medication["start"]].append(event.finding)
        else:
            suspects[event.finding["start"]].append((event, own_id(event.medication).urn))

    for drug, reason in zip(record["medications"], reasons(record), strict=True):
        if drug["status"] == "allergy":
            head, place = heading("AllergyIntolerance", drug)
            body = allergy_intolerance(drug, reactions[drug["start"]])
            yield {**head, "identifier": [place], **body, "patient": subject, "recordedDate": date}
        elif was_taken(drug):
            head, place = heading("MedicationStatement", drug)
            body = medication_statement(drug, reason)
            yield {
                **head,
                "identifier": [place],
                **body,
                "subject": subject,
                "dateAsserted": date,
                "derivedFrom": source,
            }
    for _, own in sorted(suspects.items()):
        head, place = heading("AdverseEvent", own[0][0].finding)
        body = adverse_event(own)
        yield {
            **head,
            "identifier": place,
            **body,
            "subject": subject,
            "recordedDate": date,
            "referenceDocument": source,
        }


def to_bundle(record: Record) -> Element:
    patient, identifier = _patient_id(record), {"value": patient_of(record)}
    note = _id(patient, id_text(record["id"]))
    resources = [
        {"resourceType": "Patient", "id": str(patient), "identifier": [identifier]},
        *_resources(record, note, {"reference": patient.urn, "identifier": identifier}),
    ]
    bundle: Element = pruned(
        {
            "resourceType": "Bundle",
            "id": str(note),
            "identifier": {"value": id_text(record["id"])},
            "type": "collection",
            "entry": [{"fullUrl": f"urn:uuid:{resource['id']}", "resource": resource} for resource in resources],
        }
    )
    return bundle


def write_bundles(entries: Iterable[Entry], stream: IO[bytes]) -> None:
    for record, _ in entries:
        stream.write(json_line(to_bundle(record)))
