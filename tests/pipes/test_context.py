import pickle
import re
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span

from rxvigil.errors import RxvigilError
from rxvigil.pipes.context import cues
from rxvigil.pipes.context.component import decide
from rxvigil.record import FLAGS

pytestmark = pytest.mark.filterwarnings("error")

OWN_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "rxvigil.Tokenizer.v1"}}}
PIPELINES = {
    "own": (OWN_TOKENIZER, ["rxvigil_sentences", "rxvigil_sections"]),
    "blank": ({}, []),
    "sentencizer": ({}, ["sentencizer"]),
}
# `{gout|nh}` is an entity that is negated and historical.
LETTERS = {"n": "negated", "u": "uncertain", "y": "hypothetical", "h": "historical", "f": "family"}
ENTITY = re.compile(r"\{([^|}]+)\|?(\w*)\}")
CASES = {
    "plain": "He has {gout}.",
    "list": "She denies {itch|n}, {hiccups|n} or {cramps|n}.",
    "progressive": "He is denying {itch|n} or {cramps|n}.",
    "without-in-an-item": "{Diabetes} without {neuropathy|n}, {gout} and {asthma}.",
    "without-over-a-list": "{Cough} without {fever|n}, {chills|n} or {sputum|n}.",
    "test-ruled-out": "The scan ruled out {abscess|n} and {obstruction|n}.",
    "has-denied": "Systems were negative and he has denied any {itch|n} or {cramps|n}.",
    "no-change-opens-a-list": "No change in vision, {tinnitus|n} or {vertigo|n}.",
    "not-supported": "The smear does not support a diagnosis of {malaria|n}.",
    "comorbidities": "Comorbidities include {gout|h} and {asthma|h}.",
    "as-if": "He felt as if he was going to {faint|y}.",
    "thai-if": "หากมี {rash|y} ให้หยุดยา",
    "thai-never": "ไม่เคยมี {rash|n} เนื่องจาก {asthma}",
    "a-clause-after-a-comma": "No {itch|n}, {cough} is much better.",
    "a-graded-item-after-a-comma": "No {itch|n}, grade 2 {cough}.",
    "a-graded-item-of-the-list": "No {itch|n}, grade 3 {cough|n} or {cramps|n}.",
    "doubt-ends-at-a-clause": "Possible {ulcer|u}, {cramps} persist.",
    "and-the": "Legs without {edema|n}, and the {ulcer} looks clean.",
    "never-a-problem": "{Hiccups|n} have never been a problem.",
    "not-captured": "{Flutter|n} was not captured overnight.",
    "spared": "He has been spared {cramps|n}.",
    "not-yet-excluded": "They have not yet excluded {sepsis|u}.",
    "named-as-risks": "{Itch|y} and {gout|y} were reviewed as possible risks.",
    "a-rare-complication": "{Stroke|y} is a rare complication.",
    "ring-us": "Asked to phone the office about {cramps|y} or {itch|y}.",
    "others-often-get": "People often get {hiccups|y}.",
    "history-ends-at-treatment": "History of {gout|h}, on allopurinol with {itch}.",
    "stepfather": "His stepfather has {gout|f}.",
    "a-row-of-answers": "{Itch|n} / {gout} / {cramps|n}: no / yes / no",
    "none-after": "{Itch} mild, {cramps|n} none, {rash} marked.",
    "prior-admissions": "Two prior admissions for {gout|h}.",
    "but": "No {itch|n} but marked {flushing}.",
    "new-clause": "There is no {itch|n} and he has {cramps}.",
    "affirmed-again": "Negative for {itch|n}, positive for {cramps}.",
    "next-sentence": "No {itch|n}. {Cramps} persist.",
    "contraction": "He doesn’t have {cramps|n}.",
    "backward": "{Ascites|n} was not seen.",
    "ruled-out": "{Sepsis|n} was ruled out.",
    "overlapping-cues": "The {ulcer} swab was negative for {herpes|n}.",
    "brackets": "{Cough} (no {sputum|n}) and {hoarseness}.",
    "cause": "No {falls|n} since the {stroke}.",
    "spaces-in-a-cue": "Negative   for {itch|n}.",
    "swallowed": "Today {no itching|n} or {cramps|n}.",
    "swallowed-suffix": "He is {seizure free|n}.",
    "cue-in-a-name": "{Migraine without aura} and {tinnitus}.",
    "name-like-a-cue": "{Non-small cell carcinoma} with {free fluid} and {no appetite}.",
    "non": "The belly is non-{tender|n}, {distended}.",
    "free": "Has {tremor} yet is {headache|n}-free.",
    "no-change": "No change in the {tremor}.",
    "change-as-finding": "No {change in vision|n}.",
    "not-only": "Not only {itch} but {cramps}.",
    "number": "Tylenol No. 3 eased the {toothache}.",
    "does-not-rule-out": "A normal film does not rule out {fracture|u}.",
    "cannot-be-excluded": "{Abscess|u} cannot be excluded.",
    "has-not-been-ruled-out": "{Abscess|u} has not been ruled out.",
    "possible": "Possible {gout|u}.",
    "versus": "{Gout|u} versus {cellulitis|u}.",
    "uncertain-cause": "The {itch} is possibly from morphine.",
    "line-break": "no {itch|n}\n{Cramps} at night",
    "wrapped-line": "He denies {itch|n} and\n{cramps|n}.",
    "fields": "{Itch|n}: No\n{Cramps}: Yes\n{Hiccups|n} - denies",
    "fields-on-a-line": "{Itch|n}: no {Cramps}: yes",
    "fields-with-commas": "{Itch|n}: none, {cramps}: yes, {hiccups|n}: no",
    "shared-field": "{Itch|n} or {burning|n}: no",
    "question": "{Itch|n}? No. {Cramps}? Yes.",
    "no-answer": "{Itch}: no better",
    "field-then-remark": "{Itch|n}: no, {cramps} at night",
    "signs-before": "(-) {itch|n} (+) {cramps}",
    "signs-after": "{itch|n} (-) {cramps} (+)",
    "checkboxes": "[ ] {itch|n}\n[x] {cramps}\n☐ {hiccups|n}",
    "ticked-no": "{Itch|n}: [ ] Yes [x] No\n{Cramps}: [x] Yes [ ] No",
    "bullet-is-no-minus": "- {itch}\n- {cramps}",
    "lead-in": "Denies:\n- {itch|n}\n- {cramps|n}\nHas {gout}.",
    "lead-in-on-a-line": "Denies: {itch|n}, {cramps|n}",
    "plain-lead-in": "Denies:\n{Itch|n}\n{Cramps|n}\n\n{Gout} flared",
    "numbered-lead-in": "Call for:\n1. {Itch|y}\n2. {Cramps|y}",
    "second-lead-in": "Denies:\n- {itch|n}\nReports:\n- {cramps}",
    "turn-in-an-item": "Denies:\n- {itch|n}, but has {cramps}",
    "backward-list": "{Itch|n}, {cramps|n} and {gout|n} are absent.",
    "backward-clause": "He has {cramps}, {itch|n} is absent.",
    "without-contrast": "MRI without contrast found a {meningioma}.",
    "item-to-item": "- no {itch|n}\n- {cramps}",
    "numbered-items": "1. No {itch|n} 2. {Cramps} at night",
    "if": "Phone us if you notice {bruising|y} or {jaundice|y}.",
    "risk": "We covered the risk of {neuropathy|y}.",
    "as-needed": "Oxycodone p.r.n. {pain}.",
    "instructions": "DISCHARGE INSTRUCTIONS: Any {bleeding|y} needs review. Take senna for {constipation}.",
    "history": "A man with a history of {gout|h} presents with {cramps}.",
    "short-history": "A 3-day history of {cramps} and a two week history of {itch}.",
    "no-history": "No history of {gout|nh}.",
    "long-ago": "He had {malaria|h} twenty years ago.",
    "present-illness": "HISTORY OF PRESENT ILLNESS: {Cramps} began today.",
    "past-section": "PMH:\n{Gout|h}\n{Asthma|h}\nPLAN: treat the {cramps}",
    "relative": "Her mother had {lupus|f}.",
    "relative-after": "There is {lupus|f} in an aunt.",
    "informant": "Mother reports that he has {cramps}.",
    "informant-denies": "His wife denies {snoring|n}.",
    "companion": "Brought in by her son with {confusion}.",
    "back-to-the-patient": "His brother has {asthma|f} and he has {eczema}.",
    "family-section": "FAMILY HISTORY:\nFather: {gout|f}\nNo {cancer|nf}.\nEXAM: {edema}",
    "family-history": "No family history of {lupus|nf}.",
}


