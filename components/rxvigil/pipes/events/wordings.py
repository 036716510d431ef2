"""Wordings that tie a drug to a finding beside it, as its cause or as its treatment."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from rxvigil.pipes.doctext import in_lists, note_text, sentence_bounds
from rxvigil.pipes.dosing import dosing_end
from rxvigil.record import DRUG, FINDING

KINDS = ("causes", "treats")
LONGEST_CUE = 90
LONGEST_LIST = 8


class Cue(NamedTuple):
    kind: str
    start: int
    end: int


class Wordings:
    def __init__(self, rules: dict[str, Any]) -> None:
        def compiled(patterns: Sequence[str]) -> re.Pattern[str]:
            whole = re.sub(r"\{([a-z_]+)\}", lambda name: rules["parts"][name[1]], "|".join(patterns))
            return re.compile(rf"\s*(?:{whole})", re.VERBOSE)

        self._listed = compiled([rules["lists"]["between"]])
        self._wordings = {
            label: {kind: compiled(rules[kind][order]) for kind in KINDS}
            for label, order in ((DRUG, "drug_first"), (FINDING, "finding_first"))
        }

    def __call__(self, doc: Doc, mentions: Sequence[Span]) -> Iterator[tuple[tuple[int, int], Cue]]:
        """The wording that ties each drug and finding, where they or their lists stand side by side."""
        text, bounds = note_text(doc), sentence_bounds(doc)

        def between(first: Span, second: Span) -> tuple[int, int] | None:
            """The text between two mentions of a sentence, less the first one's dosing."""
            if bisect_right(bounds, first.start) != bisect_right(bounds, second.start):
                return None
            start = dosing_end(first, before=second.start_char - 2)  # a last `p.r.n.` is the cue itself
            return (start, second.start_char) if second.start_char - start <= LONGEST_CUE else None

        def fits(pattern: re.Pattern[str], gap: tuple[int, int] | None) -> bool:
            return bool(gap and pattern.fullmatch(text[gap[0] : gap[1]].lower().lstrip(".")))

        lists = in_lists(mentions, lambda a, b: a.label == b.label and fits(self._listed, between(a, b)))
        for left, right in pairwise(lists):
            if left[-1].label == right[0].label or not (gap := between(left[-1], right[0])):
                continue
            for kind, pattern in self._wordings[left[-1].label_].items():
                if fits(pattern, gap):
                    # Before a cue, `and` and commas part items as often as they join them: leave those to the reader.
                    for other in right[:LONGEST_LIST]:
                        drug, finding = (left[-1], other) if other.label_ == FINDING else (other, left[-1])
                        yield (drug.start, finding.start), Cue(kind, *gap)
