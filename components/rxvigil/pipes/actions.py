"""`rxvigil_actions`: a plain verb beside a drug, or an allergy heading, overrules the reader's action and status."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc, Span

from rxvigil.pipes.doctext import in_lists, note_text, sentence_characters
from rxvigil.pipes.dosing import GRADE, dosing_end, with_reason
from rxvigil.pipes.order_actions import OUTCOMES, OrderCues, Ordered
from rxvigil.pipes.orders import order_tokens
from rxvigil.pipes.rule_pipe import RulePipe, builtin_rules
from rxvigil.pipes.sentences import with_sentences
from rxvigil.pipes.statuses import StatusRules
from rxvigil.record import DRUG, FINDING, empty_dosing
from rxvigil.thai import THAI_RUN

REACH = 70
OVERRULED = ("active", "past", None)  # a drug that is planned, avoided or an allergy keeps its action
STATUS_AFTER = {"stop": "past", "hold": "past", "resume": "active"}
WITHDRAWN = ("stop", "hold", "decrease")
RELIEVED = re.compile(" ?(?:ก็|เริ่ม|ค่อยๆ)? ?(?:ลง|ลด(?:ลง|แล้ว|$)|น้อยลง|ดีขึ้น|ทุเลา|หาย(?!ใจ)|ยุบ)", re.MULTILINE)


def _is_reason_for(drug: Span, finding: Span) -> bool:
    reason = (drug._.dosing or {}).get("indication")
    return bool(reason and reason["start"] < finding.end_char and finding.start_char < reason["end"])


def _ends_another_order(finding: Span, before: Span | None, drug: Span) -> bool:
    """Whether a finding is what the drug before it is for, and this drug's order opens with a verb after it."""
    verb = (drug._.cues or {}).get("action")
    return bool(verb and verb[0] >= finding.end_char and before and _is_reason_for(before, finding))


def _is_treated(finding: Span, drug: Span, text: str) -> bool:
    """Whether a Thai finding is what the drug is taken for, or gets better while it is taken."""
    if _is_reason_for(drug, finding):
        return True
    is_taken = drug._.action not in WITHDRAWN and drug._.status != "allergy"
    return is_taken and bool(RELIEVED.match(text, finding.end_char))


def _unlink_treated(doc: Doc, text: str) -> None:
    """The reader sees Thai only as a few glosses, which may hide that a drug treats a finding."""
    spans = {span.start: span for span in doc.ents}
    thai = {at for at, span in spans.items() if span.label_ == FINDING and THAI_RUN.match(text, span.start_char)}
    if thai and doc._.links:
        before = {second: spans[first] for first, second in pairwise(spans)}

        def is_treated(finding: Span, drug: Span) -> bool:
            return _is_treated(finding, drug, text) or _ends_another_order(finding, before.get(finding.start), drug)

        doc._.links = [
            [drug, finding, score]
            for drug, finding, score in doc._.links
            if not (finding in thai and drug in spans and is_treated(spans[finding], spans[drug]))
        ]


def _is_withdrawn_for(span: Span, text: str) -> bool:
    """Whether the reason is a graded one, as in `held Xeloda for grade 3 diarrhea`: a toxicity, and no indication."""
    reason = (span._.dosing or {}).get("indication")
    return bool(reason and span._.action in WITHDRAWN and GRADE.match(text, reason["start"]))


def _drop_reason(span: Span) -> None:
    """In `reduced for neuropathy`, the neuropathy is not what the drug is taken for."""
    dosing = span._.dosing
    if dosing and dosing["indication"] and not any(dosage["as_needed"] for dosage in dosing["dosages"]):
        span._.dosing = with_reason(dosing, None)


