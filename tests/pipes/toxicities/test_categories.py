import pytest
import spacy

from rxvigil.errors import RxvigilError
from rxvigil.pipes.categories.definition import BUILT_IN, builtin_definitions, read_definitions

DRUG, RHYTHM, FAILURE, VALVE, THERAPY = "drug_of_interest", "arrhythmia", "heart_failure", "valvular", "hfs_therapy"

NOTES = {
    "a regimen": ("Cycle 3 of mFOLFOX6.", {DRUG}),
    "follow-up is no drug": ("FU in two weeks.", set()),
    "a drug that is held": ("{Xeloda|past hold} is on hold.", {DRUG}),
    "a drug that is only an option": ("{Xeloda|planned} is an option.", set()),
    "a drug that is refused": ("She declined {Xeloda|not_taken}.", set()),
    "fibrillation": ("He went into AF overnight.", {RHYTHM}),
    "afebrile": ("Tmax 37.0, AF, VSS.", set()),
    "a described pulse": ("The pulse is fast and irregular.", {RHYTHM}),
    "a tidal volume": ("VT 450 mL at a rate of 14.", set()),
    "leg swelling": ("Both ankles are swollen.", {FAILURE}),
    "swelling elsewhere, beside the legs": ("Puffy lips and leg cramps.", set()),
    "swelling of the legs too": ("Swelling of the hands and ankles.", {FAILURE}),
    "a drug with a start date": ("{Xeloda|planned} starts on Friday.", {DRUG}),
    "a drug that is cleared of blame": ("It is from the statin rather than her {Xeloda|not_taken}.", {DRUG}),
    "local swelling": ("Ankle swelling after a sprain.", set()),
    "brain edema": ("MRI shows edema around the mass.", set()),
    "a low fraction": ("LVEF is 30-35%.", {FAILURE}),
    "a normal fraction": ("LVEF is 60%.", set()),
    "a valve": ("Echo shows moderate AR.", {VALVE}),
    "a receptor": ("The tumor is AR-positive.", set()),
    "a normal valve": ("The aortic valve is normal without calcification.", set()),
    "urea": ("Urea 20% cream twice daily.", {THERAPY}),
    "a cream on the hands": ("She puts a thick cream on her palms.", {THERAPY}),
    "a cream that the note explains": ("HFS is mild. Continue the lotion.", {THERAPY}),
    "a cream for something else": ("Steroid cream for eczema on the hands.", set()),
    "ice cream": ("With HFS she can only hold an ice cream.", set()),
    "saline solution": ("Port flushed with saline solution.", set()),
    "not in use": ("He is not using any cream on his feet.", set()),
    "never had": ("She has had no prior exposure to capecitabine.", set()),
    "only tested for": ("An echo to rule out cardiomyopathy.", set()),
    "a place": ("She works on the heart failure unit.", set()),
    "a settled start": ("She will begin {Xeloda|planned} on Monday.", {DRUG}),
    "an unsettled one": ("If it grows she will begin {Xeloda|planned}.", set()),
    "cleared of blame": ("The rash is not from {Xeloda|not_taken}.", {DRUG}),
    "negated": ("No evidence of heart failure.", set()),
    "a negated entity": ("Denies [orthopnea].", set()),
    "hypothetical": ("We discussed the risk of arrhythmia.", set()),
    "family": ("Her mother had aortic stenosis.", set()),
    "uncertain": ("Possible heart failure.", {FAILURE}),
    "one of two": ("No arrhythmia, but he has CHF.", {FAILURE}),
    "empty": ("", set()),
}
FAULTS = {
    "not TOML": ("keywords = [", "not a TOML file"),
    "a misspelt key": ('keyword = ["x"]', "'keyword' is no setting"),
    "one string": ('keywords = "x"', "must be a list"),
    "nothing to match": ('description = "x"', "can never match"),
    "an empty keyword": ('keywords = [" "]', "a keyword is empty"),
    "a bad pattern": ('[[groups]]\nkeywords = ["x"]\nwhen = "("', "group 1: 'when' is no regular expression"),
    "an unknown part": ('[[groups]]\nkeywords = ["x"]\nwhen = "{site}"', "which .parts. lacks"),
}


