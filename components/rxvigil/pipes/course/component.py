"""Add to each adverse event what the note says of its course."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from rxvigil.pipes.course.onset import OnsetReader
from rxvigil.pipes.course.stops import StopReader
from rxvigil.pipes.rule_pipe import RulePipe, builtin_rules
from rxvigil.pipes.wordings import Note, Place, Wordings, add_cue
from rxvigil.record import DRUG, FINDING, LACK_OF_EFFECT, Course, empty_course

# What an event can lead to. A drug that was started or increased is its cause instead.
RESPONSES = ("stop", "hold", "decrease")
WITHDRAWALS = ("stop", "hold")
RECOVERIES = ("resolved", "improving")
REACH = 400
LONGEST_CAUSE = 110
FURTHER_SENTENCES = 3
FATAL_GRADE = 5

Answer = tuple[Any, Place | None]
NO_ANSWER: Answer = None, None


class Event(NamedTuple):
    drug: Span
    finding: Span
    statement: Place  # the sentences of the two, less what belongs to other events
    passage: Place  # the same, with the sentences that carry the story on
    later: list[Span]  # mentions after the finding, within reach


def _names(drug: Span) -> set[str]:
    return set(drug._.ingredients or [drug.text.lower()])


def _same_finding(first: Span, second: Span) -> bool:
    return first.text.lower() == second.text.lower() or bool(first._.term and first._.term == second._.term)


def _cue(span: Span, name: str) -> Place | None:
    return (span._.cues or {}).get(name)


def _place(match: re.Match[str]) -> Place:
    return match.span("cue" if "cue" in match.re.groupindex else 0)


class Story:
    """A note's mentions and events, to tell which stretch of text speaks of which event."""

    def __init__(self, note: Note, mentions: Sequence[Span], pairs: Sequence[tuple[Span, Span]], ends: re.Pattern[str]):
        self.note, self._mentions, self._ends = note, mentions, ends
        self._starts = [span.start_char for span in mentions]
        self.partners: defaultdict[int, list[Span]] = defaultdict(list)
        for drug, finding in pairs:
            self.partners[drug.start].append(finding)
            self.partners[finding.start].append(drug)

    def between(self, start: int, end: int) -> Sequence[Span]:
        return self._mentions[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _is_other_event(self, span: Span, drug: Span, finding: Span) -> bool:
        """Whether a mention takes part only in events that share neither the drug nor the finding."""
        partners = self.partners.get(span.start, [])
        return bool(partners) and not any(
            _names(other) & _names(drug) if other.label_ == DRUG else _same_finding(other, finding)
            for other in (span, *partners)
        )

    def _changes_topic(self, span: Span, finding: Span) -> bool:
        return span.label_ == FINDING and not span._.is_negated and not _same_finding(span, finding)

    def event(self, drug: Span, finding: Span) -> Event:
        first, last = min(drug.start_char, finding.start_char), max(drug.end_char, finding.end_char)
        start, end = self.note.near(first, last)
        start = max(
            [start, *(s.end_char for s in self.between(start, first) if self._is_other_event(s, drug, finding))]
        )
        limit = min(last + REACH, len(self.note.text))
        ahead = self.between(last, limit)
        limit = next((span.start_char for span in ahead if self._is_other_event(span, drug, finding)), limit)
        reached = end = min(end, limit)
        for _ in range(FURTHER_SENTENCES):
            if reached >= limit or self._ends.search(self.note.text, max(reached - 8, 0), reached):
                break
            following = min(self.note.sentence(reached)[1], limit)
            if any(self._changes_topic(span, finding) for span in self.between(reached, following)):
                break
            reached = following
        return Event(drug, finding, (start, end), (start, reached), [*self.between(finding.end_char, last + REACH)])


class CourseReader(RulePipe):
    def __init__(self) -> None:
        self.set_rules(builtin_rules("course"))

    def get_rules(self) -> dict[str, Any]:
        return self._rules

    def set_rules(self, rules: dict[str, Any]) -> None:
        self._rules, self._words = rules, Wordings(rules, "course")
        self._onset, self._stops = OnsetReader(rules), StopReader(rules)

    def _found(self, name: str, note: Note, start: int, end: int) -> Iterator[re.Match[str]]:
        """The matches of a wording that tell what happened, not what may or did not."""
        for match in self._words[name].finditer(note.text, start, end):
            if not self._words["unreal"].search(note.text, note.near(*match.span())[0], match.start()):
                yield match

    def _first(self, name: str, note: Note, start: int, end: int) -> Place | None:
        return next((match.span() for match in self._found(name, note, start, end)), None)

    def _neighbour(self, text: str, finding: Span, others: Sequence[Span]) -> Span | None:
        """The first of these findings, nearest first, that is in no list with this one."""
        last = finding
        for span in (span for span in others if span.label_ == FINDING and not _same_finding(span, finding)):
            gap = min(span.end_char, last.end_char), max(span.start_char, last.start_char)
            if not self._words["listed"].fullmatch(text, *gap):
                return span
            last = span
        return None

    def _own_clauses(self, story: Story, event: Event) -> Place:
        """The passage, less the clauses of the finding's sentence that tell of other findings."""
        text, finding, (start, end) = story.note.text, event.finding, event.passage
        first, last = story.note.near(finding.start_char, finding.end_char)
        breaks = self._words["clause_break"]
        earlier = self._neighbour(text, finding, story.between(first, finding.start_char)[::-1])
        if earlier and (cut := breaks.search(text, earlier.end_char, finding.start_char)):
            start = max(start, cut.end())
        later = self._neighbour(text, finding, story.between(finding.end_char, last))
        if later and (cuts := list(breaks.finditer(text, finding.end_char, later.start_char))):
            end = min(end, cuts[-1].start())
        return start, end

    def _certainty(self, story: Story, event: Event) -> Answer:
        text, (start, end) = story.note.text, event.statement
        opening = story.note.sentence(event.drug.start_char)[0]
        before_drug = story.between(opening, event.drug.start_char) if event.finding.end_char <= opening else ()
        if any(span.label_ == FINDING and not _same_finding(span, event.finding) for span in before_drug):
            return NO_ANSWER  # the drug's sentence explains a finding of its own
        first, second = sorted((event.drug, event.finding), key=lambda span: span.start)
        doubt = (
            self._words["hedge"].search(text, first.end_char, second.start_char)
            or self._words["hedge_before"].search(text, start, first.start_char)
            or self._words["hedge_after"].search(text, second.end_char, event.passage[1])
        )
        if doubt:
            return "suspected", _place(doubt)
        if event.drug._.status == "allergy":
            return "stated", _cue(event.drug, "status")
        cause = (
            self._words["cause"].search(text, max(first.end_char, second.start_char - LONGEST_CAUSE), second.start_char)
            or self._words["cause_before"].search(text, start, first.start_char)
            or (first._.action in RESPONSES and self._words["reason"].search(text, first.end_char, second.start_char))
            or self._words["cause_after"].search(text, second.end_char, end)
        )
        return ("stated", _place(cause)) if cause else NO_ANSWER

    def _action(self, story: Story, event: Event) -> Answer:
        """The drug's own action, that of another mention of it, or a verb with no drug named: `it was stopped`."""
        names, start = _names(event.drug), event.statement[0]
        for span in (event.drug, *story.between(start, event.finding.start_char), *event.later):
            if span.label_ != DRUG or span._.action not in RESPONSES or not _names(span) & names:
                continue
            has_no_other_reason = span.start_char < event.passage[1] or span.start not in story.partners
            if span == event.drug or (has_no_other_reason and not span._.stop_reason):
                return span._.action, _cue(span, "action") or (span.start_char, span.end_char)
        for verb in self._found("unnamed_action", story.note, event.drug.end_char, event.passage[1]):
            others = [s for s in story.between(event.drug.end_char, verb.end() + 12) if s.label_ == DRUG]
            if all(_names(other) & names or other.start in story.partners for other in others):
                return verb.lastgroup, verb.span()
        return NO_ANSWER

    def _outcome(self, event: Event) -> Answer:
        if event.finding._.grade == FATAL_GRADE:
            return "fatal", _cue(event.finding, "grade")
        same = [span for span in event.later if span.label_ == FINDING and _same_finding(span, event.finding)]
        told = next((span for span in reversed([event.finding, *same]) if span._.outcome), None)
        return (told._.outcome, _cue(told, "outcome")) if told else NO_ANSWER

    def _dechallenge(self, note: Note, event: Event, course: Course) -> Answer:
        if cue := self._first("no_better_off", note, *event.passage):
            return False, cue
        if cue := self._first("better_off", note, *event.passage):
            return True, cue
        outcome, action = course["cues"].get("outcome"), course["cues"].get("action")
        recovered = course["action"] in WITHDRAWALS and course["outcome"] in RECOVERIES
        if recovered and outcome and action and action < outcome:
            return True, (outcome[0], outcome[1])
        return NO_ANSWER

    def _rechallenge(self, note: Note, event: Event) -> Answer:
        start, end = event.passage
        if not (restart := self._first("restart", note, start, end)):
            return NO_ANSWER
        start = max(start, note.sentence(restart[0])[0])
        if cue := self._words["no_return"].search(note.text, restart[0], end):
            return False, cue.span()
        if cue := self._words["did_not_return"].search(note.text, start, end):
            return False, cue.span()
        returned = self._first("returned", note, start, end)
        return (True, returned) if returned else NO_ANSWER

    def _admission(self, story: Story, event: Event) -> Answer:
        note, finding = story.note, event.finding
        if cue := self._words["not_admitted"].search(note.text, *event.passage):
            return False, cue.span()
        for stay in self._found("admitted", note, *event.passage):
            reason = self._words["admitted_for"].match(note.text, stay.end())
            if stay.end() <= finding.start_char:
                if reason and not self._words["afterwards"].search(note.text, stay.end(), finding.start_char):
                    return True, stay.span()
            elif not reason or not any(
                span.label_ == FINDING and span.start not in story.partners and not _same_finding(span, finding)
                for span in story.between(reason.end(), reason.end() + 20)
            ):
                return True, stay.span()
        return NO_ANSWER

    def _course(self, story: Story, event: Event) -> Course:
        course: Any = empty_course()

        def answer(field: str, value: Any, cue: Place | None) -> None:
            course[field] = value
            if cue:
                course["cues"][field] = list(cue)

        answer("certainty", *self._certainty(story, event))
        answer("action", *self._action(story, event))
        answer("outcome", *self._outcome(event))
        answer("dechallenge", *self._dechallenge(story.note, event, course))
        answer("rechallenge", *self._rechallenge(story.note, event))
        answer("admission", *self._admission(story, event))
        finding = event.finding.start_char, event.finding.end_char
        course["onset"] = self._onset(story.note, finding, self._own_clauses(story, event))
        return course

    def __call__(self, doc: Doc) -> Doc:
        mentions = {span.start: span for span in doc.ents if span.label_ in (DRUG, FINDING)}
        drugs = [span for span in mentions.values() if span.label_ == DRUG]
        if not drugs:
            return doc
        note = Note(doc)
        failures = {failure.drug.start: failure for failure in self._stops(note, drugs)}
        for failure in failures.values():
            failure.drug._.stop_reason = LACK_OF_EFFECT
            add_cue(failure.drug, "stop_reason", failure.cue)

        def is_harm(drug: Span, finding: Span) -> bool:
            failure = failures.get(drug.start)
            if failure and failure.cue[0] < finding.end_char and finding.start_char <= failure.subject_end:
                return False
            return not self._stops.is_progression(note.text, finding.start_char, finding.end_char)

        events = [event for event in doc._.events or [] if is_harm(mentions[event["drug"]], mentions[event["finding"]])]
        pairs = [(mentions[event["drug"]], mentions[event["finding"]]) for event in events]
        story = Story(note, list(mentions.values()), pairs, self._words["ends_passage"])
        doc._.events = [
            {**event, "course": self._course(story, story.event(*pair))}
            for event, pair in zip(events, pairs, strict=True)
        ]
        return doc
