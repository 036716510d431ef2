import pytest

from rxvigil.dosing.lexer import Lexer, builtin_lexer, builtin_words
from rxvigil.neural.network import TAGS
from rxvigil.pipes.dosing import pipeline_lexer
from rxvigil.pipes.reader.mentions import choose_mentions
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
    "a home remedy": ("Apply |ice| twice a day.", False, False),
    "a device": ("Closed with |Monocryl|.", False, False),
    "a dosing word": ("Lasix, |tabs| 20 mg", True, False),
}


@pytest.mark.parametrize(("marked", "among_drugs", "expected"), CASES.values(), ids=list(CASES))
def test_second_signs(marked, among_drugs, expected):
    before, name, after = marked.split("|")
    assert (
        is_supported(builtin_lexer(), before + name + after, len(before), len(before + name), among_drugs=among_drugs)
        is expected
    )


NAMES = {
    "Calcium / magnesium / phosphate: 9.1 / 2.0 / 3.3": [],
    "Ventolin 2 puffs inh q4h": ["Ventolin"],
    "Iron 325 mg, INH 300 mg": ["Iron", "INH"],
}


@pytest.mark.parametrize(("text", "expected"), NAMES.items(), ids=list(NAMES))
def test_results_and_routes_are_no_drugs_however_sure_the_tagger_is(text, expected, rules):
    doc = rules(text)
    tags = {
        i: [float(tag == "B-DRUG") for tag in TAGS] for term in doc.spans["terms"] for i in range(term.start, term.end)
    }
    assert [span.text for span in choose_mentions(doc, tags)] == expected


def test_a_users_dosing_words_are_signs_and_never_names():
    lexer = Lexer({**builtin_words(), "ward": {"schedule": {"2 1 d": "twiced"}}})
    for words, knows in ((builtin_lexer(), False), (lexer, True)):
        assert is_supported(words, "zorblex twiced", 0, 7, among_drugs=False) is knows
        assert is_supported(words, "Lasix, twiced", 7, 13, among_drugs=True) is not knows


def test_mentions_are_chosen_with_the_pipelines_own_words(blank):
    nlp = blank("sentences", "terms", "dosing")
    dosing = nlp.get_pipe("rxvigil_dosing")
    doc = nlp("ให้ Zorblex 5 mg twiced")
    assert not choose_mentions(doc, {}, pipeline_lexer(nlp))
    dosing.set_rules({**dosing.get_rules(), "ward": {"schedule": {"2 1 d": "twiced"}}})
    assert [span.text for span in choose_mentions(doc, {}, pipeline_lexer(nlp))] == ["Zorblex"]
