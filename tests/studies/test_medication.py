import csv
import json
import re
from collections import Counter

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

pytest.importorskip("spacy_transformers")

from rxvigil.annotations.sources import read_annotations
from rxvigil.cli import app
from rxvigil.errors import RxvigilError
from rxvigil.studies.config import StudyConfig
from rxvigil.studies.finetune import blank
from rxvigil.studies.folds import Fold, grouped_folds
from rxvigil.studies.medication.methods import Rules, Tagger, labelled_lines
from rxvigil.studies.medication.notes import Data, Note, read_notes
from rxvigil.studies.medication.report import write_report

CONFIG = """[study]
kind = "medication"
output = "unused"
folds = 2
validation = 0.25

[data]
path = "{notes}"

[methods]

[methods.rules]
method = "rules"

[methods.tiny]
method = "encoder"
encoder = "{encoder}"
epochs = 12
batch_size = 2
learn_rate = 0.01
head_learn_rate = 0.02
save = true
"""
NLP = blank()
DRUGS = ("simvastatin", "metformin")


def write_note(folder, name, text, labels):
    """`labels` gives the label of each word, wherever it stands."""
    folder.mkdir(exist_ok=True)
    found = [(label, match) for word, label in labels.items() for match in re.finditer(word, text)]
    lines = [f"T{i}\t{label} {match.start()} {match.end()}\t{match[0]}\n" for i, (label, match) in enumerate(found, 1)]
    (folder / f"{name}.txt").write_text(text, "utf-8", newline="")
    (folder / f"{name}.ann").write_text("".join(lines), "utf-8")


def table(folder, name):
    return list(csv.DictReader((folder / f"{name}.csv").read_text("utf-8").splitlines()))


def test_the_study_runs_saves_and_resumes(tmp_path, make_encoder, monkeypatch):
    labels = {"|".join(DRUGS): "387584000", r"\bpo\b": "26643006", r"\bhs\b": "307155000", "20": "20.0"}
    for i in range(8):
        text = f"ยากลับบ้าน zanzibar {i}\r\n  {DRUGS[i % 2]} (20) po hs\r\n\r\n{DRUGS[i // 2 % 2]} po"
        write_note(tmp_path / "notes", f"n{i}", text, labels)
    (tmp_path / "s.cfg").write_text(CONFIG.format(notes=tmp_path / "notes", encoder=make_encoder(words=DRUGS)))
    out = tmp_path / "out"
    command = ["study", str(tmp_path / "s.cfg"), "-o", str(out)]

    first = CliRunner().invoke(app, command)
    assert first.exit_code == 0, first.output
    assert first.stdout == (out / "summary.md").read_text("utf-8")
    rules, tiny = table(out, "summary")
    assert float(rules["exact F1"]) == 1
    assert float(tiny["exact F1"]) > 0.9
    assert table(out, "scores")[0]["gold"] == "48"
    assert [row["notes"] for row in table(out, "data")] == ["3", "1", "4"] * 2
    assert not [path for path in out.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()]
    assert spacy.load(out / "models" / "tiny" / "fold0-seed0")("metformin po").ents[0].label_ == "SUB"

    monkeypatch.delattr("rxvigil.studies.medication.methods.fine_tune")
    (out / "results" / "rules" / "fold1-seed0.json").unlink()
    assert CliRunner().invoke(app, command).stdout == first.stdout
    assert "a change to methods.tiny.epochs" in CliRunner().invoke(app, [*command, "--methods.tiny.epochs", "2"]).output


def test_an_unknown_concept_stops_the_study_until_it_is_given_a_label(tmp_path):
    write_note(tmp_path / "notes", "a", "abc def ghi", {"abc": "999000011", "def": "Somchai", "ghi": "ROU"})
    with pytest.raises(RxvigilError, match=r"2 values have no label: 999000011 .* at a, character 4\.") as raised:
        read_notes(Data(path=tmp_path / "notes"))
    assert "Somchai" not in str(raised.value)
    (tmp_path / "labels.csv").write_text("concept,label\n999000011,SUB\nSomchai,NAME\n")
    (note,) = read_notes(Data(path=tmp_path / "notes", overrides=tmp_path / "labels.csv"))
    assert note.spans == [(0, 3, "SUB"), (8, 11, "ROU")]


