"""The training view of standoff annotations: short passages of drugs, findings and links."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rxvigil.annotations.scheme import LINK, NO, REJECTED_LINK, SENTENCE, Stated, is_partly_reviewed, stated, value_of
from rxvigil.annotations.standoff import Standoff, extent, qualifiers, trimmed_fragments
from rxvigil.record import FLAGS

BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    label: str
    status: str | None = None
    action: str | None = None
    flags: frozenset[str] = frozenset()

    def moved(self, by: int) -> "Mention":
        return replace(self, start=self.start + by, end=self.end + by)


@dataclass(frozen=True)
class Sentence:
    """A sentence whose categories were labelled: it has these and no others."""

    start: int
    end: int
    categories: frozenset[str]

    def moved(self, by: int) -> "Sentence":
        return replace(self, start=self.start + by, end=self.end + by)


@dataclass(frozen=True)
class Passage:
    """Mentions are in order and do not overlap. A link is the index of a drug and of the finding it caused.

    Where only some links were reviewed, `rejected` has the false ones, and nothing else is known to be right or wrong.
    """

    text: str
    mentions: Sequence[Mention]
    links: Sequence[tuple[int, int]]
    sentences: Sequence[Sentence] = ()
    rejected: Sequence[tuple[int, int]] | None = None


def labelled_sentences(standoff: Standoff) -> list[Sentence]:
    """The `Sentence` spans, whose attributes are their categories."""
    categories = defaultdict(set)
    for attribute in qualifiers(standoff):
        if value_of(attribute) != NO:
            categories[attribute["target"]].add(attribute["label"].lower())
    return [
        Sentence(*extent(span), frozenset(categories[span["id"]]))
        for span in standoff["spans"]
        if span["label"].upper() == SENTENCE
    ]


def _mentions(text: str, standoff: Standoff, said: Stated, dropped: Counter[str]) -> dict[str, Mention]:
    mentions: dict[str, Mention] = {}
    position = 0
    places = {span["id"]: trimmed_fragments(span, text) for span in standoff["spans"] if span["id"] in said.labels}
    extents = {id_: (place[0][0], place[-1][1]) for id_, place in places.items()}
    for id_, (start, end) in sorted(extents.items(), key=lambda item: (item[1][0], -item[1][1])):
        if start < position or not text[start:end].strip():
            dropped["overlapping or empty spans"] += 1
            continue
        values = said.values[id_]
        flags = frozenset(values).intersection(FLAGS)
        mentions[id_] = Mention(start, end, said.labels[id_], values.get("status"), values.get("action"), flags)
        position = end
    return mentions


def to_passages(text: str, standoff: Standoff, dropped: Counter[str]) -> list[Passage]:
    """Cut a note at each blank line that no annotation crosses. Count what cannot be trained on."""
    said = stated(standoff, dropped)
    by_id = _mentions(text, standoff, said, dropped)
    mentions, sentences, index = list(by_id.values()), labelled_sentences(standoff), {k: i for i, k in enumerate(by_id)}
    links = [(label, index[a], index[b]) for label, a, b in said.links if a in index and b in index]
    dropped.update(["links of overlapping or empty spans"] * (len(said.links) - len(links)))

    cuts = [gap.end() for gap in BLANK_LINE.finditer(text)]
    stretches = [(m.start, m.end) for m in mentions] + [(s.start, s.end) for s in sentences]
    stretches += [(mentions[min(ends)].start, mentions[max(ends)].end) for _, *ends in links]
    crossed = {cut for start, end in stretches for cut in cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)]}
    starts = [0, *(cut for cut in cuts if cut not in crossed)]

    members: list[list[int]] = [[] for _ in starts]
    own_links: list[dict[str, list[tuple[int, int]]]] = [{LINK: [], REJECTED_LINK: []} for _ in starts]
    own_sentences: list[list[Sentence]] = [[] for _ in starts]
    for i, mention in enumerate(mentions):
        members[bisect_right(starts, mention.start) - 1].append(i)
    for label, drug, finding in links:
        at = bisect_right(starts, mentions[drug].start) - 1
        own_links[at][label].append((drug - members[at][0], finding - members[at][0]))
    for sentence in sentences:
        at = bisect_right(starts, sentence.start) - 1
        own_sentences[at].append(sentence.moved(-starts[at]))
    partly = is_partly_reviewed(standoff)
    return [
        Passage(
            text[start:end].rstrip(),
            [mentions[i].moved(-start) for i in members[at]],
            own_links[at][LINK],
            own_sentences[at],
            own_links[at][REJECTED_LINK] if partly else None,
        )
        for at, (start, end) in enumerate(pairwise([*starts, len(text)]))
        if (any(own_links[at].values()) if partly else text[start:end].strip())
    ]
