"""Precision and recall of adverse events by threshold, and a reliability plot, on passages of MTSamples notes.

Each line of the labels names a passage by its note and offsets. An event lists every place in the passage that may
stand for its drug and for its finding; a mention matches by overlap. `optional` events and allergies do not count.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly
import typer
from matplotlib.figure import Figure
from sklearn.calibration import CalibrationDisplay

import rxvigil
from rxvigil.files import read_text

THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def _matches(event: dict[str, Any], drug: dict[str, Any], finding: dict[str, Any]) -> bool:
    sides = (event["drug"], drug), (event["finding"], finding)
    return all(any(a < found["end"] and found["start"] < b for a, b in places) for places, found in sides)


def judged(notes: Path, labels: Path, part: str | None) -> Iterator[tuple[float, bool]]:
    """The best score of each true event (0 if it was never proposed), and the score of each false one."""
    nlp = rxvigil.load(config={"components": {"rxvigil_events": {"threshold": 0.0}}})
    for passage in srsly.read_jsonl(labels):
        if part not in (None, passage["part"]):
            continue
        record = nlp(read_text(notes / passage["note"])[passage["start"] : passage["end"]])._.record
        found = [
            (event["score"], record["medications"][event["medication"]], record["findings"][event["finding"]])
            for event in record["adverse_events"]
        ]
        for event in passage["events"]:
            if not (event.get("optional") or event.get("allergy")):
                yield max((score for score, *pair in found if _matches(event, *pair)), default=0), True
        for score, drug, finding in found:
            if drug["status"] != "allergy" and not any(_matches(event, drug, finding) for event in passage["events"]):
                yield score, False


def main(notes: Path, labels: Path, plot: Path, part: str | None = None) -> None:
    results = list(judged(notes, labels, part))
    wanted = sum(true for _, true in results)
    print(f"{wanted} events\nthreshold precision recall    F1")
    for threshold in THRESHOLDS:
        kept = [true for score, true in results if score >= threshold]
        right = sum(kept)
        print(f"{threshold:9}{right / len(kept):10.3f}{right / wanted:7.3f}{2 * right / (len(kept) + wanted):6.3f}")
    scores, truth = zip(*(result for result in results if result[0] > 0), strict=True)
    figure = Figure(figsize=(4.5, 4.2), layout="constrained")
    axes = CalibrationDisplay.from_predictions(truth, scores, n_bins=5, name="rxvigil", ax=figure.subplots()).ax_
    axes.set(xlabel="Mean score", ylabel="Share that are true events", title=f"{len(scores)} proposed events")
    figure.savefig(plot, dpi=110)


if __name__ == "__main__":
    typer.run(main)
