"""The elements of a MedicationStatement, an AllergyIntolerance and an AdverseEvent that a record's mentions fill."""

from collections.abc import Sequence

from rxvigil.exports.fhir.datatypes import Element, coded, concept
from rxvigil.exports.fhir.dosage import dosages
from rxvigil.exports.patient_facts import PatientEvent
from rxvigil.exports.wording import onset_text, strength_text
from rxvigil.record import LACK_OF_EFFECT, AdverseEvent, Finding, Medication

HL7 = "http://terminology.hl7.org/CodeSystem/"
CTCAE = "http://hl7.org/fhir/us/ctcae/"  # HL7's implementation guide for CTCAE
PAST_STATUSES: dict[str | None, str] = {"hold": "on-hold", "stop": "stopped"}
SEVERITIES: dict[int | None, str] = {1: "mild", 2: "moderate", 3: "severe", 4: "severe", 5: "severe"}
LIFE_THREATENING = 4
OUTCOMES: dict[str | None, str] = {
    "resolved": "resolved",
    "improving": "recovering",
    "ongoing": "ongoing",
    "worsening": "ongoing",
    "fatal": "fatal",
}
ANSWERS: dict[bool | None, str] = {True: "positive", False: "negative"}


def _name(drug: Medication) -> str:
    """`Xeloda (capecitabine)`."""
    ingredients = " + ".join(drug["ingredients"])
    return drug["text"] if ingredients in ("", drug["text"].lower()) else f"{drug['text']} ({ingredients})"


def _drug_concept(drug: Medication, text: str) -> Element:
    """Every coding of a concept must stand for the whole of it, which one ingredient of several does not."""
    parts = drug["ingredients"] if len(drug["ingredients"]) > 1 else []
    return concept(text, (code for code in drug["codes"] if code["name"] not in parts))


def _medication(drug: Medication) -> Element:
    text = f"{_name(drug)} {strength_text(drug['strength']) if drug['strength'] else ''} {drug['form'] or ''}"
    whole = _drug_concept(drug, text)
    if len(whole["coding"]) == len(drug["codes"]):
        return {"medicationCodeableConcept": whole}
    parts = [concept(name, (code for code in drug["codes"] if code["name"] == name)) for name in drug["ingredients"]]
    product = {"code": whole, "ingredient": [{"itemCodeableConcept": part} for part in parts]}
    return {
        "contained": [{"resourceType": "Medication", "id": "medication", **product}],
        "medicationReference": {"reference": "#medication", "display": text},
    }


def medication_statement(drug: Medication, reason: str | None) -> Element:
    if drug["status"] == "past":
        status = "stopped" if drug["stop_reason"] else PAST_STATUSES.get(drug["action"], "completed")
    else:
        status = "active" if drug["status"] == "active" else "unknown"
    as_needed = any(step["as_needed"] for step in drug["dosages"])  # its reason may never have arisen
    return {
        "status": status,
        "statusReason": [{"text": "lack of effect" if drug["stop_reason"] == LACK_OF_EFFECT else None}],
        **_medication(drug),
        "reasonCode": [{"text": None if as_needed else reason}],
        "dosage": dosages(drug),
    }


def _finding_concept(finding: Finding) -> Element:
    term, text = finding["term"], finding["text"]
    return concept(text if term in (None, text.lower()) else f"{text} ({term})", finding["codes"])


def allergy_intolerance(drug: Medication, reactions: Sequence[Finding]) -> Element:
    return {
        "clinicalStatus": coded(f"{HL7}allergyintolerance-clinical", "active"),
        "verificationStatus": coded(f"{HL7}allergyintolerance-verification", "unconfirmed"),
        "category": ["medication"],
        "code": _drug_concept(drug, _name(drug)),
        "reaction": [
            {"manifestation": [_finding_concept(finding)], "severity": SEVERITIES.get(finding["grade"])}
            for finding in reactions
        ],
    }


def _causality(event: AdverseEvent) -> Element:
    """The certainty stays text: FHIR's codes are those of an assessment by WHO's criteria, which nobody made."""
    told = {
        "score": event["score"],
        "onset": event["onset"] and onset_text(event["onset"]),
        "action": event["action"],
        "dechallenge": ANSWERS.get(event["dechallenge"]),
        "rechallenge": ANSWERS.get(event["rechallenge"]),
    }
    relatedness = "; ".join(f"{name}: {value}" for name, value in told.items() if value is not None)
    return {"assessment": {"text": event["certainty"]}, "productRelatedness": relatedness}


def adverse_event(suspects: Sequence[tuple[PatientEvent, str]]) -> Element:
    """Of one finding. Each suspect comes with the URL of its MedicationStatement."""
    finding, events = suspects[0][0].finding, [suspect.event for suspect, _ in suspects]
    grade = finding["grade"]
    outcome = next((e["outcome"] for e in events if e["outcome"]), "resolved" if finding["resolved"] else None)
    is_serious = outcome == "fatal" or (grade or 0) >= LIFE_THREATENING or any(e["admission"] for e in events)
    graded = {
        "url": f"{CTCAE}StructureDefinition/ctcae-grade",
        "valueCodeableConcept": coded(f"{CTCAE}CodeSystem/ctcae-grade-code-system", str(grade), f"Grade {grade}"),
    }
    return {
        "extension": [graded if grade else None],
        "actuality": "actual",
        "event": _finding_concept(finding),
        "seriousness": coded(f"{HL7}adverse-event-seriousness", "Serious" if is_serious else None),
        "severity": coded(f"{HL7}adverse-event-severity", SEVERITIES.get(grade)),
        "outcome": coded(f"{HL7}adverse-event-outcome", OUTCOMES.get(outcome), outcome),
        "suspectEntity": [
            {
                "instance": {"reference": url, "display": suspect.medication["text"]},
                "causality": [_causality(suspect.event)],
            }
            for suspect, url in suspects
        ],
    }
