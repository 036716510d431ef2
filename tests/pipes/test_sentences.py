import pytest

LONG = "She has been feeling rather better over the last few weeks and she denies"
CASES = {
    "full stops": "He is well. |She is not.|They left.",
    "lower-case notes": "no fever today. |cough is worse",
    "titles": "Seen by Dr. Lane and Mrs. Ito today.",
    "dotted dosing": "Lasix 20 mg p.o. q.6h. p.r.n. edema. |Return soon.",
    "dosing then a sentence": "Lasix 20 mg b.i.d. |She agrees.",
    "a route before a name": "She is on p.o. Lasix, now changed to i.v. |She agrees.",
    "all capitals": "LASIX 20 MG P.O. DAILY. |SHE AGREES.",
    "no-break spaces": "On\xa0p.o.\xa0Lasix.\xa0|She agrees.",
    "dosing then capitals": "Lasix 20 mg p.o. BID",
    "glued list": "MEDS:|1. Aspirin daily.|2. Zocor 20 mg.|3. Fish oil.",
    "inline list": "Meds: |1. Aspirin 81 mg |2. Zocor",
    "glued heading": "She has a cough.|PAST MEDICAL HISTORY: None.",
    "bullets": "Plan\n|- stop aspirin\n|* start Zocor |• rest",
    "short lines": "no fever\r\n|cough present\r\n|Rash: no",
    "wrapped line": f"{LONG} chest\npain or fever.",
    "wrapped after a preposition": "He was started on\nLipitor.",
    "wrapped before a dose": f"{LONG} Lipitor\n20 mg daily.",
    "blank line": f"{LONG} nausea\n\n|vomiting is new",
    "decimal": "Potassium is 3.4 today.",
}


@pytest.fixture(scope="module")
def splitter(blank):
    return blank("sentences")


@pytest.mark.parametrize("marked", CASES.values(), ids=list(CASES))
def test_sentences(marked, splitter):
    assert [sentence.text_with_ws for sentence in splitter(marked.replace("|", "")).sents] == marked.split("|")
