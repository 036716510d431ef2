"""Count how many of a document's predicted facts are right."""

from collections import defaultdict
from collections.abc import Set

import numpy as np

from rxvigil.pipes.facts import KINDS, Fact, Place

MATCHES = ("exact", "overlap")


def characters(place: Place) -> set[int]:
    return {at for start, end in place for at in range(start, end)}


def overlaps(first: Place, second: Place) -> bool:
    return any(max(a, c) < min(b, d) for a, b in first for c, d in second)


def _overlapping(found: Set[Fact], gold: Set[Fact]) -> int:
    """Pair the facts off in the order of the text, each at most once."""
    waiting: defaultdict[tuple[str | None, int], set[Fact]] = defaultdict(set)
    for fact in gold:
        for at in characters(fact.places[0]):
            waiting[fact.value, at].add(fact)
    taken: set[Fact] = set()
    for fact in sorted(found):
        near = set().union(*(waiting[fact.value, at] for at in characters(fact.places[0]))) - taken
        if fitting := [other for other in near if all(map(overlaps, fact.places, other.places))]:
            taken.add(min(fitting))
    return len(taken)


def _annotated(found: Set[Fact], gold: Set[Fact]) -> set[Fact]:
    """Leave out the status and action of a drug that was annotated without a status: neither is known."""
    with_status = {fact.places for fact in gold if fact.kind == "status"}
    drugs = (fact.places[0] for fact in gold if fact.kind == "drug" and fact.places not in with_status)
    unknown = set().union(*map(characters, drugs))
    return {fact for fact in found if not fact.value or unknown.isdisjoint(characters(fact.places[0]))}


def reviewed(found: Set[Fact], decided: Set[Fact]) -> set[Fact]:
    """The events that someone accepted or rejected. Whether the others are right is not known."""
    events = (fact for fact in found if fact.kind == "event")
    return {fact for fact in events if any(all(map(overlaps, fact.places, other.places)) for other in decided)}


def count(found: Set[Fact], gold: Set[Fact]) -> np.ndarray:
    """The numbers of right, predicted and annotated facts, for each of `KINDS` and `MATCHES`."""
    found = _annotated(found, gold)
    counts = []
    for kind in KINDS:
        said, wanted = ({fact for fact in facts if fact.kind == kind} for facts in (found, gold))
        exact = len(said & wanted)
        loose = exact + _overlapping(said - wanted, wanted - said)
        counts.append([(right, len(said), len(wanted)) for right in (exact, loose)])
    return np.array(counts)


def precision_recall_f1(counts: np.ndarray) -> np.ndarray:
    """Along the last axis, which is that of `count`. A share of nothing is NaN."""
    right, predicted, annotated = np.moveaxis(counts, -1, 0)
    with np.errstate(invalid="ignore"):
        return np.stack([right / predicted, right / annotated, 2 * right / (predicted + annotated)], axis=-1)
