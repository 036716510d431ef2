import pytest

from rxvigil import RxvigilError
from rxvigil.terminology.drugs import DrugLexicon, builtin_drugs
from rxvigil.terminology.site_terms import read_terms

LEXICON = DrugLexicon(builtin_drugs())
TABLES = {
    "bare": "Zorblex,metformin\nDuo Z,amlodipine + valsartan\n",
    "tabs and a header": "name\tingredients\nZorblex\tmetformin\nDuo Z\tamlodipine, valsartan",
    "from a spreadsheet": "\ufeffOur formulary;\r\n;\r\nBRAND;Generic name\r\n"
    "Zorblex;Metformin HCl\r\n\r\nDuo Z;amlodipine/valsartan\r\n",
    "quoted": '"Zorblex", "metformin"\n"Duo Z","amlodipine, valsartan"\n',
    "columns the other way": "ingredient,name\nmetformin,Zorblex\namlodipine+valsartan,Duo Z\n",
    "a column of remarks": "name,ingredients,note\nZorblex,metformin,new\nDuo Z,amlodipine+valsartan,\n",
    "empty edge columns": ",name,ingredients,\n,Zorblex,metformin,\n,Duo Z,amlodipine+valsartan,\n",
}
FAULTS = {
    "one column": ("Zorblex,metformin\nDuo Z\n", "line 2: expected two columns"),
    "three columns": ("Zorblex,metformin\nDuo Z,amlodipine,valsartan\n", "line 2: expected two columns"),
    "no name": (",metformin\n", "line 1: the name is empty"),
    "two meanings": ("Zorblex,metformin\nZORBLEX,aspirin\n", "line 2: line 1 gives this name other"),
    "open quote": ('Zorblex,"metformin\nDuo Z,aspirin\n', "line 1: a quotation mark"),
    "empty": ("\n", "no names"),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=list(TABLES))
def test_tables_as_people_save_them(table, tmp_path):
    (path := tmp_path / "terms.csv").write_bytes(table.encode())
    assert [term[:2] for term in read_terms(path, LEXICON)] == [
        ("Zorblex", ["metformin"]),
        ("Duo Z", ["amlodipine", "valsartan"]),
    ]


@pytest.mark.parametrize(("table", "message"), FAULTS.values(), ids=list(FAULTS))
def test_faults_name_the_line(table, message, tmp_path):
    (path := tmp_path / "terms.csv").write_text(table)
    with pytest.raises(RxvigilError, match=f"terms.csv.*{message}"):
        read_terms(path, LEXICON)


def concept(cui, kind, name, source="RXNORM"):
    return f"{cui}|ENG||||||{cui}0|||{cui}|{source}|{kind}|{cui}|{name}||N|4096|\n"


def relation(first, second, name):
    return f"{first}||CUI|RN|{second}||CUI|{name}|1||RXNORM||||||\n"


def test_an_rxnorm_release(tmp_path):
    (folder := tmp_path / "rrf").mkdir()
    (folder / "RXNCONSO.RRF").write_text(
        concept(1, "IN", "zorblinib")
        + concept(2, "PIN", "zorblinib xinafoate")
        + concept(3, "BN", "Zorblex")
        + concept(4, "IN", "metformin")
        + concept(5, "SCD", "zorblinib 5 MG Oral Tablet")
        + concept(6, "BN", "Elsewhere", source="MMSL")
    )
    (folder / "RXNREL.RRF").write_text(
        relation(1, 3, "tradename_of")
        + relation(3, 1, "has_tradename")
        + relation(4, 3, "tradename_of")
        + relation(1, 2, "form_of")
    )
    assert {term.name: term.ingredients for term in read_terms(tmp_path, LEXICON)} == {
        "zorblinib": ["zorblinib"],
        "zorblinib xinafoate": ["zorblinib"],
        "Zorblex": ["metformin", "zorblinib"],
    }


def test_a_folder_that_is_no_release(tmp_path):
    with pytest.raises(RxvigilError, match=r"no RXNCONSO\.RRF"):
        read_terms(tmp_path, LEXICON)
