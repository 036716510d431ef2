"""Agreement at each level, over all annotators and for each pair, with the list of disagreements."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import TypedDict

import spacy

from rxvigil.annotations.agreement.statistics import Tally, cohen_kappa, f1, krippendorff_alpha
from rxvigil.annotations.agreement.units import Anchor, Unit, align, marks
from rxvigil.annotations.agreement.versions import Document
from rxvigil.pipes.tokenizer import Tokenizer


class Pair(TypedDict):
    annotators: list[str]
    documents: int
    kappa: float | None
    f1: float | None
    f1_by_label: dict[str, float | None]


class Level(TypedDict):
    units: int
    alpha: float | None
    pairs: list[Pair]


class Disagreement(TypedDict):
    """`labels` has None for an annotator who marked nothing there, and omits those who did not do the document."""

    document: str
    level: str
    place: str
    text: str
    labels: dict[str, str | None]


class Agreement(TypedDict):
    annotators: list[str]
    documents: int
    levels: dict[str, Level]
    disagreements: list[Disagreement]


def _pair(annotators: tuple[str, str], documents: int, units: Tally) -> Pair:
    marked: Counter[str] = Counter()
    for unit, count in units.items():
        for label in filter(None, unit):
            marked[label] += count
    shared = Counter({label: units[label, label] for label in marked})
    return {
        "annotators": list(annotators),
        "documents": documents,
        "kappa": cohen_kappa(units),
        "f1": f1(shared.total(), marked.total()),
        "f1_by_label": {label: f1(shared[label], count) for label, count in sorted(marked.items())},
    }


def _offsets(anchor: Anchor) -> str:
    return f"{';'.join(f'{start}-{end}' for start, end in anchor.fragments)} {anchor.which}".strip()


def _disagreement(document: Document, level: str, annotators: list[str], unit: Unit) -> Disagreement:
    place, labels = unit
    return {
        "document": document.name,
        "level": level,
        "place": " > ".join(map(_offsets, place)),
        "text": " > ".join(" ".join(document.text[a:b] for a, b in anchor.fragments) for anchor in place),
        "labels": dict(zip(annotators, labels, strict=True)),
    }


def measure(documents: Sequence[Document]) -> Agreement:
    """A pair's figures depend only on those two people's work, on the documents that both did."""
    tokenizer = Tokenizer(spacy.blank("en").vocab)
    units: dict[str, Tally] = defaultdict(Counter)
    pair_units: dict[str, dict[tuple[str, str], Tally]] = defaultdict(lambda: defaultdict(Counter))
    pair_documents: Counter[tuple[str, str]] = Counter()
    disagreements = []
    for document in documents:
        annotators = sorted(document.versions)
        pairs = list(combinations(annotators, 2))
        pair_documents.update(pairs)
        tokens = [(token.idx, token.idx + len(token)) for token in tokenizer(document.text) if not token.is_space]
        for group in dict.fromkeys([tuple(annotators), *pairs]):
            for level, own in marks(document.text, [document.versions[name] for name in group], tokens).items():
                aligned = align(own.versions)
                values = Counter(tuple(labels) for _, labels in aligned)
                values[(None,) * len(group)] += own.unmarked
                if len(group) == 2:
                    pair_units[level][group[0], group[1]].update(values)
                if len(group) == len(annotators):
                    units[level].update(values)
                    differing = [unit for unit in aligned if len(set(unit[1])) > 1 and level != "tokens"]
                    disagreements += [_disagreement(document, level, annotators, unit) for unit in differing]
    return {
        "annotators": sorted({annotator for document in documents for annotator in document.versions}),
        "documents": len(documents),
        "levels": {
            level: {
                "units": own.total(),
                "alpha": krippendorff_alpha(own),
                "pairs": [
                    _pair(pair, count, pair_units[level][pair]) for pair, count in sorted(pair_documents.items())
                ],
            }
            for level, own in units.items()
        },
        "disagreements": disagreements,
    }
