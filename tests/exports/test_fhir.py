import json
import re
import tomllib

import jsonschema
import pytest

from rxvigil.exports.fhir import to_bundle
from rxvigil.exports.fhir.datatypes import UCUM, quantity

KINDS = ("Patient", "Medication", "MedicationStatement", "AllergyIntolerance", "AdverseEvent")
DAILY = {"frequency": 1, "period": 1, "period_unit": "d"}
# The first part of each pair needs the second.
NEEDS = [
    ("duration", "durationUnit"), ("period", "periodUnit"), ("periodMax", "period"), ("durationMax", "duration"),
    ("countMax", "count"), ("offset", "when"),
]  # fmt: skip


def resources(entry, kind):
    return [item["resource"] for item in to_bundle(entry.record)["entry"] if item["resource"]["resourceType"] == kind]


def objects(value):
    assert value not in (None, "", [], {})
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(item)


def codes_of(concepts):
    return {code for concept in concepts for code in (concept["code"], *codes_of(concept.get("concept", [])))}


@pytest.fixture(scope="module")
def validate(standards):
    """The official schema and code systems, and the required fields and invariants that the schema misses."""
    schema = json.loads((standards / "fhir/fhir.schema.json").read_text("utf-8"))
    # Trying all 146 kinds of resource for each entry is slow, and any kind but these is a fault anyway.
    schema["definitions"]["ResourceList"] = {
        "properties": {"resourceType": {"enum": list(KINDS)}},
        "allOf": [
            {"if": {"properties": {"resourceType": {"const": kind}}}, "then": {"$ref": f"#/definitions/{kind}"}}
            for kind in KINDS
        ],
    }
    validator = jsonschema.Draft7Validator({"definitions": schema["definitions"], "$ref": "#/definitions/Bundle"})
    files = [json.loads(path.read_text("utf-8")) for path in (standards / "fhir/terminology").glob("CodeSystem-*")]
    systems = {file["url"]: codes_of(file["concept"]) for file in files}
    by_name = {url.rpartition("/")[2]: codes for url, codes in systems.items()}

    def check(bundle):
        validator.validate(bundle)
        kinds = {item["fullUrl"]: item["resource"]["resourceType"] for item in bundle["entry"]}
        assert bundle["type"] == "collection"
        assert len(kinds) == len(bundle["entry"])
        for part in objects(bundle):
            kind, repeat = part.get("resourceType"), part.get("repeat", {})
            assert "request" not in part
            assert part.get("reference", "#medication") in (*kinds, "#medication")
            assert not {"asNeededBoolean", "asNeededCodeableConcept"} <= part.keys()
            assert not {"when", "timeOfDay"} <= repeat.keys()
            assert all(needed in repeat for name, needed in NEEDS if name in repeat)
            assert all(isinstance(repeat[n], int) and repeat[n] > 0 for n in ("frequency", "count") if n in repeat)
            assert set(repeat.get("dayOfWeek", ())) <= by_name["days-of-week"]
            assert "boundsDuration" not in repeat or repeat["boundsDuration"]["system"] == UCUM
            assert not ("value" in part and "code" in part) or part["system"] == UCUM
            assert "low" not in part or part["low"]["value"] <= part["high"]["value"]
            assert part.get("system") not in systems or part["code"] in systems[part["system"]]
            assert "adverse-event" not in part.get("system", "") or part["system"] in systems
            if kind == "MedicationStatement":
                assert part["status"] in by_name["medication-statement-status"]
                assert ("medicationReference" in part) == ("contained" in part) != ("medicationCodeableConcept" in part)
            if kind == "AdverseEvent":
                assert part["actuality"] == "actual"
                assert {kinds[s["instance"]["reference"]] for s in part["suspectEntity"]} == {"MedicationStatement"}
            if kind == "AllergyIntolerance":
                assert "clinicalStatus" in part
            if kind in KINDS[2:]:
                assert kinds[part.get("subject", part.get("patient"))["reference"]] == "Patient"

    return check


def test_every_development_note_gives_a_valid_bundle(cases, validate):
    bundles = [to_bundle(record) for record, _ in cases]
    for bundle in bundles:
        validate(bundle)
    assert {item["resource"]["resourceType"] for b in bundles for item in b["entry"]} == set(KINDS) - {"Medication"}


@pytest.mark.parametrize(
    "text",
    [
        "Warfarin 5 mg alternating with 2.5 mg daily. Lantus 10 units at 08:00 and at bedtime for 7-10 days.",
        "Heparin 12 units/kg/h IV. Tylenol 650 mg q4-6h prn fever, max 3 g/day.",
        "Gabapentin 900 mg/day in divided doses. Insulin sliding scale.",
        "Xeloda 1000 mg/m2 BID days 1-14 of a 21-day cycle x6 cycles. 5-FU 2400 mg/m2 over 46 hours.",
        "Admitted with fatal grade 5 hand-foot\u00a0syndrome from Xeloda. Allergies: penicillin (grade 2 hives).",
        "",
    ],
)
def test_rarer_dosing_and_events_are_valid(nlp, validate, text):
    validate(to_bundle({**nlp(text)._.record, "id": " a\x01b ", "date": "2024-03-25T10:30:00+07:00"}))


