import pytest

from rxvigil.exports.summaries import Summary

XELODA = {"text": "Xeloda", "ingredients": ["capecitabine"]}


def summarise(*entries):
    summary = Summary()
    for entry in entries:
        summary.add(entry)
    return list(summary.patient_rows()), list(summary.rate_rows())


def pick(row, names):
    return tuple(row[name] for name in names.split())


@pytest.fixture
def diarrhea(entry):
    def make(text, grade=None, status="active", flags=(), **fields):
        finding = {"text": "diarrhea", "term": "diarrhea", "grade": grade, **dict.fromkeys(flags, True)}
        return entry(text, [{**XELODA, "status": status}], [finding], [(0, 0)], **fields)

    return make


@pytest.mark.parametrize("has_notes", [True, False])
def test_a_copied_event_counts_once_and_keeps_its_first_date(diarrhea, has_notes):
    entries = [
        diarrhea("Cycle 4. Xeloda held for G3 diarrhea.", 3, id="d", patient=7, date="2024-04-01"),
        diarrhea("Mild diarrhea on Xeloda, G1.", 1, id="a", patient="7", date="2024-01-05"),
        diarrhea("Xeloda held for G3 diarrhea.", 3, id="b", patient=7, date="2024-02-01"),
        diarrhea("Xeloda held for G3 diarrhea.", 3, id="e", patient=8, date="2024-02-01"),
    ]
    (first, second), [rate] = summarise(*(entry if has_notes else entry._replace(text=None) for entry in entries))
    assert pick(first, "patient drug term worst_grade events notes note_id") == (
        "7",
        "capecitabine",
        "diarrhea",
        3,
        2,
        3,
        "b",
    )
    assert pick(first, "first_date worst_date last_date") == ("2024-01-05", "2024-02-01", "2024-02-01")
    assert pick(second, "patient events") == ("8", 1)
    assert pick(rate, "affected exposed grade_3_or_more") == (2, 2, 2)


def test_only_patients_who_took_the_drug_are_exposed_and_only_their_own_events_count(entry, diarrhea):
    text = "Xeloda, diarrhea"
    unexposed = [entry(text, [{**XELODA, "status": s}], patient=s) for s in ("planned", "not_taken", "allergy")]
    unaffected = [diarrhea(text, flags=[flag], patient=flag) for flag in ("negated", "hypothetical", "family")]
    affected = [diarrhea(text, status=status, patient=status) for status in ("past", "allergy")]
    _, [rate] = summarise(*unexposed, *unaffected, *affected, diarrhea(text, status="not_taken", patient="other"))
    assert pick(rate, "affected exposed percent") == (2, 5, 40)


def test_an_event_of_a_drug_to_be_avoided_counts_if_the_note_says_that_it_was_taken(entry):
    drugs = [{**XELODA, "status": "past"}, {**XELODA, "status": "not_taken", "at": 12}]
    [row], _ = summarise(entry("Had Xeloda. No more Xeloda, given the rash.", drugs, ["rash"], [(1, 0)]))
    assert pick(row, "drug term") == ("capecitabine", "rash")


def test_a_regimen_counts_for_each_ingredient_and_says_so(entry):
    folfox = {"text": "FOLFOX", "ingredients": ["fluorouracil", "oxaliplatin"]}
    alone = {"text": "Eloxatin", "ingredients": ["oxaliplatin"]}
    _, rates = summarise(
        entry("FOLFOX: Tingling", [folfox], ["Tingling"], [(0, 0)], patient=1),
        entry("Eloxatin: tingling", [alone], ["tingling"], [(0, 0)], patient=2),
        entry("FOLFOX", [folfox], patient=3),
    )
    assert [pick(rate, "drug affected exposed combination_only") for rate in rates] == [
        ("fluorouracil", 1, 2, 1),
        ("oxaliplatin", 2, 3, 1),
    ]


def test_notes_without_a_patient_are_not_merged(diarrhea):
    rows, [rate] = summarise(*[diarrhea("Xeloda diarrhea", id="stdin")] * 2)
    assert (len(rows), rate["affected"]) == (2, 2)


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["12/25/2023", "01/02/2024"], "2023-12-25"),
        (["25/02/2024", "01/02/2024"], "2024-02-01"),
        (["2024-03-25", "NA"], "2024-03-25"),
        (["2024-03-25", "01/02/2024"], None),
    ],
)
def test_dates_are_ordered_as_dates_or_left_out(diarrhea, dates, first):
    [row], _ = summarise(*(diarrhea(f"Xeloda diarrhea {n}", patient=1, date=date) for n, date in enumerate(dates)))
    assert row["first_date"] == first
