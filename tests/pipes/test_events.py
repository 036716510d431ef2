import pytest
import spacy

from rxvigil.pipes.events.component import EventFinder

# The reader's probability for every pair, and the events that the wording then leaves.
CASES = {
    "a cause lifts a weak link": (
        "Cough, most likely due to her lisinopril.",
        0.3,
        [("lisinopril", "Cough")],
    ),
    "after the dosing": (
        "Zocor 20 mg daily was stopped because of severe myalgia.",
        0.3,
        [("Zocor", "myalgia")],
    ),
    "a list of effects": (
        "Codeine causes nausea and rash.",
        0.3,
        [("Codeine", "nausea"), ("Codeine", "rash")],
    ),
    "blamed by the patient": ("Cough, which she puts down to lisinopril.", 0.3, [("lisinopril", "Cough")]),
    "led to": ("Codeine led to nausea.", 0.3, [("Codeine", "nausea")]),
    "paused": ("Zocor was paused owing to myalgia.", 0.3, [("Zocor", "myalgia")]),
    "better on stopping": ("The cough settled once we stopped lisinopril.", 0.3, [("lisinopril", "cough")]),
    "stopped, and better": ("Zocor was held, with resolution of her myalgia.", 0.3, [("Zocor", "myalgia")]),
    "back on restarting": ("Myalgia came back after resuming Zocor.", 0.3, [("Zocor", "Myalgia")]),
    "restarted, and back": ("Zocor was resumed with return of myalgia.", 0.3, [("Zocor", "myalgia")]),
    "back on stopping": ("Gout came back after stopping allopurinol.", 0.3, []),
    "a remedy that works": ("Zofran relieved her nausea.", 0.9, []),
    "no wording": ("Cough and takes lisinopril.", 0.3, []),
    "not across sentences": ("He has a cough. From lisinopril we move on.", 0.3, []),
    "a treatment sinks a link": ("Gout, treated with colchicine.", 0.9, []),
    "a reason for as-needed use": ("Zofran 4 mg p.r.n. nausea.", 0.9, []),
    "the reader alone": ("On Zocor he had myalgia.", 0.95, [("Zocor", "myalgia")]),
    "a denied effect": ("No cough from lisinopril.", 0.95, []),
    "a drug named twice": ("Zocor was tried. On simvastatin he had myalgia.", 0.95, [("Zocor", "myalgia")]),
}


@pytest.fixture(scope="module")
def later(blank, tmp_path_factory):
    blank("ingredients", "dosing", "context", "events").to_disk(path := tmp_path_factory.mktemp("events"))
    return spacy.load(path)


@pytest.mark.parametrize(("text", "probability", "events"), CASES.values(), ids=list(CASES))
def test_wording_moves_the_readers_score(text, probability, events, rules, later):
    doc = rules(text)
    doc.ents = list(doc.spans["terms"])
    drugs, findings = ([span.start for span in doc.ents if span.label_ == label] for label in ("DRUG", "FINDING"))
    doc._.links = [[drug, finding, probability] for drug in drugs for finding in findings]
    assert doc._.links
    assert [(doc[event["drug"]].text, doc[event["finding"]].text) for event in later(doc)._.events] == events


def scored(rules, text, probability, weights):
    doc = rules(text)
    doc.ents = list(doc.spans["terms"])
    drug, finding = (next(span.start for span in doc.ents if span.label_ == label) for label in ("DRUG", "FINDING"))
    doc._.links = [[drug, finding, probability]]
    (event,) = EventFinder(threshold=0, weights=weights)(doc)._.events
    return event["score"]


def test_a_known_effect_outweighs_a_known_indication(rules):
    weights = {"link": 1, "pair_blamed": 1, "pair_beside": -1}
    assert scored(rules, "lisinopril, cough", 0.5, weights) > 0.5
    assert scored(rules, "lisinopril, hypertension", 0.5, weights) < 0.4


def test_a_pair_that_the_corpus_lacks_keeps_the_readers_score(rules):
    assert scored(rules, "lisinopril, otosclerosis", 0.7, {"link": 1, "pair_blamed": 1, "pair_beside": -1}) == 0.7


@pytest.mark.parametrize(("scores", "events"), [(None, 1), ({"linked": 0.0}, 0)], ids=["never asked", "refused"])
def test_a_wording_alone_links_a_finding_that_the_reader_did_not_see(scores, events, rules):
    doc = rules("Neutropenia because of the docetaxel.")
    doc.ents = list(doc.spans["terms"])
    doc.ents[0]._.scores, doc._.links = scores, []
    assert len(EventFinder(threshold=0.75)(doc)._.events) == events
