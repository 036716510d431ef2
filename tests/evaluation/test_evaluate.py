import json

import pytest
from spacy.tokens import DocBin
from typer.testing import CliRunner

from rxvigil import pipeline
from rxvigil.annotations.convert import convert
from rxvigil.annotations.examples import read_passages, to_example
from rxvigil.cli import app
from rxvigil.evaluation import scores
from rxvigil.evaluation.gold import Gold
from rxvigil.pipes.facts import Fact

TEXT = "Lisinopril was stopped because it caused a cough. She takes aspirin 81 mg daily."
ANNOTATIONS = """T1\tDrug 0 10\tLisinopril
T2\tFinding 41 48\ta cough
T3\tDrug 60 67\taspirin
T4\tDose 68 73\t81 mg
A1\tStatus T1 past
A2\tAction T1 stop
A3\tStatus T3 planned
R1\tCauses Arg1:T1 Arg2:T2
"""


@pytest.fixture(autouse=True)
def _load_once(nlp, monkeypatch):
    monkeypatch.setattr(pipeline, "load", lambda: nlp)


def write(folder, name="a", text=TEXT, annotations=ANNOTATIONS):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / f"{name}.ann").write_bytes(annotations.encode())
    return folder


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)])


def report(*arguments):
    return json.loads(evaluate(*arguments, "-o", "-").stdout)


@pytest.fixture
def ruler(blank, tmp_path):
    """A saved pipeline that knows one drug."""
    nlp = blank()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DRUG", "pattern": "Zorb"}])
    nlp.to_disk(tmp_path / "ruler")
    return tmp_path / "ruler"


def test_the_shipped_pipeline_is_scored_on_each_kind(tmp_path):
    done = evaluate(write(tmp_path / "notes"), "-o", tmp_path / "scores.json")
    scored = json.loads((tmp_path / "scores.json").read_text())["rxvigil"]
    assert {kind: [own[match]["f1"]["value"] for match in ("exact", "overlap")] for kind, own in scored.items()} == {
        "drug": [1, 1],
        "finding": [0, 1],
        "status": [0.5, 0.5],
        "action": [1, 1],
        "event": [0, 1],
    }
    assert ["status", "exact", "2", "0.500", "0.500", "0.500"] in [line.split() for line in done.stdout.splitlines()]
    assert "left out: 1 Dose" in done.stdout


def test_a_docbin_scores_as_its_brat_files_do(tmp_path):
    convert(write(tmp_path / "notes"), tmp_path / "notes.spacy")
    assert report(tmp_path / "notes.spacy") == report(tmp_path / "notes")


def test_the_scores_are_those_that_training_reports(nlp, root, tmp_path):
    convert(min((root / "corpus" / "dev").glob("*.ann")), tmp_path / "dev.spacy")
    trained = nlp.evaluate([to_example(nlp, passage) for passage in read_passages(tmp_path / "dev.spacy")])
    scored = report(tmp_path / "dev.spacy", "--passages")["rxvigil"]
    for kind, name in {"drug": "drug_f", "status": "status_f", "action": "action_f", "event": "link_f"}.items():
        assert scored[kind]["exact"]["f1"]["value"] == pytest.approx(trained[name], abs=1e-4)


def test_a_saved_pipeline_gets_intervals_over_notes_and_only_annotated_kinds(ruler, tmp_path):
    for n in range(20):
        write(tmp_path / "notes", str(n), "Zorb rash" if n % 2 else "Quel rash", "T1\tDrug 0 4\nT2\tFinding 5 9")
    scored = report(tmp_path / "notes", "--model", ruler)[ruler.as_posix()]
    assert set(scored) == {"drug", "finding"}
    assert scored["drug"]["exact"]["precision"] == {"value": 1, "low": 1, "high": 1}
    assert scored["drug"]["exact"]["recall"] == pytest.approx({"value": 0.5, "low": 0.3, "high": 0.7}, abs=0.051)
    assert scored["finding"]["exact"]["precision"] == {"value": None, "low": None, "high": None}
    assert "not scored: status, action, event" in evaluate(tmp_path / "notes", "--model", ruler).stdout


def test_bad_input_is_refused_with_its_cause(nlp, ruler, tmp_path):
    good = write(tmp_path / "good")
    (tmp_path / "broken.spacy").write_bytes(b"Lisinopril")
    DocBin(docs=[nlp.make_doc(TEXT)]).to_disk(tmp_path / "plain.spacy")
    config = ruler / "config.cfg"
    config.write_text(config.read_text().replace("rxvigil.Tokenizer.v1", "absent.Tokenizer.v1"))
    for arguments, cause in [
        ([tmp_path / "absent.spacy"], "absent.spacy"),
        ([tmp_path / "broken.spacy"], "not a spaCy DocBin"),
        ([tmp_path / "plain.spacy"], "nothing to score"),
        ([write(tmp_path / "labels", annotations="T1\tMedication 0 10")], "The spans are: 1 Medication"),
        ([write(tmp_path / "status", annotations="T1\tDrug 0 10\nA1\tStatus T1 gone")], "the status of T1"),
        ([write(tmp_path / "long", text=TEXT + " " * nlp.max_length)], "a: a note may have up to"),
        ([good, "--model", good], "not a saved pipeline"),
        ([good, "--model", ruler], "not installed"),
        ([good, "-o", good / "a.ann"], "ends in .json"),
    ]:
        done = evaluate(*arguments)
        assert (done.exit_code, cause in done.output, "Lisinopril" in done.output) == (2, True, False), done.output
    assert (good / "a.ann").read_text() == ANNOTATIONS


def test_a_second_annotator_does_not_narrow_the_intervals(nlp):
    facts = [{Fact("drug", (((0, end),),))} for end in (7, 3, 7, 3, 7, 7)]
    notes = [Gold(str(n), "Aspirin", 0, own) for n, own in enumerate(facts)]
    assert scores.score(nlp, notes * 2)[0].f1 == scores.score(nlp, notes)[0].f1


def test_a_blank_at_the_edge_of_a_span_is_no_error(ruler, tmp_path):
    scored = report(write(tmp_path / "notes", "a", "Zorb rash", "T1\tDrug 0 5"), "--model", ruler)
    assert scored[ruler.as_posix()]["drug"]["exact"]["right"] == 1
