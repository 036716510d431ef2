"""The shipped pipeline, end to end."""

import json
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.vocab import Vocab

import rxvigil

EVENTS = {
    "stated": ("She has a cough due to lisinopril.", [("lisinopril", "cough")]),
    "implied by an action": ("Metformin was stopped because of diarrhea.", [("Metformin", "diarrhea")]),
    "across sentences": (
        "He was started on amlodipine. This caused ankle swelling.",
        [("amlodipine", "ankle swelling")],
    ),
    "an allergy's reaction": ("ALLERGIES: Codeine (hives).", [("Codeine", "hives")]),
    "an indication": ("She takes Zofran for nausea.", []),
    "a denied effect": ("He denies myalgias on Lipitor.", []),
    "a risk": ("We discussed the risk of bleeding with Coumadin.", []),
    "a relative": ("Her mother had a rash from penicillin.", []),
}
STATES = {
    "active": ("She takes Synthroid.", "active", None),
    "started": ("We will start Synthroid today.", "active", "start"),
    "stopped": ("Plavix was discontinued.", "past", "stop"),
    "raised": ("Increase Lasix to 40 mg.", "active", "increase"),
    "planned": ("If this fails we may consider Humira.", "planned", None),
    "avoided": ("He should avoid ibuprofen.", "not_taken", None),
    "far down an allergy list": (
        "ALLERGIES: " + "Dust, pollen, wool, " * 40 + "and Keflex.",
        "allergy",
        None,
    ),
    "after an empty allergy section": ("ALLERGIES:\nMEDS:\nlosartan 50 mg daily", "active", None),
}
NOT_DRUGS = {
    "electrolytes": "Sodium 138, potassium 4.1, calcium 9.2, magnesium 2.0.",
    "a drug's level": "Lithium level was 0.6 mEq/L.",
    "a level among results": "LABS: Creatinine 1.1, Dilantin 14.2, glucose 96.",
    "a deficiency": "He has iron deficiency anemia and vitamin D deficiency.",
    "a plain word": "He had a pork chop and some ice.",
    "devices": "The skin was closed with Vicryl and a Foley was placed.",
}


@pytest.fixture(scope="module")
def notes(example_note):
    return [
        example_note,
        "",
        "Feels fine.",
        "Gout flare from HCTZ; switch to losartan 50 mg qd.\r\n",
        example_note * 3,
    ]


@pytest.fixture(scope="module")
def records(nlp, notes):
    return [nlp(note)._.record for note in notes]


def test_the_documented_record(nlp):
    record = nlp("Xeloda 500 mg, 3 tabs PO BID after meals x14 days held for grade 3 hand-foot syndrome.")._.record
    (medication,), (finding,), (event,) = record["medications"], record["findings"], record["adverse_events"]
    expected = {
        "text": "Xeloda",
        "ingredients": ["capecitabine"],
        "strength": {"values": [500], "unit": "mg", "per": None},
        "form": "tablet",
        "route": "oral",
        "status": "past",
        "action": "hold",
    }
    assert {name: medication[name] for name in expected} == expected
    dosage = {
        "dose": {"value": 3, "max": None, "unit": "tablet"},
        "frequency": 2,
        "period": 1,
        "period_unit": "d",
        "when": ["PC"],
        "duration": {"value": 14, "unit": "d"},
    }
    assert [{name: found[name] for name in dosage} for found in medication["dosages"]] == [dosage]
    assert (finding["start"], finding["end"], finding["negated"]) == (67, 85, False)
    assert (event["medication"], event["finding"]) == (0, 0)


@pytest.mark.parametrize(("text", "events"), EVENTS.values(), ids=list(EVENTS))
def test_events(text, events, nlp):
    record = nlp(text)._.record
    drugs, findings = record["medications"], record["findings"]
    assert drugs
    assert [
        (drugs[e["medication"]]["text"], findings[e["finding"]]["text"]) for e in record["adverse_events"]
    ] == events


@pytest.mark.parametrize(("text", "status", "action"), STATES.values(), ids=list(STATES))
def test_status_and_action(text, status, action, nlp):
    assert [(m["status"], m["action"]) for m in nlp(text)._.record["medications"]] == [(status, action)]


@pytest.mark.parametrize("text", NOT_DRUGS.values(), ids=list(NOT_DRUGS))
def test_what_is_not_a_drug(text, nlp):
    assert nlp(text)._.record["medications"] == []


def test_unlisted_and_misspelt_names_are_found(nlp):
    record = nlp("MEDICATIONS: Zorbalex 5 mg daily, lisinipril 10 mg daily, potassium 20 mEq daily.")._.record
    assert [m["ingredients"] for m in record["medications"]] == [[], ["lisinopril"], ["potassium"]]


