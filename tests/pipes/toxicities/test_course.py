import pytest

from rxvigil.record import empty_course

# Every drug is taken to be linked to every finding; the first event is checked.
COURSES = {
    "stated": ("[Rash] due to {Bactrim}.", {"certainty": "stated"}),
    "implied by an action": ("Held {Xeloda|past hold} for [diarrhea].", {"certainty": "stated", "action": "hold"}),
    "an allergy": ("{Penicillin|allergy}: [hives].", {"certainty": "stated"}),
    "hedged between": ("[Rash], probably due to {Bactrim}.", {"certainty": "suspected"}),
    "hedged before": ("I think the [rash] is from {Bactrim}.", {"certainty": "suspected"}),
    "hedged after": ("[Rash] on {Bactrim}. The drug is the likely cause.", {"certainty": "suspected"}),
    "only told in order": ("On {Bactrim} she has a [rash].", {"certainty": None, "action": None, "onset": None}),
    "a start is no response": ("Started {Bactrim|active start} and has a [rash].", {"action": None}),
    "an unnamed drug": ("[Cough] from {lisinopril}. It was discontinued.", {"action": "stop"}),
    "a dose": ("[Edema] from {amlodipine}, so the dose was halved.", {"action": "decrease"}),
    "a possible action": ("[Cough] from {lisinopril}. If it is stopped we will try another.", {"action": None}),
    "another paragraph": ("[Cough] from {lisinopril}.\n\nTreatment was stopped.", {"action": None}),
    "better off it": (
        "The [rash] cleared after stopping {Bactrim}.",
        {"outcome": "resolved", "dechallenge": True, "rechallenge": None},
    ),
    "better with treatment": (
        "[Nausea] from {Xeloda} improved with ginger.",
        {"outcome": "improving", "dechallenge": None},
    ),
    "better before the stop": ("[Rash] from {Bactrim} resolved before it was stopped.", {"dechallenge": None}),
    "no better off it": (
        "[Tremor] has persisted despite stopping {lithium}.",
        {"outcome": "ongoing", "dechallenge": False},
    ),
    "back on restarting": ("{Lipitor} was restarted and the [myalgia] came back.", {"rechallenge": True}),
    "not back": ("[Hepatitis] from {Opdivo}. It was resumed without recurrence.", {"rechallenge": False}),
    "restarted, no more said": ("[Hepatitis] from {Opdivo}. It was resumed.", {"rechallenge": None}),
    "grade 5": ("Grade 5 [pneumonitis] from {bleomycin}.", {"outcome": "fatal"}),
    "admitted for it": ("Admitted with [colitis] from {Yervoy}.", {"admission": True}),
    "admitted after it": ("[Colitis] from {Yervoy}. He was hospitalized for five days.", {"admission": True}),
    "not admitted": ("[Colitis] from {Yervoy} did not require admission.", {"admission": False}),
    "already in hospital": ("Admitted for surgery and developed a [rash] from {Ancef}.", {"admission": None}),
    "a confession": ("[Nausea] from {Xeloda}. She admitted to missing doses.", {"admission": None}),
}
ONSETS = {
    "a later finding's": ("[Rash] from {Xeloda}, and [nausea] since day 4.", None),
    "a list's": ("[Rash] and mild [nausea] since day 4 of {Xeloda}.", ("since day 4", None, 4, None)),
    "day and cycle": ("[Angina] on day 3 of cycle 2 of {Xeloda}.", ("on day 3 of cycle 2", 2, 3, None)),
    "short": ("[Fever] on C1D8 of {Gemzar}.", ("on C1D8", 1, 8, None)),
    "an interval": ("Two weeks after starting {Altace}, [cough].", ("Two weeks after starting", None, None, (2, "wk"))),
    "years": ("[Fracture] 2 years into {Fosamax}.", ("2 years into", None, None, (24, "mo"))),
    "a dose": ("[Hives] with the third dose of {Taxol}.", ("with the third dose", None, None, (3, "dose"))),
    "a range": ("[Rash] 2-3 days after {Bactrim}.", ("2-3 days after", None, None, None)),
    "the next sentence": ("[Rash] from {Bactrim}. It began on day 9.", ("on day 9", None, 9, None)),
    "the day of the visit": ("C4D1 {FOLFOX}, [neuropathy].", None),
    "the time of the stop": ("{Avastin} was stopped after 6 cycles for [proteinuria].", None),
    "the time of recovery": ("[Rash] from {Bactrim} resolved three days after stopping.", None),
    "a duration": ("[Nausea] for two days after {cisplatin}.", None),
}
STOPS = {
    "progression": ("{Tarceva|past stop} was stopped for [disease progression].", [True], 0),
    "no help": ("{Zoloft|past} did not help her [depression].", [True], 0),
    "a list": ("He failed {Prozac|past} and {Zoloft|past}.", [True, True], 0),
    "a switch": ("{Arava|past stop} was changed to {Humira|active start} for lack of efficacy.", [True, False], 0),
    "the sentence before": ("CT shows progression. We will stop {FOLFIRI|past stop}.", [True], 0),
    "harm as well": ("{Lipitor|past stop} was stopped for [myalgia] and lack of efficacy.", [True], 1),
    "a harm that progressed": ("{Taxol|past stop} was stopped for progression of [neuropathy].", [False], 1),
    "denied": ("There is no progression. We will stop {Opdivo|past stop}.", [False], 0),
    "another drug's failure": ("{Taxol|past} was completed, and {Zofran} is not helping.", [False, False], 0),
    "still taken": ("{Zoloft} is not helping.", [False], 0),
}