class ActionFinder(RulePipe):
    def __init__(self) -> None:
        self.set_rules(builtin_rules("actions"))

    def get_rules(self) -> dict[str, Any]:
        return self._rules

    def set_rules(self, rules: dict[str, Any]) -> None:
        before, after = (
            "|".join(f"(?P<{a}>{verbs})" for a, verbs in rules[side].items()) for side in ("before", "after")
        )
        self._rules = rules
        self.__dict__.pop("_order_cues", None)
        self._statuses = StatusRules(rules if "status" in rules else builtin_rules("actions"))
        self._before = re.compile(rf"(?<![\w-])(?:{before})\s+{rules['to_name']}$", re.IGNORECASE)
        self._after = re.compile(rf"\.?\s*{rules['to_verb']}\b(?:{after})\b(?!{rules['object']})", re.IGNORECASE)
        self._between = re.compile(rf"\.?{rules['between']}", re.IGNORECASE)
        self._tolerated = re.compile(rules["tolerated"], re.IGNORECASE)
        self._doubt = re.compile(rules["doubt"], re.IGNORECASE)

    @cached_property
    def _order_cues(self) -> OrderCues:
        return OrderCues(self._rules.get("orders") or builtin_rules("actions")["orders"])

    def _read_orders(self, text: str, spans: Sequence[Span], starts: Sequence[int]) -> None:
        """The reader knows neither Thai nor its shorthand, so a drug in an order is in use unless a cue says not."""
        drugs = []
        for span in spans:
            at = bisect_right(starts, span.start_char)
            drugs.append(
                Ordered(span.start_char, span.end_char, starts[at - 1], starts[at], span._.dosing or empty_dosing())
            )
        self._order_cues(text, drugs)
        in_order = order_tokens(spans[0].doc)
        for span, drug in zip(spans, drugs, strict=True):
            # A Thai heading also governs the plain English lines under it.
            if in_order[span.start] or (drug.cue and THAI_RUN.match(text, drug.cue.start)):
                span._.status, span._.action = OUTCOMES[drug.cue.kind if drug.cue else "active"]
                span._.scores = {k: v for k, v in (span._.scores or {}).items() if k not in ("status", "action")}
                if drug.cue:
                    span._.cues = {"action" if span._.action else "status": [drug.cue.start, drug.cue.end]}

    def _verb(self, text: str, listed: Sequence[Span], sentence: tuple[int, int]) -> re.Match[str] | None:
        """The one verb before or after a list of drugs, unless the clause is in doubt."""
        start = listed[0].start_char
        earliest = max(sentence[0], start - REACH)
        if self._doubt.search(text, earliest, start):
            return None
        before = self._before.search(text, earliest, start)
        ends = listed[-1].end_char, dosing_end(listed[-1])
        after = next(filter(None, (self._after.match(text, end, sentence[1]) for end in ends)), None)
        return None if before and after else before or after

    def _mark_allergies(self, doc: Doc, text: str, starts: Sequence[int]) -> None:
        """A bare name in the sentence that an allergy heading opens is an allergy, never a drug in use."""
        for heading in doc.spans.get("headings", []):
            if heading.label_ == "allergies":
                end = starts[bisect_right(starts, heading.start_char)]
                limit = self._tolerated.search(text, heading.end_char, end)
                listed = doc.char_span(heading.end_char, limit.start() if limit else end, alignment_mode="contract")
                for span in listed.ents if listed else ():
                    if span._.status == "active" and not span._.action and dosing_end(span) == span.end_char:
                        span._.status = "allergy"
                        span._.cues = {"status": [heading.start_char, heading.end_char]}

    def __call__(self, doc: Doc) -> Doc:
        text = note_text(doc)
        spans = [span for span in doc.ents if span.label_ == DRUG]
        if not spans:
            return doc
        starts, in_order = sentence_characters(with_sentences(doc)), order_tokens(doc)
        lists = in_lists(
            (span for span in spans if not in_order[span.start]),
            lambda first, second: self._between.fullmatch(text, dosing_end(first), second.start_char),
        )
        for listed in lists:
            at = bisect_right(starts, listed[0].start_char)
            verb = self._verb(text, listed, (starts[at - 1], starts[at]))
            for span in listed:
                if verb and span._.status in OVERRULED:
                    span._.action = verb.lastgroup
                    span._.status = STATUS_AFTER.get(span._.action, span._.status)
                    span._.cues = {**(span._.cues or {}), "action": verb.span(span._.action)}
        if 1 in in_order:
            self._read_orders(text, spans, starts)
        self._mark_allergies(doc, text, starts)
        self._statuses(doc, [span for span in spans if not in_order[span.start]])
        for span in spans:
            if span._.action == "decrease" or _is_withdrawn_for(span, text):
                _drop_reason(span)
        if 1 in in_order:
            _unlink_treated(doc, text)
        return doc
