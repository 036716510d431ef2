import pytest
import spacy
from spacy.tokens import Span

from rxvigil.errors import RxvigilError
from rxvigil.pipes.codes import add_codes

NOTE = "CAPOX caused loose stools and a rash."
# The MedDRA codes here are invented.
DIARRHEA, RASH = ("meddra", "19999901", "diarrhea"), ("meddra", "19999902", "rash")
CAPECITABINE = ("atc", "L01BC06", "capecitabine")
OXALIPLATIN = ("rxnorm", "32592", "oxaliplatin")

TABLES = {
    "three columns": (
        "system,code,name\nMedDRA,19999901,Diarrhea\nATC,l01bc06,capecitabine\n",
        [CAPECITABINE, DIARRHEA],
    ),
    "the shape tells the system": ("name;code\r\noxaliplatin;32592\r\nRash;19999902\r\n", [OXALIPLATIN, RASH]),
    "a CTCAE sheet": ("\ufeffCTCAE v5\n\nMedDRA Code\tMedDRA SOC\tCTCAE Term\n19999901\tGut\tDiarrhea\n", [DIARRHEA]),
    "an ATC index": ("atc_code,atc_name,ddd\nL01,antineoplastic agents,\nL01BC06,capecitabine,\n", [CAPECITABINE]),
    "a column a system": (
        "ingredient,ATC,RxCUI\ncapecitabine,L01BC06,\noxaliplatin,,32592.0\n",
        [CAPECITABINE, OXALIPLATIN],
    ),
    "a repeated row": ("name,code\nrash,19999902\nRASH,19999902\n", [RASH]),
}
FAULTS = {
    "no code column": ("name,remark\nrash,x\n", "has no codes"),
    "no name column": ("code\n19999902\n", 'no column is named "name"'),
    "another system": ("name,code,system\nrash,R21,icd10\n", "line 2: the system must be"),
    "a code of another system": ("name,code,system\nrash,L01BC06,meddra\n", "line 2: the code has not the form"),
    "a number that a spreadsheet rounded": ("name,code\nrash,1.00E+07\n", "line 2: the code has not the form"),
    "no name": ("name,code\n,19999902\n", "line 2: the code has no name"),
}


def codes(nlp):
    doc = nlp.make_doc(NOTE)
    doc.ents = [Span(doc, 0, 1, "DRUG"), Span(doc, 2, 4, "FINDING"), Span(doc, 6, 7, "FINDING")]
    doc.ents[0]._.ingredients = ["capecitabine", "oxaliplatin"]
    doc.ents[1]._.term = "diarrhea"
    record = nlp(doc)._.record
    return [tuple(code.values()) for part in ("medications", "findings") for m in record[part] for code in m["codes"]]


@pytest.mark.parametrize(("table", "expected"), TABLES.values(), ids=list(TABLES))
def test_tables(table, expected, blank, tmp_path):
    (tmp_path / "codes.csv").write_bytes(table.encode())
    nlp = blank("record")
    add_codes(nlp, tmp_path / "codes.csv")
    assert codes(nlp) == expected


def test_tables_add_up_and_are_saved(blank, tmp_path):
    (tmp_path / "llt.asc").write_text("19999901$Diarrhea$19999901$$$\n19999902$Rash$19999902$$$\n")
    (tmp_path / "atc.csv").write_text("name,code\ncapecitabine,L01BC06\n")
    nlp = blank("record")
    for name in ("llt.asc", "atc.csv"):
        add_codes(nlp, tmp_path / name)
        (tmp_path / name).unlink()
    nlp.to_disk(tmp_path / "saved")
    assert codes(spacy.load(tmp_path / "saved")) == [CAPECITABINE, DIARRHEA, RASH]


@pytest.mark.parametrize(("table", "message"), FAULTS.values(), ids=list(FAULTS))
def test_a_bad_table_changes_nothing(table, message, blank, tmp_path):
    (tmp_path / "codes.csv").write_text(table)
    nlp = blank("record")
    with pytest.raises(RxvigilError, match=message):
        add_codes(nlp, tmp_path / "codes.csv")
    assert nlp.pipe_names == ["rxvigil_record"]
