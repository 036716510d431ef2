"""A note as HTML with its highlights. All work on offsets is done here, so no script has to count code points."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple

from rxvigil.record import Finding, Medication, Record

STATUS_WORDS = {"past": "past", "planned": "planned", "not_taken": "not taken", "allergy": "allergy"}
FLAG_WORDS = {
    "negated": "negated",
    "uncertain": "uncertain",
    "hypothetical": "hypothetical",
    "historical": "history",
    "family": "not the patient",
    "resolved": "resolved",
}


class Highlight(NamedTuple):
    """`key` is `m`, `f` or `c` with the index of a medication, a finding or an event. `tag` follows the text."""

    start: int
    end: int
    style: str
    key: str = ""
    tag: str = ""


def _finding_flags(finding: Finding) -> list[str]:
    return [words for flag, words in FLAG_WORDS.items() if finding.get(flag)]


def _drug_tag(drug: Medication) -> str:
    status = STATUS_WORDS.get(drug["status"] or "")
    implied = drug["status"] == "past" and drug["action"] in ("stop", "hold")
    return ", ".join(filter(None, [None if implied else status, drug["action"]]))


def _finding_style(finding: Finding) -> str:
    if finding["negated"]:
        return "rx-negated"
    return "rx-unreal" if finding["hypothetical"] or finding["family"] else "rx-finding"


def _highlights(record: Record) -> Iterator[Highlight]:
    for index, drug in enumerate(record["medications"]):
        yield Highlight(drug["start"], drug["end"], "rx-drug", f"m{index}", _drug_tag(drug))
        yield from (Highlight(span[0], span[-1], "rx-dosing") for span in drug["dosing_evidence"] if span)
        yield from (
            Highlight(part["start"], part["end"], "rx-unread", tag="not read") for part in drug["unread_dosing"]
        )
    for index, finding in enumerate(record["findings"]):
        words = [f"G{finding['grade']}"] * (finding["grade"] is not None)
        words += [flag for flag in _finding_flags(finding) if flag != "negated"]  # a line through the text says that
        yield Highlight(finding["start"], finding["end"], _finding_style(finding), f"f{index}", ", ".join(words))
    for index, event in enumerate(record["adverse_events"]):
        if cue := event["cue"]:
            yield Highlight(cue[0], cue[-1], "rx-cue", f"c{index}")


def _whole_letter(text: str, offset: int) -> int:
    """Past any vowel or tone mark, which would be drawn on a dotted circle if a tag cut it from its letter."""
    offset = min(max(offset, 0), len(text))
    return next((at for at in range(offset, len(text)) if unicodedata.category(text[at]) != "Mn"), len(text))


def _stretch(text: str, covering: list[Highlight]) -> str:
    if not covering:
        return escape(text, quote=False)
    styles = sorted({highlight.style for highlight in covering})
    keys = " ".join(highlight.key for highlight in covering if highlight.key)
    element = "s" if "rx-negated" in styles else "span" if styles == ["rx-cue"] else "mark"
    named = f' data-keys="{keys}"' if keys else ""
    return f'<{element} class="{" ".join(styles)}"{named}>{escape(text, quote=False)}</{element}>'


def note_html(text: str, record: Record) -> str:
    """The text is cut wherever a highlight starts or ends, so those that overlap need no nesting.

    Tags are attributes that the style sheet draws, so the HTML's text is the note's and nothing else.
    """
    opening: dict[int, list[Highlight]] = defaultdict(list)
    closing: dict[int, list[Highlight]] = defaultdict(list)
    for highlight in dict.fromkeys(_highlights(record)):
        start, end = _whole_letter(text, highlight.start), _whole_letter(text, highlight.end)
        if start < end:
            opening[start].append(highlight)
            closing[end].append(highlight)
    parts: list[str] = []
    covering: dict[Highlight, None] = {}
    for start, end in pairwise(sorted({0, len(text), *opening, *closing})):
        covering.update(dict.fromkeys(opening[start]))
        parts.append(_stretch(text[start:end], list(covering)))
        for highlight in closing[end]:
            del covering[highlight]
            if highlight.tag:
                parts.append(f'<span class="rx-tag" data-tag="{escape(highlight.tag)}"></span>')
    return "".join(parts)
