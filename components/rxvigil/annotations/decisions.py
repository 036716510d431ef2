"""Read the decisions that the review page saves (docs/review.md)."""

import json
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel, ValidationError

from rxvigil.annotations.mentions import CAUSES, add_attribute, mention_standoff
from rxvigil.annotations.standoff import Annotated, Reading, Standoff
from rxvigil.archives import Member, Members
from rxvigil.errors import RxvigilError
from rxvigil.limits import check_note

FORMAT, VERSION = "rxvigil-decisions", 1
RELATIONS = {"accepted": CAUSES, "rejected": "NotCauses"}
UNREVIEWED = "Unreviewed"
HEAD = 4096  # bytes in which a file names its format


class Mention(BaseModel):
    text: str
    start: int
    end: int


class Medication(Mention):
    status: str | None = None
    action: str | None = None


class Finding(Mention):
    negated: bool = False
    uncertain: bool = False
    hypothetical: bool = False
    historical: bool = False
    family: bool = False


class Decision(BaseModel):
    medication: int
    finding: int
    decision: Literal["accepted", "rejected"]


class Note(BaseModel):
    id: str | None = None
    patient: str | None = None
    text: str
    medications: list[Medication]
    findings: list[Finding]
    decisions: list[Decision]


class Decisions(BaseModel):
    version: int
    notes: list[Note]


def _is_decisions(name: PurePosixPath, file: Member) -> bool:
    if name.suffix.lower() != ".json":
        return False
    with file.open() as stream:
        return f'"{FORMAT}"'.encode() in stream.read(HEAD)


def has_decisions(files: Members) -> bool:
    return any(_is_decisions(name, file) for name, file in files.items())


def _notes(file: Member) -> list[Note]:
    try:
        content = json.loads(file.text())
    except json.JSONDecodeError as error:
        raise RxvigilError(f"{file.place}, line {error.lineno}: not JSON, or cut short. Save it again.") from None
    if isinstance(content, dict) and isinstance(content.get("version"), int) and content["version"] > VERSION:
        raise RxvigilError(f"{file.place}: a later release saved these decisions. Upgrade rxvigil.")
    try:
        return Decisions.model_validate(content).notes
    except ValidationError as error:  # its own message would quote the note
        steps = (str(step + 1 if isinstance(step, int) else step) for step in error.errors()[0]["loc"])
        raise RxvigilError(f"{file.place}: {' > '.join(steps) or 'the content'} is missing or not valid.") from None


def _check(note: Note, place: str) -> None:
    check_note(note.text, place)
    for mention in (*note.medications, *note.findings):
        if (
            not 0 <= mention.start <= mention.end <= len(note.text)
            or note.text[mention.start : mention.end] != mention.text
        ):
            raise RxvigilError(f"{place}: the mention at {mention.start} is not at its offsets. Was the note edited?")
    pairs = {(decision.medication, decision.finding) for decision in note.decisions}
    if not all(0 <= drug < len(note.medications) and 0 <= finding < len(note.findings) for drug, finding in pairs):
        raise RxvigilError(f"{place}: a decision names a medication or a finding that the note lacks.")
    if len(pairs) < len(note.decisions):
        raise RxvigilError(f"{place}: two decisions are about the same medication and finding.")


def _standoff(note: Note, name: str) -> Standoff:
    standoff = mention_standoff(
        name,
        [medication.model_dump() for medication in note.medications],
        [finding.model_dump() for finding in note.findings],
        [(RELATIONS[decision.decision], decision.medication, decision.finding) for decision in note.decisions],
    )
    for span in standoff["spans"]:  # the reviewer judged links; the mentions are the pipeline's own
        add_attribute(standoff, UNREVIEWED, span["id"])
    if note.patient:
        standoff["patient"] = note.patient
    return standoff


def _read_file(file: Member) -> list[Annotated]:
    documents = []
    seen: Counter[str] = Counter()
    for number, note in enumerate(_notes(file), 1):
        _check(note, f"{file.place}, note {number}")
        seen[name := note.id or f"note-{number}"] += 1
        documents.append((note.text, _standoff(note, name if seen[name] == 1 else f"{name}~{seen[name]}")))
    if not documents:
        raise RxvigilError(f"{file.place}: it holds no decisions. Accept or reject an event, and save again.")
    return documents


def read(source: Path, files: Members, reading: Reading) -> list[Annotated]:
    """Each file is one reviewer's work, and its name stands for the annotator's."""
    reviewers = {str(name.with_suffix("")): file for name, file in files.items() if _is_decisions(name, file)}
    reading.notices["files left out, not being decisions"] += len(files) - len(reviewers)
    if missing := [name for name in reading.annotators if name not in reviewers]:
        raise RxvigilError(f"{source}: no decisions file is named {missing[0]}. There are {', '.join(reviewers)}.")
    documents = []
    for reviewer in dict.fromkeys(reading.annotators or reviewers):
        for text, standoff in _read_file(reviewers[reviewer]):
            standoff["annotator"] = reviewer
            documents.append((text, standoff))
    return documents
