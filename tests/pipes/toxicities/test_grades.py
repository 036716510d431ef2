import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

SENSORY, HAND_FOOT = "peripheral sensory neuropathy", "palmar-plantar erythrodysesthesia syndrome"

GRADES = {
    "short": ("G2 [rash]", [2]),
    "roman": ("gr. III [rash]", [3]),
    "glued": ("[rash] Gr4", [4]),
    "in words": ("[Rash], grade one.", [1]),
    "a range": ("grade 1-2 [rash] and G3/4 [anemia]", [2, 4]),
    "in brackets": ("[rash] (CTCAE grade 2) and [cough]", [2, None]),
    "past a description": ("grade 3 immune-mediated [colitis]", [3]),
    "past a site": ("[Rash] on the chest and back, grade 2.", [2]),
    "one for each": ("[Rash] / [cough] / [nausea]: G3 / 1 / 2", [3, 1, 2]),
    "a range over a pair": ("[rash]/[cough] G2/3", [3, 3]),
    "past its severity": ("Grade 2 (moderate) [rash].", [2]),
    "past an adjective": ("G3 [painful] [stomatitis]", [None, 3]),
    "for both": ("Grade 2 for both [rash] and [cough].", [2, 2]),
    "both, past their descriptions": ("[Cough] on waking and [nausea] after meals, both G1.", [1, 1]),
    "named after the toxicity": ("Grade 3 gut toxicity in the form of [colitis].", [3]),
    "at most": ("[Cough] is no worse than grade 1.", [1]),
    "over a list": ("Grade 2 [nausea], [cough] and [fatigue].", [2, 2, 2]),
    "over a list before it": ("[Nausea], [cough] and [fatigue], all grade 1.", [1, 1, 1]),
    "a list's own heading": ("Grade 1: [nausea], [cough]. Grade 2: [rash].", [1, 1, 2]),
    "not over a comma alone": ("G2 [nausea], [cough].", [2, None]),
    "not over with": ("grade 3 [diarrhea] with [dehydration]", [3, None]),
    "not into a new clause": ("Grade 2 [nausea] and [cough] is better.", [2, None]),
    "not where CTCAE has no such grade": ("Grade 3 [fatigue] and [alopecia].", [3, None]),
    "each before": ("[alopecia], G1 [nausea], G2 [anemia]", [None, 1, 2]),
    "each after, unpunctuated": ("[nausea] G1 [fatigue] G2 [rash] G3", [1, 2, 3]),
    "respectively": ("[Nausea] and [rash], grades 1 and 2 respectively.", [1, 2]),
    "the end of a change": ("The [rash] improved from grade 3 to grade 1.", [1]),
    "not the former grade": ("[Rash] grade 2 (was grade 3).", [2]),
    "the head of a phrase": ("[Anemia] due to [bleeding], grade 2.", [2, None]),
    "the next sentence": ("She has a [rash]. I would call it grade 2.", [2]),
    "not after two findings": ("A [rash] came before the [cough]. It is grade 2.", [None, None]),
    "a table": ("Toxicity\tGrade\n[Nausea]\t1\n[Rash]\t0\n[Cough]\t2\n\n[Vomiting] 3.", [1, None, 2, None]),
    "a count": ("[Vomiting] 3 times.", [None]),
    "a bound": ("No [rash] above grade 1.", [None]),
    "by the scale's name": ("[Rash], CTCAE 2. [Cough], CTCAE 5.0.", [2, None]),
    "a goal": ("Hold until the [rash] improves to grade 1.", [None]),
    "another noun's": ("[Nausea], grade 2 sclerosis.", [None]),
    "a tumour": ("grade 3 [ductal carcinoma] with [ascites]", [None, None]),
    "a tumour's scale": ("[Pain], Nottingham grade 2.", [None]),
    "a tumour's pain": ("grade 2 [tumor pain]", [2]),
    "a murmur": ("[Dyspnea] and a grade 2/6 [murmur]; grade II [murmur]", [None, None, None]),
    "a scale of its own": ("grade 2 [varices]", [None]),
    "gravidity": ("[Anemia], G3 P2.", [None]),
    "an enzyme": ("[Anemia], G6PD normal.", [None]),
    "grams": ("For [fever] 1 g 3 times a day.", [None]),
}
TERMS = {
    "an abbreviation": ("[HFS] and [CIPN]", [HAND_FOOT, SENSORY]),
    "a site after the mention": ("[swelling] of both ankles", ["edema limbs"]),
    "a site before it": ("abdominal [pain]", ["abdominal pain"]),
    "a site with no term": ("[pain] in the jaw", [None]),
    "a direction after it": ("[LVEF] has dropped", ["ejection fraction decreased"]),
    "a graded analyte": ("G3 [ALT]", ["alanine aminotransferase increased"]),
    "a graded name marked in part": ("G1 [infusion]-related reaction", ["infusion related reaction"]),
    "letters in a list": ("[N]/[V]", ["nausea", "vomiting"]),
    "a letter alone": ("lead [V]", [None]),
    "fibrillation": ("permanent [AF]", ["atrial fibrillation"]),
    "afebrile": ("[AF], VSS", [None]),
    "protective equipment": ("Staff wore [PPE].", [None]),
}
OUTCOMES = {
    "after": ("The [rash] has completely resolved.", ["resolved"]),
    "before": ("Resolution of her [nausea] and [cough].", ["resolved", "resolved"]),
    "a list": ("[Nausea] and [cough] went away.", ["resolved", "resolved"]),
    "no list": ("He has [gout] and [nausea] has resolved.", [None, "resolved"]),
    "the subject, not its cause": ("[Sweats] from the [lymphoma] have resolved.", ["resolved", None]),
    "the next sentence": ("She had [hives]. This cleared overnight.", ["resolved"]),
    "another subject": ("She has a [rash] but her appetite has improved.", [None]),
    "denied": ("The [rash] has not resolved.", ["ongoing"]),
    "in part": ("[Rash] nearly resolved.", ["improving"]),
    "to a lower grade": ("[Rash] resolved to grade 1.", ["improving"]),
    "awaited": ("Hold until the [rash] has resolved.", [None]),
    "come back": ("The [rash] resolved but then came back.", ["ongoing"]),
    "worse": ("Her [neuropathy] is worse.", ["worsening"]),
    "only at times": ("The [cough] is worse at night.", [None]),
    "fatal": ("He died of [sepsis].", ["fatal"]),
    "a specimen": ("The [polyp] was recovered.", [None]),
}
UNMARKED = {
    "after a grade": ("No G2 PPE today.", [("PPE", HAND_FOOT, 2, True)]),
    "before a grade": ("Has nail lifting, grade one.", [("nail lifting", "nail loss", 1, False)]),
    "a result": ("ANC 0.4, G4.", [("ANC 0.4", "neutrophil count decreased", 4, False)]),
    "a site is no analyte": ("Worst in the feet, grade 2.", []),
    "the rest of a term": ("[Edema] limbs G1", [("Edema", "edema limbs", 1, False)]),
    "a rhythm": ("Has paroxysmal AF.", [("AF", "atrial fibrillation", None, False)]),
    "a bare analyte": ("Gr 3 plts.", [("plts", "platelet count decreased", 3, False)]),
    "a valve": ("Echo: mild TR.", [("TR", "tricuspid valve disease", None, False)]),
    "the rest of a list": (
        "G3 [n/v]/d",
        [("n", "nausea", 3, False), ("v", "vomiting", 3, False), ("d", "diarrhea", 3, False)],
    ),
    "told as a sentence": ("Both feet are swollen.", [("feet are swollen", "edema limbs", None, False)]),
    "a falling count": ("Platelets have fallen.", [("Platelets have fallen", "platelet count decreased", None, False)]),
    "a sentence that denies": ("Her feet are not swollen.", []),
    "a sentence that names no term": ("Her back is dry.", []),
    "pieces are joined": ("[acne]-[like rash], G2", [("acne-like rash", "rash acneiform", 2, False)]),
    "neighbours are not": ("[nausea] [cough]", [("nausea", "nausea", None, False), ("cough", "cough", None, False)]),
    "the scale is no finding": ("[Cough] ([CTCAE] grade 2)", [("Cough", "cough", 2, False)]),
    "half of a hyphenated name": ("Has [hand]-foot again.", [("hand", HAND_FOOT, None, False)]),
    "a plain word": ("We rate it as grade 2.", []),
    "a list is parted": (
        "Denies [nausea/vomiting]",
        [("nausea", "nausea", None, True), ("vomiting", "vomiting", None, True)],
    ),
    "one term is not": ("[hand and foot syndrome]", [("hand and foot syndrome", HAND_FOOT, None, False)]),
}


