"""The training view of standoff annotations: short passages of drugs, findings and links."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rxvigil.annotations.standoff import Standoff, extent
from rxvigil.errors import RxvigilError
from rxvigil.record import ACTIONS, DRUG, FINDING, FLAGS, STATUSES

LINK, REJECTED_LINK = "causes", "notcauses"
SENTENCE = "SENTENCE"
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


def _attributes(standoff: Standoff) -> dict[str, dict[str, str]]:
    attributes: dict[str, dict[str, str]] = {}
    for attribute in standoff["attributes"]:
        value = (attribute["value"] or "true").lower()
        attributes.setdefault(attribute["target"], {})[attribute["label"].lower()] = value
    return attributes


def is_partly_reviewed(standoff: Standoff) -> bool:
    return any(attribute["label"].lower() == "unreviewed" for attribute in standoff["attributes"])


def labelled_sentences(standoff: Standoff) -> list[Sentence]:
    """The `Sentence` spans, whose attributes are their categories."""
    attributes = _attributes(standoff)
    return [
        Sentence(*extent(span), frozenset(k for k, value in attributes.get(span["id"], {}).items() if value != "false"))
        for span in standoff["spans"]
        if span["label"].upper() == SENTENCE
    ]


def _mentions(standoff: Standoff, dropped: Counter[str]) -> dict[str, Mention]:
    attributes = _attributes(standoff)
    mentions: dict[str, Mention] = {}
    position = 0
    for span in sorted(standoff["spans"], key=lambda span: (extent(span)[0], -extent(span)[1])):
        (start, end), label = extent(span), span["label"].upper()
        if label == SENTENCE:
            continue
        if label not in (DRUG, FINDING):
            dropped[f"spans labelled {span['label']}"] += 1
        elif start < position or start == end:
            dropped["overlapping or empty spans"] += 1
        else:
            values = attributes.get(span["id"], {})
            for name, allowed in (("status", STATUSES), ("action", ACTIONS)):
                if values.get(name) not in (None, *allowed):
                    choices = ", ".join(allowed)
                    raise RxvigilError(f"{standoff['name']}: the {name} of {span['id']} is not one of {choices}.")
            flags = frozenset(flag for flag in FLAGS if values.get(flag, "false") != "false")
            mentions[span["id"]] = Mention(start, end, label, values.get("status"), values.get("action"), flags)
            position = end
    return mentions


def _links(standoff: Standoff, by_id: dict[str, Mention], dropped: Counter[str]) -> list[tuple[str, int, int]]:
    """The label of each true or rejected link, and the indexes of its drug and its finding."""
    index = {id_: i for i, id_ in enumerate(by_id)}
    links = []
    for relation in standoff["relations"]:
        ends = {by_id[id_].label: index[id_] for _, id_ in relation["arguments"] if id_ in by_id}
        if (label := relation["label"].lower()) in (LINK, REJECTED_LINK) and len(ends) == 2:
            links.append((label, ends[DRUG], ends[FINDING]))
        else:
            dropped[f"relations labelled {relation['label']}"] += 1
    return links


def to_passages(text: str, standoff: Standoff, dropped: Counter[str]) -> list[Passage]:
    """Cut a note at each blank line that no annotation crosses. Count what cannot be trained on."""
    by_id = _mentions(standoff, dropped)
    mentions, links, sentences = list(by_id.values()), _links(standoff, by_id, dropped), labelled_sentences(standoff)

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