def test_what_is_not_the_patients_is_left_out(entry):
    drugs = ["taken", {"text": "later", "status": "planned"}, {"text": "refused", "status": "not_taken"}]
    findings = ["rash", *({"text": flag, flag: True} for flag in ("negated", "hypothetical", "family"))]
    text = "taken later refused rash negated hypothetical family"
    made = entry(text, drugs, findings, [(0, 1), (0, 2), (0, 3), (1, 0), (2, 0)])
    made.record["medications"][0]["indication"] = {**made.record["findings"][2]}
    written = json.dumps(to_bundle(made.record))
    assert [word for word in text.split() if word in written] == ["taken"]


@pytest.mark.parametrize(
    ("status", "action", "expected"),
    [
        ("active", "start", "active"),
        ("past", "hold", "on-hold"),
        ("past", "stop", "stopped"),
        ("past", None, "completed"),
        (None, None, "unknown"),
    ],
)
def test_statuses(entry, status, action, expected):
    [statement] = resources(
        entry("drug", [{"text": "drug", "status": status, "action": action}]), "MedicationStatement"
    )
    assert statement["status"] == expected


@pytest.fixture
def dosage(entry):
    def make(step, **fields):
        [statement] = resources(entry("drug", [{"text": "drug", "dosages": [step], **fields}]), "MedicationStatement")
        return statement["dosage"][0]

    return make


def test_a_dosage(dosage):
    step = {"dose": {"value": 50, "max": 100, "unit": "mcg"}, "frequency": 1, "period": 4, "period_max": 6}
    made = dosage({**step, "period_unit": "h", "as_needed": True, "duration": {"value": 7, "unit": "d"}}, route="oral")
    week = {"value": 7, "unit": "d", "system": UCUM, "code": "d"}
    assert made["timing"] == {
        "repeat": {"boundsDuration": week, "frequency": 1, "period": 4, "periodMax": 6, "periodUnit": "h"}
    }
    assert made["doseAndRate"][0]["doseRange"]["high"] == {"value": 100, "unit": "mcg", "system": UCUM, "code": "ug"}
    assert (made["route"]["coding"][0]["code"], made["asNeededBoolean"]) == ("26643006", True)


@pytest.mark.parametrize(
    ("step", "code"),
    [({"dose": {"value": 5, "unit": "U/kg/h"}}, "[iU]/kg/h"), ({"daily_total": {"value": 5, "unit": "mg"}}, "mg/d")],
)
def test_an_amount_in_time_is_a_rate_and_no_dose(dosage, step, code):
    assert {name: amount["code"] for name, amount in dosage(step)["doseAndRate"][0].items()} == {"rateQuantity": code}


@pytest.mark.parametrize(
    "more", [{"alternating": True}, {"cycle_days": [1, 2]}, {"cycle_days": [1]}, {"frequency": 0.5}]
)
def test_a_schedule_that_timing_would_misstate_is_only_text(dosage, more):
    assert list(dosage({**DAILY, **more})["timing"]) == ["code"]


def test_one_day_of_each_cycle_is_a_period(dosage):
    made = dosage({"cycle_days": [1], "cycle_length": {"value": 3, "unit": "wk"}})
    assert made["timing"] == {"repeat": {"frequency": 1, "period": 3, "periodUnit": "wk"}}


@pytest.mark.parametrize("as_needed", [True, False])
def test_the_reason_for_use_as_needed_is_no_claim_that_the_patient_has_it(entry, as_needed):
    drug = {"text": "drug", "indication": {"text": "pain", "start": 5, "end": 9}, "dosages": [{"as_needed": as_needed}]}
    [made] = resources(entry("drug pain", [drug]), "MedicationStatement")
    reasons = made.get("reasonCode"), made["dosage"][0].get("asNeededCodeableConcept")
    assert reasons == ((None, {"text": "pain"}) if as_needed else ([{"text": "pain"}], None))


def test_clock_times_displace_times_of_day_which_stay_in_the_text(dosage):
    made = dosage({"times": ["08:00"], "when": ["AC"]})
    assert (made["timing"]["repeat"], made["text"]) == ({"timeOfDay": ["08:00:00"]}, "before meals at 08:00")


