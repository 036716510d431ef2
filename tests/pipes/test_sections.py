import pickle
from itertools import pairwise

import pytest
import spacy
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from rxvigil.errors import RxvigilError

OWN_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "rxvigil.Tokenizer.v1"}}}
MEDS, ALLERGIES, FAMILY, LABS = "medications", "allergies", "family_history", "labs_and_studies"
PAST, PLAN, EXAM, ROS = "past_medical_history", "observation_and_plan", "physical_exam", "review_of_systems"

# Each row: the note, then its headings with their categories.
CASES = {
    "empty": ("", {}),
    "no-headings": ("Her medications were reviewed at 10:30.", {}),
    "medspacy-pattern": ("Pertinent Results: Na 133", {"Pertinent Results:": LABS}),
    "medspacy-second-name": ("ALLERGIC REACTIONS: none", {"ALLERGIC REACTIONS:": ALLERGIES}),
    "glued-to-a-stop": ("Sleeps badly.MEDICATIONS: zolpidem", {"MEDICATIONS:": MEDS}),
    "after-a-value": ("ALLERGIES: LATEX MEDICATIONS: none", {"ALLERGIES:": ALLERGIES, "MEDICATIONS:": MEDS}),
    "lost-line-break": (
        "Allergies: none Family History: gout",
        {"Allergies:": ALLERGIES, "Family History:": FAMILY},
    ),
    "lower-case": ("pmh: gout\nmeds: none", {"pmh:": PAST, "meds:": MEDS}),
    "qualified": ("Meds at the time of transfer: none", {"Meds at the time of transfer:": MEDS}),
    "kind-of-list": ("CARDIAC MEDICATIONS: digoxin", {"CARDIAC MEDICATIONS:": MEDS}),
    "kind-of-history": ("MILITARY HISTORY: navy", {"MILITARY HISTORY:": "other"}),
    "remark": ("Prescriptions (2): see below", {"Prescriptions (2):": MEDS}),
    "ampersand": ("Assessment & Plan: rest", {"Assessment & Plan:": PLAN}),
    "alone-on-a-line": ("Home Meds\r\nsenna\r\nLABS\r\nK 4.1", {"Home Meds": MEDS, "LABS": LABS}),
    "markdown": ("## Allergies\nlatex\n**Plan**\nrest", {"Allergies": ALLERGIES, "Plan": PLAN}),
    "dash": ("Allergies - latex", {"Allergies -": ALLERGIES}),
    "no-colon": ("FAMILY HISTORY Both parents are well.", {"FAMILY HISTORY": FAMILY}),
    "wrapped-word": ("She brought all of her\nmedications.\nShe is well.", {}),
    "diagnosis-on-a-line": ("PMH:\nPE\nALL\nGERD", {"PMH:": PAST}),
    "empty-section": (
        "Labs:\nAllergies:\nPlan:\nrest",
        {"Labs:": LABS, "Allergies:": ALLERGIES, "Plan:": PLAN},
    ),
    "unknown": ("MEDS: senna.\nPETS AT HOME: two cats", {"MEDS:": MEDS, "PETS AT HOME:": "other"}),
    "unknown-alone": (
        "MEDS\nsenna\n\nTRAVEL PLANS AHEAD\nA cruise.",
        {"MEDS": MEDS, "TRAVEL PLANS AHEAD": "other"},
    ),
    "relatives": ("FHx:\nMother: gout\nPATERNAL UNCLE: stroke", {"FHx:": FAMILY}),
    "body-systems": ("EXAM:\nVITAL SIGNS: stable\nHEENT: clear\nNeuro: intact", {"EXAM:": EXAM}),
    "immune-system": ("ROS: GI: well. ALLERGIC/IMMUNOLOGIC: hay fever.", {"ROS:": ROS}),
    "allergies-after-systems": ("ROS: well.\nALLERGY: latex", {"ROS:": ROS, "ALLERGY:": ALLERGIES}),
    "sig": ("Rx: senna\nSIG: at night\nREFILLS: 2\nIndication: constipation", {"Rx:": MEDS}),
    "allergens": ("ALLERGIES:\nIODINE: faints\nCEFAZOLIN: hives", {"ALLERGIES:": ALLERGIES}),
    "drugs": ("MEDS:\nsenna\nDIGOXIN: 125 mcg daily", {"MEDS:": MEDS}),
    "results": ("LABS: drawn today.\nCBC: WBC 4.2\nTSH: normal", {"LABS:": LABS}),
    "form-fields": ("ROS:\nItch: no\nHICCUPS: YES", {"ROS:": ROS}),
    "problems": ("PLAN:\n1. GOUT: rest\n2. Medications: no change\n- FALLS: cane", {"PLAN:": PLAN}),
    "thai": ("แพ้ยา: penicillin", {"แพ้ยา:": ALLERGIES}),
}


