import csv
import json
import re

import pytest
import spacy

from rxvigil.errors import RxvigilError
from rxvigil.studies import run_study

pytest.importorskip("sklearn")

WORDINGS = {"has edema": 1, "has puffy ankles": 1, "denies edema": 0, "sleeps well": 0}
CONFIG = """
[study]
kind = "toxicity"
output = "{folder}/run"
folds = 3
validation = 0
[data]
path = "{folder}/sentences.jsonl"
categories = ["heart_failure"]
llm_sample = null
[save]
methods = []
[training]
host = "{host}"
model = "llama3.1:8b"
timeout = 300
reason_length = 20
[methods]
[methods.rules]
method = "rules"
[methods.zero]
method = "zero_shot"
[methods.errors]
method = "error_analysis"
examples = 50
"""


@pytest.fixture
def study(tmp_path, mock):
    """Six notes of four sentences. The mock says yes to any edema, so it errs twice in each note."""
    rows = [
        {"text": f"Case{note} {wording}.", "note": note, "heart_failure": label}
        for note in range(6)
        for wording, label in WORDINGS.items()
    ]
    (tmp_path / "sentences.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "study.cfg").write_text(CONFIG.format(folder=tmp_path, host=mock.host))
    return lambda overrides=None, only=(): run_study(tmp_path / "study.cfg", overrides, only=only)


def table(folder, name):
    with (folder / "run" / f"{name}.csv").open() as file:
        return {row["method"]: row for row in csv.DictReader(file)}


def test_a_prompt_holds_its_folds_training_errors_and_no_test_sentence(study, mock):
    study()
    asked = {}
    for instructions, sentence in (([message["content"] for message in chat["messages"]]) for chat in mock.chats):
        asked.setdefault(instructions, []).append(re.search(r"Case\d", sentence)[0])
    zero_shot, *with_examples = asked
    assert "Case" not in zero_shot
    assert len(asked[zero_shot]) == 24  # each once, though two methods and three folds need it
    assert len(with_examples) == 3
    for prompt in with_examples:
        training = {f"Case{note}" for note in range(6)} - set(asked[prompt])
        assert len(training) == 4
        assert set(re.findall(r"Case\d", prompt)) == training
        shown = set(re.findall(r'Sentence: "(.*)"\nReasoning: Step 1.*Step 4.*\nAnswer: (\w+)', prompt))
        errors = {"has puffy ankles": "yes", "denies edema": "no"}
        assert shown == {(f"{case} {wording}.", answer) for case in training for wording, answer in errors.items()}
    assert "edema (denied)" in with_examples[0]


def test_examples_that_help_show_in_the_scores_and_can_be_saved(study, mock, tmp_path):
    def learner(instructions, sentence):
        return ("has" if "Reasoning" in instructions else "edema") in sentence

    mock.answer(learner)
    study({"save.methods": "errors"})
    scores = table(tmp_path, "scores")
    assert [float(scores[method]["f1"]) for method in ("zero", "errors")] == [0.5, 1]
    saved = spacy.load(tmp_path / "run/models/errors")
    assert [saved(text).cats for text in ("He has big legs.", "No edema.")] == [{"heart_failure": n} for n in (1, 0)]


def test_failures_are_counted_and_scored_as_wrong_but_teach_nothing(study, mock, tmp_path):
    mock.answer(
        lambda _, sentence: mock.says("no", done_reason="length") if "sleeps" in sentence else "has" in sentence
    )
    study()
    assert float(table(tmp_path, "scores")["zero"]["accuracy"]) == 0.75
    runs = table(tmp_path, "runs")
    assert [runs["errors"][column] for column in ("answers", "failures", "answer cut off")] == ["24", "6", "6"]
    assert not any("Reasoning" in chat["messages"][0]["content"] for chat in mock.chats)


def test_rows_beside_a_sampled_model_are_scored_on_its_sentences(study, mock, tmp_path):
    mock.answer(lambda *_: True)
    printed = study({"data.llm_sample": 6})
    assert list(table(tmp_path, "scores")) == ["rules"]
    assert list(table(tmp_path, "sample_scores")) == ["rules", "zero", "errors"]
    assert "on 24 sentences" in printed
    assert "on 6 sentences" in printed
    assert len({chat["messages"][1]["content"] for chat in mock.chats}) == 6
    assert float(table(tmp_path, "sample_scores")["zero"]["precision"]) == 0.5


def test_after_an_outage_it_resumes_even_on_another_server(study, mock, make_mock, tmp_path):
    mock.answer(lambda *_: len(mock.chats) <= 10 or (500, {}))
    with pytest.raises(RxvigilError, match="in a row"):
        study(only=["zero"])
    other = make_mock()
    study({"training.host": other.host, "training.timeout": 9}, only=["zero"])
    assert len(other.chats) == 16
    assert table(tmp_path, "runs")["zero"]["failures"] == "0"


def test_a_cloud_model_stops_the_study_before_any_method_runs(study, mock, tmp_path):
    mock.replies["show"] = {"remote_host": "https://cloud.invalid"}
    with pytest.raises(RxvigilError, match="forwards"):
        study()
    assert mock.chats == []
    assert not (tmp_path / "run/results").exists()


def test_both_methods_run_on_a_real_server(study, ollama, tmp_path):
    settings = {f"training.{key}": value for key, value in ollama.items()}
    study(settings | {"study.folds": 1, "data.llm_sample": 4, "methods.errors.examples": 1})
    runs = table(tmp_path, "runs")
    assert [(runs[method]["answers"], runs[method]["failures"]) for method in ("zero", "errors")] == [("2", "0")] * 2
