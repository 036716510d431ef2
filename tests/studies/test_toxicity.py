import csv
import json
from collections import Counter
from math import isnan

import pytest
import spacy

pytest.importorskip("sklearn")

from sklearn.feature_extraction.text import CountVectorizer

import rxvigil
from rxvigil.errors import RxvigilError
from rxvigil.pipes.llm.prompts import read_topics
from rxvigil.studies import run_study
from rxvigil.studies.blank import blank
from rxvigil.studies.config import StudyConfig
from rxvigil.studies.folds import Fold
from rxvigil.studies.toxicity import classical, settings
from rxvigil.studies.toxicity.method import Training
from rxvigil.studies.toxicity.report import Outcome, Report
from rxvigil.studies.toxicity.sentences import Sentence, read_sentences

WORDINGS = {"has afib": ["arrhythmia"], "has leg edema": ["heart_failure"], "sleeps well": [], "eats well": []}
CONFIG = """
[study]
kind = "toxicity"
output = "{folder}/run"
folds = 3
runs = 2
validation = 0
[data]
path = "{folder}/sentences.jsonl"
categories = ["arrhythmia", "heart_failure"]
[save]
methods = []
[methods]
[methods.rules]
method = "rules"
[methods.LR]
method = "logistic"
[methods.SVM]
method = "svm"
[methods.RF]
method = "forest"
trees = 15
"""


