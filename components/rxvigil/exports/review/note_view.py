"""All that the page and the notebook show of one note, as plain data."""

from collections.abc import Iterator
from typing import Any

from rxvigil.exports.entries import Entry, id_text
from rxvigil.exports.patient_facts import drug_names, patient_events, patient_of, reasons, term_name, was_had, was_taken
from rxvigil.exports.review.highlights import note_html
from rxvigil.exports.rows import EventRow, event_rows
from rxvigil.exports.summaries import statement_key
from rxvigil.exports.wording import dosing_text
from rxvigil.record import FLAGS, Finding, Medication, Record

View = dict[str, Any]


def _medication(drug: Medication, reason: str | None) -> View:
    return {
        **{field: drug.get(field) for field in ("text", "start", "end", "status", "action")},
        "names": drug_names(drug),
        "dosing": dosing_text(drug),
        "indication": reason,
        "taken": was_taken(drug),
    }


def _finding(finding: Finding) -> View:
    return {
        **{field: finding.get(field) for field in ("text", "start", "end", "grade")},
        **{flag: True for flag in (*FLAGS, "resolved") if finding.get(flag)},
        "term": term_name(finding),
        "had": was_had(finding),
    }


def _course(row: EventRow) -> list[str]:
    phrases = [
        row["certainty"] == "suspected" and "suspected",
        row["drug_status"] == "allergy" and "allergy",
        row["historical"] and "history",
        row["onset"] and f"onset {row['onset']}",
        row["action"] and f"drug: {row['action']}",
        row["outcome"],
        row["dechallenge"] is not None and f"{'positive' if row['dechallenge'] else 'negative'} dechallenge",
        row["rechallenge"] is not None and f"{'positive' if row['rechallenge'] else 'negative'} rechallenge",
        row["admission"] and "admitted",
    ]
    return [phrase for phrase in phrases if isinstance(phrase, str)]


def _events(record: Record, text: str) -> Iterator[View]:
    statements = {id(own.event): statement_key(text, own).hex() for own in patient_events(record)}
    for index, (event, row) in enumerate(zip(record["adverse_events"], event_rows(Entry(record, text)), strict=True)):
        yield {
            "medication": event["medication"],
            "finding": event["finding"],
            "score": event["score"],
            "cue": f"c{index}",
            "evidence": row["evidence"],
            "course": _course(row),
            "counted": row["counted"],
            "statement": statements.get(id(event)),
        }


def note_view(record: Record, text: str) -> View:
    return {
        "id": id_text(record["id"]),
        "patient": patient_of(record),
        "date": id_text(record.get("date")),
        "text": text,
        "html": note_html(text, record),
        "medications": list(map(_medication, record["medications"], reasons(record))),
        "findings": [_finding(finding) for finding in record["findings"]],
        "events": list(_events(record, text)),
    }
