"""A note's findings in order, and the lists and phrases that they form."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from rxvigil.pipes.wordings import Note, Wordings

LONGEST_GAP = 120
LONGEST_LIST = 10


class Finding(NamedTuple):
    start: int
    end: int
    term: str | None


class Findings(list[Finding]):
    def __init__(self, findings: Sequence[Finding], note: Note, links: Wordings) -> None:
        super().__init__(findings)
        self.note, self._links = note, links
        self._starts = [finding.start for finding in findings]

    def count_before(self, at: int) -> int:
        return bisect_left(self._starts, at)

    def _close(self, start: int, end: int) -> bool:
        return end - start <= LONGEST_GAP and self.note.sentence(start - 1) == self.note.sentence(end)

    def before(self, at: int) -> int | None:
        """The nearest finding that starts before a place in its sentence."""
        i = self.count_before(at) - 1
        return i if i >= 0 and self._close(min(self[i].end, at), at) else None

    def after(self, at: int) -> int | None:
        i = self.count_before(at)
        return i if i < len(self) and self._close(at, self[i].start) else None

    def gap(self, i: int) -> str:
        """The text between a finding and the one before it."""
        return self.note.text[self[i - 1].end : self[i].start]

    def linked(self, i: int, link: str) -> bool:
        """Whether one of the `[links]` stands between a finding and the one before it."""
        if not 0 < i < len(self) or not self._close(self[i - 1].end, self[i].start):
            return False
        return bool(self._links[link].fullmatch(self.gap(i)))

    def head(self, i: int) -> int:
        """The finding that this one only describes or explains: `sweats`, in `sweats from the lymphoma`."""
        return self.run_to(i, "describes")[0]

    def run_to(self, last: int, link: str) -> range:
        first = last
        while last - first < LONGEST_LIST and self.linked(first, link):
            first -= 1
        return range(first, last + 1)

    def run_from(self, first: int, link: str) -> range:
        last = first
        while last - first < LONGEST_LIST and self.linked(last + 1, link):
            last += 1
        return range(first, last + 1)

    def list_to(self, last: int) -> range:
        """The list that ends here. A comma alone parts clauses as often as items, so it needs `and` or a slash."""
        return self.run_to(last, "listed") if self.linked(last, "joined") else range(last, last + 1)

    def list_from(self, first: int) -> range:
        """The list that starts here, up to its last `and` or slash."""
        closed = [i for i in self.run_from(first, "listed")[1:] if self.linked(i, "joined")]
        return range(first, max(closed, default=first) + 1)

    def of_previous_sentence(self, at: int) -> range:
        start = self.note.sentence(at)[0]
        earlier = self.note.sentence(start - 1)[0] if start else 0
        last = self.count_before(start)
        return range(max(self.count_before(earlier), last - LONGEST_LIST), last)

    def topic_before(self, at: int) -> range:
        """What a pronoun that opens a sentence stands for: the one finding or list of the sentence before."""
        earlier = self.of_previous_sentence(at)
        topic = self.run_to(self.head(earlier[-1]), "listed") if earlier else earlier
        return topic if earlier and topic[0] == earlier[0] else range(0)
