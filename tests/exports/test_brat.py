from collections import Counter
from pathlib import Path

from rxvigil.annotations.passages import to_passages
from rxvigil.annotations.sources import read_annotations
from rxvigil.exports.brat import configuration, write_folder
from rxvigil.record import FLAGS

BRAT = ("--format", "brat", "--notes", "notes.jsonl", "-o", "out")


def test_the_labels_are_the_corpus_s(root, nlp):
    assert configuration(nlp("Well.")._.record["categories"]) == (root / "corpus/annotation.conf").read_text()


def test_training_reads_back_all_that_was_written(cases, tmp_path):
    write_folder(cases, tmp_path)
    notes = {standoff["name"]: (text, standoff) for text, standoff in read_annotations(tmp_path)}
    for record, text in cases:
        assert notes[str(record["id"])][0] == text
        passages = to_passages(*notes[str(record["id"])], dropped := Counter())
        learnt = [(p.text[m.start : m.end], m.status, m.action, m.flags) for p in passages for m in p.mentions]
        mentions = sorted(record["medications"] + record["findings"], key=lambda mention: mention["start"])
        assert learnt == [(m["text"], m.get("status"), m.get("action"), set(filter(m.get, FLAGS))) for m in mentions]
        assert sum(len(passage.links) for passage in passages) == len(record["adverse_events"])
        assert sum(len(s.categories) for p in passages for s in p.sentences) == len(record["category_evidence"])
        assert not dropped


def test_every_note_gets_a_file_of_its_own_inside_the_folder(entry, store, export):
    ids = ["../up", "notes:1", "A", "a", "a", "a~2", ".hidden", "ก" * 200]
    store(*(entry(f"{n}\r\nhand\r\nfoot", findings=["hand\r\nfoot"], id=id_) for n, id_ in enumerate(ids)))
    assert export(*BRAT).exit_code == 0
    names = {text[0]: standoff["name"] for text, standoff in read_annotations("out")}
    assert [names[str(n)] for n in range(8)] == [
        "%2E.%2Fup",
        "notes%3A1",
        "A",
        "a~2",
        "a~3",
        "a%7E2",
        "%2Ehidden",
        "ก" * 66,
    ]
    assert Path("out/A.ann").read_text() == "T1\tFinding 3 7;9 13\thand foot\n"


def test_corrections_are_never_overwritten_and_a_failed_run_leaves_no_notes(entry, store, export):
    store(entry("drug", ["drug"], id="a"), entry("drug", ["drug"], id="b"))
    Path("notes.jsonl").write_text('{"id": "a", "text": "drug"}')
    assert (export(*BRAT).exit_code, list(Path("out").iterdir())) == (2, [])
    Path("out/a.ann").write_text("corrected")
    assert "new or empty folder" in export(*BRAT).stderr
    assert Path("out/a.ann").read_text() == "corrected"
