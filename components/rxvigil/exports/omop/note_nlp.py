"""A NOTE_NLP row for each mention, as CSV that PostgreSQL's COPY takes."""

import csv
import re
from codecs import getwriter
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import count
from typing import IO, NamedTuple
from urllib.parse import quote

from rxvigil.errors import RxvigilError
from rxvigil.exports.entries import Entry, id_text
from rxvigil.exports.evidence import GAP, Mention, evidence
from rxvigil.exports.omop.note_ids import LARGEST_ID, NoteIds
from rxvigil.exports.omop.vocabulary import Concepts, Vocabulary
from rxvigil.exports.patient_facts import PatientEvent, drug_names, patient_events, was_had, was_taken
from rxvigil.exports.wording import dosing_text
from rxvigil.record import Finding, Medication, Record
from rxvigil.spreadsheets import as_text

COLUMNS = (
    "note_nlp_id", "note_id", "section_concept_id", "snippet", "offset", "lexical_variant", "note_nlp_concept_id",
    "note_nlp_source_concept_id", "nlp_system", "nlp_date", "nlp_datetime", "term_exists", "term_temporal",
    "term_modifiers",
)  # fmt: skip
LONGEST_TEXT, LONGEST_MODIFIERS = 250, 2000
SEPARATORS = re.compile(r"\s*[,=][\s,=]*")
UNFIT_IN_ID = re.compile(r"[,=%]|[^\S ]|(?<!\S) | $")  # what a modifier would not hold as it is

Modifiers = Mapping[str, object]


class Term(NamedTuple):
    mention: Mention
    concepts: Concepts | None
    exists: bool
    is_past: bool
    modifiers: Modifiers


def _modifiers(pairs: Modifiers) -> str:
    """A pair that does not fit is left out whole: half a taper would be a wrong dose."""
    text = ""
    for name, value in pairs.items():
        if value is not None and value != "":
            word = ("yes" if value else "no") if isinstance(value, bool) else " ".join(str(value).split())
            pair = f"{name}={SEPARATORS.sub('; ', word)}"
            if len(text) + len(pair) < LONGEST_MODIFIERS:
                text += f",{pair}" if text else pair
    return text


def _drug_terms(drug: Medication, vocabulary: Vocabulary | None) -> Iterator[Term]:
    """With a vocabulary, a row for each ingredient, since a row has room for one concept."""
    modifiers = {
        "type": "drug",
        "status": drug["status"],
        "action": drug["action"],
        "ingredients": " + ".join(drug["ingredients"]),
        "route": drug["route"],
        "stop_reason": drug["stop_reason"],
        "dosing": dosing_text(drug),
    }
    found = [vocabulary.ingredient(name, drug["codes"]) if vocabulary else None for name in drug_names(drug)]
    for concepts in dict.fromkeys(found):
        yield Term(drug, concepts, was_taken(drug), drug["status"] == "past", modifiers)


def _finding_term(finding: Finding, events: list[PatientEvent], vocabulary: Vocabulary | None) -> Term:
    modifiers = {
        "type": "finding",
        "negated": finding["negated"],
        "subject": "family" if finding["family"] else "patient",
        "conditional": finding["hypothetical"],
        "uncertain": finding["uncertain"],
        "term": finding["term"],
        "grade": finding["grade"],
        "resolved": finding["resolved"] or None,
        "caused_by": "; ".join(" + ".join(drug_names(event.medication)) for event in events),
        "cause_offset": "; ".join(str(event.medication["start"]) for event in events),
        "cause_score": "; ".join(str(event.event["score"]) for event in events),
    }
    concepts = vocabulary.finding(finding) if vocabulary else None
    exists = was_had(finding) and not finding["uncertain"]
    return Term(finding, concepts, exists, finding["historical"] or finding["resolved"], modifiers)


def _terms(record: Record, vocabulary: Vocabulary | None) -> list[Term]:
    events = defaultdict(list)
    for event in patient_events(record):
        events[event.event["finding"]].append(event)
    terms = [term for drug in record["medications"] for term in _drug_terms(drug, vocabulary)]
    terms += [_finding_term(finding, events[at], vocabulary) for at, finding in enumerate(record["findings"])]
    return sorted(terms, key=lambda term: term.mention["start"])


def _snippet(text: str, mention: Mention) -> str:
    room = LONGEST_TEXT - len(mention["text"]) - 2 * len(f"{GAP} ")
    sentence = evidence(text, mention)
    if len(sentence) >= LONGEST_TEXT:
        sentence = evidence(text, mention, reach=max(room // 2, 0))
    # A spreadsheet would take a bullet for a formula, but the sign may be part of what the note says: `- nausea`.
    return (sentence if as_text(sentence) == sentence else f" {sentence}")[:LONGEST_TEXT]


def _source(id_: object, note_id: int) -> Modifiers:
    """The note's own id, where `note_id` does not spell it."""
    own = id_text(id_) or ""
    return {} if own == str(note_id) else {"note_source_value": UNFIT_IN_ID.sub(lambda found: quote(found[0]), own)}


def write_note_nlp(
    entries: Iterable[Entry],
    stream: IO[bytes],
    note_ids: NoteIds,
    vocabulary: Vocabulary | None = None,
    first_id: int = 1,
) -> None:
    writer = csv.DictWriter(getwriter("utf-8")(stream, "backslashreplace"), COLUMNS)
    ids, today = count(first_id), date.today()
    writer.writeheader()
    for record, text in entries:
        if not (terms := _terms(record, vocabulary)):
            continue  # with no number spent, so that a later export's --first-id is past every note's too
        note_id = note_ids(record["id"])
        source = _source(record["id"], note_id)
        for mention, concepts, exists, is_past, modifiers in terms:
            if (id_ := next(ids)) > LARGEST_ID:
                raise RxvigilError(f"the ids have passed OMOP's limit of {LARGEST_ID:,}. Give a lower --first-id.")
            writer.writerow(
                {
                    "note_nlp_id": id_,
                    "note_id": note_id,
                    "snippet": text and _snippet(text, mention),
                    "offset": mention["start"],
                    "lexical_variant": mention["text"][:LONGEST_TEXT],
                    "note_nlp_concept_id": concepts and concepts.standard,
                    "note_nlp_source_concept_id": concepts and concepts.source,
                    "nlp_system": f"rxvigil {record['versions']['pipeline']}"[:LONGEST_TEXT],
                    "nlp_date": today,
                    "term_exists": "Y" if exists else "N",
                    "term_temporal": "past" if is_past else "present",
                    "term_modifiers": _modifiers({**source, **modifiers}),
                }
            )
