"""The segmenters by name, and the labelled segments that they make of notes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from rxvigil.pipes.doctext import sentence_characters
from rxvigil.pipes.segments.segmenters import Fits, Segment, Segmenter
from rxvigil.pipes.sentences import split_sentences
from rxvigil.studies.finetune import blank
from rxvigil.studies.windows.notes import Drug, Note

COUNT = "[1-9][0-9]{0,5}"
NAMES = (
    f"window-(?P<words>{COUNT})",
    f"(word)?split-(?P<chunks>{COUNT})",
    f"hybrid-(?P<chunks>{COUNT})-(?P<words>{COUNT})",
)


class Item(NamedTuple):
    segment: Segment
    drugs: list[Drug]  # a window's own, or those that start in a chunk

    @property
    def positive(self) -> bool:
        return any(drug.positive for drug in self.drugs)


def named_segmenter(name: str, mark: bool = False) -> Segmenter:
    for pattern in NAMES:
        if match := re.fullmatch(pattern, name):
            sizes = {key: int(value) for key, value in match.groupdict().items()}
            return Segmenter(**sizes, by_sentence=not name.startswith("word"), mark=mark)
    raise ValueError(f"{name} is not window-WORDS, split-CHUNKS, wordsplit-CHUNKS or hybrid-CHUNKS-WORDS")


class Corpus:
    def __init__(self, notes: Sequence[Note]) -> None:
        self.notes, nlp = notes, blank()
        self._sentences = [sentence_characters(split_sentences(nlp.make_doc(note.text))) for note in notes]

    def items(self, segmenter: Segmenter, fits: Fits | None = None) -> list[list[Item]]:
        """For each note."""
        items = []
        for note, sentences in zip(self.notes, self._sentences, strict=True):
            segments = segmenter(note.text, [drug.place for drug in note.drugs], sentences, fits)
            if segmenter.chunks:
                starts = [drug.place[0] for drug in note.drugs]
                drugs = [note.drugs[slice(*(bisect_left(starts, at) for at in each.target))] for each in segments]
            else:
                drugs = [[drug] for drug in note.drugs]
            items.append([Item(*pair) for pair in zip(segments, drugs, strict=True)])
        return items
