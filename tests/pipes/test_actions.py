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