@pytest.fixture(scope="module")
def grader(blank):
    return blank("sentences", "context", "grades", "record")


@pytest.mark.parametrize(("text", "grades"), GRADES.values(), ids=list(GRADES))
def test_grades(text, grades, grader, marked):
    assert [span._.grade for span in marked(grader, text).ents] == grades


@pytest.mark.parametrize(("text", "terms"), TERMS.values(), ids=list(TERMS))
def test_terms_in_their_setting(text, terms, grader, marked):
    assert [span._.term for span in marked(grader, text).ents] == terms


@pytest.mark.parametrize(("text", "outcomes"), OUTCOMES.values(), ids=list(OUTCOMES))
def test_outcomes(text, outcomes, grader, marked):
    doc = marked(grader, text)
    assert [span._.outcome for span in doc.ents] == outcomes
    assert [finding["resolved"] for finding in doc._.record["findings"]] == [o == "resolved" for o in outcomes]


@pytest.mark.parametrize(("text", "expected"), UNMARKED.values(), ids=list(UNMARKED))
def test_mentions_are_mended(text, expected, grader, marked):
    assert [(s.text, s._.term, s._.grade, s._.is_negated) for s in marked(grader, text).ents] == expected


def test_both_parts_of_a_list_keep_its_grade_and_link(grader, marked):
    doc = marked(grader, "{Cisplatin}: G3 [N/V]", lambda doc: doc._.set("links", [[0, 3, 0.9]]))
    assert [(span.text, span._.grade) for span in doc.ents[1:]] == [("N", 3), ("V", 3)]
    assert doc._.links == [[0, 3, 0.9], [0, 5, 0.9]]