def build(config):
    nlp = spacy.blank("en", config=config)
    nlp.add_pipe("rxvigil_sections")
    return nlp


@pytest.fixture(scope="module", params=[OWN_TOKENIZER, {}], ids=["own-tokenizer", "stock-tokenizer"])
def nlp(request):
    return build(request.param)


def headings(doc):
    return [(span.text, span.label_) for span in doc.spans["headings"]]


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=list(CASES))
def test_headings(nlp, text, expected):
    assert headings(nlp(text)) == list(expected.items())


def test_heading_glued_to_a_word():
    assert headings(build(OWN_TOKENIZER)("has a wheezeALLERGIES: none")) == [("ALLERGIES:", ALLERGIES)]


def test_a_section_runs_to_the_next_heading_and_survives_docbin(nlp):
    stored = DocBin(docs=[nlp("Seen today.\nAllergies:\nMeds:\nsenna")]).to_bytes()
    [doc] = DocBin().from_bytes(stored).get_docs(nlp.vocab)
    assert [span.text for span in doc.spans["sections"]] == ["Allergies:\n", "Meds:\nsenna"]


def test_added_headings_are_saved_and_loading_replaces_them(tmp_path):
    nlp = build({})
    pipe = nlp.get_pipe("rxvigil_sections")
    built_in = pipe.to_bytes()
    pipe.add_headings(MEDS, ["Pill box", "Findings"])
    nlp.to_disk(tmp_path)
    text = "PILL BOX: senna\nFindings: none"
    for copy in (pipe, spacy.load(tmp_path).get_pipe("rxvigil_sections"), pickle.loads(pickle.dumps(pipe))):
        assert headings(copy(nlp.make_doc(text))) == [("PILL BOX:", MEDS), ("Findings:", MEDS)]
    pipe.from_bytes(built_in)
    assert headings(nlp(text)) == [("PILL BOX:", "other"), ("Findings:", LABS)]


@pytest.mark.parametrize("phrases", ["Pill box", [], ["::"]], ids=["string", "none", "no-letters"])
def test_unusable_headings_are_refused(nlp, phrases):
    with pytest.raises(RxvigilError):
        nlp.get_pipe("rxvigil_sections").add_headings(MEDS, phrases)


def test_unusable_rules_are_refused(nlp):
    with pytest.raises(RxvigilError, match="get_rules"):
        nlp.get_pipe("rxvigil_sections").set_rules({"headings": {}})


PIECES = ["MEDS", "Plan", "allergies", "XYZZY", "COPD", "and", "İ", "🙂", "ยา", "1.", *":: \n\r\t.,-/(*'"]


@seed(7)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_sections_tile_the_note_from_the_first_heading(nlp, text):
    doc = nlp(text)
    sections = list(doc.spans["sections"])
    for section, heading in zip(sections, doc.spans["headings"], strict=True):
        assert section.start == heading.start < heading.end <= section.end
        assert section.label_ == heading.label_
    assert all(first.end == second.start for first, second in pairwise(sections))
    assert not sections or sections[-1].end == len(doc)
