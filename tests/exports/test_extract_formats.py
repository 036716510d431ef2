import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from rxvigil.exports.review import page


@pytest.fixture
def notes(tmp_path, monkeypatch, example_note):
    monkeypatch.chdir(tmp_path)
    texts = example_note, "ผื่นจาก amoxy(500) 1x3 pc", ""
    lines = (json.dumps({"id": n, "patient": "01", "date": "2024-03-25", "text": t}) for n, t in enumerate(texts))
    Path("notes.jsonl").write_text("\n".join(lines))
    return "notes.jsonl"


@pytest.mark.parametrize("options", ["csv", "parquet --table rates", "fhir", "omop", "html", "brat"])
def test_extract_writes_what_export_writes_from_its_records(notes, command, options):
    options = ["--format", *options.split()]
    assert command("extract", notes, "-o", "records.jsonl").exit_code == 0
    assert command("extract", notes, *options, "-o", "direct/").exit_code == 0
    assert command("export", "records.jsonl", "--notes", notes, *options, "-o", "stored/").exit_code == 0
    direct, stored = ({p.name: p.read_bytes() for p in Path(name).iterdir()} for name in ("direct", "stored"))
    assert direct == stored != {}


def test_a_note_that_fails_leaves_the_others_in_the_table(notes, command, csv_rows):
    Path("bad.jsonl").write_text("not JSON\n")
    result = command("extract", "bad.jsonl", notes, "--format", "csv")
    assert result.exit_code == 1
    assert {row["note_id"] for row in csv_rows(result.stdout_bytes)} == {"0", "1"}


def test_parquet_is_records_unless_a_table_is_named(notes, command):
    command("extract", notes, "-o", "records.parquet")
    command("extract", notes, "-o", "events.parquet", "--table", "events")
    assert "adverse_events" in pq.read_schema("records.parquet").names
    assert "dechallenge" in pq.read_schema("events.parquet").names


def test_a_table_never_replaces_the_notes(notes, command):
    Path("findings.csv").write_text("id,text\n1,rash\n")
    assert "overwrite an input" in command("extract", "findings.csv", "--format", "csv", "-o", "./").stderr
    assert Path("findings.csv").read_text() == "id,text\n1,rash\n"


@pytest.mark.parametrize(("most", "fault"), [(2, "at most 2 notes"), (3, "not a saved pipeline")])
def test_too_many_notes_for_a_page_are_refused_before_the_pipeline_loads(notes, command, monkeypatch, most, fault):
    monkeypatch.setattr(page, "MOST_NOTES", most)
    assert fault in command("extract", notes, "-o", "page.html", "--model", "absent").stderr
