import pytest

from rxvigil.pipes.reader.gate import stretches_to_read
from rxvigil.pipes.reader.topics import Topics

CASES = {
    "nothing of drugs": ("The wound was closed. He left the room.", []),
    "a name and its neighbours": (
        "It rained. She itched. Keflex was to blame. It faded. She went home. All is well.",
        ["She itched. Keflex was to blame. It faded."],
    ),
    "neighbours stay in the section": (
        "He has gout.PLAN: Colchicine.SOCIAL HISTORY: Lives alone.",
        ["PLAN: Colchicine."],
    ),
    "an unlisted name with a dose": ("He walked. Zorblex 5 mg helps. He left.", ["Zorblex 5 mg helps."]),
    "an unlisted name with a drug's stem": ("He walked. Zorblemab helps. He left.", ["Zorblemab helps."]),
    "a neighbour that says nothing of the drug": (
        "The skin was prepped. Lidocaine was injected. A blade was used.",
        ["Lidocaine was injected."],
    ),
    "words that only look like signs": ("In April the tip was placed on the table. Pain started after that.", []),
    "a medication section": ("EXAM: Well.MEDICATIONS: Zorblex.", ["MEDICATIONS: Zorblex."]),
}


@pytest.mark.parametrize(("text", "read"), CASES.values(), ids=list(CASES))
def test_what_is_read(text, read, rules):
    doc = rules(text)
    assert [doc[start:end].text for start, end in stretches_to_read(doc)] == read


TOPICS = {
    "a rhythm in other words": ("The strip has no P waves now.", {"arrhythmia"}),
    "skin care": ("She greases her soles at night.", {"hfs_therapy"}),
    "another kind of valve": ("The shunt valve was reset.", set()),
    "a normal examination": ("Heart has a regular rate and rhythm.", set()),
}


@pytest.mark.parametrize(("text", "asked"), TOPICS.values(), ids=list(TOPICS))
def test_a_sentence_is_read_and_asked_about_for_its_topic(text, asked, rules):
    doc = rules(text)
    topics = Topics(doc, ["arrhythmia", "valvular", "hfs_therapy", "a_sites_own"])
    assert topics(0) == asked | {"a_sites_own"}
    assert bool(stretches_to_read(doc, topics.sentences)) == bool(asked)


def test_the_head_finds_a_wording_that_no_keyword_has(nlp):
    note = "The mitral orifice is narrowed to 1.1 cm2."
    (evidence,) = nlp(note)._.category_evidence
    assert (evidence["category"], note[slice(*evidence["cue"])]) == ("valvular", "mitral")
    assert evidence["score"] < 1
