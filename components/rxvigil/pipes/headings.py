"""Find the section headings of a text, and tell them from the labels inside a section."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rxvigil.errors import RxvigilError

UNKNOWN = "other"
ANYWHERE = "*"
LONGEST_LABEL = 70
BREAKS = "\n\r\f\u2028\u2029"
LETTER = r"(?:[^\W\d_]|[\u0e31-\u0e4e])"

WORD = re.compile(rf"{LETTER}+(?:'s)?")
COLON = re.compile(r"[:：](?!//)")
# Matched against the text before a colon, reversed: any remark in brackets, then the label.
LABEL_REVERSED = re.compile(rf"[ \t*_]*(?:\)[^()\n]{{1,40}}\( ?)?({LETTER}(?:{LETTER}|[/&'’-]| (?! )|,(?<= ,))*)")
WORD_START = re.compile(rf"(?<!{LETTER})(?<![/&'’-]){LETTER}|(?<=[a-z])[A-Z]")
CAPITALS_AT_END = re.compile(r"(?<![A-Z/&'’-])[A-Z][A-Z /&'’-]*[A-Z]$")
LINE_START = rf"(?<![^{BREAKS}])"
ALONE = re.compile(
    rf"{LINE_START}[ \t]{{0,40}}(?:#{{1,6}} |[*=_\[-]{{2,40}} ?|\[|[IVX]{{1,4}}\. )?"
    rf"({LETTER}[\w\u0e31-\u0e4e /&'’-]{{1,{LONGEST_LABEL}}}+)(?:\([^()\n]{{1,40}}\))?"
    rf"[ \t*=\].]*+(?![^{BREAKS}])"
)
# No colon, and the body follows on the same line: `Allergies - none`, `MEDICATIONS Aspirin`.
DASHED = re.compile(rf"{LINE_START}([A-Za-z][A-Za-z /&]{{1,40}}?) ?[-–—](?= )")
RUN_ON = re.compile(rf"(?:(?<![^{BREAKS}.])|(?<=\. ))([A-Z][A-Z /&]{{2,50}}) (?=[A-Z][a-z ]|1[.)])")
ITEM_MARKER = re.compile(r"(?:(?:^|[\s.:])\(?\d{1,2}[.)]|(?:^|\s)[-*•·▪◦●>]|(?:^|[\n\r])#)[ \t]*$")
BLANK_LINE = re.compile(r"(?:\r\n|\n|\r(?!\n))[ \t]*[\n\r]\s*$")
VALUE = re.compile(rf"[ \t*]*([^{BREAKS}:]{{0,80}})")
SENTENCE_END = re.compile(r"\.\s*[A-Z]")
NEXT_LINE = re.compile(rf"\s{{0,40}}([^{BREAKS}]{{0,80}})")
LINKING_WORDS = frozenset(["at", "before", "during", "from", "in", "of", "the", "this", "to"])
# A numbered or bulleted `Medications: continue` is a step of these sections.
STEPWISE = ("observation_and_plan", "patient_instructions", "hospital_course")


class Heading(NamedTuple):
    start: int
    end: int
    category: str


def heading_key(heading: str) -> str:
    """The words of a heading, so that `Assessment & Plan:` equals `ASSESSMENT AND PLAN`."""
    return " ".join(word for word in WORD.findall(heading.lower().replace("’", "'")) if word != "and")


def _preceding(text: str, start: int) -> str:
    """The last mark before `start` on its line, or a line break."""
    mark = text[max(start - 40, 0) : start].rstrip(' \t\xa0*_"”')[-1:]
    return "\n" if mark in BREAKS else mark


class HeadingFinder:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        try:
            self._categories = {
                heading_key(heading): category
                for category, headings in rules["headings"].items()
                for heading in headings
            }
            self._qualifiers = frozenset(rules["qualifiers"])
            self._weak = frozenset(rules["weak"])
            self._entries = {name: re.compile(value, re.I) for name, value in rules["entries"].items()}
            self._sub_labels: dict[str, set[str]] = {ANYWHERE: set()}
            for group in rules["sub_labels"]:
                for category in group["sections"]:
                    self._sub_labels.setdefault(category, set()).update(group["words"])
        except (KeyError, TypeError, AttributeError, re.error) as error:
            raise RxvigilError(f"The section rules are not in the form that `get_rules` gives ({error!r}).") from error

    def __call__(self, text: str) -> list[Heading]:
        """The headings in order, each with its colon."""
        found: list[Heading] = []
        candidates = [*self._with_colon(text), *self._alone(text), *self._run_on(text)]
        for start, label_end, end, category in sorted(candidates, key=lambda c: (c[0], -c[2])):
            section = found[-1] if found else None
            if section and start < section.end:
                continue
            if not self._belongs_to(section, text, Heading(start, end, category), text[start:label_end]):
                found.append(Heading(start, end, category or UNKNOWN))
        return found

    def _category(self, label: str) -> str:
        """The category of a known heading, with or without qualifiers such as `at discharge`; else ''."""
        key = heading_key(label)
        if key in self._categories:
            return self._categories[key]
        words = key.split()
        if not words or words[0] in LINKING_WORDS:
            return ""
        core = " ".join(word for word in words if word not in self._qualifiers)
        return "" if core in ("all", "history", "hx") else self._categories.get(core, "")

    def _with_colon(self, text: str) -> Iterator[tuple[int, int, int, str]]:
        for colon in COLON.finditer(text):
            at = colon.start()
            reversed_label = LABEL_REVERSED.match(text[max(at - LONGEST_LABEL, 0) : at][::-1])
            if reversed_label:
                label = reversed_label[1][::-1].lstrip(" /&'’,-")
                end = at - reversed_label.start(1)
                opening = _preceding(text, end - len(label))
                if heading := self._read_label(label, opening):
                    yield end - len(label) + heading[0], end, colon.end(), heading[1]

    def _read_label(self, label: str, opening: str) -> tuple[int, str] | None:
        """Where in the words before a colon a heading starts, and its category ('' if unknown)."""
        category = self._category(label)
        if category and opening != "(":
            # `ALL:` in a list of problems, or `cc:` after a volume, is no heading.
            return (0, category) if opening in "\n." or heading_key(label) not in self._weak else None
        capitals = CAPITALS_AT_END.search(label)
        for word in WORD_START.finditer(label, 1):
            ending = label[word.start() :]
            if not ending[0].isupper() or not (category := self._category(ending)):
                continue
            if label.isupper() and opening in "\n.":
                # The rest says what kind: `CARDIAC MEDICATIONS`, but `MILITARY HISTORY` is not the history.
                return 0, category if category in ("medications", "allergies", "labs_and_studies") else ""
            if heading_key(ending) not in self._weak and not (label.istitle() and opening == "\n"):
                return word.start(), category
        if capitals and (fused := self._read_fused(capitals[0])):
            return capitals.start() + fused[0], fused[1]
        if capitals and len(capitals[0]) > 2:
            glued = capitals.start() > 0 and label[capitals.start() - 1].islower()
            if (glued and len(capitals[0]) > 4) or (capitals.start() == 0 and opening in "\n.!?"):
                return capitals.start(), ""
        return None

    def _read_fused(self, capitals: str) -> tuple[int, str] | None:
        """A heading that a lost line break joined to other capitals: `COPDMEDICATIONS`, `EXAMGENERAL`."""
        for cut in range(2, len(capitals) - 3):
            if capitals[cut - 1 : cut + 1].isalpha():
                before, after = capitals[:cut].lower(), capitals[cut:].lower()
                category = self._categories.get(before, "")
                if category and set(after.split()) <= self._sub_labels.get(category, set()):
                    return 0, category
                if after in self._categories and after not in self._weak:
                    return cut, self._categories[after]
        return None

    def _alone(self, text: str) -> Iterator[tuple[int, int, int, str]]:
        for line in ALONE.finditer(text):
            label, start = line[1].rstrip(" _-"), line.start(1)
            end = start + len(label)
            before = text[max(start - 40, 0) : start]
            set_apart = not before.strip() or BLANK_LINE.search(before)
            if any(map(str.isdigit, label)):
                continue
            if category := self._category(label):
                # A wrapped sentence can leave `medications.` on a line of its own.
                wrapped = label.islower() and line[0].rstrip().endswith(".")
                if not wrapped and (set_apart or heading_key(label) not in self._weak):
                    yield start, end, end, category
            elif set_apart and label.isupper() and len(label) > 4 and "." not in text[end : line.end()]:
                body = NEXT_LINE.match(text, line.end())
                if body and body[1] != body[1].upper():
                    yield start, end, end, ""

    def _run_on(self, text: str) -> Iterator[tuple[int, int, int, str]]:
        for pattern in (DASHED, RUN_ON):
            for match in pattern.finditer(text):
                if heading_key(match[1]) not in self._weak and (category := self._category(match[1])):
                    yield match.start(), match.end(1), match.start() + len(match[0].rstrip()), category

    def _belongs_to(self, section: Heading | None, text: str, candidate: Heading, label: str) -> bool:
        """Whether a label is part of the section so far (`Mother:`, `PENICILLIN: rash`), not a heading."""
        current = section.category if section else ""
        words = set(heading_key(label).split()) - self._sub_labels[ANYWHERE]
        if words <= self._sub_labels.get(current, set()) and not (candidate.category and not words):
            # `ALLERGY:` is the allergy list wherever it stands; `ALLERGY/IMMUNOLOGY:` is a body system.
            return words != {"allergy"} or not candidate.category
        has_colon = text[candidate.end - 1] in ":："
        following = (VALUE if has_colon else NEXT_LINE).match(text, candidate.end)
        value = SENTENCE_END.split(following[1])[0].strip() if following else ""
        listed = ITEM_MARKER.search(text[max(candidate.start - 12, 0) : candidate.start])
        if candidate.category:
            return bool(listed and value) and current in STEPWISE and not label.isupper()
        if listed and not listed[0].rstrip(" \t")[-2:].rstrip(".").isdigit():
            return True
        if listed and listed[0][-1].isspace() and current:
            return True
        opens_list = section is not None and not text[section.end : candidate.start].strip()
        if opens_list and value and current in ("allergies", "medications"):
            return True
        return any(self._entries[name].search(value) for name in (ANYWHERE, current) if name in self._entries)
