"""Windows around drugs, splits into chunks, and their hybrid. Everything here is in character offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

Place = tuple[int, int]
Fits = Callable[[str], bool]
# A longer run counts as several words, so that a text without spaces still has small windows and can be halved.
WORD = re.compile(r"\S{1,100}")
OPEN, CLOSE = "« ", " »"


class Segment(NamedTuple):
    target: Place  # the drug or chunk that a verdict is about
    context: Place  # what the classifier reads, which holds the target
    text: str  # the context on one line


class Words:
    """A text's words, which white space parts."""

    def __init__(self, text: str) -> None:
        found = list(WORD.finditer(text))
        self.starts, self.ends = [word.start() for word in found], [word.end() for word in found]

    def touched(self, place: Place) -> range:
        return range(bisect_right(self.ends, place[0]), bisect_left(self.starts, place[1]))

    def trimmed(self, place: Place) -> Place | None:
        """Without white space at its edges, or None if it holds nothing else."""
        if place[0] >= place[1] or not (words := self.touched(place)):
            return None
        return max(place[0], self.starts[words[0]]), min(place[1], self.ends[words[-1]])

    def around(self, place: Place, size: int) -> Place:
        words = self.touched(place)
        return self.starts[max(words[0] - size, 0)], self.ends[min(words[-1] + size, len(self.ends) - 1)]

    def distance(self, drug: Place, event: Place) -> int:
        """The smallest window that holds the whole event: negative if the event comes first."""
        own, other = self.touched(drug), self.touched(event)
        before, after = own[0] - other[0], other[-1] - own[-1]
        return -before if before > max(after, 0) else max(after, 0)


@dataclass(frozen=True)
class Segmenter:
    """With `words` alone, a window around each drug. With `chunks` alone, a split. With both, the hybrid: a split
    whose chunks are read together with the windows of their drugs. `mark` sets those drugs between guillemets."""

    words: int = 0
    chunks: int = 0
    by_sentence: bool = True
    mark: bool = False

    def __call__(
        self, text: str, drugs: Sequence[Place], sentence_starts: Sequence[int], fits: Fits | None = None
    ) -> list[Segment]:
        """A chunk that does not fit is halved at a word until it does. A window is never shortened."""
        words = Words(text)
        drugs = sorted(filter(None, map(words.trimmed, drugs))) if self.words else []

        def segment(target: Place, own: Sequence[Place]) -> Segment:
            places = [target, *(words.around(drug, self.words) for drug in own)]
            context = min(start for start, _ in places), max(end for _, end in places)
            return Segment(target, context, _one_line(text, context, own if self.mark else ()))

        def fitting(chunk: Place) -> Iterator[Segment]:
            whole = segment(chunk, drugs[bisect_left(drugs, (chunk[0], 0)) : bisect_left(drugs, (chunk[1], 0))])
            own = words.touched(chunk)
            if fits is None or len(own) == 1 or fits(whole.text):
                yield whole
            else:
                middle = own[len(own) // 2]
                yield from fitting((chunk[0], words.ends[middle - 1]))
                yield from fitting((words.starts[middle], chunk[1]))

        if not self.chunks:
            return [segment(drug, [drug]) for drug in drugs]
        cuts = sorted({0, *(sentence_starts if self.by_sentence else words.starts), len(text)})
        units = list(filter(None, map(words.trimmed, pairwise(cuts))))
        return [part for chunk in _even_chunks(units, self.chunks) for part in fitting(chunk)]


def _even_chunks(units: Sequence[Place], most: int) -> Iterator[Place]:
    count = min(most, len(units))
    for chunk in range(count):
        yield units[len(units) * chunk // count][0], units[len(units) * (chunk + 1) // count - 1][1]


def _one_line(text: str, context: Place, marked: Sequence[Place]) -> str:
    marks = sorted(mark for start, end in marked for mark in ((start, OPEN), (end, CLOSE)))
    edges = pairwise([(context[0], ""), *marks, (context[1], "")])
    return " ".join("".join(mark + text[start:end] for (start, mark), (end, _) in edges).split())
