"""Agreement as text for a terminal, and the disagreements as a table."""

import csv
from pathlib import Path

from rxvigil.annotations.agreement.measure import Agreement
from rxvigil.errors import RxvigilError
from rxvigil.files import replacing
from rxvigil.spreadsheets import as_text

SHOWN = 20
NOTHING = "(none)"


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def to_text(agreement: Agreement) -> str:
    """Offsets and labels only, since a terminal's output often ends in a log. An attribute's value may be note text."""
    lines = [f"{agreement['documents']} documents; annotators {', '.join(agreement['annotators'])}"]
    for name, level in agreement["levels"].items():
        if all(pair["f1"] is None for pair in level["pairs"]):
            lines += ["", f"{name}: none"]
            continue
        lines += ["", f"{name}: Krippendorff's alpha {_figure(level['alpha'])} over {level['units']} units"]
        lines += [
            f"  {' and '.join(pair['annotators'])}: Cohen's kappa {_figure(pair['kappa'])}, "
            f"F1 {_figure(pair['f1'])} ({pair['documents']} documents)"
            for pair in level["pairs"]
        ]
    found = agreement["disagreements"]
    more = f"; the first {SHOWN} follow, and --disagreements FILE.csv writes them all" if len(found) > SHOWN else ""
    lines += ["", f"{len(found)} disagreements{more}"]
    for one in found[:SHOWN]:
        labels = ", ".join(f"{annotator}: {label or NOTHING}" for annotator, label in one["labels"].items())
        place = f"  {one['document']}, {one['level']} at {one['place']}"
        lines.append(place if one["level"] == "attributes" else f"{place}: {labels}")
    return "\n".join(lines)


def write_disagreements(agreement: Agreement, path: Path) -> None:
    """A column for each annotator, empty where that person did not do the document."""
    if path.suffix.lower() not in (".csv", ".tsv"):  # so that it cannot replace an export
        raise RxvigilError(f"{path}: the disagreements are a table. Name a file that ends in .csv.")
    annotators = agreement["annotators"]
    rows = [["document", "level", "place", "text", *annotators]]
    for one in agreement["disagreements"]:
        labels = [one["labels"][name] or NOTHING if name in one["labels"] else "" for name in annotators]
        # "at" keeps a spreadsheet from reading 3-10 as a date.
        rows.append([one["document"], one["level"], f"at {one['place']}", one["text"], *labels])
    # Excel needs the byte-order mark to read UTF-8.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        dialect = "excel-tab" if path.suffix.lower() == ".tsv" else "excel"
        csv.writer(file, dialect).writerows([as_text(cell) for cell in row] for row in rows)
