"""The training, validation and test parts of each public benchmark. No part draws on two corpora."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from rxvigil.annotations.standoff import Annotated, Standoff, empty, extent
from rxvigil.errors import RxvigilError
from rxvigil.evaluation.corpora import read_ade, read_bc5cdr, read_phee
from rxvigil.pipes.sentences import sentence_offsets


class Split(NamedTuple):
    train: list[Annotated]
    dev: list[Annotated]
    test: list[Annotated]


def pubmed_id(document: Annotated) -> str:
    return document[1]["name"].partition("_")[0]


def _hold_out(documents: Iterable[Annotated], *, one_in: int) -> tuple[list[Annotated], list[Annotated]]:
    """The rest, and the documents of about one abstract in so many."""
    parts: tuple[list[Annotated], list[Annotated]] = [], []
    for document in documents:
        parts[crc32(pubmed_id(document).encode()) % one_in == 0].append(document)
    return parts


def _find(corpora: Path, ending: str) -> Path:
    """A file at any depth, since an unpacked archive has a top folder that is named after its commit."""
    found = sorted(corpora.rglob(ending))
    if len(found) != 1:
        raise RxvigilError(f"{corpora}: expected one {ending} under this folder, and found {len(found)}.")
    return found[0]


def ade_split(corpora: Path, fold: int) -> Split:
    """A standard fold, with the validation part taken from its training sentences."""
    pairs = _find(corpora, "ADE-Corpus-V2/DRUG-AE.rel")
    files = (_find(corpora, f"ADE/raw/ade_split_{fold}_{part}.json") for part in ("train", "test"))
    train, test = (list(read_ade(file, pairs)) for file in files)
    tested = {text for text, _ in test}  # the folds hold one sentence twice
    return Split(*_hold_out((document for document in train if document[0] not in tested), one_in=20), test)


def _sentences(text: str, standoff: Standoff) -> Iterator[Annotated]:
    """An abstract's sentences with their spans. A batch of mixed sentences teaches more than one of one abstract."""
    extents = [extent(span) for span in standoff["spans"]]
    cuts = [cut for cut in sentence_offsets(text) if not any(start < cut < end for start, end in extents)]
    for n, (first, last) in enumerate(pairwise(sorted({0, *cuts, len(text)}))):
        sentence = empty(f"{standoff['name']}_{n}")
        for span, (start, end) in zip(standoff["spans"], extents, strict=True):
            if first <= start < last:
                sentence["spans"].append({**span, "fragments": [[start - first, end - first]]})
        yield text[first:last], sentence


def bc5cdr_split(corpora: Path) -> Split:
    """The official test set. Nine tenths of the development set join the training set, which is cut into sentences."""
    files = (_find(corpora, f"cdr/CDR_{part}Set.PubTator.txt.gz") for part in ("Training", "Development", "Test"))
    train, dev, test = (list(read_bc5cdr(file)) for file in files)
    more, dev = _hold_out(dev, one_in=10)
    return Split([sentence for abstract in train + more for sentence in _sentences(*abstract)], dev, test)


def phee_split(corpora: Path) -> Split:
    return Split(*(list(read_phee(_find(corpora, f"data/json/{part}.json"))) for part in Split._fields))
