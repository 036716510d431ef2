import pytest

from rxvigil.pipes.reader.gate import stretches_to_read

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
    "a medication section": ("EXAM: Well.MEDICATIONS: Zorblex.", ["MEDICATIONS: Zorblex."]),
}


@pytest.mark.parametrize(("text", "read"), CASES.values(), ids=list(CASES))
def test_what_is_read(text, read, rules):
    doc = rules(text)
    assert [doc[start:end].text for start, end in stretches_to_read(doc)] == read


TOPICS = {
    "a rhythm in other words": ("The strip has no P waves now.", True),
    "skin care": ("She greases her soles at night.", True),
    "a normal examination": ("Heart has a regular rate and rhythm.", False),
    "vital signs": ("Pulse 72, weight 60 kg.", False),
}


@pytest.mark.parametrize(("text", "read"), TOPICS.values(), ids=list(TOPICS))
def test_a_topic_is_read_only_for_the_category_head(text, read, rules):
    assert not stretches_to_read(rules(text))
    assert bool(stretches_to_read(rules(text), topics=True)) == read
