"""Across notes: each patient's worst grade by drug and term, and patients affected over patients exposed."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from rxvigil.dates import settle_order
from rxvigil.exports.entries import Entry, id_text
from rxvigil.exports.evidence import evidence
from rxvigil.exports.note_dates import is_unreadable, iso_date
from rxvigil.exports.patient_facts import PatientEvent, drug_names, patient_events, patient_of, term_name, was_taken

SEVERE = 3
NOT_A_WORD = re.compile(r"\W+")


class PatientRow(TypedDict):
    patient: str | None
    drug: str
    term: str
    worst_grade: int | None
    events: int
    notes: int
    first_date: str | None
    worst_date: str | None
    last_date: str | None
    written_as: str
    combination_only: bool
    note_id: str | None
    evidence: str | None


class RateRow(TypedDict):
    drug: str
    term: str
    affected: int
    exposed: int
    percent: float
    grade_3_or_more: int
    worst_grade: int | None
    combination_only: int


class Patient(NamedTuple):
    """A note that names no patient stands for one of its own, which `note` tells from all others."""

    id: str
    note: int = 0


class Sighting(NamedTuple):
    date: object
    note_id: str | None
    grade: int | None
    evidence: str | None


@dataclass(slots=True)
class History:
    """Of one patient, drug and term. Each statement holds the notes that make it: the original, and its copies."""

    statements: dict[bytes, list[Sighting]] = field(default_factory=dict)
    notes: set[int] = field(default_factory=set)
    names: dict[str, str] = field(default_factory=dict)
    named_alone: bool = False

    def worst_grade(self) -> int | None:
        return max(filter(None, (sightings[0].grade for sightings in self.statements.values())), default=None)


def statement_key(text: str | None, event: PatientEvent) -> bytes:
    """Equal for an event and its copy in another note: the finding's sentence, less case, spacing and punctuation.

    Without the note, the words of the drug and the finding, and the finding's place in its sentence, stand in.
    """
    finding = event.finding
    if text is None:
        start = (finding["sentence"] or [event.medication["start"]])[0]
        words = f"{event.medication['text']} {finding['text']} {finding['start'] - start}"
    else:
        words = evidence(text, finding)
    return hashlib.blake2b(
        f"{finding['grade']} {NOT_A_WORD.sub('', words.casefold())}".encode(), digest_size=12
    ).digest()


class Summary:
    """Give `add` every note, in any order; then read the tables. A combination counts for each of its ingredients."""

    def __init__(self) -> None:
        self._notes = 0
        self._dates: set[object] = set()
        self._exposed: dict[str, set[Patient]] = defaultdict(set)
        self._histories: dict[tuple[Patient, str, str], History] = defaultdict(History)

    def add(self, entry: Entry) -> None:
        record, text = entry
        self._notes += 1
        self._dates.add(date := record.get("date"))
        named = patient_of(record)
        patient = Patient(named) if named else Patient("", self._notes)
        for medication in filter(was_taken, record["medications"]):
            for drug in drug_names(medication):
                self._exposed[drug].add(patient)
        for event in patient_events(record):
            key, finding, drugs = statement_key(text, event), event.finding, drug_names(event.medication)
            quoted = None if text is None else evidence(text, record["medications"][event.event["medication"]], finding)
            for drug in drugs:
                self._exposed[drug].add(patient)  # an allergy's reaction shows that the drug was taken
                history = self._histories[patient, drug, term_name(finding)]
                sighting = Sighting(date, id_text(record["id"]), finding["grade"], quoted)
                history.statements.setdefault(key, []).append(sighting)
                history.notes.add(self._notes)
                history.names.setdefault(event.medication["text"].lower(), event.medication["text"])
                history.named_alone |= len(drugs) == 1

    def patient_rows(self) -> Iterator[PatientRow]:
        order = settle_order(self._dates)

        def day(sighting: Sighting) -> str | None:
            return iso_date(sighting.date, order)

        def earliest(sightings: list[Sighting]) -> Sighting:
            return min(sightings, key=lambda sighting: (day(sighting) is None, day(sighting)))

        for (patient, drug, term), history in sorted(self._histories.items()):
            originals = [earliest(sightings) for sightings in history.statements.values()]
            grade = history.worst_grade()
            worst = earliest([sighting for sighting in originals if sighting.grade == grade])
            # A date that cannot be read may be the first or the last.
            known = not any(is_unreadable(seen.date, order) for own in history.statements.values() for seen in own)
            days = sorted(filter(None, map(day, originals))) if known else []
            yield PatientRow(
                patient=patient.id or None,
                drug=drug,
                term=term,
                worst_grade=grade,
                events=len(originals),
                notes=len(history.notes),
                first_date=days[0] if days else None,
                worst_date=day(worst) if days and grade else None,
                last_date=days[-1] if days else None,
                written_as="; ".join(history.names.values()),
                combination_only=not history.named_alone,
                note_id=worst.note_id,
                evidence=worst.evidence,
            )

    def rate_rows(self) -> Iterator[RateRow]:
        """By drug, and then with the commonest term first."""
        affected: dict[tuple[str, str], list[History]] = defaultdict(list)
        for (_, drug, term), history in self._histories.items():
            affected[drug, term].append(history)
        for drug, term in sorted(affected, key=lambda pair: (pair[0], -len(affected[pair]), pair[1])):
            histories, exposed = affected[drug, term], len(self._exposed[drug])
            grades = [grade for history in histories if (grade := history.worst_grade())]
            yield RateRow(
                drug=drug,
                term=term,
                affected=len(histories),
                exposed=exposed,
                percent=round(100 * len(histories) / exposed, 2),
                grade_3_or_more=sum(grade >= SEVERE for grade in grades),
                worst_grade=max(grades, default=None),
                combination_only=sum(not history.named_alone for history in histories),
            )