def build(config=None, pipes=()):
    nlp = spacy.blank("en", config=config or {})
    for name in (*pipes, "rxvigil_context"):
        nlp.add_pipe(name)
    return nlp


@pytest.fixture(scope="module", params=PIPELINES.values(), ids=list(PIPELINES))
def nlp(request):
    return build(*request.param)


def prepare(nlp, marked):
    doc = nlp.make_doc(ENTITY.sub(r"\1", marked))
    starts = [(len(ENTITY.sub(r"\1", marked[: m.start()])), len(m[1])) for m in ENTITY.finditer(marked)]
    doc.ents = [doc.char_span(start, start + size, "X", alignment_mode="expand") for start, size in starts]
    return doc


def flags(doc):
    return [{flag for flag in FLAGS if span._.get(f"is_{flag}")} for span in doc.ents]


@pytest.mark.parametrize("marked", CASES.values(), ids=list(CASES))
def test_flags(nlp, marked):
    expected = [{LETTERS[letter] for letter in letters} for _, letters in ENTITY.findall(marked)]
    assert flags(nlp(prepare(nlp, marked))) == expected


EVIDENCE = {
    "none": ("Has {gout}.", None),
    "after-an-emoji": ("🙂 No sign of {gout}.", {"negated": "No sign of"}),
    "nearest": ("Denies any harm, no {gout}.", {"negated": "no"}),
    "heading": ("Family Hx: {gout}", {"family": "Family Hx:"}),
    "lead-in": ("Seen today.\nWatch for:\n- {gout}", {"hypothetical": "Watch for"}),
    "answer": ("{Gout}: denied", {"negated": "denied"}),
    "thai": ("วันนี้ไม่มี {ไข้}", {"negated": "ไม่มี"}),
}