def test_every_unit_and_route_of_the_grammar_is_coded(root, dosage):
    for path in (root / "components/rxvigil/dosing/words").glob("*.toml"):
        words = tomllib.loads(path.read_text("utf-8"))
        units = [re.split("[ |]", name)[0] for kind in ("unit", "basis", "counted") for name in words[kind]]
        assert [unit for unit in units if "code" not in quantity(1, unit)] == []
        assert [route for route in words["route"] if "coding" not in dosage({}, route=route)["route"]] == []
    assert quantity(1, "handful") == {"value": 1, "unit": "handful"}


def test_a_finding_is_one_event_with_each_suspect(entry):
    finding = {"text": "colitis", "term": "colitis", "grade": 3}
    course = {"certainty": "suspected", "outcome": "improving", "admission": True, "dechallenge": True}
    [event] = resources(entry("ipi nivo colitis", ["ipi", "nivo"], [finding], [(0, 0, course), (1, 0)]), "AdverseEvent")
    assert [event[name]["coding"][0]["code"] for name in ("severity", "seriousness", "outcome")] == [
        "severe",
        "Serious",
        "recovering",
    ]
    assert event["extension"][0]["valueCodeableConcept"]["coding"][0]["code"] == "3"
    assert [suspect["instance"]["display"] for suspect in event["suspectEntity"]] == ["ipi", "nivo"]
    assert event["suspectEntity"][0]["causality"] == [
        {"assessment": {"text": "suspected"}, "productRelatedness": "score: 0.9; dechallenge: positive"}
    ]


def test_an_allergy_is_no_statement_of_taking(entry):
    made = entry("sulfa: hives", [{"text": "sulfa", "status": "allergy"}], ["hives"], [(0, 0)])
    _, allergy = (item["resource"] for item in to_bundle(made.record)["entry"])
    assert (allergy["code"], allergy["reaction"]) == ({"text": "sulfa"}, [{"manifestation": [{"text": "hives"}]}])


def test_codes_come_from_the_record_or_a_release_and_a_part_never_stands_for_the_whole(
    entry, store, export, tmp_path, validate
):
    (tmp_path / "rxnorm").mkdir()
    rows = [("1", "IN", "Alphamol"), ("2", "IN", "betacin"), ("3", "BN", "betacin")]
    (tmp_path / "rxnorm/RXNCONSO.RRF").write_text(
        "".join(f"{c}{'|' * 11}RXNORM|{k}|{c}|{n}||N||\n" for c, k, n in rows)
    )
    own = {"text": "Alp", "ingredients": ["alphamol"], "codes": [{"system": "rxnorm", "code": "9", "name": "alphamol"}]}
    store(entry("Alp Duo", [own, {"text": "Duo", "ingredients": ["alphamol", "betacin"]}]))
    validate(bundle := json.loads(export("--format", "fhir", "--terms", "rxnorm").stdout))
    _, single, duo = (item["resource"] for item in bundle["entry"])
    assert single["medicationCodeableConcept"]["coding"] == [
        {"system": "http://www.nlm.nih.gov/research/umls/rxnorm", "code": "9"}
    ]
    assert duo["contained"][0]["code"] == {"text": "Duo (alphamol + betacin)"}
    assert [part["itemCodeableConcept"]["coding"][0]["code"] for part in duo["contained"][0]["ingredient"]] == [
        "1",
        "2",
    ]


def test_ids_are_stable_and_never_merge_strangers(entry):
    def ids(drug, **fields):
        return [item["resource"]["id"] for item in to_bundle(entry(drug, [drug], **fields).record)["entry"]]

    patient, statement = "c51110e8-09e3-52b2-912c-ce45ffabafe4", "f3453510-3302-5d32-b65c-c7e7fdca8ae0"
    assert ids("aspirin", id=1, patient=7) == ids("aspirin", id="1", patient="7") == [patient, statement]
    assert set(ids("aspirin", id=1, patient=7)) & set(ids("aspirin", id=2, patient=7)) == {patient}
    assert not set(ids("aspirin", id="stdin")) & set(ids("heparin", id="stdin"))


@pytest.mark.parametrize(
    ("date", "written"),
    [
        ("2024-03-25T10:30:00", "2024-03-25"),
        ("2024-03-25 10:30Z", "2024-03-25T10:30:00+00:00"),
        ("25/03/2567", "2024-03-25"),
        (2024, "2024"),
    ],
)
def test_dates(entry, date, written):
    assert resources(entry("drug", ["drug"], date=date), "MedicationStatement")[0]["dateAsserted"] == written


def test_an_ambiguous_date_is_left_out_with_a_notice_until_its_order_is_given(entry, store, export):
    store(entry("drug", ["drug"], date="01/02/2024"))
    unsure, sure = export("--format", "fhir"), export("--format", "fhir", "--date-order", "dmy")
    assert ("dateAsserted" in unsure.stdout, "--date-order" in unsure.stderr) == (False, True)
    assert ('"dateAsserted": "2024-02-01"' in sure.stdout, sure.stderr) == (True, "")
