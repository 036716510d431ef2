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
