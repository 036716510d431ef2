"""Read the ADE corpus, BC5CDR and PHEE as standoff with the project's labels.

A document's name starts with its PubMed id: `10907391_3`.
"""

import gzip
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product
from pathlib import Path
from typing import Any

from rxvigil.annotations.standoff import Annotated, Standoff, empty
from rxvigil.files import read_text

Labelled = tuple[str, tuple[tuple[int, int], ...]]  # a label and its fragments

LABELS = {"Drug": "Drug", "Chemical": "Drug", "Adverse-Effect": "Finding", "Disease": "Finding"}


def _standoff(name: str, spans: Iterable[Labelled], links: Iterable[tuple[Labelled, Labelled]] = ()) -> Standoff:
    """A span or a link that the corpus gives twice is kept once."""
    ids = {span: f"T{n}" for n, span in enumerate(dict.fromkeys(spans), 1)}
    standoff = empty(name)
    for (label, fragments), id_ in ids.items():
        standoff["spans"].append({"id": id_, "label": label, "fragments": [list(each) for each in fragments]})
    for n, (drug, finding) in enumerate(dict.fromkeys(links), 1):
        arguments = [["Arg1", ids[drug]], ["Arg2", ids[finding]]]
        standoff["relations"].append({"id": f"R{n}", "label": "Causes", "arguments": arguments})
    return standoff


def read_ade(fold: Path, pairs: Path) -> Iterator[Annotated]:
    """One file of the standard folds. It has tokens and no PubMed ids, so those come from `DRUG-AE.rel`."""
    rows = (line.split("|") for line in read_text(pairs).splitlines())
    pubmed_ids = {"".join(sentence.split()): pubmed_id for pubmed_id, sentence, *_ in rows}
    for sentence in json.loads(read_text(fold)):
        text = " ".join(sentence["tokens"])
        starts = list(accumulate((len(token) + 1 for token in sentence["tokens"]), initial=0))
        spans = [(LABELS[e["type"]], ((starts[e["start"]], starts[e["end"]] - 1),)) for e in sentence["entities"]]
        links = [(spans[link["tail"]], spans[link["head"]]) for link in sentence["relations"]]
        yield text, _standoff(f"{pubmed_ids[''.join(text.split())]}_{sentence['orig_id']}", spans, links)


def read_bc5cdr(path: Path) -> Iterator[Annotated]:
    """A gzipped PubTator file. Its CID rows link concepts, not spans, and are left out."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    for block in blocks:
        title, abstract, *lines = block.split("\n")
        pubmed_id, _, title = title.split("|", 2)
        rows = [row for line in lines if (row := line.split("\t"))[1] != "CID"]
        spans = [(LABELS[label], ((int(start), int(end)),)) for _, start, end, _, label, *_ in rows]
        yield f"{title} {abstract.split('|', 2)[2]}", _standoff(pubmed_id, spans)


def _phee_spans(label: str, arguments: Sequence[dict[str, Any] | None]) -> list[Labelled]:
    return [
        (label, tuple(sorted((start, start + len(text)) for start, text in zip(starts, texts, strict=True))))
        for argument in filter(None, arguments)
        for starts, texts in zip(argument["start"], argument["text"], strict=True)
    ]


def read_phee(path: Path) -> Iterator[Annotated]:
    """A JSON Lines split. Each drug of an adverse event that is not negated causes each of that event's effects."""
    for line in read_text(path).strip().split("\n"):
        sentence = json.loads(line)
        spans: list[Labelled] = []
        links: list[tuple[Labelled, Labelled]] = []
        for event in (event for annotation in sentence["annotations"] for event in annotation["events"]):
            treatment = event.get("Treatment", {})
            drugs = _phee_spans("Drug", [part.get("Drug") for part in (treatment, *treatment.get("Combination", []))])
            effects = _phee_spans("Finding", [event.get("Effect")]) if event["event_type"] == "Adverse_event" else []
            spans += drugs + effects
            if not event.get("Negated", {}).get("value"):
                links += product(drugs, effects)
        yield sentence["context"], _standoff(sentence["id"], spans, links)