def test_joined_pieces_keep_the_stronger_link(grader, marked):
    def link(doc):
        doc._.links = [[0, span.start, score] for span, score in zip(doc.ents[1:], (0.4, 0.8), strict=True)]

    doc = marked(grader, "{Cetuximab}: [acne]-[like rash]", link)
    assert doc._.links == [[0, doc.ents[1].start, 0.8]]


def test_changed_rules_are_saved(blank, marked, tmp_path):
    nlp = blank("grades")
    rules = nlp.get_pipe("rxvigil_grades").get_rules()
    rules["ctcae"]["terms"]["diarrhea"]["names"].append("the trots")
    nlp.get_pipe("rxvigil_grades").set_rules(rules)
    nlp.to_disk(tmp_path)
    assert marked(spacy.load(tmp_path), "G2 [trots]").ents[0]._.term == "diarrhea"


WORDS = [
    "G2",
    "grade 3",
    "gr. I",
    "nausea",
    "N/V",
    "İ",
    "and",
    ",",
    ".",
    "\n",
    "(",
    ")",
    "resolved",
    "from",
    "mild TR",
    "🙂",
]


@given(st.lists(st.sampled_from(WORDS), max_size=14))
def test_cues_point_at_their_words(grader, words):
    text = " ".join(words)
    for finding in grader(text)._.record["findings"]:
        cues = {name: text[start:end] for name, (start, end) in finding["cues"].items()}
        assert ("grade" in cues) == (finding["grade"] is not None)
        assert cues.get("grade", "G2").endswith({None: "2", 1: "I", 2: "2", 3: "3"}[finding["grade"]])
        assert cues.get("outcome", "resolved") == "resolved"
