"""Each document's versions, one for each annotator."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rxvigil.annotations.sources import read_annotations
from rxvigil.annotations.standoff import Reading, Standoff
from rxvigil.errors import RxvigilError


@dataclass
class Document:
    name: str
    text: str
    versions: dict[str, Standoff]


def _layout(text: str) -> str:
    """WebAnno TSV keeps the offsets of the blanks between sentences, but not which blanks they were."""
    return re.sub(r"\s", " ", text).rstrip()


def _source_names(sources: Sequence[Path]) -> list[str]:
    stems = [source.resolve().stem for source in sources]
    paths = [source.resolve() for source in sources]
    if len(set(paths)) < len(paths):
        raise RxvigilError("The same source is named twice. Give one for each annotator.")
    return stems if len(set(stems)) == len(stems) else [str(p.relative_to(os.path.commonpath(paths))) for p in paths]


def _work(sources: Sequence[Path], reading: Reading) -> list[tuple[str, str, str, Standoff]]:
    """The annotator, document name, text and standoff of each version."""
    reading = replace(reading, every_annotator=len(sources) == 1 and not reading.annotators)
    found = [read_annotations(source, reading) for source in sources]
    work = []
    for source, documents in zip(_source_names(sources), found, strict=True):
        several = len({standoff.get("annotator") for _, standoff in documents}) > 1
        for text, standoff in documents:
            name, annotator = standoff["name"].removesuffix(".txt"), standoff.get("annotator")
            if len(sources) > 1:
                annotator = f"{source}/{annotator}" if several else source
                name = found[0][0][1]["name"] if all(len(own) == 1 for own in found) else name
            elif not annotator:  # a folder for each annotator
                annotator, _, name = name.partition("/") if "/" in name else (source, "", name)
            work.append((annotator, name, text, standoff))
    return work


def read_versions(sources: Sequence[Path], reading: Reading) -> list[Document]:
    """The documents that at least two people annotated. One that a person did not do is missing, not empty."""
    documents: dict[str, Document] = {}
    annotators: dict[str, int] = defaultdict(int)
    for annotator, name, text, standoff in _work(sources, reading):
        document = documents.setdefault(name, Document(name, text, {}))
        if annotator in document.versions:
            raise RxvigilError(f"{name}: there are two versions by {annotator}.")
        if _layout(text) != _layout(document.text):
            other = next(iter(document.versions))
            raise RxvigilError(f"{name}: {other} and {annotator} have different texts, so offsets cannot be compared.")
        document.versions[annotator] = standoff
        annotators[annotator] += 1
    shared = [document for document in documents.values() if len(document.versions) > 1]
    if not shared:
        names = ", ".join(f"{annotator} ({count})" for annotator, count in list(annotators.items())[:10])
        unfinished = any(notice.startswith("unfinished versions left") for notice in +reading.notices)
        raise RxvigilError(
            f"No document has two annotators. Documents found: {names}. "
            + (
                "Unfinished work was left out; --unfinished takes it."
                if unfinished
                else "Give an INCEpTION project with several, or a source for each, with the same document names."
            )
        )
    reading.notices["documents left out, having only one annotator"] += len(documents) - len(shared)
    return shared
