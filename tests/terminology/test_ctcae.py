import csv
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxvigil.terminology.ctcae import LITERAL, OPEN, Ctcae, builtin_ctcae

RULES = builtin_ctcae()
CTCAE = Ctcae(RULES)

PHRASES = {
    "Thrombocytopaenia": "platelet count decreased",
    "plts have drifted down": "platelet count decreased",
    "platelets 31,000": "platelet count decreased",
    "platelets 250": None,
    "K of 5.9": "hyperkalemia",
    "K of 2.9": "hypokalemia",
    "blood pressure of 78/40": "hypotension",
    "blood pressure": None,
    "numb fingertips": "peripheral sensory neuropathy",
    "numb lips": "paresthesia",
    "puffy ankles": "edema limbs",
    "sore ankles": "arthralgia",
    "bleeding in the stomach": "gastric hemorrhage",
    "explosive watery diarrhoea": "diarrhea",
    "oxaliplatin-induced neuropathy": "peripheral sensory neuropathy",
    "infusion-related reaction": "infusion related reaction",
    "neutropenic fever": "febrile neutropenia",
    "acute renal failure": "acute kidney injury",
    "chronic renal failure": "chronic kidney disease",
    "renal failure": None,
    "rash": None,
    "itchy rash": None,
    "respiratory depression": None,
    "ocular hypertension": None,
    "anorexia nervosa": None,
    "morning sickness": None,
    "nausea and vomiting": None,
    "low": None,
    "": None,
}


@pytest.mark.parametrize(("phrase", "term"), PHRASES.items(), ids=list(PHRASES))
def test_phrases(phrase, term):
    assert CTCAE.term(phrase) == term


def test_no_name_belongs_to_two_terms():
    named = [(name.rstrip(OPEN + LITERAL), term) for term, e in RULES["terms"].items() for name in (term, *e["names"])]
    assert [(name, term) for name, term in named if CTCAE.term(name) != term] == []


def test_the_table_is_ctcae_v5(shared):
    with lzma.open(shared / "reference" / "ctcae_v5.tsv.xz", "rt", encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    published = {
        row["term"].lower(): [grade for grade in range(1, 6) if row[f"grade_{grade}"].strip("- ")]
        for row in rows
        if "specify" not in row["term"]
    }
    assert {term: entry["grades"] for term, entry in RULES["terms"].items()} == published


@given(
    st.text(max_size=30)
    | st.lists(st.sampled_from(["low", "k", "1,5", "3.", "foot", "calf", "pain", "²"])).map(" ".join)
)
def test_any_text_gives_a_term_or_none(text):
    assert CTCAE.term(text) in (None, *RULES["terms"])
