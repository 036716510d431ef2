import pytest

from rxvigil.terminology.drugs import DrugLexicon, builtin_drugs

LEXICON = DrugLexicon(builtin_drugs())
CASES = {
    "brand": ("XELODA", ["capecitabine"]),
    "recent brand": ("Mounjaro", ["tirzepatide"]),
    "salt": ("sertraline HCl", ["sertraline"]),
    "the salt is the drug": ("potassium chloride", ["potassium chloride"]),
    "release suffix": ("Wellbutrin XL", ["bupropion"]),
    "suffix that adds a drug": ("Tylenol PM", ["acetaminophen", "diphenhydramine"]),
    "unlisted suffix that adds a drug": ("Lipitor PM", []),
    "joined names": ("amlodipine/benazepril", ["amlodipine", "benazepril"]),
    "joined with an unknown": ("amlodipine/zorblex", []),
    "clipped": ("HCTZ", ["hydrochlorothiazide"]),
    "British": ("paracetamol", ["acetaminophen"]),
    "class": ("statins", []),
    "misspelt": ("lisinipril", ["lisinopril"]),
    "transposed": ("gabapnetin", ["gabapentin"]),
    "misheard": ("atorvistaten", ["atorvastatin"]),
    "sounds the same": ("gentamycin", ["gentamicin"]),
    "two consonants off": ("iproniazid", []),
    "near an analyte": ("inulin", []),
    "look-alike": ("hydroxyzine", ["hydroxyzine"]),
    "between two drugs": ("hydralyzine", []),
    "between two brands": ("Celebra", []),
    "too short to guess": ("Lasex", []),
    "another vitamin": ("vitamin B4", []),
    "a prefix makes another drug": ("esmetoprolol", []),
    "unknown": ("zorblex", []),
}


@pytest.mark.parametrize(("name", "ingredients"), CASES.values(), ids=list(CASES))
def test_ingredients(name, ingredients):
    assert LEXICON.ingredients(name) == ingredients


def test_a_regimen_has_all_its_drugs():
    assert sorted(LEXICON.ingredients("FOLFOX")) == ["fluorouracil", "leucovorin", "oxaliplatin"]


def test_each_listed_ingredient_resolves_to_itself():
    names = {name for term in builtin_drugs() for name in term.ingredients}
    assert [name for name in sorted(names) if LEXICON.listed(name) not in (None, [name])] == []


FORMULARY = {
    "Amlodipine besilate": ["amlodipine"],
    "Sildenafil (as citrate)": ["sildenafil"],
    "Levodopa + Benserazide as hydrochloride": ["levodopa", "benserazide"],
    "Glyceryl guaiacolate": ["guaifenesin"],
    "Biphasic isophane insulin": ["insulin isophane", "insulin regular"],
}


@pytest.mark.parametrize(("name", "ingredients"), FORMULARY.items(), ids=list(FORMULARY))
def test_names_of_the_thai_essential_medicines_list(name, ingredients):
    assert LEXICON.ingredients(name) == ingredients


def test_only_an_order_may_clip_a_name():
    assert [LEXICON.ingredients("levetira", order=order) for order in (False, True)] == [[], ["levetiracetam"]]