@pytest.fixture(scope="module")
def categoriser(blank):
    return blank("sentences", "context", "categories", "record")


def present(doc):
    return {name for name, score in doc.cats.items() if score >= 0.5}


def with_scores(nlp, text, category, probability):
    doc = nlp.make_doc(text)
    doc._.sentence_scores = [[0, len(text), {category: probability, "unknown": 1.0}, {}]]
    return nlp(doc)


@pytest.mark.parametrize(("text", "expected"), NOTES.values(), ids=list(NOTES))
def test_keywords_in_context(text, expected, categoriser, marked):
    doc = marked(categoriser, text)
    assert present(doc) == expected == {item["category"] for item in doc._.category_evidence}
    assert list(doc.cats) == [DRUG, RHYTHM, FAILURE, VALVE, THERAPY]


def test_each_positive_names_its_sentence_and_cue(categoriser):
    text = "History of atrial flutter. No edema. EF has dropped."
    found = [
        (item["category"], text[slice(*item["sentence"])], text[slice(*item["cue"])], item["historical"])
        for item in categoriser(text)._.record["category_evidence"]
    ]
    assert found == [
        (RHYTHM, "History of atrial flutter. ", "atrial flutter", True),
        (FAILURE, "EF has dropped.", "EF has dropped", False),
    ]


@pytest.mark.parametrize(
    ("text", "probability", "score", "cues"),
    [
        ("His heart takes off at night.", 0.8, 0.8, [None]),
        ("His heart takes off at night.", 0.5, 0.5, [None]),
        ("His heart takes off at night.", 0.4999, 0.499, []),
        ("He has SVT.", 0.1, 1.0, [[7, 10]]),
        ("He has no SVT.", 0.9, 0.0, []),
        ("No CHF, but his heart takes off.", 0.9, 0.9, [None]),
    ],
)
def test_the_sentence_head_joins_the_keywords(text, probability, score, cues, categoriser, monkeypatch):
    monkeypatch.setattr(categoriser.get_pipe("rxvigil_categories"), "threshold", 0.5)
    doc = with_scores(categoriser, text, RHYTHM, probability)
    assert doc.cats[RHYTHM] == score
    assert [item["cue"] for item in doc._.category_evidence] == cues
    assert "unknown" not in doc.cats


def test_a_half_means_present_at_any_threshold(blank):
    nlp = blank()
    nlp.add_pipe("rxvigil_categories", config={"threshold": 0.8})
    assert [present(with_scores(nlp, "It flips.", RHYTHM, p)) for p in (0.79, 0.8)] == [set(), {RHYTHM}]


@pytest.mark.parametrize("way", ["setting", "method"])
def test_a_users_category_is_saved_with_the_pipeline(way, blank, marked, tmp_path):
    file = tmp_path / "ischemia.toml"
    file.write_text('keywords = ["coronary {spasm|vasospasm}"]\nterms = ["Chest pain - cardiac"]\n', "utf-8-sig")
    nlp = blank("grades")
    pipe = nlp.add_pipe("rxvigil_categories", config={"files": [str(tmp_path)] if way == "setting" else []})
    if way == "method":
        pipe.add_categories(file)
    nlp.to_disk(tmp_path / "saved")
    file.unlink()
    saved = spacy.load(tmp_path / "saved")
    texts = ["Coronary spasms.", "Exertional [angina].", "No coronary vasospasm."]
    assert [marked(saved, text).cats["ischemia"] for text in texts] == [1.0, 1.0, 0.0]


def test_it_works_alone_in_a_plain_pipeline():
    nlp = spacy.blank("en")
    nlp.add_pipe("rxvigil_categories")
    assert present(nlp("On 5-FU. Denies irregular heartbeat. Has mitral regurgitation.")) == {DRUG, VALVE}


def test_the_built_in_files_pass_the_checks():
    assert sorted(d["name"] for d in read_definitions(BUILT_IN)) == sorted(d["name"] for d in builtin_definitions())


@pytest.mark.parametrize(("content", "message"), FAULTS.values(), ids=list(FAULTS))
def test_a_bad_file_is_refused(content, message, tmp_path):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(RxvigilError, match=f"mine.toml.*{message}"):
        read_definitions(tmp_path / "mine.toml")
