"""`rxvigil_events`: decides which of the reader's drug-to-finding links are adverse events."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from rxvigil.pipes.doctext import in_lists, note_text, sentence_bounds
from rxvigil.pipes.dosing import dosing_end
from rxvigil.pipes.rule_pipe import RulePipe, builtin_rules
from rxvigil.record import DRUG, FINDING

# What a wording adds to the log-odds of the reader's link.
CUE_WEIGHTS = {"causes": 3.0, "treats": -3.0}
LONGEST_CUE = 90
LONGEST_LIST = 8
NOT_THE_PATIENTS = ("is_negated", "is_hypothetical", "is_family")


class Cue(NamedTuple):
    kind: str
    start: int
    end: int


class EventFinder(RulePipe):
    def __init__(self, *, threshold: float) -> None:
        self.threshold = threshold
        self.set_rules(builtin_rules("events"))

    def get_rules(self) -> dict[str, Any]:
        return self._rules

    def set_rules(self, rules: dict[str, Any]) -> None:
        def compiled(patterns: Sequence[str]) -> re.Pattern[str]:
            whole = re.sub(r"\{([a-z_]+)\}", lambda name: rules["parts"][name[1]], "|".join(patterns))
            return re.compile(rf"\s*(?:{whole})", re.VERBOSE)

        self._rules = rules
        self._listed = compiled([rules["lists"]["between"]])
        self._wordings = {
            label: {kind: compiled(rules[kind][order]) for kind in CUE_WEIGHTS}
            for label, order in ((DRUG, "drug_first"), (FINDING, "finding_first"))
        }

    def _cues(self, doc: Doc, mentions: Sequence[Span]) -> Iterator[tuple[tuple[int, int], Cue]]:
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

    def __call__(self, doc: Doc) -> Doc:
        links = doc._.links or []
        mentions = {span.start: span for span in doc.ents if span.label_ in (DRUG, FINDING)}
        cues = dict(self._cues(doc, list(mentions.values()))) if links else {}
        best: dict[tuple[Any, int], dict[str, Any]] = {}
        for drug, finding, probability in links:
            if drug not in mentions or finding not in mentions:
                continue  # a later component removed or changed the entity
            cue = cues.get((drug, finding))
            odds = probability / max(1 - probability, 1e-3) * math.exp(CUE_WEIGHTS[cue.kind] if cue else 0)
            score = round(odds / (1 + odds), 3)
            if score < self.threshold or any(mentions[finding]._.get(flag) for flag in NOT_THE_PATIENTS):
                continue
            # One event for a finding and a drug, however often the drug is named.
            key = tuple(mentions[drug]._.ingredients or [mentions[drug].text.lower()]), finding
            if key not in best or score > best[key]["score"]:
                evidence = [cue.start, cue.end] if cue and cue.kind == "causes" else None
                best[key] = {"drug": drug, "finding": finding, "score": score, "cue": evidence}
        doc._.events = sorted(best.values(), key=lambda event: (event["drug"], event["finding"]))
        return doc
