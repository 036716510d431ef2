import codecs
import csv
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest

from rxvigil.cli.output_options import Table
from rxvigil.exports import sinks
from rxvigil.exports.tables import ROW_TYPES, columns

TWICE = {"dose": {"value": 1, "unit": "tablet"}, "frequency": 2, "period": 1, "period_unit": "d"}


@pytest.fixture
def stored(entry, store):
    drug = {"text": "Norco", "ingredients": ["hydrocodone", "acetaminophen"], "strength": {"values": [5, 10]}}
    finding = {"text": "คลื่นไส้", "term": "nausea", "grade": 2}
    store(
        entry(
            "Seen. Norco 5/10 bid ทำให้คลื่นไส้",
            [{**drug, "dosages": [TWICE]}],
            [finding],
            [(0, 0)],
            id="007",
            patient="0012",
        ),
        entry("Nothing here.", id=8),
    )


def test_standard_output_is_the_medications_with_a_mark_for_excel(stored, export, csv_rows):
    output = export("--format", "csv", "--notes", "notes.jsonl").stdout_bytes
    [row] = csv_rows(output)
    assert output.startswith(codecs.BOM_UTF8)
    assert row["dosing"] == "5/10 (no unit), 1 tablet twice a day"
    assert row["evidence"] == "Norco 5/10 bid ทำให้คลื่นไส้"
    assert [row[name] for name in ("note_id", "patient", "ids")] == ["007", "0012", "note 007, patient 0012"]
    assert [row[name] for name in ("dose", "times_a_day", "as_needed")] == ["1", "2.0", "false"]


def test_tables_need_no_notes(stored, export, csv_rows):
    [row] = csv_rows(export("--table", "events").stdout_bytes)
    assert [row[name] for name in ("drug", "term", "grade", "evidence")] == ["Norco", "nausea", "2", ""]


def test_every_format_holds_the_same_five_tables(stored, export, csv_rows):
    for format_ in ("csv", "parquet", "xlsx"):
        assert export("--format", format_, "--notes", "notes.jsonl", "-o", "out/").exit_code == 0
    book = openpyxl.load_workbook("out/tables.xlsx")
    assert book.sheetnames == list(ROW_TYPES) == list(Table)
    for table in ROW_TYPES:
        typed = pq.read_table(f"out/{table}.parquet").to_pylist()
        header, *cells = book[table].values
        assert typed
        assert [dict(zip(header, row, strict=True)) for row in cells] == typed
        written = csv_rows(Path(f"out/{table}.csv").read_bytes())
        texts = [name for name, kind in columns(table).items() if kind is str]
        assert [[row[name] or None for name in texts] for row in written] == [[r[n] for n in texts] for r in typed]
    assert book["medications"]["A2"].value == "007"


def test_a_taper_has_no_single_dose(entry, store, export, csv_rows):
    store(entry("drug", [{"text": "drug", "dosages": [TWICE, {**TWICE, "sequence": 2, "frequency": 1}]}]))
    [row] = csv_rows(export("--format", "csv").stdout_bytes)
    assert (row["dose"], row["times_a_day"]) == ("", "")
    assert row["dosing"] == "1 tablet twice a day, then 1 tablet once a day"


@pytest.mark.parametrize("text", ["=1+1 aspirin", "- aspirin", "@SUM(1) aspirin", "aspirin;=1+1", "<r><t>aspirin</r>"])
def test_no_cell_is_a_formula_or_markup(entry, store, export, text):
    store(entry(text, ["aspirin"], id=text, patient="+66"))
    lines = export("--format", "csv", "--notes", "notes.jsonl").stdout.splitlines()
    cells = [cell for separator in ",;" for row in csv.reader(lines, delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []
    export("-o", "book.xlsx")
    cell = openpyxl.load_workbook("book.xlsx")["medications"]["A2"]
    assert (cell.data_type, cell.value.strip()) == ("s", text)


@pytest.mark.parametrize("table", ROW_TYPES)
def test_an_empty_table_keeps_its_columns_and_every_column_is_documented(store, export, root, table):
    store()
    export("--table", table, "-o", "empty.parquet")
    names = pq.read_schema("empty.parquet").names
    assert export("--table", table).stdout.lstrip("\ufeff").startswith(",".join(names))
    assert [name for name in names if f"`{name}`" not in (root / "docs/tables.md").read_text("utf-8")] == []


def test_parquet_is_written_in_groups_of_rows(entry, store, export, monkeypatch):
    monkeypatch.setattr(sinks, "ROW_GROUP", 2)
    store(*(entry("drug", [{"text": "drug", "dosages": [{"dose": {"value": 10**17 + 1}}]}], id=n) for n in range(5)))
    export("--table", "medications", "-o", "drugs.parquet")
    assert pq.read_metadata("drugs.parquet").num_row_groups == 3
    assert pq.read_table("drugs.parquet")["note_id"].to_pylist() == list("01234")


def test_a_table_too_long_for_excel_is_refused(stored, export, monkeypatch):
    monkeypatch.setattr(sinks, "SHEET_ROWS", 2)
    assert "patients table is over Excel's limit" in export("-o", "book.xlsx").stderr
    assert not Path("book.xlsx").exists()
