import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxvigil.exports.evidence import GAP, evidence
from rxvigil.exports.wording import dosing_text, number_text

DAILY = {"frequency": 1, "period": 1, "period_unit": "d"}


def dose(value, unit, most=None):
    return {"value": value, "unit": unit, "max": most}


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({}, ""),
        ({"strength": {"values": [5, 325], "unit": "mg"}, "form": "tablet", "route": "oral"}, "5/325 mg tablet, oral"),
        ({"strength": {"values": [5, 10]}}, "5/10 (no unit)"),
        ({"strength": {"values": [100], "unit": "U", "per": {"value": 1, "unit": "mL"}}}, "100 units/mL"),
        (
            {
                "dosages": [
                    {
                        **DAILY,
                        "dose": dose(1, "puff", 2),
                        "period": 4,
                        "period_max": 6,
                        "period_unit": "h",
                        "as_needed": True,
                    }
                ],
                "ceiling": {"value": 8, "unit": "puff", "per": {"value": 24, "unit": "h"}},
            },
            "1 to 2 puffs every 4 to 6 hours as needed; at most 8 puffs/24 hours",
        ),
        (
            {"dosages": [{**DAILY, "dose": dose(2, None), "frequency": 3, "when": ["PC"]}]},
            "2 (no unit) 3 times a day after meals",
        ),
        (
            {
                "dosages": [
                    {**DAILY, "dose": dose(40, "mg"), "duration": {"value": 1, "unit": "wk"}},
                    {"sequence": 2, "dose": dose(10, "mg"), "when": ["MORN"]},
                    {"sequence": 2, "dose": dose(5, "mg"), "when": ["HS"]},
                ]
            },
            "40 mg once a day for 1 week, then 10 mg in the morning and 5 mg at bedtime",
        ),
        ({"dosages": [{"dose": dose(n, "mg"), "alternating": True} for n in (5, 2.5)]}, "5 mg alternating with 2.5 mg"),
        (
            {"dosages": [{"auc": 5, "cycle_days": [1, 2, 3, 8], "cycle_length": {"value": 21, "unit": "d"}}]},
            "AUC 5 on days 1 to 3 and 8 of a cycle of 21 days",
        ),
        ({"unread_dosing": [{"text": "sliding\nscale", "start": 0, "end": 1}]}, "not read: sliding scale"),
    ],
)
def test_dosing_in_words(entry, fields, text):
    assert dosing_text(entry("drug", [{"text": "drug", **fields}]).record["medications"][0]) == text


@pytest.mark.parametrize(
    ("value", "text"), [(5.0, "5"), (0.00005, "0.00005"), (1.2e12, "1200000000000"), (0.1 * 3, "0.3")]
)
def test_numbers_have_no_exponent_or_trailing_zero(value, text):
    assert number_text(value) == text


@pytest.mark.parametrize(
    ("between", "quoted"),
    [
        (" ", "On Xeloda. Has a rash."),
        (" Slept well. ", "On Xeloda. … Has a rash."),
        ("\r\n", "On Xeloda. Has a rash."),
    ],
)
def test_an_event_is_borne_out_by_both_sentences_even_where_the_record_has_none(entry, between, quoted):
    record, text = entry(f"Seen today. On Xeloda.{between}Has a rash. Back soon.", ["Xeloda"], ["rash"])
    assert evidence(text, *record["findings"], *record["medications"]) == quoted


@given(words=st.lists(st.text("abก1", min_size=1, max_size=5), min_size=1, max_size=30), data=st.data())
def test_a_long_sentence_is_cut_between_words_around_its_mentions(words, data):
    text, mentions = " ".join(words), []
    for at in data.draw(st.sets(st.integers(0, len(words) - 1), min_size=1, max_size=2)):
        start = sum(len(word) + 1 for word in words[:at])
        mentions.append({"text": words[at], "start": start, "end": start + len(words[at]), "sentence": [0, len(text)]})
    quoted = evidence(text, *mentions, reach=8)
    assert all(f" {piece.strip()} " in f" {text} " for piece in quoted.split(GAP) if piece.strip())
    assert all(mention["text"] in quoted.split() for mention in mentions)
    assert (GAP in quoted) == (quoted != text)
    assert len(quoted) <= 26 * len(mentions)
