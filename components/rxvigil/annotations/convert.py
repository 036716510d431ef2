"""Annotated notes, from any source, to DocBins or brat folders."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

import spacy
from spacy.tokens import Doc

from rxvigil.annotations import brat_writer, docbin, splits, views
from rxvigil.annotations.labels import read_labels, relabel
from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import KINDS, Annotated, Reading, to_doc
from rxvigil.errors import RxvigilError
from rxvigil.pipes.tokenizer import Tokenizer
from rxvigil.terminology.snomed import UpperConcepts

LISTED = 8
PART = "{part}"
NOT_DOCBINS = (".ann", ".txt", ".zip", ".xmi", ".xml", ".tsv", ".csv", ".json", ".jsonl")


@dataclass
class Summary:
    """What each output holds, what the user should know of the source, and what each view loses."""

    written: dict[Path, Counter[str]] = field(default_factory=dict)
    notices: Counter[str] = field(default_factory=Counter)
    losses: views.Losses = field(default_factory=lambda: defaultdict(Counter))

    def __str__(self) -> str:
        lines = [f"{path}: {_listed(counts)}" for path, counts in self.written.items()]
        lines += [f"  {count} {notice}" for notice, count in (+self.notices).items()]
        if losses := {view: Counter(dict((+lost).most_common())) for view, lost in self.losses.items() if +lost}:
            lines.append("doc._.standoff holds every annotation. Of them,")
            lines += [f"  {view} {_listed(lost)}" for view, lost in losses.items()]
        return "\n".join(lines)


def _listed(counts: Counter[str]) -> str:
    items = list(counts.items())
    rest = [f"{sum(count for _, count in items[LISTED:])} of other kinds"]
    return ", ".join([f"{count} {kind}" for kind, count in items[:LISTED]] + rest * (len(items) > LISTED))


def _count(documents: Sequence[Annotated]) -> Counter[str]:
    counts = Counter({"documents": len(documents)})
    for _, standoff in documents:
        counts.update({kind: len(cast(list[object], standoff.get(kind))) for kind in KINDS})
    return +counts


def _docs(documents: Sequence[Annotated], losses: views.Losses) -> Iterator[Doc]:
    tokenizer = Tokenizer(spacy.blank("en").vocab)
    for text, standoff in documents:
        doc = to_doc(tokenizer, text, standoff)
        views.set_ents(doc, standoff, losses)
        views.count_training(text, standoff, losses)
        yield doc


def _write_docbins(source: Path, output: Path, parts: dict[str, list[Annotated]], summary: Summary) -> None:
    stem = output.stem if PART in output.stem else f"{output.stem}-{PART}"
    paths = {"": output} if "" in parts else {part: output.with_stem(stem.replace(PART, part)) for part in splits.PARTS}
    for part, path in paths.items():
        if path.resolve() == source.resolve():
            raise RxvigilError(f"{path}: this is the source. Name another output.")
        if part not in parts and path.exists():
            raise RxvigilError(f"{path}: this part of an earlier split would overlap the new one. Remove it first.")
    for part, documents in parts.items():
        docbin.write(paths[part], _docs(documents, summary.losses))
        summary.written[paths[part]] = _count(documents)


def _fill_folder(folder: Path, documents: Sequence[Annotated], by_annotator: bool, notices: Counter[str]) -> None:
    configs: dict[str, str] = {}
    changed = False
    for text, standoff in documents:
        name = standoff["name"] if "brat" in standoff else standoff["name"].removesuffix(".txt")
        name = f"{standoff['annotator']}/{name}" if by_annotator and "annotator" in standoff else name
        if (folder / f"{name}.ann").exists():
            raise RxvigilError(f"Two documents would both be written as {name}.ann. Convert their sources separately.")
        brat_writer.write_brat(folder, name, text, standoff)
        configs |= standoff["brat"]["configs"] if "brat" in standoff else {}
        if not brat_writer.is_unchanged(text, standoff):
            changed = True
            notices["annotations respelled for brat, which allows no blanks in labels and no line breaks"] += (
                brat_writer.respelled(text, standoff)
            )
    if changed:  # brat refuses the labels that its configuration lacks
        configs = {name: content for name, content in configs.items() if Path(name).name != "annotation.conf"}
        configs["annotation.conf"] = brat_writer.configuration(standoff for _, standoff in documents)
    for name, content in configs.items():
        brat_writer.write_file(folder, name, content)


def _write_brat(output: Path, parts: dict[str, list[Annotated]], summary: Summary) -> None:
    """The folder appears whole or not at all."""
    versions = Counter(standoff["name"] for documents in parts.values() for _, standoff in documents)
    target = output.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        (root := Path(scratch, "brat")).mkdir()
        for part, documents in parts.items():
            _fill_folder(root / part, documents, max(versions.values()) > 1, summary.notices)
            summary.written[output / part] = _count(documents)
        target.mkdir(exist_ok=True)  # a folder that the user made keeps its permissions
        for path in list(root.iterdir()):
            path.rename(target / path.name)


def convert(
    source: Path,
    output: Path,
    reading: Reading | None = None,
    *,
    labels: Path | None = None,
    concepts: UpperConcepts | None = None,
    split: str | None = None,
    seed: int = 0,
    patients: Path | None = None,
    patient_pattern: str | None = None,
) -> Summary:
    """Write a DocBin, or brat files where `output` is a folder or has no extension. The options are the command's."""
    as_brat = output.is_dir() or not (output.suffix or output.exists())
    if output.resolve() == source.resolve():
        raise RxvigilError(f"{output}: this is the source. Name another output.")
    if output.is_dir() and any(output.iterdir()):
        raise RxvigilError(f"{output}: this folder is not empty. Name a new one for brat files, or a .spacy file.")
    if not as_brat and output.suffix.lower() in NOT_DOCBINS:
        raise RxvigilError(f"{output}: the output is a DocBin, ending in .spacy, or a folder for brat files.")
    if patients and patient_pattern:
        raise RxvigilError("Give either --patients or --patient-pattern.")
    shares = splits.parse_shares(split) if split else None
    reading = replace(reading or Reading(), labels=read_labels(labels) if labels else {})

    documents = read_annotations(source, reading)
    standoffs = [standoff for _, standoff in documents]
    summary = Summary(notices=reading.notices)
    relabel(standoffs, reading, concepts)
    if patients:
        splits.patients_from_table(standoffs, patients)
    elif patient_pattern:
        splits.patients_from_names(standoffs, patient_pattern)
    repeated = sum(count > 1 for count in Counter(standoff["name"] for standoff in standoffs).values())
    summary.notices["documents appear once for each of their annotators (--annotator picks one)"] += repeated
    summary.notices["documents have no annotations"] += sum(not standoff["spans"] for standoff in standoffs)

    parts = splits.split(documents, shares, seed) if shares else {"": documents}
    if as_brat:
        _write_brat(output, parts, summary)
    else:
        _write_docbins(source, output, parts, summary)
    return summary