@pytest.mark.parametrize(("marked", "expected"), EVIDENCE.values(), ids=list(EVIDENCE))
def test_cues_survive_docbin(nlp, marked, expected):
    stored = DocBin(docs=[nlp(prepare(nlp, marked))], store_user_data=True).to_bytes()
    [doc] = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    found = doc.ents[0]._.cues
    assert (found and {flag: doc.text[start:end] for flag, (start, end) in found.items()}) == expected


@pytest.mark.parametrize("rule_fired", [True, False])
def test_a_sure_model_overrules_a_cue_but_never_negates_by_itself(rule_fired):
    assert decide("negated", rule_fired, None) is rule_fired
    assert decide("negated", rule_fired, 0.5) is rule_fired
    assert decide("negated", rule_fired, 1.0) is rule_fired
    assert decide("hypothetical", rule_fired, 0.9)
    assert not decide("negated", rule_fired, 0.001)


def test_scores_are_weighed_and_drugs_with_a_status_are_left(nlp):
    doc = prepare(nlp, "No {itch}, {cramps} or {aspirin}.")
    itch, cramps, aspirin = doc.ents
    itch._.scores = {"negated": 0.001, "hypothetical": 0.999}
    cramps._.scores = {"negated": None}
    aspirin._.status = "not_taken"
    assert flags(nlp(doc)) == [{"hypothetical"}, {"negated"}, set()]
    assert itch._.cues is None


def test_only_a_doubt_in_the_mentions_own_phrase_outweighs_the_model(nlp):
    doc = prepare(nlp, "Possible {gout} after the {fall}. Maybe he slipped and has {cramps}.")
    for span in doc.ents:
        span._.scores = {"uncertain": 0.001}
    assert flags(nlp(doc)) == [{"uncertain"}, set(), set()]


