import csv
import json
import re
import shutil
from statistics import mean, stdev

import pytest
import spacy

pytest.importorskip("spacy_transformers")

from rxvigil.errors import RxvigilError
from rxvigil.studies import run_study
from rxvigil.studies.config import Encoder, StudyConfig
from rxvigil.studies.finetune import blank, fine_tune, fit_test
from rxvigil.studies.windows.coverage import write_coverage
from rxvigil.studies.windows.items import Corpus, named_segmenter
from rxvigil.studies.windows.methods import Classifier, Pipeline
from rxvigil.studies.windows.notes import Data, read_notes
from rxvigil.studies.windows.report import write_report

MARKUP = re.compile(r"\{(\w+):([^}]*)\}")
DRUGS = ["aspirin", "warfarin", "lisinopril", "metformin", "sertraline", "digoxin"]
HARM, HELP = "He stopped {Drug:%s} because it caused {ADE:rash}.", "She takes {Drug:%s} daily for {Reason:pain}."
ADE_DRUG = "R1\tADE-Drug Arg1:T2 Arg2:T1"


def write_note(folder, name, marked, *lines):
    """`{Label:words}` become T1, T2 and so on. As in n2c2, a span is cut at a line break."""
    text, spans = "", []
    for i, part in enumerate(MARKUP.split(marked)):
        if i % 3 == 1:
            label = part
            continue
        if i % 3 == 2:
            rows = list(re.finditer(r"[^\r\n]+", part))
            offsets = ";".join(f"{len(text) + row.start()} {len(text) + row.end()}" for row in rows)
            spans.append(f"T{len(spans) + 1}\t{label} {offsets}\t{' '.join(row[0] for row in rows)}")
        text += part
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.txt").write_text(text, "utf-8", newline="")
    (folder / f"{name}.ann").write_text("\n".join([*spans, *lines]) + "\n", "utf-8")


def read(folder, **settings):
    def quoted(text, drug):
        return text[slice(*drug.place)], drug.positive, *(text[start:end] for start, end in drug.events)

    notes = read_notes(folder, Data(path=folder, **settings))
    return [[quoted(note.text, drug) for drug in note.drugs] for note in notes]


