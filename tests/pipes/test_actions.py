import pytest

# The reader is taken to have called every drug active, with no action.
CASES = {
    "verb first": ("Decrease the dose of Lantus.", [("active", "decrease")]),
    "verb last": ("Plavix has been put on hold.", [("past", "hold")]),
    "after the dosing": ("Lasix 20 mg daily was discontinued.", [("past", "stop")]),
    "a list": ("She stopped taking her Paxil and Zocor.", [("past", "stop"), ("past", "stop")]),
    "each its own verb": ("Stop Paxil and start Zoloft.", [("past", "stop"), ("active", "start")]),
    "restart is not start": ("We will re-start Paxil.", [("active", "resume")]),
    "under allergies": ("ALLERGIES: Wool, Keflex, but takes Motrin.", [("allergy", None), ("active", None)]),
    "after the allergies": ("ALLERGIES: Wool. Lasix helps.", [("active", None)]),
    "a pause": ("Sutent was temporarily interrupted.", [("past", "hold")]),
    "a rechallenge": ("We rechallenged her with Taxol.", [("active", "resume")]),
    "a dose reduction": ("Taxol DR 25%.", [("active", "decrease")]),
    "denied": ("Do not stop Plavix.", [("active", None)]),
    "conditional": ("If it recurs we will increase Lasix.", [("active", None)]),
    "two verbs": ("He started Paxil, which was stopped.", [("active", None)]),
    "the drug is the subject": ("Lasix increased her urine output.", [("active", None)]),
    "another sentence": ("The pain increased. Lasix helps.", [("active", None)]),
}


@pytest.fixture(scope="module")
def later(blank):
    return blank("dosing", "actions")


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=list(CASES))
def test_plain_verbs(text, expected, rules, later):
    doc = rules(text)
    doc.ents = [span for span in doc.spans["terms"] if span.label_ == "DRUG"]
    for span in doc.ents:
        span._.status = "active"
    assert [(span._.status, span._.action) for span in later(doc).ents] == expected


@pytest.mark.parametrize(("verb", "guess", "kept"), [("Reduce", None, False), ("Start", "decrease", True)])
def test_the_final_action_decides_whether_a_reason_is_an_indication(verb, guess, kept, rules, later):
    doc = rules(f"{verb} Neurontin for neuropathy.")
    doc.ents = list(doc.spans["terms"])
    doc.ents[0]._.status, doc.ents[0]._.action = "active", guess
    assert bool(later(doc).ents[0]._.dosing["indication"]) is kept


# The text, the reader's status and action for its last drug, and what they become.
CORRECTIONS = {
    "no allergy": ("No known allergy to Keflex.", "active", "not_taken"),
    "in a list": ("Denies allergies to eggs, contrast dye or Keflex.", "allergy", "not_taken"),
    "the name first": ("No Keflex or shellfish allergy.", "allergy", "not_taken"),
    "answered": ("Keflex allergy: none", "allergy", "not_taken"),
    "an exception": ("No allergies except Keflex.", "active", "allergy"),
    "a real allergy": ("No fever, allergic to Keflex.", "allergy", "allergy"),
    "after a denial": ("No allergy to eggs, Keflex 500 mg QID.", "active", "active"),
    "another clause": ("No allergies but takes Keflex.", "active", "active"),
    "cleared": ("The rash is from Bactrim rather than her Lasix.", "not_taken", "active"),
    "unrelated": ("The rash is unrelated to Lasix.", "not_taken", "active"),
    "passed over": ("Use Bumex rather than Lasix.", "not_taken", "not_taken"),
    "a cycle": ("Sutent 50 mg daily, 4 weeks on, 2 weeks off", "past", "active"),
    "a finished cycle": ("Completed Sutent 50 mg daily, 4 weeks on, 2 weeks off", "past", "past"),
    "its own line": ("Refuses Zocor\nLasix 20 mg daily", "past", "active"),
    "an empty heading above": ("Stopped meds:\nCurrent meds:\n- Lasix 20 mg daily", "active stop", "active"),
    "a heading of stops": ("No longer taking:\nZocor 5 mg daily\nLasix 20 mg daily", "past", "past"),
    "a wrapped line": ("She came off Zocor and\nLasix 20 mg daily.", "past", "past"),
    "begun": ("Consented to Taxol. Cycle 1 given today.", "planned", "active"),
    "not begun": ("Consented to Taxol. First dose next week.", "planned", "planned"),
    "a swap": ("We will replace it with Bumex.", "planned", "planned start"),
    "a possible swap": ("We could replace it with Bumex.", "planned", "planned"),
}


@pytest.mark.parametrize(("text", "guess", "expected"), CORRECTIONS.values(), ids=list(CORRECTIONS))
def test_wordings_that_mislead_the_reader(text, guess, expected, rules, later):
    doc = rules(text)
    doc.ents = [span for span in doc.spans["terms"] if span.label_ == "DRUG"]
    doc.ents[-1]._.status, doc.ents[-1]._.action = [*guess.split(), None][:2]
    drug = later(doc).ents[-1]
    assert " ".join(filter(None, (drug._.status, drug._.action))) == expected


REASONS = {
    "Ultram for the headache gave him hives": "headache",
    "Zofran for nausea prophylaxis": "nausea prophylaxis",
    "Zofran for grade 2 nausea": "grade 2 nausea",
    "Hold Taxol for grade 2 nausea": None,
    "Reduce Taxol for nausea": None,
    "Zofran for travel": None,
}


@pytest.mark.parametrize(("text", "expected"), REASONS.items(), ids=list(REASONS))
def test_an_indication_and_its_evidence_end_with_the_condition(text, expected, rules, later):
    doc = rules(text)
    doc.ents = list(doc.spans["terms"])
    doc.ents[0]._.status = "active"
    dosing = later(doc).ents[0]._.dosing
    assert (dosing["indication"] or {}).get("text") == expected
    assert [text[start:end] for start, end in dosing["dosing_evidence"]] == ([expected] if expected else [])


MISTAKEN_ALLERGIES = {
    "a relative's": ("Her mother is allergic to sulfa.", "not_taken"),
    "a denied effect": ("Denies nausea from metformin.", "active"),
    "a drug in use": ("He takes metformin.", "active"),
    "told by a relative": ("Mother says he is allergic to sulfa.", "allergy"),
    "a reaction": ("He gets hives when he takes sulfa.", "allergy"),
    "the rest of a list": ("Also sulfa.", "allergy"),
}


@pytest.mark.parametrize(("text", "status"), MISTAKEN_ALLERGIES.values(), ids=list(MISTAKEN_ALLERGIES))
def test_the_readers_allergy_stands_only_for_the_patients_own(text, status, rules, blank):
    doc = rules(text)
    doc.ents = [drug] = [span for span in doc.spans["terms"] if span.label_ == "DRUG"]
    drug._.status = "allergy"
    assert blank("dosing", "actions")(doc).ents[-1]._.status == status