def test_a_note_with_two_annotators_counts_once(tmp_path, root, capsys):
    source = root / "corpus" / "thai" / "export" / "annotation" / "summary-01.txt" / "model.json"
    (folder := tmp_path / "annotation" / "a.txt").mkdir(parents=True)
    (folder / "first.json").write_bytes(source.read_bytes())
    (folder / "second.json").write_bytes(source.read_bytes().replace(b"26643006", b"732936001"))
    for annotator, routes in ((None, 6), ("second", 0)):
        (note,) = read_notes(Data(path=tmp_path, annotator=annotator))
        assert Counter(span[2] for span in note.spans)["ROU"] == routes
    assert "1 further annotators' versions left out" in capsys.readouterr().err


@given(st.text("ab1 \n\r(", max_size=25), st.data())
def test_training_lines_hold_all_the_text_and_every_span(text, data):
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)), min_size=min(2, len(text) + 1), max_size=2)))
    start, end = edges[0], edges[-1]
    lines = list(labelled_lines(NLP, Note("n", text, [(start, end, "SUB")] if end > start else [])))
    assert " ".join(doc.text for doc in lines).split() == text.split()
    assert "".join(text[start:end].split()) in "".join(ent.text for doc in lines for ent in doc.ents).replace(" ", "")


def test_the_report_averages_seeds_and_compares_pairs_only_after_an_overall_difference(tmp_path):
    gold = [(i, i + 2, "SUB") for i in range(0, 60, 3)]
    notes = [Note(name, "", [*gold, (70, 71, "DEC")]) for name in "ab"]
    shifted = [(start + 1, end, label) for start, end, label in gold]
    found = {"good": [gold], "shifted": [shifted], "unsteady": [gold, [(0, 5, "OTHER")]]}
    results = {
        name: {(0, seed): {"spans": [spans] * 2, "seconds": 1} for seed, spans in enumerate(runs)}
        for name, runs in found.items()
    }
    write_report(tmp_path, notes, [Fold([], [], [0, 1])], ["SUB", "DEC"], results, 0)
    scores = {(row["method"], row["match"], row["label"]): row for row in table(tmp_path, "scores")}
    assert [float(scores[name, "exact", "SUB"]["recall"]) for name in found] == [1, 0, 0.5]
    assert float(scores["unsteady", "exact", "all"]["gold"]) == 42
    assert float(scores["shifted", "partial", "all"]["f1"]) == pytest.approx(80 / 82)
    pairs = [row for row in table(tmp_path, "pairwise") if (row["match"], row["score"]) == ("partial", "recall")]
    assert [row["significant"] for row in pairs if row["label"] == "SUB"] == ["False", "True", "True"]
    assert not [row for row in pairs if row["label"] == "DEC"]


@pytest.mark.parametrize(("name", "encoders", "sizes"), [("", 5, [70, 10, 10]), ("-small", 2, [60, 10, 20])])
def test_the_shipped_configs(root, name, encoders, sizes):
    config = StudyConfig(root / "configs" / f"study-medication{name}.cfg")
    methods = config.methods({"rules": Rules, "encoder": Tagger})
    assert Counter(map(type, methods.values())) == {Rules: 1, Tagger: encoders}
    project = json.loads((root / config.section("data", Data).path / "exportedproject.json").read_text("utf-8"))
    assert list(map(len, grouped_folds(range(len(project["source_documents"])), config.study)[0])) == sizes


def test_the_corpus_maps_without_a_release_and_follows_the_annotation_model(root):
    folder = root / "corpus" / "thai" / "export"
    assert len({span[2] for note in read_notes(Data(path=folder)) for span in note.spans}) == 6
    predicates = Counter()
    for _, standoff in read_annotations(folder):
        predicates.update(relation["label"] for relation in standoff["relations"])
        for span in standoff["spans"]:
            ((start, end),) = span["fragments"]
            assert (start == end) == span["label"].startswith(("18629005 ", "763158003 "))
    assert len(predicates) == 7
    assert predicates["usingSubstance"] >= 600
