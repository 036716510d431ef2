"""Symptoms written in Thai, as findings and as adverse events."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rxvigil.record import FLAGS
from rxvigil.terminology.thai_findings import AFTER, BEFORE, thai_findings, words_and_findings

FINDINGS = {
    "ปวดหลังจากฉีดยา": [("ปวด", "pain")],
    "ปวดหลังทานยา": [],
    "ปวดหลัง กินยาแล้ว": [("ปวดหลัง", "back pain")],
    "มีอาการไอแห้งและคลื่นไส้มาก": [("ไอแห้ง", "cough"), ("คลื่นไส้", "nausea")],
    "มีอาการบวมที่เท้าหลังเดินทาง": [("บวมที่เท้า", "edema limbs")],
    "ปากเเห้ง": [("ปากเเห้ง", "dry mouth")],
    "Sara 1 เม็ด เมื่อมีไข้": [("ไข้", "fever")],
    "ไม่มีแรง": [("ไม่มีแรง", None)],
    "ไม่มีไข้ ไม่ไอ แต่ปวดหัว": [("ไข้", "fever", "negated"), ("ไอ", "cough", "negated"), ("ปวดหัว", "headache")],
    "ไม่ได้กินข้าวเลยเวียนหัว": [("เวียนหัว", "dizziness")],
    "สงสัยปอดอักเสบ": [("ปอดอักเสบ", "lung infection", "uncertain")],
    "หากท้องเสียให้มาพบแพทย์": [("ท้องเสีย", "diarrhea", "hypothetical")],
    "เคยเป็นลมพิษ": [("ลมพิษ", "urticaria", "historical")],
    "มารดาเป็นโรคซึมเศร้า": [("โรคซึมเศร้า", "depression", "family")],
    "ซื้อยาแก้ไอ ยาลดไข้ และยากันชัก": [],
    "คนไข้กินไข่ ไอศกรีม และน้ำชา ก่อนเข้าไอซียู": [],
    "ไอวาบราดีน 5 มก. ดูดซึมได้ดี": [],
}
EVENTS = {
    "แพ้ยา amoxicillin มีผื่นขึ้น": [("amoxicillin", "ผื่นขึ้น")],
    "หยุด enalapril เนื่องจากไอ": [("enalapril", "ไอ")],
    "ท้องผูกจากมอร์ฟีน ให้ Senokot 2 เม็ด": [("มอร์ฟีน", "ท้องผูก")],
    "หยุด Norvasc แล้วขาบวมดีขึ้น": [("Norvasc", "ขาบวม")],
    "Plasil 1 เม็ด เวลาคลื่นไส้ งด tramadol เพราะง่วง": [("tramadol", "ง่วง")],
    "ได้ Rocephin แล้วไข้ลดลง": [],
    "ปวดหลังจากยกของ ได้ Brufen 1x3": [],
    "Atarax อาจทำให้ปากแห้ง": [],
    "กิน Lipitor แล้วไม่ปวดกล้ามเนื้อ": [],
}


@pytest.mark.parametrize(("text", "expected"), FINDINGS.items(), ids=list(FINDINGS))
def test_findings(text, expected, nlp):
    found = nlp(text)._.record["findings"]
    assert [(f["text"], f["term"], *(flag for flag in FLAGS if f[flag])) for f in found] == expected


@pytest.mark.parametrize(("text", "expected"), EVENTS.items(), ids=list(EVENTS))
def test_events(text, expected, nlp):
    record = nlp(text)._.record
    assert record["findings"]
    drugs, findings = ([mention["text"] for mention in record[kind]] for kind in ("medications", "findings"))
    assert [(drugs[e["medication"]], findings[e["finding"]]) for e in record["adverse_events"]] == expected


GRADES = {"ท้องเสีย grade 3": 3, "อาเจียนเกรด 2หลังให้ยา": 2, "คลื่นไส้ ระดับ 1": 1, "ปวดท้องระดับ 4": None}


@pytest.mark.parametrize(("text", "grade"), GRADES.items(), ids=list(GRADES))
def test_a_stated_grade_is_read_but_no_pain_score(text, grade, nlp):
    assert [finding["grade"] for finding in nlp(text)._.record["findings"]] == [grade]


def test_a_symptom_does_not_hide_the_name_that_it_touches(nlp):
    assert [m["text"] for m in nlp("ปวดหัวZorblex(5) 1x1")._.record["medications"]] == ["Zorblex"]


def test_every_name_is_found_whole(rules):
    doc = rules("\n".join(f"มี{name}แล้ว" for name in thai_findings()))
    found = [span.text for span in doc.spans["terms"] if span.label_ == "FINDING"]
    assert found == [name for name, english in thai_findings().items() if english]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*thai_findings(), *BEFORE, *AFTER, "ั", "เ"]), min_size=1, max_size=60).map("".join))
def test_dividing_a_run_loses_no_letter(run):
    words = words_and_findings(run)
    assert "".join(words) == run
    assert all(words)