@pytest.fixture
def study(tmp_path):
    rows = [
        {"text": f"Zyxwell{patient} {wording}.", "patient": patient, "labels": labels}
        for patient in range(9)
        for wording, labels in WORDINGS.items()
    ]
    # A template's line, in the notes of every patient.
    rows += [{"text": "Return in a week" + "." * patient, "patient": patient, "labels": []} for patient in range(9)]
    (tmp_path / "sentences.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def run(overrides=None, only=(), more=""):
        (tmp_path / "study.cfg").write_text(CONFIG.format(folder=tmp_path) + more)
        return run_study(tmp_path / "study.cfg", overrides, only=only)

    return run


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_it_writes_tables_and_plots_resumes_and_stores_no_text(study, tmp_path, monkeypatch):
    printed, run = study(), tmp_path / "run"
    scores = [row for row in rows_of(run / "scores.csv") if row["category"] == "mean of all"]
    assert [row["method"] for row in scores] == ["rules", "LR", "SVM", "RF"]
    assert all(float(row["f1"]) > 0.9 for row in scores)
    assert [row["runs a fold"] for row in rows_of(run / "runs.csv")] == ["1", "2", "2", "2"]
    assert (run / "weighted_f1.png").read_bytes().startswith(b"\x89PNG")

    study({"save.methods": ["SVM", "RF"]}, only=["SVM", "RF"])
    assert not any(b"zyxwell" in file.read_bytes().lower() for file in run.rglob("*") if file.is_file())
    monkeypatch.delattr(classical.ClassicalMethod, "_fit")
    assert study() == printed


def test_no_test_sentence_or_copy_or_patient_of_one_is_fitted_by_a_vectoriser(study, monkeypatch):
    calls = []

    def spying(original):
        def spy(self, texts, *arguments):
            calls.append({text.split()[0] for text in texts})
            return original(self, texts, *arguments)

        return spy

    for name in ("fit_transform", "transform"):
        monkeypatch.setattr(CountVectorizer, name, spying(getattr(CountVectorizer, name)))
    study({"study.runs": 1}, only=["LR", "SVM", "RF"])
    pairs = list(zip(calls[::2], calls[1::2], strict=True))
    assert len(pairs) == 9
    assert pairs[:3] == pairs[3:6] == pairs[6:]
    for fitted, tested in pairs:
        assert "Return" in tested
        assert fitted == {f"Zyxwell{patient}" for patient in range(9)} - tested


@pytest.fixture(scope="module")
def corpus(root):
    data = settings.Data(path=str(root / "corpus/train/categories_01.ann"))
    return read_sentences(data, list(read_topics()))


@pytest.mark.parametrize("method", [settings.Logistic(), settings.Svm(ngrams=3), settings.Forest(trees=9)], ids=repr)
def test_a_saved_model_scores_as_scikit_learn_does(corpus, method):
    method, training = classical.ClassicalMethod(method, list(read_topics())), Training(corpus[:70], [])
    texts = [each.text for each in corpus[70:]] + ["edema edema and edema", "qqq"]
    nlp = blank()
    method.add_to(nlp, training, 0)
    (saved,) = blank("rxvigil_classifier").from_bytes(nlp.to_bytes()).get_pipe("rxvigil_classifier").models
    vectoriser, models = method._fit(training, 0)
    for name, scores in saved(texts).items():
        assert scores == pytest.approx(classical._scores(models[name], vectoriser.transform(texts)))


def test_a_winner_joins_the_shipped_pipeline_and_gives_evidence(study, tmp_path):
    study({"save.methods": "SVM", "study.runs": 1}, only=["SVM"])
    nlp, note = rxvigil.load(), "Takes Xeloda. She sleeps well. She has leg edema."
    nlp.add_pipe("rxvigil_classifier", source=spacy.load(tmp_path / "run/models/SVM"), after="rxvigil_categories")
    record = nlp(note)._.record
    assert record["categories"]["arrhythmia"] < 0.5 < record["categories"]["heart_failure"] < 1
    evidence = [(each["category"], note[slice(*each["sentence"])].strip()) for each in record["category_evidence"]]
    assert evidence == [("drug_of_interest", "Takes Xeloda."), ("heart_failure", "She has leg edema.")]


@pytest.mark.parametrize("per_category", [True, False])
def test_an_encoder_learns_and_is_saved(study, tmp_path, make_encoder, per_category):
    encoder = make_encoder(words=["afib", "edema", "leg", "has", "well", "sleeps", "eats", "zy", "##xwell"])
    section = f"""[methods.tiny]\nmethod = "encoder"\nencoder = "{encoder}"\nper_category = {json.dumps(per_category)}
epochs = 8\nbatch_size = 6\nlearn_rate = 0.01\nhead_learn_rate = 0.02"""
    study({"study.folds": 1, "study.runs": 1, "save.methods": "tiny"}, ["tiny"], section)
    assert len(list((tmp_path / "run/results/tiny").iterdir())) == (2 if per_category else 1)
    assert [float(row["f1"]) for row in rows_of(tmp_path / "run/scores.csv")] == [1, 1, 1]
    folder = tmp_path / "run/models/tiny"
    assert not any(b"Zyxwell" in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    doc = spacy.load(folder)("Zyxwell1 sleeps well. Zyxwell2 has afib.")
    assert [(each["category"], each["sentence"]) for each in doc._.category_evidence] == [("arrhythmia", [22, 40])]


def test_a_category_with_no_training_positives_is_never_predicted():
    training = Training([Sentence("Sleeps well.", (), "1"), Sentence("Eats well.", (), "2")], [])
    result = classical.ClassicalMethod(settings.Svm(), ["valvular"]).predict(training, ["TR."], ["valvular"], 0)
    assert result == {"predicted": {"valvular": [False]}}


def test_scores_are_means_of_runs_with_an_interval_over_the_folds_that_define_them(tmp_path):
    sentences = [Sentence("", ("a",) * positive, "") for positive in (1, 0, 1, 0, 0, 0)]
    folds = [Fold([], [], [i, i + 1]) for i in (0, 2, 4)]
    answers = [[(True, False), (False, False)], [(True, False)] * 2, [(False, False), (False, None)]]
    outcomes = [
        [Outcome({"a": dict(zip(fold.test, run, strict=True))}, 1.0, Counter()) for run in runs]
        for fold, runs in zip(folds, answers, strict=True)
    ]
    report = Report(tmp_path, sentences, ["a"])
    scores = report._scores(outcomes, folds)["a"]
    assert scores["f1"] == (0.75, 0, 1)  # of 0.5 and 1; the third fold has nothing to find
    assert scores["accuracy"] == pytest.approx((5 / 6, 5 / 6 - 4.3027 / 12, 1), abs=1e-4)  # of 0.75, 1 and 0.75
    assert isnan(report._scores(outcomes[:1], folds[:1])["a"]["f1"].low)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"save.methods": "rules"}, "rules is not a trained method"),
        ({"data.categories": "rash"}, "needs the keywords of rash"),
        ({"data.path": "absent.csv"}, "absent.csv: no such file"),
    ],
)
def test_bad_settings_are_refused(study, overrides, message):
    with pytest.raises(RxvigilError, match=message):
        study(overrides)


def test_an_empty_classifier_says_how_to_fill_it():
    with pytest.raises(RxvigilError, match="source="):
        blank("rxvigil_classifier")("Afib.")


@pytest.mark.parametrize("name", ["study-toxicity.cfg", "study-toxicity-small.cfg"])
def test_the_shipped_configs_have_every_method_and_find_their_sentences(root, monkeypatch, name):
    monkeypatch.chdir(root)
    config = StudyConfig(root / "configs" / name)
    assert set(map(type, config.methods(settings.METHODS).values())) == set(settings.METHODS.values())
    assert len(read_sentences(config.section("data", settings.Data), list(read_topics()))) == 500
