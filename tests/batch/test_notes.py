import json
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rxvigil import RxvigilError
from rxvigil.batch.layout import Layout
from rxvigil.batch.notes import Failure, read_notes
from rxvigil.batch.sources import find_sources
from rxvigil.limits import LONGEST_NOTE

EXPECTED = [
    ({"id": "007", "patient": "01", "date": "2024-02-01"}, " One,\r\ntwo "),
    ({"id": "8", "date": "2024-02-13T09:30:00"}, ""),
]
ROWS = '007,01,{}," One,\r\ntwo "\n8,,{},\n'


def read(path, **options):
    layout = Layout(**options)
    notes = read_notes(find_sources([path], layout), layout)
    return [note if isinstance(note, Failure) else (note.fields, note.text) for note in notes]


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-01", "2024-02-13 09:30"),
        ("01/02/2024", "13/02/2024 9:30"),
        ("2/1/24", "2/13/24 9:30 AM"),
        ("1 ก.พ. 2567", "13/2/2567 09:30 น."),
    ],
)
def test_a_table_gives_the_same_notes_however_it_spells_dates(dates, tmp_path):
    (path := tmp_path / "notes.csv").write_bytes(("ID,Patient,Date,Text\n" + ROWS.format(*dates)).encode())
    assert read(path) == EXPECTED


def test_dates_that_the_column_does_not_settle_stop_the_run(tmp_path):
    (path := tmp_path / "notes.csv").write_text("text,date\na,01/02/2024\n")
    with pytest.raises(RxvigilError, match=r"notes.csv, line 2: .*--date-order"):
        read(path)
    dates = [read(path, date_order=order)[0][0]["date"] for order in ("dmy", "mdy", "keep")]
    assert dates == ["2024-02-01", "2024-01-02", "01/02/2024"]


def test_json_lines_keep_their_dates_unless_an_order_is_given(tmp_path):
    (path := tmp_path / "notes.jsonl").write_text(json.dumps({"text": "a", "date": "01/02/2024"}))
    assert [read(path, date_order=order)[0][0]["date"] for order in (None, "dmy")] == ["01/02/2024", "2024-02-01"]


def test_a_broken_row_further_on_does_not_fail_the_dates_before_it(tmp_path):
    (path := tmp_path / "notes.csv").write_text('text,date\na,01/02/2024\nb,13/02/2024\n"c,\n')
    notes = read_notes(find_sources([path], Layout()), Layout())
    assert [next(notes).fields["date"] for _ in range(2)] == ["2024-02-01", "2024-02-13"]
    with pytest.raises(RxvigilError, match="line 4: a quotation mark"):
        next(notes)


def test_parquet_values_become_plain(tmp_path):
    columns = {"id": [Decimal(7), None], "patient": [12.0, float("nan")], "date": [date(2024, 2, 1), None]}
    columns |= {"seen": [datetime(2024, 2, 1), datetime(2024, 2, 13, 9, 30)], "text": ["a", "b"]}
    pq.write_table(pa.table(columns), path := tmp_path / "notes.parquet")
    assert read(path) == [({"id": 7, "patient": 12, "date": "2024-02-01"}, "a"), ({"id": "notes:2"}, "b")]
    assert [fields["date"] for fields, _ in read(path, date="Seen")] == ["2024-02-01", "2024-02-13T09:30:00"]


def test_a_bad_row_fails_alone_and_keeps_its_id(tmp_path):
    rows = ["id,date,text", f"a,,{'x' * (LONGEST_NOTE + 1)}", "b,Secret,x", "c,,Secret,more", "d,2024-02,x"]
    (path := tmp_path / "notes.csv").write_text("\n".join(rows))
    *failures, last = read(path)
    assert [failure.id for failure in failures] == ["a", "b", None]
    assert "Secret" not in str(failures)
    assert last == ({"id": "d", "date": "2024-02"}, "x")


@pytest.mark.parametrize(("name", "content"), [("n.csv", "mrn,text\n1,a"), ("n.jsonl", '{"mrn": 1, "text": "a"}')])
def test_a_named_column_must_exist(name, content, tmp_path):
    (path := tmp_path / name).write_text(content)
    assert str(read(path, patient="MRN")[0][0]["patient"]) == "1"
    with pytest.raises(RxvigilError, match=r'"hn".*--patient-column'):
        read(path, patient="hn")


@pytest.mark.parametrize(("name", "form"), [("n.txt", "{}"), ("n.tsv", "text\n{}"), ("n.jsonl", '{{"text": "{}"}}')])
def test_the_encoding_option_serves_every_text_format(name, form, tmp_path, run):
    (path := tmp_path / name).write_text(form.format("ยา aspirin 81 mg"), "cp874")
    status, records, errors = run(path)
    assert (status > 0, records, "--encoding" in errors) == (True, [], True)
    assert run(path, "--encoding", "cp874")[1][0]["medications"][0]["start"] == 3
    assert "not a known encoding" in run(path, "--encoding", "thaii")[2]


def test_a_table_on_standard_input(run):
    _, records, _ = run("-", "--id-column", "Note no", stdin="note_no;text\n01;a\n02;b\n")
    assert [record["id"] for record in records] == ["01", "02"]


@pytest.mark.parametrize(
    ("stdin", "ids"), [("Ward B\n\nid,text\n01,a\n02,b\n", ["01", "02"]), ("Seen.\nPatient | Date\nx | y\n", ["stdin"])]
)
def test_a_title_does_not_make_a_piped_table_a_note(stdin, ids, run):
    assert [record["id"] for record in run("-", stdin=stdin)[1]] == ids


def test_a_line_inside_a_note_is_not_taken_for_the_header(tmp_path):
    (path := tmp_path / "notes.csv").write_text('no,body\n1,"Seen.\nPatient | Date\nx | y"\n')
    assert read(path, text="body") == [({"id": "notes:1"}, "Seen.\nPatient | Date\nx | y")]


def test_the_usual_names_of_a_table_s_columns_need_no_option(tmp_path):
    (path := tmp_path / "notes.csv").write_text("NOTE_ID,person_id,Note Date,text\n007,01,2024-02-01,a\n")
    assert read(path) == [({"id": "007", "patient": "01", "date": "2024-02-01"}, "a")]


def test_words_that_spill_into_the_id_column_are_not_printed(tmp_path, run):
    (path := tmp_path / "notes.csv").write_text("id,date,text\n1,,Seen today.\nHas a secret, well, and thriving\n")
    status, _, errors = run(path)
    assert (status, "line 3" in errors, "secret" in errors) == (1, True, False)


def test_a_table_without_notes_is_skipped_only_beside_other_kinds_of_file(tmp_path, run):
    (tmp_path / "index.csv").write_text("file,ward\na.txt,B")
    (tmp_path / "more.csv").write_text("id,text\nm,Well.")
    assert run(tmp_path)[0] == 2
    (tmp_path / "a.txt").write_text("Well.")
    status, records, errors = run(tmp_path)
    assert (status, [record["id"] for record in records]) == (0, ["a", "m"])
    assert "skipped" in errors
    assert "index.csv" in errors
