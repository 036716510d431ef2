import json
import os
import pty
import subprocess
import sys

import pytest

from rxvigil.batch import extract, settings
from rxvigil.batch.notes import Note
from rxvigil.limits import LONGEST_NOTE

NOTE = "Takes aspirin 81 mg daily."


def test_a_folder_gives_its_notes_in_order_and_in_silence(tmp_path, run):
    (tmp_path / "ward").mkdir()
    (tmp_path / "b.TXT").write_bytes(b"\xef\xbb\xbfWell.\r\n" + NOTE.encode())
    (tmp_path / "a.txt").write_text("")
    (tmp_path / "ward" / "a.txt").write_text(NOTE)
    (tmp_path / "a.ann").write_text("not a note")
    (tmp_path / "._b.txt").write_bytes(b"\xff")
    status, records, errors = run(tmp_path)
    assert (status, errors) == (0, "")
    assert [(r["id"], [m["start"] for m in r["medications"]]) for r in records] == [
        ("a", []),
        ("b", [13]),
        ("ward/a", [6]),
    ]


def test_files_of_one_name_keep_distinct_ids(tmp_path, run):
    paths = [tmp_path / folder / "note.txt" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(NOTE)
    assert [record["id"] for record in run(*paths)[1]] == [path.as_posix() for path in paths]


def test_json_lines_carry_id_patient_and_date(tmp_path, run):
    rows = [{"ID": "007", "Text": NOTE, "patient": 12, "date": "2026-03-01", "ward": "B"}, {"text": NOTE}]
    (path := tmp_path / "notes.jsonl").write_text("\r\n\r\n".join(map(json.dumps, rows)), "utf-8-sig")
    first, second = run(path)[1]
    assert (first["id"], first["patient"], first["date"], "ward" in first) == ("007", 12, "2026-03-01", False)
    assert (second["id"], "patient" in second) == ("notes:3", False)


@pytest.mark.parametrize(("stdin", "id_"), [(NOTE, "stdin"), ("\n" + json.dumps({"id": 4, "text": NOTE}), 4)])
def test_standard_input_is_a_note_or_json_lines(stdin, id_, run):
    (record,) = run("-", stdin=stdin)[1]
    assert (record["id"], record["medications"][0]["start"]) == (id_, 6)


UNREADABLE = {
    "not UTF-8": ("bad.txt", "Secret café".encode("cp1252"), "bad.txt: character 10 is not UTF-8"),
    "UTF-16": ("bad.txt", "Secret".encode("utf-16-le"), "bad.txt: character 1 is not text"),
    "too long": ("bad.txt", b"Secret " * (LONGEST_NOTE // 6), "bad.txt: the note is over the limit"),
    "broken JSON": ("bad.jsonl", b'\n{"text": "Secret', "bad.jsonl, line 2, column 10: not JSON"),
    "no text": (
        "bad.jsonl",
        b'{"note": "Secret"}',
        'bad.jsonl, line 1: no field is named "text"',
    ),
    "not an object": ("bad.jsonl", b'["Secret"]', "bad.jsonl, line 1: expected an object"),
    "half a character": ("bad.jsonl", b'{"text": "Secret\\ud83d"}', "bad.jsonl, line 1: character 6"),
    "odd id": ("bad.jsonl", b'{"id": [], "text": "Secret"}', '"id" must be a string or a number'),
}


@pytest.mark.parametrize(("name", "content", "message"), UNREADABLE.values(), ids=list(UNREADABLE))
def test_an_unreadable_note_is_named_and_the_others_go_on(name, content, message, tmp_path, run):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "good.txt").write_text(NOTE)
    status, records, errors = run(tmp_path)
    assert (status, [record["id"] for record in records]) == (1, ["good"])
    assert message in errors
    assert "Secret" not in errors


def test_a_fault_in_the_pipeline_does_not_quote_the_note(monkeypatch):
    def broken(text):
        raise KeyError(text)

    monkeypatch.setattr(extract, "open_pipeline", lambda settings: broken)
    (failure,) = extract.extract([Note("a.txt", {"id": "a"}, "Secret")], extract.Settings(), 1)
    assert failure.message == "a.txt: the pipeline failed on this note with KeyError."


REFUSED = {
    "missing input": (["nowhere.txt"], "nowhere.txt: no such file"),
    "other kind of file": (["old.out"], "not a kind of file"),
    "missing terms": (["note.txt", "--terms", "none.csv"], "none.csv"),
    "not a model": (["note.txt", "--model", "."], "not a saved pipeline"),
}


@pytest.mark.parametrize(("arguments", "message"), REFUSED.values(), ids=list(REFUSED))
def test_a_refused_run_leaves_the_output_alone(arguments, message, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.txt").write_text(NOTE)
    (tmp_path / "old.out").write_text("earlier")
    status, _, errors = run(*arguments, "-o", "old.out")
    assert status == 2
    assert message in errors
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "note.txt": NOTE,
        "old.out": "earlier",
    }


def test_the_output_may_lie_among_the_notes_but_never_replaces_one(tmp_path, run):
    (notes := tmp_path / "notes.jsonl").write_text(json.dumps({"text": NOTE}))
    assert run(tmp_path, "-o", notes)[0] == 2
    assert [run(tmp_path, "-o", tmp_path / "out.jsonl")[0] for _ in range(2)] == [0, 0]
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 1


def test_earlier_results_among_the_notes_are_not_notes(tmp_path, run):
    (tmp_path / "notes.csv").write_text(f"id,text\na,{NOTE}\n")
    (tmp_path / "redirected.csv").touch()
    assert run(tmp_path, "-o", tmp_path / "records.jsonl")[0] == 0
    record = json.loads((tmp_path / "records.jsonl").read_text())
    (tmp_path / "with_text.jsonl").write_text(json.dumps(record | {"id": "b", "text": NOTE}))
    assert [record["id"] for record in run(tmp_path)[1]] == ["a", "b"]


def test_a_run_in_which_every_note_fails_keeps_the_earlier_results(tmp_path, run):
    out, note = tmp_path / "out.jsonl", json.dumps({"body": NOTE})
    assert run("-", "-o", out, stdin=note)[0] == 1
    assert run("-", "-o", out, "--text-column", "body", stdin=note)[0] == 0
    status, _, errors = run("-", "-o", out, stdin=note)
    assert (status, "every note failed" in errors, "aspirin" in out.read_text()) == (2, True, True)


def test_a_model_that_needs_missing_code_is_refused(tmp_path, blank, run):
    blank("sentences", "record").to_disk(tmp_path)
    config = tmp_path / "config.cfg"
    config.write_text(config.read_text().replace("rxvigil.Tokenizer.v1", "absent.Tokenizer.v1"))
    status, _, errors = run("-", "--model", tmp_path, stdin=NOTE)
    assert (status, "not installed" in errors) == (2, True)


def test_a_sites_own_names(tmp_path, run):
    (tmp_path / "site.csv").write_text("name,ingredients\nblue mix,Lasix + spironolactone\n")
    (record,) = run("-", "--terms", tmp_path / "site.csv", stdin="Blue mix 5 mL daily.")[1]
    assert [(m["text"], m["ingredients"]) for m in record["medications"]] == [
        ("Blue mix", ["furosemide", "spironolactone"])
    ]


def test_two_jobs_give_what_one_does(tmp_path, run, monkeypatch):
    monkeypatch.setattr(extract, "CHUNK_CHARACTERS", 1000)
    lines = [json.dumps({"id": i, "text": f"Day {i}. {NOTE}"}) for i in range(70)]
    (path := tmp_path / "notes.jsonl").write_text("\n".join([*lines[:40], "broken", *lines[40:]]))
    status, records, errors = run(path, "--jobs", 2)
    assert [record["id"] for record in records] == list(range(70))
    assert (status, records, errors) == run(path, "--jobs", 1)


def test_a_terminal_shows_progress(tmp_path):
    (tmp_path / "note.txt").write_text(NOTE)
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "rxvigil", "extract", tmp_path, "-o", tmp_path / "out.jsonl"]
    subprocess.run(command, stderr=terminal, check=True, env={**os.environ, "TERM": "xterm"})
    os.set_blocking(reader, False)
    assert b"1/1" in os.read(reader, 65536)


def test_the_size_limit_holds_through_the_pipeline_too(nlp):
    with pytest.raises(ValueError, match=f"exceeds maximum of {LONGEST_NOTE}"):
        nlp("a" * (LONGEST_NOTE + 1))
    assert nlp(" " * LONGEST_NOTE)._.record["medications"] == []


def test_a_grown_vocabulary_is_dropped_unless_the_pipelines_files_have_changed(tmp_path, monkeypatch):
    (terms := tmp_path / "site.csv").write_text("blue mix,furosemide")
    monkeypatch.setattr(settings, "MOST_NEW_STRINGS", 100)
    monkeypatch.setattr(settings, "PACKAGE", tmp_path)
    chosen = settings.Settings(terms=(terms,))
    notes = [Note("", {"id": 1}, " ".join(map(str, range(5000, 5200)))), Note("", {"id": 2}, "Blue mix 5 mL daily.")]

    def ingredients():
        return list(extract.extract(notes, chosen))[-1].record["medications"][0]["ingredients"]

    assert ingredients() == ["furosemide"]
    assert "5100" not in settings.open_pipeline(chosen).vocab.strings
    terms.write_text("blue mix,aspirin")
    assert ingredients() == ["furosemide"]


def test_a_sites_own_codes_and_categories(tmp_path, run):
    (codes := tmp_path / "atc.csv").write_text("name;code\naspirin;B01AC06\n")
    (category := tmp_path / "salicylate.toml").write_text('name = "salicylate"\ningredients = ["aspirin"]\n')
    (record,) = run("-", "--codes", codes, "--categories", category, stdin=NOTE)[1]
    assert record["medications"][0]["codes"] == [{"system": "atc", "code": "B01AC06", "name": "aspirin"}]
    assert record["categories"]["salicylate"] >= 0.5
