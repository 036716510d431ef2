"""Floors for the figures in docs/figures.md, on development cases that are not distributed."""

import json
import subprocess
import sys

import pytest

FLOORS = {
    "notes": {"medication": 0.98, "dosing": 0.95, "ingredients": 0.95, "status": 0.96, "action": 0.8, "context": 0.93},
    "events": {"adverse_event": 0.8},
    "thai": {"medication": 0.98, "dosing": 0.97, "ingredients": 0.95, "regimen_exact": 0.85},
    "oncology": {"category": 0.97, "grade": 0.96, "term": 0.92, "adverse_event": 0.9, "context": 0.96, "action": 0.93},
    "traps": {"medication": 1, "status": 1, "context": 1, "finding_recall": 1, "dosing": 1, "term": 1},
}


@pytest.mark.parametrize("name", FLOORS)
def test_figures_hold(name, nlp, shared, tmp_path):
    path = shared / "cases" / f"{name}.jsonl"
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    records = [json.dumps({**nlp(case["text"])._.record, "id": case["id"]}) for case in cases]
    (tmp_path / "records.jsonl").write_text("\n".join(records))
    report = subprocess.check_output([sys.executable, shared / "cases" / "score.py", path, tmp_path / "records.jsonl"])
    figures = {line.split()[0]: float(line.split()[1]) for line in report.decode().splitlines()}
    assert {key: figures[key] for key, floor in FLOORS[name].items() if figures[key] < floor} == {}
    assert figures.get("wrong_numbers", 0) <= 0.01
