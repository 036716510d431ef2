"""Score `rxvigil_context`, alone in a blank pipeline, on the NegEx test kit. Tune on its odd lines only."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import spacy
import typer

# For each flag: the column that holds it, and how its value begins.
FLAGS = {"negated": (3, "Negated"), "historical": (4, "Historical"), "hypothetical": (4, "Not particular")}


def rows(kit: Path, *, odd: bool) -> Iterator[list[str]]:
    for line in kit.read_text("latin-1").splitlines()[1:]:
        cells = line.split("\t")
        if int(cells[0]) % 2 == odd:
            yield cells


def main(kit: Path, odd: bool = False) -> None:
    nlp = spacy.blank("en")
    context = nlp.add_pipe("rxvigil_context")
    counts: Counter[tuple[str, bool, bool]] = Counter()
    for cells in rows(kit, odd=odd):
        doc = nlp.make_doc(cells[2])
        # The kit writes each concept in capitals within its sentence. One that is not there counts as unflagged.
        concept = r"\s+".join(map(re.escape, cells[1].upper().split()))
        place = re.search(concept, doc.text) or re.search(concept, doc.text, re.IGNORECASE)
        span = place and doc.char_span(*place.span(), "PROBLEM", alignment_mode="expand")
        doc.set_ents([span] if span else [])
        context(doc)
        for flag, (column, value) in FLAGS.items():
            counts[flag, bool(span and span._.get(f"is_{flag}")), cells[column].startswith(value)] += 1
    for flag in FLAGS:
        right, invented, missed = counts[flag, True, True], counts[flag, True, False], counts[flag, False, True]
        print(
            f"{flag:13} positives {right + missed:4}  precision {right / (right + invented):.3f}"
            f"  recall {right / (right + missed):.3f}  F1 {2 * right / (2 * right + invented + missed):.3f}"
        )


if __name__ == "__main__":
    typer.run(main)
