import io
import json
import sys
import tracemalloc
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest

from rxvigil import RxvigilError
from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Note
from rxvigil.cli.output_options import Format
from rxvigil.exports.pairing import paired
from rxvigil.exports.targets import FORMATS, choose_target

WITH_NOTES = ("--format", "csv", "--notes", "notes.jsonl")


def write_notes(*notes):
    Path("notes.jsonl").write_text("".join(f"{json.dumps({'id': id_, 'text': text})}\n" for id_, text in notes))


def test_the_option_offers_every_format():
    assert list(Format) == list(FORMATS)


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ("", "give --format"),
        ("--format csv -o out.xlsx", "does not write .xlsx"),
        ("--format fhir -o out.CSV", "does not write .csv"),
        ("--format csv -o out.csv.gz", "does not write .gz"),
        ("--format fhir --table events", "--table goes with"),
        ("--format csv --first-id 5", "--first-id goes with --format omop"),
        ("--format brat --notes notes.jsonl", "needs a file"),
        ("--format brat -o out", "--notes"),
        ("-o out.html", "--notes"),
        ("--format csv --patient-column hn", "--notes"),
        ("--format fhir -o records.jsonl", "overwrite an input"),
        ("--format fhir --notes notes.jsonl -o notes.jsonl", "overwrite an input"),
        ("--format jsonl -o ./", "overwrite an input"),
        ("--format fhir --terms notes.jsonl", "RxNorm release"),
    ],
)
def test_options_at_odds_are_refused_before_anything_is_written(entry, store, export, arguments, fault):
    store(entry("drug", ["drug"]))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = export(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert fault in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_notes_may_come_in_any_order_with_others_and_with_repeated_ids(entry, store, export, csv_rows):
    store(entry("a drug", ["drug"], id=1), entry("one drug", ["drug"], id="x"), entry("other drug", ["drug"], id="x"))
    write_notes(("spare", "spare"), ("x", "other drug"), ("broken", None), ("x", "one drug"), ("1", "a drug"))
    assert [row["evidence"] for row in csv_rows(export(*WITH_NOTES).stdout_bytes)] == [
        "a drug",
        "one drug",
        "other drug",
    ]


@pytest.mark.parametrize(
    ("note", "fault"),
    [
        (("c", "secret drug"), 'no note for record "b"'),
        (("b", "the secret drug"), 'line 2: characters 7 to 11 are not what record "b" found'),
        (("b", None), "line 2: expected a string"),
    ],
)
def test_a_note_that_does_not_match_stops_the_run_and_no_table_is_replaced(entry, store, export, note, fault):
    store(*(entry("secret drug", ["drug"], id=id_) for id_ in "ab"))
    export(*WITH_NOTES, "-o", "out/")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    write_notes(("a", "secret drug"), note)
    result = export(*WITH_NOTES, "-o", "out/")
    assert (result.exit_code, fault in result.stderr, "secret" in result.stderr) == (2, True, False)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_notes_in_another_order_do_not_wait_in_memory(entry):
    notes = (Note("", {"id": n}, f"{n}" + "x" * 50_000) for n in range(200))
    tracemalloc.start()
    try:
        texts = [text[:3] for _, text in paired((entry("", id=n).record for n in (199, 100)), notes, Layout())]
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
    assert texts == ["199", "100"]


def test_notes_supply_the_patient_and_date_that_records_lack(entry, store, export, csv_rows):
    store(entry("drug", ["drug"], id=5))
    Path("notes.csv").write_text("No;HN;Date;Body\n5;0042;25/03/2567;drug\n")
    columns = "--id-column", "no", "--text-column", "body", "--patient-column", "hn"
    [row] = csv_rows(export("--format", "csv", "--notes", "notes.csv", *columns).stdout_bytes)
    assert (row["patient"], row["date"]) == ("0042", "2024-03-25")


def test_records_pass_through_parquet_and_standard_input(entry, store, export, command):
    store(made := entry("drug rash", ["drug"], ["rash"], [(0, 0)]))
    export("-o", "all.parquet")
    lines = command("export", "all.parquet", "--format", "jsonl").stdout
    assert json.loads(lines) == made.record
    assert command("export", "-", "--format", "fhir", stdin=lines).stdout == export("--format", "fhir").stdout


def test_binary_formats_go_to_a_pipe_but_not_to_a_terminal(entry, store, export, monkeypatch):
    store(entry("drug", ["drug"], id="n1"))
    assert pq.read_table(io.BytesIO(export("--format", "parquet").stdout_bytes))["id"].to_pylist() == ["n1"]
    assert openpyxl.load_workbook(io.BytesIO(export("--format", "xlsx").stdout_bytes)).active["A2"].value == "n1"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(RxvigilError, match="Give -o"):
        choose_target(None, "parquet", None)


@pytest.mark.parametrize("format_", FORMATS)
def test_a_file_name_in_another_encoding_is_an_id_in_every_format(entry, store, export, format_):
    store(entry("drug", ["drug"], id="caf\udce9"))
    Path("notes").mkdir()
    Path("notes/caf\udce9.txt").write_text("drug")
    output = "out.parquet" if format_ == "parquet" else "out/"
    assert export("--format", format_, "--notes", "notes", "-o", output).exit_code == 0


def test_the_extension_picks_the_review_page(entry, store, export):
    store(entry("Takes zorblinib.", ["zorblinib"]))
    assert export("--notes", "notes.jsonl", "-o", "page.html").exit_code == 0
    assert "zorblinib" in Path("page.html").read_text("utf-8")