def write_corpus(folder, count, first=0):
    for i in range(first, first + count):
        harm, help_ = HARM % DRUGS[i % 6], HELP % DRUGS[(i + 1 + i // 6) % 6]
        relation = ADE_DRUG if i % 2 else "R1\tADE-Drug Arg1:T4 Arg2:T3"
        write_note(folder, f"n{i:02}", f"{harm} {help_} {i}" if i % 2 else f"{help_} {harm} {i}", relation)
    return folder


def write_config(folder, notes, methods, data=""):
    path = folder / "study.cfg"
    path.write_text(
        f'[study]\nkind = "windows"\noutput = "{folder / "run"}"\nfolds = 2\nvalidation = 0\n'
        f'[data]\npath = "{notes}"\n{data}\n[training]\nsegmenters = ["window-4"]\n'
        f"epochs = 10\nbatch_size = 4\nlearn_rate = 0.01\nhead_learn_rate = 0.02\n[methods]\n{methods}"
    )
    return path


def table(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_five_drug_labels_fold_to_two(tmp_path, capsys):
    labels = ["AEpositive", "AEpositiveNoJustification", "ae_conditional", "AEnegative", "NoResponse", "Drug", "AEpos"]
    write_note(tmp_path, "a", " ".join(f"{{{label}:d{i}}}" for i, label in enumerate(labels)))
    write_note(tmp_path, "b", "{Drug:x} {Drug:y}", "A1\tAEpositive T1", "A2\tOutcome T2 NoResponse")
    write_note(tmp_path, "c", "No drug.")
    first = [("d0", True), ("d1", True), ("d2", True), ("d3", False), ("d4", False)]
    assert read(tmp_path) == [first, [("x", True), ("y", False)], []]
    assert re.findall(r"1 (\w+) spans are not used", capsys.readouterr().err) == ["Drug", "AEpos"]


def test_n2c2s_layout(tmp_path):
    write_note(
        tmp_path,
        "100035",
        "Admission Date:  [**2115-2-22**]\r\n\r\n{ADE:acute renal\r\nfailure} and {ADE:rash} from {Drug:vancomycin} "
        "{Strength:1 g}; {Drug:Tylenol} for {Reason:fever}. {ADE:Itch}.",
        "R1\tADE-Drug Arg1:T1 Arg2:T3\t",
        "R2\tADE-Drug Arg1:T2 Arg2:T3",
        "R3\tStrength-Drug Arg1:T4 Arg2:T3",
        "R4\tReason-Drug Arg1:T6 Arg2:T5",
    )
    assert read(tmp_path) == [[("vancomycin", True, "acute renal\r\nfailure", "rash"), ("Tylenol", False)]]


def test_passages_make_notes_and_no_drug_is_parted_from_its_event(tmp_path):
    marked = "\n\n{Drug:a}.\n\n{Drug:b}.\n\n{Drug:c}\n\n{Finding:rash}.\r\n\r\n{Drug:d}.\n\n{Drug:e}.\n\n"
    write_note(tmp_path, "a", marked, "R1\tCauses Arg1:T3 Arg2:T4")
    a, b, c, d, e = ("a", False), ("b", False), ("c", True, "rash"), ("d", False), ("e", False)
    assert read(tmp_path) == [[a, b, c, d, e]]
    assert read(tmp_path, passages_per_note=1) == [[a], [b], [c], [d], [e]]
    assert read(tmp_path, passages_per_note=2) == [[a, b], [c, d], [e]]
    notes = read_notes(tmp_path, Data(path=tmp_path, passages_per_note=2))
    assert "".join(note.text for note in notes) == MARKUP.sub(r"\2", marked)


@pytest.mark.parametrize(
    ("marked", "line", "message"),
    [
        ("{Medicine:a} {ADE:b}", ADE_DRUG, "no drug has an adverse event. Label drugs AEpositive"),
        ("{AEpositive:a}", "T2\tAEnegative 0 1\ta", "note: the drug T2 is labelled both positive and negative"),
    ],
)
def test_annotations_that_give_no_label_are_refused(tmp_path, marked, line, message):
    write_note(tmp_path, "note", marked, line)
    with pytest.raises(RxvigilError, match=message):
        read(tmp_path)


def test_distances_and_coverage(tmp_path):
    marked = "{ADE:Rash} on {Drug:a}. Then " + "w " * 10 + "{ADE:dry mouth}. " + "Well. " * 2 + "{Drug:b}"
    write_note(tmp_path / "notes", "a", marked, "R1\tADE-Drug Arg1:T1 Arg2:T2", "R2\tADE-Drug Arg1:T3 Arg2:T2")
    corpus = Corpus(read_notes(tmp_path / "notes", Data(path=tmp_path)))
    write_coverage(tmp_path, corpus, ["split-1", "split-5", "hybrid-5-13"])
    assert [list(row.values()) for row in table(tmp_path, "distances")] == [
        ["2", "1", "1", "0.5"],
        ["13", "1", "0", "1.0"],
    ]
    assert {row["segmenter"]: float(row["pairs in view"]) for row in table(tmp_path, "coverage")} == {
        **{"window-10": 0.5, "window-15": 1, "window-20": 1, "window-50": 1, "window-100": 1},
        **{"split-1": 1, "split-5": 0.5, "hybrid-5-13": 1},
    }
    assert [item.positive for item in corpus.items(named_segmenter("split-5"))[0]] == [True] + [False] * 4


def test_scores_are_averaged_over_runs_then_folds_and_compared_in_pairs(tmp_path):
    def result(fold, wrong):
        rows = [[fold, i, i + 1, i < 5, (i < 5) != (i < wrong), float((i < 5) != (i < wrong))] for i in range(10)]
        return {"predictions": rows, "seconds": 1}

    results = {
        ("good", "split-2"): [[result(fold, 0)] for fold in range(5)],
        ("poor", "split-2"): [[result(fold, fold), result(fold, fold + 1)] for fold in range(5)],
    }
    write_report(tmp_path, results)
    poor, accuracies = table(tmp_path, "scores")[1], [0.95, 0.85, 0.75, 0.65, 0.55]
    assert (poor["segments"], poor["positive"]) == ("50", "0.5")
    assert [float(poor[key]) for key in ("micro F1", "micro F1 sd")] == pytest.approx(
        [mean(accuracies), stdev(accuracies)]
    )
    tests = {row["score"]: row for row in table(tmp_path, "wilcoxon")}
    assert {name: float(row["p"]) for name, row in tests.items()} == dict.fromkeys(
        ("AUPRC", "micro F1", "macro F1"), 0.0625
    )
    assert float(tests["micro F1"]["difference"]) == pytest.approx(0.25)


@pytest.fixture(scope="module")
def study(tmp_path_factory, make_encoder):
    folder = tmp_path_factory.mktemp("study")
    words = [*DRUGS, *re.findall("[a-z]+", (HARM + HELP).lower()), "«", "»"]
    methods = (
        f'[methods.mini]\nmethod = "encoder"\nencoder = "{make_encoder(words=words)}"\nmax_pieces = 24\n'
        'segmenters = ["window-4", "split-2", "hybrid-2-2"]\nmark = true\nsave = true\n'
        '[methods.rxvigil]\nmethod = "pipeline"\n'
    )
    config = write_config(folder, write_corpus(folder / "notes", 12), methods)
    return config, folder / "run", run_study(config)


def test_a_study_learns_and_writes_its_tables_and_plots(study):
    _, folder, printed = study
    rows = table(folder, "scores")
    assert [(row["method"], row["segmenter"], row["segments"]) for row in rows] == [
        *(("mini", name, "24") for name in ("window-4", "split-2", "hybrid-2-2")),
        ("rxvigil", "window-4", "24"),
    ]
    assert min(float(row[score]) for row in rows for score in ("AUPRC", "macro F1")) > 0.8
    assert printed.count(" ± ") == 12
    assert {path.stem for path in folder.glob("*.png")} == {
        "auprc",
        "micro-f1",
        "macro-f1",
        "precision-recall",
        "distances",
    }
    assert sorted(row["tested in fold"] for row in table(folder, "notes")) == ["0"] * 6 + ["1"] * 6
    written = [path for path in folder.rglob("*") if path.is_file() and "models" not in path.parts]
    assert not [path for path in written if b"warfarin" in path.read_bytes()]


def test_a_study_resumes_with_fewer_segmenters_and_trains_nothing_again(study, monkeypatch, tmp_path):
    config, folder, printed = study
    copy = shutil.copytree(folder, tmp_path / "run", ignore=shutil.ignore_patterns("models"))
    monkeypatch.setattr("rxvigil.studies.windows.methods.fine_tune", None)
    again = run_study(config, {"study.output": str(copy), "methods.mini.segmenters": ["split-2"]}, only=["mini"])
    assert again.splitlines()[2:] == [printed.splitlines()[3]]


@pytest.mark.parametrize(
    ("part", "name", "expected"),
    [
        ("window-4", "windows", ["digoxin", "aspirin"]),
        ("split-2", "splits", ["She takes digoxin daily for pain.", "He stopped aspirin because it caused rash."]),
        ("hybrid-2-2", "hybrid", ["She takes digoxin daily for pain.", "He stopped aspirin because it caused rash."]),
    ],
)
def test_a_trained_pipe_marks_a_new_note_in_another_pipeline(study, tmp_path, part, name, expected):
    folder = study[1]
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DRUG", "pattern": drug} for drug in DRUGS])
    nlp.add_pipe(f"rxvigil_{name}", source=spacy.load(folder / "models" / "mini" / part / "fold0-seed0"))
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    doc = nlp("She takes digoxin daily for pain. He stopped aspirin because it caused rash.")
    assert [(span.text, span.label_) for span in doc.spans[f"{name}_marked"]] == list(
        zip(expected, ["NO_ADE", "ADE"], strict=True)
    )
    assert doc.cats == {}
    assert list(nlp("").spans[f"{name}_marked"]) == []

    # It gives a test note the very scores that the study counted.
    stored = [json.loads(path.read_text())["predictions"] for path in folder.glob("results/mini/*fold0*")]
    note = stored[0][0][0]
    scores = nlp((folder.parent / "notes" / f"n{note:02}.txt").read_text()).spans[f"{name}_marked"].attrs["scores"]
    assert pytest.approx(scores, abs=1e-6) in [[row[5] for row in rows if row[0] == note] for rows in stored]

    if name == "splits":
        long = nlp("rash " * 100)
        assert [len(span) for span in long.spans["splits_marked"]] == [12, 13] * 4


def test_longformer_reads_4096_pieces_and_a_longer_chunk_is_halved(tiny_longformer, tmp_path):
    notes = write_corpus(tmp_path / "notes", 2)
    write_note(notes, "fits", "{Drug:a} {ADE:b} " + "abcdefghijk " * 372, ADE_DRUG)
    write_note(notes, "over", "{Drug:a} {ADE:bc} " + "abcdefghijk " * 372, ADE_DRUG)
    methods = (
        f'[methods.long]\nmethod = "encoder"\nencoder = "{tiny_longformer}"\nsegmenters = ["split-1", "window-400"]\n'
        'epochs = 1\nbatch_size = 1\naccumulate = 2\ntransformer_config = {"attention_window": 8}\n'
    )
    run_study(write_config(tmp_path, notes, methods))
    assert [list(row.values())[1:] for row in table(tmp_path / "run", "segments")] == [
        ["split-1", "5", "1", "0"],
        ["window-400", "6", "0", "1"],
    ]


def test_a_test_set_scores_every_fold_and_may_share_no_note_or_patient(tmp_path):
    notes, test = write_corpus(tmp_path / "notes", 4), write_corpus(tmp_path / "test", 1, first=4)
    config = write_config(tmp_path, notes, '[methods.rxvigil]\nmethod = "pipeline"', f'test = "{test}"')
    run_study(config)
    assert [row["tested in fold"] for row in table(tmp_path / "run", "notes")] == ["", "", "", "", "0 1"]
    assert table(tmp_path / "run", "scores")[0]["segments"] == "2"
    (tmp_path / "patients.csv").write_text("document,patient\nn00,a\nn01,a\nn02,b\nn03,c\nn04,c\n")
    for override in ({"data.patients": str(tmp_path / "patients.csv")}, {"data.test": str(notes)}):
        with pytest.raises(RxvigilError, match=r"the text or the patient of n0\d is also in"):
            run_study(config, override)


def test_a_misnamed_segmenter_is_refused(tmp_path):
    config = write_config(tmp_path, tmp_path, '[methods.rxvigil]\nmethod = "pipeline"')
    with pytest.raises(RxvigilError, match=r"\[training\] segmenters: window-0 is not window-WORDS"):
        run_study(config, {"training.segmenters": ["window-0"]})


@pytest.mark.parametrize(("name", "encoders"), [("", 7), ("-short-notes", 3), ("-small", 1)])
def test_the_configs_are_valid(root, name, encoders):
    config = StudyConfig(root / "configs" / f"study-windows{name}.cfg")
    config.section("data", Data)
    methods = config.methods({"encoder": Classifier, "pipeline": Pipeline}).values()
    assert [type(method) for method in methods] == [Classifier] * encoders + [Pipeline]


def test_accumulated_batches_train_as_one_large_batch(make_encoder):
    encoder, docs = make_encoder(hidden_dropout_prob=0, attention_probs_dropout_prob=0), list(blank().pipe("abcd"))
    for doc in docs:
        doc.cats = {"yes": float(doc.text == "a"), "no": float(doc.text != "a")}
    large, accumulated, small = (
        fine_tune(Encoder(encoder=encoder, batch_size=size, accumulate=count), "textcat", docs, [], 0).nlp("a").cats
        for size, count in ((4, 1), (1, 4), (1, 1))
    )
    assert accumulated == pytest.approx(large, abs=1e-4) != small


def test_an_encoder_that_is_missing_is_named(tmp_path):
    with pytest.raises(RxvigilError, match="cannot load this encoder"):
        fit_test(Encoder(encoder=str(tmp_path)))
