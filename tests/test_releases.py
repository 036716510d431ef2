"""What users stored with an earlier release still opens. The saved pipeline's name lists are cut short."""

import json
import shutil
from pathlib import Path

import pytest
import spacy

from rxvigil.annotations.examples import read_passages
from rxvigil.batch.stored import read_records
from rxvigil.pipeline import MODEL, READER

RELEASE = Path(__file__).parent / "data" / "release-0.1.0"


@pytest.fixture(scope="module")
def stored():
    return json.loads((RELEASE / "records.jsonl").read_text("utf-8"))


def doses(record):
    return [(m["text"], m["ingredients"], m["strength"], m["dosages"]) for m in record["medications"]]


def test_a_saved_pipeline_runs_with_its_own_rules(example_note, stored, tmp_path):
    saved = shutil.copytree(RELEASE / "pipeline", tmp_path / "pipeline")
    shutil.copytree(MODEL / READER, saved / READER, ignore=shutil.ignore_patterns("sentences"))
    record = spacy.load(saved)(example_note)._.record
    assert doses(record) == doses(stored)
    assert record["adverse_events"]


def test_a_record_keeps_every_field(stored):
    (record,) = read_records(RELEASE / "records.jsonl")
    for kind in ("medications", "findings", "adverse_events"):
        assert [
            {name: new[name] for name in old} for old, new in zip(stored[kind], record[kind], strict=True)
        ] == stored[kind]


def test_a_docbin_gives_its_passages():
    assert any(passage.links for passage in read_passages(RELEASE / "notes.spacy"))