def test_added_cues_are_saved_and_loading_replaces_them(tmp_path):
    nlp = build()
    pipe = nlp.get_pipe("rxvigil_context")
    built_in = pipe.to_bytes()
    pipe.add_cues("negated", ["{went|has gone} away"], direction="backward", max_scope=1)
    pipe.add_cues("pseudo", ["no end of"])
    pipe.add_cues("terminate", ["alas"])
    nlp.to_disk(tmp_path)
    marked = "{Gout} and {itch} went away. No end of {cramps}. No {rash}, alas {hiccups}."
    negated = {"negated"}
    for copy in (pipe, spacy.load(tmp_path).get_pipe("rxvigil_context"), pickle.loads(pickle.dumps(pipe))):
        assert flags(copy(prepare(nlp, marked))) == [set(), negated, set(), negated, set()]
    pipe.from_bytes(built_in)
    assert flags(pipe(prepare(nlp, marked))) == [set(), set(), negated, negated, negated]


BAD_CUES = {
    "category": ("denied", ["nope"], {}),
    "string": ("negated", "nope", {}),
    "blank": ("negated", [" "], {}),
    "direction": ("negated", ["nope"], {"direction": "up"}),
    "scope": ("negated", ["nope"], {"max_scope": 0}),
}


@pytest.mark.parametrize(("category", "phrases", "options"), BAD_CUES.values(), ids=list(BAD_CUES))
def test_unusable_cues_are_refused_and_change_nothing(category, phrases, options):
    pipe = build().get_pipe("rxvigil_context")
    before = pipe.get_rules()
    with pytest.raises(RxvigilError):
        pipe.add_cues(category, phrases, **options)
    assert pipe.get_rules() == before


def test_work_on_a_run_on_sentence_is_linear(monkeypatch):
    nlp, calls = build(), []
    monkeypatch.setattr(cues.ConTextModifier, "modifies", lambda *_: calls.append(1))
    counts = []
    for repeats in (100, 400):
        calls.clear()
        nlp(prepare(nlp, "no {itch} as far as anyone can tell, " * repeats))
        counts.append(len(calls))
    assert counts[1] < 5 * counts[0]


SCRIPT = """
import multiprocessing, sys, warnings
import spacy

if __name__ == "__main__":
    method = sys.argv[1]
    multiprocessing.set_start_method(method)
    if method == "fork":
        import medspacy
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "gout"}])
    nlp.add_pipe("rxvigil_context").add_cues("negated", ["nary any"])
    import medspacy
    assert method == "fork" or ("ignore", None, Warning, None, 0) not in warnings.filters
    assert nlp("gout").ents[0]._.section_category is None
    docs = nlp.pipe(["nary any gout", "bad gout"], n_process=2, batch_size=1)
    print([(doc.ents[0]._.is_negated, doc.ents[0]._.cues) for doc in docs])
"""


@pytest.mark.parametrize("method", ["spawn"] if sys.platform == "win32" else ["fork", "spawn"])
def test_worker_processes_beside_medspacy(method, tmp_path):
    script = tmp_path / "run.py"
    script.write_text(SCRIPT)
    done = subprocess.run([sys.executable, script, method], capture_output=True, text=True, timeout=120)
    assert (done.stdout.strip(), done.stderr) == ("[(True, {'negated': [0, 8]}), (False, None)]", "")


PIECES = [
    "no",
    "Denies:",
    "if",
    "PMH:",
    "mother had",
    "itch",
    "free",
    "(-)",
    "[ ]",
    ": no",
    "1.",
    "İ",
    "🙂",
    "ไม่มีไข้",
]
PIECES += [*"    \n\r\t.,;-()?"]


@seed(11)
@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(1, 3))
def test_every_flag_has_a_cue_inside_the_note(nlp, text, width):
    doc = nlp.make_doc(text)
    doc.ents = [Span(doc, i, i + width, "X") for i in range(0, len(doc) - width + 1, width + 1)]
    doc = nlp(doc)
    for span, raised in zip(doc.ents, flags(doc), strict=True):
        found = span._.cues or {}
        assert set(found) == raised
        for start, end in found.values():
            assert 0 <= start < end <= len(text)
            assert text[start:end].strip()
