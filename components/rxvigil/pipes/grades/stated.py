"""Find the grades that a note states, and the findings that they belong to."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rxvigil.pipes.grades.findings import LONGEST_GAP, Findings
from rxvigil.pipes.wordings import Place, Wordings
from rxvigil.terminology.ctcae import Ctcae

LOOK_BACK = 40


class Grade(NamedTuple):
    value: int
    cue: Place
    leads: bool = False  # written before the finding, as part of its name


class GradeReader:
    def __init__(self, rules: Mapping[str, Any], ctcae: Ctcae) -> None:
        self._words, self._ctcae = Wordings(rules, "grades"), ctcae
        self._values = {word: value for value, words in enumerate(rules["numbers"]["spellings"]) for word in words}

    def _numbers(self, text: str) -> list[int]:
        return [self._values[number] for number in self._words["number"].findall(text)]

    def markers(self, text: str) -> Iterator[re.Match[str]]:
        for marker in self._words["marker"].finditer(text):
            start, end = marker.span()
            named = self._words["other_scale_before"].search(text, max(start - LOOK_BACK, 0), end)
            if not (named and named.end() > start) and not self._words["other_scale_after"].match(text, end):
                yield marker

    def _gradable(self, findings: Findings, i: int) -> bool:
        """Not a tumour, a murmur or anything else with a scale of its own."""
        start, end, term = findings[i]
        text = findings.note.text
        if self._words["own_scale"].search(text, start, end):
            return False
        return bool(term) or not self._words["tumour"].search(text, start, end)

    def _has_own_marker(self, findings: Findings, i: int) -> bool:
        """Whether a grade follows the finding that leads no other."""
        text = findings.note.text
        gap = self._words["touches"].match(text, findings[i].end)
        if not gap or not (marker := self._words["marker"].match(text, gap.end())):
            return False
        return "," not in gap[0] or self._closes(findings, marker)

    def _closes(self, findings: Findings, marker: re.Match[str]) -> bool:
        """Whether a grade ends its phrase, and so leads no noun."""
        return bool(self._words["closes"].match(marker.string, marker.end(), findings.note.sentence(marker.start())[1]))

    def _led(self, findings: Findings, marker: re.Match[str], graded: Mapping[int, Grade]) -> list[int]:
        """The findings after a grade: `grade 2 nausea and fatigue`."""
        text, first = marker.string, findings.after(marker.end())
        if first is None or not self._words["leads"].fullmatch(text, marker.end(), findings[first].start):
            return []
        is_adjective = self._words["adjective"].fullmatch(text, findings[first].start, findings[first].end)
        first += bool(is_adjective and first + 1 < len(findings) and findings.gap(first + 1) == " ")
        heads_list = ":" in text[marker.end() : findings[first].start]
        last = findings.before(marker.start())
        if last is not None and last not in graded:
            gap = text[findings[last].end : marker.start()]
            # `nausea G1 fatigue G2` and `HFS grade 2: peeling` put the grade last.
            follows = heads_list or self._has_own_marker(findings, first)
            if follows and "," not in gap and self._words["touches"].fullmatch(gap) and self._gradable(findings, last):
                return []
        listed = findings.run_from(first, "listed")
        led = [first]
        for i in (listed if heads_list or len(listed) > 2 else findings.list_from(first))[1:]:
            if self._has_own_marker(findings, i) or self._words["own_clause"].match(text, findings[i].end):
                break
            led.append(i)
        return led

    def _trailed(self, findings: Findings, marker: re.Match[str]) -> Iterable[int]:
        """The findings before a grade: `rash (gr 2)`, `the rash on her back is now grade 2`."""
        text, last, closes = marker.string, findings.before(marker.start()), self._closes(findings, marker)
        if last is None:
            opening = findings.note.sentence(marker.start())[0]
            refers_back = closes and self._words["refers_back"].fullmatch(text, opening, marker.start())
            topic = findings.topic_before(marker.start()) if refers_back else ()
            return topic if len(topic) == 1 else ()
        gap = text[findings[last].end : marker.start()]
        if self._words["bare"].fullmatch(gap):
            return findings.run_to(last, "slashed")
        if not closes or self._words["breaks"].search(gap):
            return ()
        earliest = findings.note.near(findings[last].start, findings[last].end)[0]
        if " to " in gap and self._words["conditional"].search(text, earliest, findings[last].start):
            return ()  # `until the rash improves to grade 1`
        if self._words["shared"].search(gap) or self._words["shared_after"].match(text, marker.end()):
            listed, earlier = findings.run_to(last, "listed"), findings.before(findings[last].start)
            is_pair = len(listed) == 1 and self._words["of_two"].search(gap) and " and " in findings.gap(last)
            return (earlier, last) if is_pair and earlier is not None else listed
        head = findings.head(last)
        return findings.list_to(head if self._gradable(findings, head) else last)

    @staticmethod
    def _is_row(marker: str, numbers: list[int]) -> bool:
        """Whether slashes part one grade for each finding (`nausea/rash: G3/1`), and not a range (`G3/4`)."""
        return marker.count("/") == len(numbers) - 1 and numbers != [numbers[0], numbers[0] + 1]

    def _in_tables(self, findings: Findings) -> Iterator[tuple[int, Grade]]:
        """Bare numbers under a heading that calls them grades: `CTCAE grades: nausea 1, fatigue 2`."""
        text, i = findings.note.text, 0
        for heading in self._words["heading"].finditer(text):
            i, end = max(i, findings.count_before(heading.end())), heading.end()
            while i < len(findings) and findings[i].start - end < LONGEST_GAP:
                cell = self._words["cell"].match(text, findings[i].end)
                if not cell or self._words["table_end"].search(text, end, findings[i].start):
                    break
                yield i, Grade(self._numbers(cell[1])[-1], cell.span(1))
                i, end = i + 1, cell.end()

    def __call__(self, findings: Findings, markers: Iterable[re.Match[str]]) -> dict[int, Grade]:
        text = findings.note.text
        graded = dict(self._in_tables(findings))
        for marker in markers:
            numbers = self._numbers(marker[0])
            inside = findings.before(marker.start() + 1)
            led = [inside] if inside is not None and findings[inside].end > marker.start() else []
            led = led or self._led(findings, marker, graded)
            owners = led or list(self._trailed(findings, marker))
            # The last number is the top of a range, and the end of a change: `from grade 3 to 1`.
            values = [numbers[-1]] * len(owners)
            if self._words["respectively"].match(text, findings[led[-1]].end if led else marker.end()):
                values = numbers if len(numbers) == len(owners) else []
            elif len(numbers) == len(owners) > 1 and self._is_row(marker[0], numbers):
                values = numbers
            is_former = self._words["former"].search(text, max(marker.start() - LOOK_BACK, 0), marker.start())
            for i, value in zip(owners, values, strict=False):
                kept = i in graded and (graded[i].leads or is_former or i != owners[-1])
                if not kept and (len(owners) == 1 or self._ctcae.has_grade(findings[i].term, value)):
                    graded[i] = Grade(value, marker.span(), bool(led))
        return {i: grade for i, grade in graded.items() if grade.value and self._gradable(findings, i)}
