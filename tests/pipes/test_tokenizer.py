import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxvigil.pipes.tokenizer import split

PIECES = [
    "1.",
    "2.",
    "3)",
    ".",
    " ",
    "  ",
    "\r\n",
    "\n",
    "\xa0",
    "mg",
    "0.5",
    "b.i.d.",
    "PLAN:",
    "Lasix",
    "ยา",
    "🙂",
]
NOTES = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))

CASES = {
    "dotted abbreviation": ("10 mg b.i.d.", "10|mg|b.i.d."),
    "unit on a number": ("25mg", "25|mg"),
    "numbered name": ("5-FU-induced", "5-FU|-|induced"),
    "short code": ("B12 and HbA1c", "B12|and|HbA1c"),
    "thousands and decimals": ("50,000 or .5 or 0.25", "50,000|or|.5|or|0.25"),
    "glued item": ("daily.4. Zocor", "daily|.|4.|Zocor"),
    "glued heading": ("cough.HISTORY:", "cough|.|HISTORY|:"),
    "heading with no stop": ("noneALLERGIES:", "none|ALLERGIES|:"),
    "lost line break": ("dailyLasix", "daily|Lasix"),
    "tall-man names": ("predniSONE hydrOXYzine NovoLog", "predniSONE|hydrOXYzine|NovoLog"),
    "item glued to a dose": ("MEDS:1. Qvar 40.2. Lasix", "MEDS|:|1.|Qvar|40|.|2.|Lasix"),
    "decimal before the real item": (
        "A:1. Potassium 3.2. Replete.2. Gout",
        "A|:|1.|Potassium|3.2|.|Replete|.|2.|Gout",
    ),
    "decimal outside a list": ("was 1.2. He left", "was|1.2|.|He|left"),
    "decimal in a list of lines": ("1. Coumadin 7.2. Recheck", "1.|Coumadin|7.2|.|Recheck"),
    "line ends": ("a\r\nb", "a|\r\n|b"),
}


@pytest.mark.parametrize(("text", "tokens"), CASES.values(), ids=list(CASES))
def test_tokens(text, tokens):
    assert split(text)[0] == tokens.split("|")


@given(NOTES)
def test_nothing_is_lost_and_no_token_is_empty(text):
    words, spaces = split(text)
    assert "".join(word + " " * space for word, space in zip(words, spaces, strict=True)) == text
    assert all(words)
