import csv
import io
import json
import tarfile

import pytest
from typer.testing import CliRunner

from rxvigil.batch.schema import conform
from rxvigil.cli import app
from rxvigil.exports.entries import Entry


def _placed(text, fields):
    """A mention, given as its words or as its fields. `at` is where to start looking for it."""
    fields = {"text": fields} if isinstance(fields, str) else dict(fields)
    start = text.index(fields["text"], fields.pop("at", 0))
    return {"start": start, "end": start + len(fields["text"]), **fields}


@pytest.fixture(scope="session")
def entry():
    """Makes a note's entry without the pipeline, so that a test says exactly what the record holds."""

    def make(text, drugs=(), findings=(), events=(), id="1", **fields):
        medications = [{"status": "active", **_placed(text, drug)} for drug in drugs]
        for medication in medications:
            medication["dosages"] = [{"sequence": 1, **step} for step in medication.get("dosages", [])]
        record = {
            "id": id,
            "medications": medications,
            "findings": [_placed(text, finding) for finding in findings],
            "adverse_events": [{"medication": d, "finding": f, "score": 0.9, **dict(*more)} for d, f, *more in events],
            "versions": {"record": 1, "pipeline": "test-1"},
            **fields,
        }
        return Entry(conform(record), text)

    return make


@pytest.fixture
def command():
    return lambda *arguments, stdin=None: CliRunner().invoke(
        app, list(map(str, arguments)), input=stdin, catch_exceptions=False
    )


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Writes entries to records.jsonl and notes.jsonl in the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(*entries):
        notes = [{"id": record["id"], "text": text} for record, text in entries]
        for name, lines in (("records", [entry.record for entry in entries]), ("notes", notes)):
            (tmp_path / f"{name}.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    return write


@pytest.fixture
def export(command, store):
    """Runs `rxvigil export` on the stored records."""
    return lambda *arguments: command("export", "records.jsonl", *arguments)


@pytest.fixture(scope="session")
def csv_rows():
    return lambda data: list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.fixture(scope="session")
def standards(shared, tmp_path_factory):
    """The official FHIR and OMOP definitions."""
    folder = tmp_path_factory.mktemp("standards")
    with tarfile.open(shared / "reference" / "fhir_omop.tar.xz") as files:
        files.extractall(folder, filter="data")
    return folder / "fhir_omop"


@pytest.fixture(scope="session")
def cases(shared, nlp):
    """Every development note with its record. They are only input here: their answers are not read."""
    paths = sorted((shared / "cases").glob("*.jsonl"))
    texts = [json.loads(line)["text"] for path in paths for line in path.read_text("utf-8").splitlines()]
    return [
        Entry({**nlp(text)._.record, "id": number, "patient": number % 40, "date": "2024-03-25T10:30:00"}, text)
        for number, text in enumerate(texts, 1)
    ]
