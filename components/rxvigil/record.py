"""The record's types and closed vocabularies (docs/record.md)."""

from typing import NotRequired, TypedDict

FORMAT_VERSION = 1

DRUG, FINDING = "DRUG", "FINDING"
STATUSES = ("active", "past", "planned", "not_taken", "allergy")
ACTIONS = ("start", "stop", "hold", "resume", "increase", "decrease")
FLAGS = ("negated", "uncertain", "hypothetical", "historical", "family")
OUTCOMES = ("resolved", "improving", "ongoing", "worsening", "fatal")
LACK_OF_EFFECT = "lack_of_effect"
NOT_THE_PATIENTS = frozenset({"negated", "hypothetical", "family"})
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


class Excerpt(TypedDict):
    text: str
    start: int
    end: int


class Quantity(TypedDict):
    value: float
    unit: str | None


class Dose(TypedDict):
    value: float
    max: float | None
    unit: str | None


class Strength(TypedDict):
    values: list[float]
    unit: str | None
    per: Quantity | None


class Ceiling(Quantity):
    per: Quantity | None


class Dosage(TypedDict):
    sequence: int
    dose: Dose | None
    frequency: float | None
    frequency_max: float | None
    period: float | None
    period_max: float | None
    period_unit: str | None
    when: list[str]
    days: list[str]
    times: list[str]
    as_needed: bool
    duration: Quantity | None
    duration_max: float | None
    count: Quantity | None
    daily_total: Dose | None
    alternating: bool
    cycle_days: list[int]
    cycle_length: Quantity | None
    infusion_time: Quantity | None
    auc: float | None


class Dosing(TypedDict):
    """All that the dosing grammar says of one medication."""

    strength: Strength | None
    form: str | None
    route: str | None
    dosages: list[Dosage]
    site: str | None
    indication: Excerpt | None
    quantity: Quantity | None
    ceiling: Ceiling | None
    previous_dose: Quantity | None
    change_by: Quantity | None
    percent_of_dose: float | None
    unread_dosing: list[Excerpt]
    dosing_evidence: list[list[int]]


class Code(TypedDict):
    """`name` is the ingredient or term that the code stands for."""

    system: str
    code: str
    name: str


class Node(TypedDict):
    """A concept of a medication statement. An implicit one has no offsets; a number has a `value`."""

    label: str
    start: int | None
    end: int | None
    snomed: str | None
    value: float | None


class Edge(TypedDict):
    source: int
    predicate: str
    target: int


class Graph(TypedDict):
    nodes: list[Node]
    edges: list[Edge]


class Medication(Excerpt, Dosing):
    ingredients: list[str]
    status: str | None
    action: str | None
    stop_reason: str | None
    codes: list[Code]
    graph: Graph | None
    sentence: list[int] | None
    cues: dict[str, list[int]]
    scores: dict[str, float]


class Finding(Excerpt):
    term: str | None
    grade: int | None
    negated: bool
    uncertain: bool
    hypothetical: bool
    historical: bool
    family: bool
    resolved: bool
    codes: list[Code]
    sentence: list[int] | None
    cues: dict[str, list[int]]
    scores: dict[str, float]


class Onset(Excerpt):
    cycle: int | None
    day: int | None
    after: Quantity | None


class Course(TypedDict):
    """What the note says of an event beyond its cause."""

    certainty: str | None
    action: str | None
    onset: Onset | None
    outcome: str | None
    dechallenge: bool | None
    rechallenge: bool | None
    admission: bool | None
    cues: dict[str, list[int]]


class AdverseEvent(Course):
    medication: int
    finding: int
    score: float
    cue: list[int] | None


class CategoryEvidence(TypedDict):
    category: str
    sentence: list[int]
    cue: list[int] | None
    score: float
    historical: bool


class Versions(TypedDict):
    record: int
    pipeline: str


class Record(TypedDict):
    id: str | int | None
    patient: NotRequired[str | int]
    date: NotRequired[str | int]
    medications: list[Medication]
    findings: list[Finding]
    adverse_events: list[AdverseEvent]
    categories: dict[str, float]
    category_evidence: list[CategoryEvidence]
    versions: Versions


def excerpt(text: str, start: int, end: int) -> Excerpt:
    return {"text": text[start:end], "start": start, "end": end}


def empty_dosage(sequence: int) -> Dosage:
    return Dosage(
        sequence=sequence, dose=None, frequency=None, frequency_max=None, period=None, period_max=None,
        period_unit=None, when=[], days=[], times=[], as_needed=False, duration=None, duration_max=None,
        count=None, daily_total=None, alternating=False, cycle_days=[], cycle_length=None, infusion_time=None,
        auc=None,
    )  # fmt: skip


def empty_dosing() -> Dosing:
    return Dosing(
        strength=None, form=None, route=None, dosages=[], site=None, indication=None, quantity=None, ceiling=None,
        previous_dose=None, change_by=None, percent_of_dose=None, unread_dosing=[], dosing_evidence=[],
    )  # fmt: skip


def empty_course() -> Course:
    return Course(
        certainty=None, action=None, onset=None, outcome=None, dechallenge=None, rechallenge=None, admission=None,
        cues={},
    )  # fmt: skip
