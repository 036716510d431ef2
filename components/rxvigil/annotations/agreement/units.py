"""The things that annotators can agree on, and their alignment into units."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rxvigil.annotations.standoff import COMMENTS, Standoff, qualifiers, trimmed_fragments


class Anchor(NamedTuple):
    """Where a span is. `which` tells stacked spans apart, or names an attribute."""

    fragments: tuple[tuple[int, int], ...]
    which: str = ""


Place = tuple[Anchor, ...]
Marks = dict[Place, list[str]]  # one annotator's labels at each place
Unit = tuple[Place, list[str | None]]  # each annotator's label, None for no annotation


class Marked(NamedTuple):
    """Each version's marks, and the number of units that all agreed to leave unmarked."""

    versions: list[Marks]
    unmarked: int


def _entities(standoff: Standoff, anchors: dict[str, Anchor]) -> Iterator[tuple[Place, str]]:
    return (((anchors[span["id"]],), span["label"]) for span in standoff["spans"])


def _relations(standoff: Standoff, ends: dict[str, Anchor]) -> Iterator[tuple[Place, str]]:
    """An event counts as a relation from its trigger to each argument."""
    for link in standoff["relations"]:
        arguments = link["arguments"]
        ids = [id_ for _, id_ in (arguments[::-1] if arguments[0][0] == "Arg2" else arguments)]
        if all(id_ in ends for id_ in ids):
            yield tuple(ends[id_] for id_ in ids), link["label"]
    for link in standoff["events"]:
        for role, id_ in link["arguments"][1:]:
            if link["id"] in ends and id_ in ends:
                yield (ends[link["id"]], ends[id_]), role.rstrip("0123456789") or role  # brat numbers repeated roles
    for link in standoff["equivalences"]:
        for pair in pairwise(sorted(ends[id_] for _, id_ in link["arguments"] if id_ in ends)):
            yield pair, link["label"]


def _attributes(standoff: Standoff, ends: dict[str, Anchor], shared: set[Anchor]) -> Iterator[tuple[Place, str]]:
    """Only on spans that everyone marked. A comment is no judgement, so two never have to agree."""
    for remark in [*qualifiers(standoff), *standoff["normalisations"]]:
        end, value = ends.get(remark["target"]), remark["value"] or "true"
        if end and end in shared and remark["label"].casefold() not in COMMENTS:
            yield (end._replace(which=f"{end.which} {remark['label']}".strip()),), value


def _tokens(standoff: Standoff, tokens: Sequence[tuple[int, int]]) -> Iterator[tuple[Place, str]]:
    """A token under several labels has their set as its value."""
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    labels = defaultdict(set)
    for span in standoff["spans"]:
        for start, end in span["fragments"]:
            for i in range(bisect_right(ends, start), bisect_left(starts, end)) if end > start else ():
                labels[i].add(span["label"])
    return (((Anchor((tokens[i],)),), " + ".join(sorted(own))) for i, own in labels.items())


def _unlinked(text: str, spans: set[Anchor], linked: set[Place]) -> int:
    """The ordered pairs of spans that start on one line and that nobody linked."""
    breaks = [match.start() for match in re.finditer("\n", text)]
    lines = {span: bisect_left(breaks, span.fragments[0][0]) for span in spans}
    pairs = sum(count * (count - 1) for count in Counter(lines.values()).values())
    return pairs - sum(source != target and lines[source] == lines[target] for source, target in linked)


def marks(text: str, versions: Sequence[Standoff], tokens: Sequence[tuple[int, int]]) -> dict[str, Marked]:
    """For each level, what each version of one document marks."""
    anchors = [{span["id"]: Anchor(trimmed_fragments(span, text)) for span in version["spans"]} for version in versions]
    stacked = {anchor for own in anchors for anchor, count in Counter(own.values()).items() if count > 1}
    all_ends = []
    for version, own in zip(versions, anchors, strict=True):
        ends = own | {
            s["id"]: own[s["id"]]._replace(which=s["label"]) for s in version["spans"] if own[s["id"]] in stacked
        }
        triggers = {event["id"]: event["arguments"][0][1] for event in version["events"]}
        all_ends.append(ends | {event: ends[trigger] for event, trigger in triggers.items() if trigger in ends})
    shared = set.intersection(*(set(ends.values()) for ends in all_ends))
    levels: dict[str, list[Marks]] = defaultdict(list)
    for version, own, ends in zip(versions, anchors, all_ends, strict=True):
        for level, found in (
            ("entities", _entities(version, own)),
            ("tokens", _tokens(version, tokens)),
            ("relations", _relations(version, ends)),
            ("attributes", _attributes(version, ends, shared)),
        ):
            by_place: Marks = {}
            levels[level].append(by_place)
            for place, label in found:
                by_place.setdefault(place, []).append(label)
    places = {level: {place for own in found for place in own} for level, found in levels.items()}
    unmarked = {
        "tokens": len(tokens) - len(places["tokens"]),
        "relations": _unlinked(text, {end for ends in all_ends for end in ends.values()}, places["relations"]),
    }
    return {level: Marked(found, unmarked.get(level, 0)) for level, found in levels.items()}


def align(versions: Sequence[Marks]) -> list[Unit]:
    """A unit for each place that anyone marked. Where labels are stacked, like ones are paired first."""
    units: list[Unit] = []
    for place in sorted({place for version in versions for place in version}):
        copies: dict[tuple[str, int], list[str | None]] = defaultdict(lambda: [None] * len(versions))
        for who, version in enumerate(versions):
            for label, count in sorted(Counter(version.get(place, ())).items()):
                for copy in range(count):
                    copies[label, copy][who] = label
        rows: list[list[str | None]] = []
        for row in sorted(copies.values(), key=lambda row: row.count(None)):
            fitting = (own for own in rows if all(a is None or b is None for a, b in zip(own, row, strict=True)))
            if None in row and (own := next(fitting, None)):
                own[:] = [a or b for a, b in zip(own, row, strict=True)]
            else:
                rows.append(row)
        units += [(place, row) for row in rows]
    return units
