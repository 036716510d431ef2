"""Labelled sentences, from tables, DocBins and annotation tools."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from rxvigil.annotations.passages import labelled_sentences
from rxvigil.annotations.sources import read_annotations
from rxvigil.errors import RxvigilError
from rxvigil.limits import check_note
from rxvigil.studies.toxicity.settings import Data
from rxvigil.tables import DELIMITED, JSON_LINES, PARQUET, WORKBOOKS, Column, Row, read_table, suffix_of

TEXT = Column("text", ("sentence", "sentence_text"))
NOTE = Column("note", ("note_id", "document", "document_id", "doc_id"), required=False)
PATIENT = Column("patient", ("patient_id", "person_id", "subject_id", "mrn"), required=False)
LABELS = Column("labels", ("label", "categories", "category", "cats"), required=False)
MARKS = dict.fromkeys(("1", "yes", "y", "true", "x"), True) | dict.fromkeys(("0", "no", "n", "false"), False)
NO_LABEL = {"", "none"}


class Sentence(NamedTuple):
    text: str
    labels: tuple[str, ...]
    group: str


class Found(NamedTuple):
    place: str
    text: str
    labels: list[str]
    note: str
    patient: str


def read_sentences(data: Data, categories: Sequence[str]) -> list[Sentence]:
    found = [each for pattern in data.path for path in _paths(pattern) for each in _read(path, categories)]
    known, source = {_key(name): name for name in categories}, ", ".join(data.path)
    if not found:
        raise RxvigilError(f"{source}: there are no labelled sentences: no rows, Sentence spans or Docs with cats.")
    sentences, others = [], []
    for each, group in zip(found, _groups(found, data.group, source), strict=True):
        check_note(each.text, each.place)
        if not each.text.strip():
            raise RxvigilError(f"{each.place}: the sentence is empty.")
        keys = set(map(_key, each.labels)) - NO_LABEL
        if keys - known.keys():
            others.append(f"{each.place}: a label is not one of {', '.join(categories)}.")
        sentences.append(Sentence(each.text.strip(), tuple(known[key] for key in known if key in keys), group))
    if others and not data.categories:
        raise RxvigilError(f"{others[0]} Mend it, or list the categories to study in [data] categories.")
    if others:
        print(f"{others[0]} Such labels are left out, in {len(others)} sentences.", file=sys.stderr)
    for name in categories:
        if (count := sum(name in sentence.labels for sentence in sentences)) in (0, len(sentences)):
            raise RxvigilError(
                f"{source}: {'every' if count else 'no'} sentence is labelled {name}. "
                "Label more, or list the categories to study in [data] categories."
            )
    return sentences


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def _paths(pattern: str) -> list[Path]:
    if not (names := [pattern] if Path(pattern).exists() else sorted(glob(pattern))):
        raise RxvigilError(f"{pattern}: no such file or folder. Name the labelled sentences with --data.path.")
    return list(map(Path, names))


def _groups(found: list[Found], level: str, source: str) -> list[str]:
    if level == "sentence":
        return [str(number) for number in range(len(found))]
    if level == "auto":
        level = "patient" if any(each.patient for each in found) else "note"
    groups = [getattr(each, level).casefold() for each in found]
    if not any(groups):
        raise RxvigilError(
            f'{source}: no sentence names its {level}, which keeps related sentences in one fold. Add a "{level}" '
            "column, or, if the sentences are unrelated, use --data.group sentence."
        )
    if not all(groups):
        raise RxvigilError(f"{found[groups.index('')].place}: this sentence has no {level}, though others do.")
    return groups


def _read(path: Path, categories: Sequence[str]) -> list[Found]:
    if suffix_of(path) in (*DELIMITED, *JSON_LINES, *PARQUET, *WORKBOOKS, ".txt"):
        return list(_from_table(path, categories))
    return list(_from_annotations(path)) or list(_from_cats(path, categories))


def _from_annotations(path: Path) -> Iterator[Found]:
    for text, standoff in read_annotations(path):
        name = standoff["name"]
        for start, end, labels in ((s.start, s.end, s.categories) for s in labelled_sentences(standoff)):
            place = f"{path}: {name}, character {start}"
            yield Found(place, text[start:end], [*labels], name, standoff.get("patient", ""))


def _from_cats(path: Path, categories: Sequence[str]) -> Iterator[Found]:
    """spaCy's own form: a Doc for each sentence, with `doc.cats`."""
    for file in sorted(path.rglob("*.spacy")) if path.is_dir() else [path] if path.suffix == ".spacy" else []:
        docs: Iterator[Doc] = DocBin(store_user_data=True).from_disk(file).get_docs(Vocab())
        for number, doc in enumerate(docs, 1):
            place, ids = f"{file}, Doc {number}", (doc.user_data.get(key) for key in ("note", "patient"))
            note, patient = ("" if value is None else str(value) for value in ids)
            yield Found(place, doc.text, _marked(doc.cats, categories, place), note, patient)


def _from_table(path: Path, categories: Sequence[str]) -> Iterator[Found]:
    rows = list(read_table(path, [TEXT, NOTE, PATIENT, LABELS, *(Column(name, required=False) for name in categories)]))
    columns = [name for name in categories if any(row.cells[name] is not None for row in rows)]
    if rows and not columns and all(row.cells[LABELS.name] is None for row in rows):
        raise RxvigilError(f'{path}: it has no "labels" column, nor one for each of {", ".join(categories)}.')
    if columns and (missing := [name for name in categories if name not in columns]):
        raise RxvigilError(f"{path}: it has no column for {missing[0]}. Add one, or set [data] categories.")
    # People mark either the positives alone, or every row. In a column of the second sort, a blank is an oversight.
    every_row = {name for name in columns if any(_mark(row.cells[name], name, row.place) is False for row in rows)}
    for row in rows:
        marks = {name: _mark(row.cells[name], name, row.place) for name in columns}
        if blank := [name for name in columns if name in every_row and marks[name] is None]:
            raise RxvigilError(f"{row.place}: {blank[0]} is blank, though other rows say no outright. Fill it in.")
        labels = [name for name in columns if marks[name]] if columns else _listed(row, categories)
        yield Found(row.place, row.text(TEXT.name), labels, row.text(NOTE.name), row.text(PATIENT.name))


def _listed(row: Row, categories: Sequence[str]) -> list[str]:
    cell = row.cells[LABELS.name]
    if isinstance(cell, dict):
        return _marked(cell, categories, row.place)
    if len(categories) == 1 and (mark := MARKS.get(row.text(LABELS.name).casefold())) is not None:
        return [*categories] if mark else []
    return list(map(str, cell)) if isinstance(cell, list) else re.split(r"[,;|\n]", row.text(LABELS.name))


def _marked(cats: Mapping[str, Any], categories: Sequence[str], place: str) -> list[str]:
    """In spaCy's `cats`, a category that is left out was not labelled."""
    marks = {_key(name): _mark(value, "a category", place) for name, value in cats.items()}
    if missing := [name for name in categories if marks.get(_key(name)) is None]:
        raise RxvigilError(f"{place}: its cats have no {missing[0]}. Give every category of the study a 0 or a 1.")
    return [name for name, mark in marks.items() if mark]


def _mark(value: Any, name: str, place: str) -> bool | None:
    if value is None or not (text := str(value).strip().casefold()):
        return None
    if (mark := MARKS.get(re.sub(r"(?<=\d)[.,]0+$", "", text))) is None:
        raise RxvigilError(f"{place}: the value of {name} is neither yes nor no. Write 1 or 0.")
    return mark
