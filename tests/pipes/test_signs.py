import pytest

from rxvigil.pipes.reader.signs import is_supported

# The name is between bars. Then: whether it stands among drugs, and whether it is taken for one.
CASES = {
    "a dose": ("|zorblex| 5 mg", False, True),
    "a schedule": ("|Zorblex| b.i.d.", False, True),
    "a stem": ("and |zorblemab|", False, True),
    "prescribed": ("She takes |zorblex|.", False, True),
    "a brand after a verb": ("Rash from |Zorblex|.", False, True),
    "a plain word after that verb": ("Fluid from |peritoneum|.", False, False),
    "an item of a list of drugs": ("Lasix, |zorblex|.", True, True),
    "an item of another list": ("Gauze, |zorblex|.", False, False),
    "a device": ("Closed with |Monocryl|.", False, False),
    "a dosing word": ("Lasix, |tabs| 20 mg", True, False),
}


@pytest.mark.parametrize(("marked", "among_drugs", "expected"), CASES.values(), ids=list(CASES))
def test_second_signs(marked, among_drugs, expected):
    before, name, after = marked.split("|")
    assert is_supported(before + name + after, len(before), len(before + name), among_drugs=among_drugs) is expected
