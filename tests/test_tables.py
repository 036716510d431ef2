import csv
import gzip
import io
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxvigil import RxvigilError
from rxvigil.tables import Column, Fault, read_table, scan_delimited, scan_table

COLUMNS = (Column("note_id", aliases=("id",)), Column("text", option="--text-column"), Column("ward", required=False))
CLEAN = 'note_id,text\n007,"One, two;\nthree"\n8,ยา\n'
SAVED = {
    "clean": ("t.csv", CLEAN),
    "from a spreadsheet": (
        "t.CSV",
        '\ufeffExport, "March;;\r\n;;\r\nNote ID;TEXT;\r\n007;"One, two;\nthree";\r\n;;\r\n\r\n8;ยา;\r\n',
    ),
    "tabs and other columns": ("t.tsv", '\tText\t"a\nb"\tID\n0\t"One, two;\nthree"\t\t007\n1\tยา\tx\t8'),
    "bars and old line ends": ("t.txt", 'sep=|\rid|text\r007|"One, two;\nthree"\r8|ยา\r'),
    "typed with spaces": ("t.csv", 'id, text, ward\n007, "One, two;\nthree"\n8, ยา\n'),
    "two files joined": ("t.csv", '\ufeffid,text\n007,"One, two;\nthree"\n\ufeffid,text\n8,ยา\n'),
    "a title that is a column's name": ("t.csv", "Text\n" + CLEAN),
    "JSON Lines": ("t.jsonl", '\ufeff{"ID": "007", "Text": "One, two;\\nthree"}\r\n\r\n{"text": "ยา", "id": 8}'),
    "compressed": ("t.csv.gz", CLEAN),
}


@pytest.mark.parametrize(("name", "content"), SAVED.values(), ids=list(SAVED))
def test_tables_as_people_save_them(name, content, tmp_path):
    (path := tmp_path / name).write_bytes(gzip.compress(content.encode()) if "gz" in name else content.encode())
    assert [(row.text("note_id"), row.cells["text"], row.cells["ward"]) for row in read_table(path, COLUMNS)] == [
        ("007", "One, two;\nthree", None),
        ("8", "ยา", None),
    ]


@given(st.lists(st.text(' ,;|\t"\r\nab1\u2028ก'), max_size=5), st.sampled_from(",;\t|"))
def test_cells_come_back_exactly(texts, separator):
    rows = [(f"n{i}", text) for i, text in enumerate(texts)]
    csv.writer(written := io.StringIO(newline=""), delimiter=separator).writerows([("id", "text"), *rows])
    read = scan_delimited(io.StringIO(written.getvalue(), newline=""), "t", COLUMNS)
    assert [(row.cells["note_id"], row.cells["text"]) for row in read] == rows


REFUSED = {
    "no such column": ("t.csv", b"id,Secret\n1,Secret", 'line 1: no column is named "text".*--text-column'),
    "no header": ("t.csv", b"1,Secret", 'no column is named "note_id"'),
    "a column twice": ("t.csv", b"id,text,TEXT\n1,Secret,b", "more than one column"),
    "a quote left open": ("t.csv", b'id,text\n1,a\n2,"Secret\n3,b\n', "line 3: a quotation mark"),
    "closed by the next cell": ("t.csv", b'id,text\n1,"Secret\n2,"b"\n', "line 2: a quotation mark"),
    "closed by an inch mark": ("t.csv", b'id,text\nn9,"Secret\nn10,b\nn11,5 ft 2"\n', "line 2: a quotation mark"),
    "an unquoted separator": ("t.csv", b"id,text,,\n1,Secret, b,\n", "line 2: the header has 2 columns"),
    "another encoding": ("t.csv", b"id,text\n1,a\n2,Secret caf\xe9", "line 3: the text is not UTF-8.*--encoding"),
    "UTF-16": ("t.csv", "id,text\n1,Secret".encode("utf-16-le"), "line 1: the text is not UTF-8.*--encoding"),
    "not Parquet": ("t.parquet", b"Secret", "not a Parquet file"),
    "cut short": ("t.csv.gz", gzip.compress(b"id,text\n1,Secret")[:-6], "cut short"),
    "a workbook": ("t.xlsx", b"PK", "Save the sheet as CSV"),
}


@pytest.mark.parametrize(("name", "content", "message"), REFUSED.values(), ids=list(REFUSED))
def test_errors_name_the_place_and_quote_nothing(name, content, message, tmp_path):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(RxvigilError, match=f"{name}.*{message}") as caught:
        list(read_table(path, COLUMNS, "utf-8"))
    assert "Secret" not in str(caught.value)


def test_rows_after_a_faulty_one_keep_their_line_numbers(tmp_path):
    (path := tmp_path / "t.csv").write_text(f'Title\nid,text\n1,"Metformin\n1,000 mg"\n2\n3,{"x" * 300_000}\n')
    first, fault, last = scan_table(path, COLUMNS)
    assert (first.number, last.number, len(last.cells["text"])) == (3, 6, 300_000)
    assert isinstance(fault, Fault)
    assert "line 5" in fault.message


def test_one_column_needs_no_quotes(tmp_path):
    (path := tmp_path / "t.csv").write_text('text\na, b; c\n"d\ne"\n')
    assert [row.cells["text"] for row in read_table(path, ["text"])] == ["a, b; c", "d\ne"]


@pytest.mark.parametrize("encoding", ["cp874", "utf-16", "utf-8-sig"])
def test_a_named_encoding(encoding, tmp_path):
    (path := tmp_path / "t.csv").write_text(CLEAN, encoding)
    assert [row.cells["text"] for row in read_table(path, COLUMNS, encoding)][-1] == "ยา"


def test_an_encoding_that_the_byte_order_mark_contradicts(tmp_path):
    (path := tmp_path / "t.csv").write_text(CLEAN, "utf-8-sig")
    with pytest.raises(RxvigilError, match="Leave out --encoding"):
        list(read_table(path, COLUMNS, "cp1252"))


def test_parquet_keeps_its_types(tmp_path):
    seen = pa.array([1_700_000_000_000_000_001, None, None], pa.timestamp("ns"))
    pq.write_table(
        pa.table({"ID": [7, None, 9], "Text": ["a", None, "b"], "ward": seen}), path := tmp_path / "t.parquet"
    )
    assert [(row.number, *row.cells.values()) for row in read_table(path, COLUMNS)] == [
        (1, 7, "a", datetime(2023, 11, 14, 22, 13, 20)),
        (3, 9, "b", None),
    ]
