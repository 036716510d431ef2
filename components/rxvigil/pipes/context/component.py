"""Say of each entity whether it is negated, uncertain, hypothetical, historical or someone else's."""

import copy
import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from spacy.tokens import Doc

from rxvigil import extensions
from rxvigil.errors import RxvigilError
from rxvigil.pipes import sections
from rxvigil.pipes.context import layout
from rxvigil.pipes.context.cues import CueMatcher, Cues, Mention, Place
from rxvigil.pipes.doctext import note_text, sentence_characters
from rxvigil.pipes.headings import UNKNOWN, Heading, HeadingFinder
from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.pipes.sentences import LINE_BREAK, sentence_offsets
from rxvigil.pipes.tokenizer import list_markers
from rxvigil.record import FLAGS

RULES = Path(__file__).parent.parent / "rules" / "context.json"
# ConText is quadratic in a sentence's cues, so a run-on sentence is read a stretch at a time.
STRETCH = 500
REACH_BEFORE = 500
REACH_AFTER = 120

# A model's probability must be above the first to confirm a rule, and above the second to stand alone.
# Alone, it misreads forms such as `Fever: no / Rash: yes` with full confidence, so most flags need a rule.
THRESHOLDS = dict.fromkeys(FLAGS, (0.02, 1.0)) | {"uncertain": (0.02, 0.995), "hypothetical": (0.1, 0.7)}


def decide(flag: str, rule_fired: bool, probability: float | None) -> bool:
    """Weigh the rules against the model, where one has read the span."""
    if probability is None:
        return rule_fired
    with_rule, without_rule = THRESHOLDS[flag]
    return probability > (with_rule if rule_fired else without_rule)


def _is_modifier(doc: Doc, cue: Place, start: int) -> bool:
    """Whether a cue is the one word before a mention. Such a doubt needs no second opinion: `possible colitis`."""
    return cue[1] + 1 == start and note_text(doc)[slice(*cue)].isalpha()


@cache
def _built_in_headings() -> HeadingFinder:
    return HeadingFinder(sections.built_in_rules())


def _headings(doc: Doc, text: str) -> list[Heading]:
    if "headings" in doc.spans:
        return sorted(Heading(span.start_char, span.end_char, span.label_) for span in doc.spans["headings"])
    return _built_in_headings()(text)


def _sentence_bounds(doc: Doc, text: str, headings: Sequence[Heading]) -> list[int]:
    """The character at which each sentence starts, then the length of the text."""
    starts = {0, len(text), *(heading.start for heading in headings)}
    given = sentence_characters(doc)[1:-1]
    if given:
        starts.update(given)
        # Other splitters run on over line breaks, or start a sentence at the break instead of after it.
        gaps = [gap.span() for gap in LINE_BREAK.finditer(text)]
        ends = {end for _, end in gaps}
        starts.difference_update(start for start, _ in gaps if start)
        if not ends <= starts:
            starts.update(ends & sentence_offsets(text))
    else:
        starts.update(sentence_offsets(text))
    # A list item starts at its number, not after it.
    for start, end in list_markers(text):
        starts.difference_update({end, end + 1} - {len(text)})
        starts.add(start)
    return sorted(starts)


