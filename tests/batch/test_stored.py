import json

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from rxvigil import RxvigilError
from rxvigil.batch.schema import arrow_schema
from rxvigil.batch.stored import read_records
from rxvigil.cli import app

TEXTS = [
    "Xeloda 500 mg, 3 tabs PO BID after meals x14 days held on day 9 of cycle 2 for grade 3 hand-foot syndrome.",
    "Prednisone 40 mg daily for 5 days, then 20 mg at 08:00, #30. Tylenol 1-2 tabs q4-6h prn pain, max 3 g a day.",
    "Paracetamol 500 mg รับประทานครั้งละ 1 เม็ด วันละ 3 ครั้ง หลังอาหาร. Atrial fibrillation on 5-FU, resolved.",
    f"Aspirin {'9' * 30} mg {'9' * 30} times daily for {'9' * 30} days, days 1-{'9' * 30}. Lasix {'9' * 400} mg.",
    "Heparin 1,000,000,000,000,000,000 units daily.",
    "",
]
OLDER = {
    "id": 7,
    "medications": [{"text": "Lasix", "start": 0, "end": 5, "dosages": [{"sequence": 1, "frequency": 2}]}],
    "findings": [{"text": "gout", "start": 13, "end": 17, "negated": False}],
    "adverse_events": [{"medication": 0, "finding": 0, "score": 1.0}],
    "ward": "B",
}


def test_every_store_gives_back_what_the_pipeline_made(tmp_path, nlp, example_note):
    notes = [{"id": f"0{i}", "patient": "p", "text": text} for i, text in enumerate([example_note, *TEXTS])]
    (source := tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
    expected = [{**nlp(note["text"])._.record, "id": note["id"], "patient": "p"} for note in notes]
    for output, *options in (["a.jsonl"], ["a.parquet"], ["b/"], ["c/", "--format", "parquet"]):
        arguments = ["extract", str(source), "-o", f"{tmp_path}/{output}", "--shard-size", "4", *options]
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
        assert list(read_records(tmp_path / output)) == expected
    table = pq.read_table(tmp_path / "c")
    assert (table.num_rows, table.schema.names) == (len(notes), arrow_schema().names)


def test_fields_that_an_older_record_lacks_are_filled(tmp_path, nlp):
    (path := tmp_path / "old.jsonl").write_text(json.dumps(OLDER) + "\r\n\r\n", "utf-8-sig")
    (record,) = read_records(path)
    fresh = nlp("Lasix 20 mg twice daily was stopped because it caused gout.")._.record
    assert record.keys() == fresh.keys() | {"ward"}
    for name in ("medications", "findings", "adverse_events"):
        assert record[name][0].keys() == fresh[name][0].keys()
    (medication,) = record["medications"]
    assert (medication["codes"], medication["status"], medication["dosages"][0]["as_needed"]) == ([], None, False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": 1, "text": "Secret"}', "not a record"),
        ('{"id": 1, "medications": [{"text": "Secret', "not JSON"),
        (json.dumps(OLDER | {"findings": [{"text": "Secret", "start": "0"}]}), '"findings.start" is missing or of'),
        (json.dumps(OLDER | {"categories": {"valvular": float("nan")}}), '"categories" is missing or of'),
        (json.dumps(OLDER | {"findings": []}), "an adverse event names"),
        (json.dumps(OLDER | {"versions": {"record": 99, "pipeline": "x"}}), "a later release"),
    ],
)
def test_what_is_no_record_is_refused_by_its_line(line, message, tmp_path):
    (path := tmp_path / "r.jsonl").write_text(f"{json.dumps(OLDER)}\n{line}")
    with pytest.raises(RxvigilError, match=f"r.jsonl, line 2.*{message}") as caught:
        list(read_records(path))
    assert "Secret" not in str(caught.value)