@pytest.mark.parametrize("words", ["slow-acting", "premix", "Retardo"])
def test_a_word_after_a_name_does_not_take_its_dose(words, nlp):
    (medication,) = nlp(f"MEDICATIONS: Verapamil {words} 120 mg daily.")._.record["medications"]
    assert (medication["text"], medication["strength"]["values"]) == ("Verapamil", [120])


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["aspirin", "81 mg", "no", "rash", "🙂", "ยา", "İ", "\r\n", ".", "1.", "PLAN:"]) | st.text()
    )
)
def test_offsets_point_at_their_text(nlp, parts):
    text = " ".join(parts)
    doc = nlp(text)
    assert doc.text == text
    for mention in doc._.record["medications"] + doc._.record["findings"]:
        assert text[mention["start"] : mention["end"]] == mention["text"]


def test_a_record_does_not_depend_on_its_batch(nlp, notes, records):
    assert [doc._.record for doc in nlp.pipe(notes[::-1], batch_size=3)] == records[::-1]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_records_are_the_same_from_two_processes(method, notes, records, tmp_path):
    (script := tmp_path / "run.py").write_text(
        "import json, multiprocessing, sys, rxvigil\n"
        "if __name__ == '__main__':\n"
        f"    multiprocessing.set_start_method({method!r})\n"
        "    nlp = rxvigil.load()\n"
        "    nlp('Aspirin, so that the encoder is open before the workers start.')\n"
        "    docs = nlp.pipe(json.load(sys.stdin), n_process=2, batch_size=2)\n"
        "    print(json.dumps([doc._.record for doc in docs]))\n"
    )
    done = subprocess.run(
        [sys.executable, script], input=json.dumps(notes), capture_output=True, text=True, timeout=200
    )
    assert done.stderr == ""
    assert json.loads(done.stdout) == records


def test_records_are_the_same_after_saving(nlp, notes, records, tmp_path):
    nlp.to_disk(tmp_path)
    assert [doc._.record for doc in spacy.load(tmp_path).pipe(notes)] == records


def test_records_are_the_same_through_bytes(nlp, notes, records):
    restored = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert [doc._.record for doc in restored.pipe(notes)] == records


def test_records_survive_a_docbin(nlp, notes, records):
    stored = DocBin(docs=nlp.pipe(notes), store_user_data=True).to_bytes()
    assert [doc._.record for doc in DocBin().from_bytes(stored).get_docs(Vocab())] == records


def test_spacy_load_takes_its_usual_arguments():
    vocab = spacy.blank("en").vocab
    config = {"components.rxvigil_events.threshold": 1.1}
    nlp = spacy.load("rxvigil", vocab=vocab, disable=["rxvigil_context"], exclude=["rxvigil_dosing"], config=config)
    assert (nlp.vocab is vocab, nlp.disabled, "rxvigil_dosing" in nlp.component_names) == (
        True,
        ["rxvigil_context"],
        False,
    )
    record = nlp("Cough due to lisinopril 10 mg.")._.record
    assert (record["medications"][0]["strength"], record["adverse_events"]) == (None, [])


def test_components_work_in_another_pipeline():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DRUG", "pattern": "Lasix"}])
    for name in ("ingredients", "dosing", "record"):
        nlp.add_pipe(f"rxvigil_{name}")
    (medication,) = nlp("Lasix 20 mg. He walks daily.")._.record["medications"]
    assert (medication["ingredients"], medication["strength"]["values"], medication["dosages"]) == (
        ["furosemide"],
        [20],
        [],
    )


def test_a_reader_without_weights_says_where_to_get_them(blank):
    with pytest.raises(rxvigil.RxvigilError, match=r"source=rxvigil\.load"):
        blank("reader")("Aspirin")


@pytest.mark.parametrize("group", [",000", " 000"])
def test_a_number_too_long_to_be_a_dose_gives_none(group, nlp):
    (medication,) = nlp(f"aspirin 1{group * 120} mg")._.record["medications"]
    assert (medication["strength"], medication["dosages"]) == (None, [])


def test_a_note_copied_forward_has_the_same_record_from_the_cache(nlp, example_note):
    encoder = nlp.get_pipe("rxvigil_reader").model.get_ref("encoder").shims[0]
    encoder.encode.cache_clear()
    first = nlp(example_note)._.record
    assert nlp(example_note)._.record == first
    assert encoder.encode.cache_info().hits == encoder.encode.cache_info().misses > 0


def test_a_reader_that_was_taught_no_status_gives_none(nlp, monkeypatch):
    monkeypatch.setitem(nlp.get_pipe("rxvigil_reader").model.get_ref("attributes").attrs, "knows_statuses", False)
    (medication,) = nlp("She is on aspirin.")._.record["medications"]
    assert (medication["status"], medication["action"]) == (None, None)


def test_a_form_beside_a_drug_is_read_by_its_answers(nlp):
    findings = nlp("On capecitabine.\nFever: no\nRash: yes")._.record["findings"]
    assert [(finding["text"], finding["negated"]) for finding in findings] == [("Fever", True), ("Rash", False)]
