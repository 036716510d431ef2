import pytest
import spacy

CASES = {
    "brand suffix": ("Toprol-XL 50 mg", ["Toprol-XL"]),
    "salt": ("metoprolol tartrate 25 mg", ["metoprolol tartrate"]),
    "metal as a salt": ("losartan potassium 50 mg", ["losartan potassium"]),
    "a doctor is no suffix": ("on Lasix Dr. Lane says", ["Lasix"]),
    "one product": ("lisinopril/HCTZ 20/25", ["lisinopril/HCTZ"]),
    "two drugs": ("vancomycin/Zosyn", ["vancomycin", "Zosyn"]),
    "two drugs of a regimen": ("Taxotere/Cytoxan", ["Taxotere", "Cytoxan"]),
    "number in the name": ("Tylenol No. 3 as needed", ["Tylenol No. 3"]),
    "number in the dosing": ("Tylenol 3 times a day", ["Tylenol"]),
    "any hyphenation": ("5FU or 5-fu", ["5FU", "5-fu"]),
    "inside a finding": ("heparin-induced thrombocytopenia", ["heparin"]),
    "not across items": ("folic\n- acid", []),
    "an analyte is not yet a drug": ("potassium 3.9", []),
}


@pytest.mark.parametrize(("text", "names"), CASES.values(), ids=list(CASES))
def test_drug_names(text, names, rules):
    doc = rules(text)
    assert [span.text for span in doc.spans["terms"] if span.label_ == "DRUG"] == names


def test_findings_take_the_longest_name_and_plurals(rules):
    doc = rules("Chest pain and headaches")
    assert [span.text for span in doc.spans["terms"]] == ["Chest pain", "headaches"]


def test_added_names_are_saved_with_the_pipeline(blank, tmp_path):
    nlp = blank("terms")
    (tmp_path / "site.csv").write_text("Zorblex,metformin\n")
    nlp.get_pipe("rxvigil_terms").add_terms(tmp_path / "site.csv")
    nlp.to_disk(tmp_path / "saved")
    doc = spacy.load(tmp_path / "saved")("takes zorblex")
    assert [span.text for span in doc.spans["terms"]] == ["zorblex"]
