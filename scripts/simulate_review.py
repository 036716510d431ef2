"""Write the decisions of a reviewer who agrees with a corpus's annotations, to try the `tune` workflow on it.

Proposed events are accepted or rejected, and a missed one is added where the pipeline found its drug and its finding.
"""

from itertools import product
from pathlib import Path

import srsly
import typer

import rxvigil
from rxvigil.annotations.decisions import FORMAT, VERSION
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Reading
from rxvigil.evaluation.gold import to_gold
from rxvigil.evaluation.matching import overlaps


def main(source: Path, output: Path, limit: int | None = None) -> None:
    nlp, notes = rxvigil.load(), []
    for text, standoff in read_annotations(source, Reading())[:limit]:
        record = nlp(text)._.record
        true = [fact.places for gold in to_gold(text, standoff) for fact in gold.facts if fact.kind == "event"]
        proposed = {(event["medication"], event["finding"]) for event in record["adverse_events"]}
        decisions = []
        for (d, drug), (f, finding) in product(enumerate(record["medications"]), enumerate(record["findings"])):
            places = [((mention["start"], mention["end"]),) for mention in (drug, finding)]
            accepted = any(all(map(overlaps, places, event)) for event in true)
            if accepted or (d, f) in proposed:
                decisions.append({"medication": d, "finding": f, "decision": "accepted" if accepted else "rejected"})
        if decisions:
            # PHEE names a sentence after its abstract, which then stays on one side of the split.
            names = {"id": standoff["name"], "patient": standoff["name"].partition("_")[0]}
            mentions = {kind: record[kind] for kind in ("medications", "findings")}
            notes.append({**names, "text": text, **mentions, "decisions": decisions})
    srsly.write_json(output, {"format": FORMAT, "version": VERSION, "notes": notes})


if __name__ == "__main__":
    typer.run(main)