@pytest.fixture(scope="module")
def read(blank, marked):
    nlp = blank("sentences", "grades", "course", "record")

    def record(text, pairs=None):
        def link(doc):
            drugs, findings = ([span.start for span in doc.ents if span.label_ == kind] for kind in ("DRUG", "FINDING"))
            chosen = [(drugs[d], findings[f]) for d, f in pairs] if pairs else [(d, f) for d in drugs for f in findings]
            doc._.events = [{"drug": drug, "finding": finding, "score": 1.0, "cue": None} for drug, finding in chosen]

        return marked(nlp, text, link)._.record

    return record


@pytest.mark.parametrize(("text", "expected"), COURSES.values(), ids=list(COURSES))
def test_course(text, expected, read):
    event = read(text)["adverse_events"][0]
    assert {field: event[field] for field in expected} == expected
    assert set(empty_course()) <= set(event)


@pytest.mark.parametrize(("text", "expected"), ONSETS.values(), ids=list(ONSETS))
def test_onset(text, expected, read):
    onset = read(text)["adverse_events"][0]["onset"]
    after = onset and onset["after"] and tuple(onset["after"].values())
    assert (onset and (onset["text"], onset["cycle"], onset["day"], after)) == expected


@pytest.mark.parametrize(("text", "failed", "events"), STOPS.values(), ids=list(STOPS))
def test_a_stop_for_lack_of_effect_is_no_event(text, failed, events, read):
    record = read(text)
    assert [drug["stop_reason"] for drug in record["medications"]] == ["lack_of_effect" if f else None for f in failed]
    assert len(record["adverse_events"]) == events


def test_events_keep_their_own_stories(read):
    text = "[Nausea] due to {Xeloda}, and [rash] possibly from {Bactrim}, which was stopped. He was admitted."
    events = read(text, pairs=[(0, 0), (1, 1)])["adverse_events"]
    assert [(e["certainty"], e["action"], e["admission"]) for e in events] == [
        ("stated", None, None),
        ("suspected", "stop", True),
    ]


def test_a_time_and_a_doubt_stay_with_their_own_finding(read):
    events = read("[Rash] since day 4 of {Xeloda}, and now [nausea].", pairs=[(0, 0), (0, 1)])["adverse_events"]
    assert [bool(event["onset"]) for event in events] == [True, False]
    events = read("New [rash]. Also [nausea], likely from {Xeloda}.", pairs=[(0, 0), (0, 1)])["adverse_events"]
    assert [event["certainty"] for event in events] == [None, "suspected"]


def test_a_later_mention_gives_the_action_and_each_answer_has_its_cue(read):
    text = "[Diarrhea] from {Xeloda} is worse. Labs are fine. Hold {Xeloda|past hold}."
    [event] = read(text, pairs=[(0, 0)])["adverse_events"]
    plain = "Diarrhea from Xeloda is worse. Labs are fine. Hold Xeloda."
    assert event["action"] == "hold"
    assert {name: plain[start:end] for name, (start, end) in event["cues"].items()} == {
        "certainty": "from",
        "action": "Xeloda",
        "outcome": "worse",
    }