class Context(RulePipe):
    """Set the five `span._.is_*` flags of `doc.ents`, with the evidence for them in `span._.cues`."""

    def __init__(self, nlp: Language | None = None) -> None:
        """Matching is independent of the pipeline's tokenizer and vocabulary, so `nlp` is not kept."""
        extensions.register()
        self.set_rules(json.loads(RULES.read_bytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), self._rules

    def __setstate__(self, rules: dict[str, Any]) -> None:
        self.set_rules(rules)

    def get_rules(self) -> dict[str, Any]:
        return copy.deepcopy(self._rules)

    def set_rules(self, rules: dict[str, Any]) -> None:
        if not hasattr(self, "_rules") or rules != self._rules:
            self._matcher: CueMatcher = CueMatcher(rules)
            self._rules: dict[str, Any] = copy.deepcopy(rules)

    def add_cues(
        self,
        category: str,
        phrases: Iterable[str],
        *,
        direction: Literal["forward", "backward", "bidirectional"] = "forward",
        max_scope: int | None = None,
    ) -> None:
        """Add phrases that set a flag, that end every scope (`terminate`), or that hide a cue (`pseudo`).

        `max_scope` counts words and punctuation marks.
        """
        if category not in (*FLAGS, "terminate", "pseudo"):
            raise RxvigilError(f"{category!r} is no category. Use one of {', '.join(FLAGS)}, terminate, pseudo.")
        if isinstance(phrases, str):
            raise RxvigilError("Give the phrases as a list, not as one string.")
        group = {
            "category": category,
            "direction": direction if category in FLAGS else category,
            "max_scope": max_scope,
            "phrases": list(phrases),
        }
        self.set_rules({**self._rules, "cues": [*self._rules["cues"], group]})

    def __call__(self, doc: Doc) -> Doc:
        spans = [span for span in doc.ents if span._.status is None]
        if not spans:
            return doc
        mentions = [Mention(span.start_char, span.end_char, span.label_) for span in spans]
        for span, cues in zip(spans, self.read(doc, mentions), strict=True):
            attributes = span._
            scores = attributes.scores or {}
            for flag in FLAGS:
                is_plain = flag == "uncertain" and flag in cues and _is_modifier(doc, cues[flag], span.start_char)
                value = is_plain or decide(flag, flag in cues, scores.get(flag))
                attributes.set(f"is_{flag}", value)
                if not value:
                    cues.pop(flag, None)
            if cues or attributes.cues:
                attributes.cues = cues or None
        return doc

    def read(self, doc: Doc, mentions: Sequence[Mention]) -> Iterator[Cues]:
        """What the rules say of each mention, in order."""
        text = note_text(doc)
        headings = _headings(doc, text)
        heading_starts = [heading.start for heading in headings]
        bounds = _sentence_bounds(doc, text, headings)
        lead_ins = layout.lead_ins(text, bounds, set(heading_starts))

        def stretch(mention: Mention) -> tuple[int, int]:
            sentence = bisect_right(bounds, mention.start) - 1
            return sentence, (mention.start - bounds[sentence]) // STRETCH

        for (sentence, _), grouped in groupby(mentions, stretch):
            group = list(grouped)
            start = max(bounds[sentence], group[0].start - REACH_BEFORE)
            # A splitter may have cut the last mention in two: read on to the end of its sentence.
            end = min(bounds[bisect_right(bounds, group[-1].end - 1)], group[-1].end + REACH_AFTER)
            section = bisect_right(heading_starts, group[0].start)
            heading = headings[section - 1] if section else None
            # The words of a known heading are no cues: `HISTORY OF PRESENT ILLNESS`.
            ignore = [heading[:2]] if heading and heading.category != UNKNOWN else []
            inherited: Cues = {}
            if sentence in lead_ins:
                lead_end = bounds[lead_ins[sentence] + 1]
                lead_start = max(bounds[lead_ins[sentence]], lead_end - REACH_BEFORE)
                inherited = self._matcher.reaching_end(text, (lead_start, lead_end), ignore=ignore)
            answers = layout.answers(text, start, end, [mention[:2] for mention in group])
            ignore += [answer[:2] for answer in answers]
            found = self._matcher(text, (start, end), group, inherited=inherited, heading=heading, ignore=ignore)
            for mention, cues in zip(group, found, strict=True):
                answer = next((a for a in answers if a.first <= mention.start < a.last), None)
                if answer and answer.negated:
                    cues["negated"] = answer.start, answer.end
                elif answer and not answer.start <= cues.get("negated", (-1,))[0] < mention.start:
                    # A yes overrules every negation but one written after it: `(+) cough, no fever`.
                    cues.pop("negated", None)
                yield cues
