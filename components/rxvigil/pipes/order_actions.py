"""The status and action of each drug in a Thai order, from the cue words around it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rxvigil.record import Dosing

REACH = 80
# The status and action that each kind of cue gives.
OUTCOMES: dict[str, tuple[str, str | None]] = {
    **{status: (status, None) for status in ("active", "past", "planned", "not_taken", "allergy")},
    **{action: ("active", action) for action in ("start", "resume", "increase", "decrease")},
    **{action: ("past", action) for action in ("stop", "hold")},
}
REMARK = re.compile(r"\([^()\n]{0,60}\)")
ITEM = re.compile(r"(?:^|\s)(?:[-*•]|\(?\d\d?[.)])(?!\d)")
BLANK_LINE = re.compile(r"\n\s*\n")


class Cue(NamedTuple):
    kind: str
    start: int
    end: int


@dataclass
class Ordered:
    """A drug's name, and the part of its sentence that can speak of it."""

    start: int
    end: int
    earliest: int
    latest: int
    dosing: Dosing
    cue: Cue | None = None

    @property
    def kind(self) -> str | None:
        return self.cue.kind if self.cue else None

    @cached_property
    def dosing_end(self) -> int:
        return max([self.end, *(end for _, end in self.dosing["dosing_evidence"])])

    @property
    def is_scheduled(self) -> bool:
        return any(dosage["frequency"] for dosage in self.dosing["dosages"])

    def is_dosing(self, place: int) -> bool:
        return any(start <= place < end for start, end in self.dosing["dosing_evidence"])


def _loose(pattern: str) -> str:
    """A rule as a regular expression. Look-behinds and classes have no spaces, so each space can be any spacing."""
    pattern = pattern.replace("\n", "").replace(" ", "[ \t]{0,3}")
    return "(?:{})".format(re.sub("(?<!<!)แ", "(?:แ|เเ)", pattern))


def _direction(dosing: Dosing) -> str:
    """Whether an adjustment went up or down, where the old and the new amount can be compared."""
    old, doses = dosing["previous_dose"], [dosage["dose"] for dosage in dosing["dosages"] if dosage["dose"]]
    new = [(dose["value"], dose["unit"]) for dose in doses]
    new += [(strength["values"][0], strength["unit"]) for strength in [dosing["strength"]] if strength]
    value = next((value for value, unit in new if old and old["unit"] in (unit, None)), None)
    if not old or value is None or value == old["value"] or len(doses) > 1:
        return "active"
    return "increase" if value > old["value"] else "decrease"


class OrderCues:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(pattern, re.IGNORECASE)

        parts = {name: _loose(rule) for name, rule in rules.items() if isinstance(rule, str)}
        before, after = (
            "|".join(f"(?P<{kind}>{_loose(cues)})" for kind, cues in rules[side].items())
            for side in ("before", "after")
        )
        self._is = {name: compiled(pattern) for name, pattern in parts.items()}
        self._before = compiled(rf"(?:{before})(?:{parts['to_name']}|\d\d?[.)]){{0,12}}$")
        self._after = compiled(rf"(?:{after}){parts['no_object']}")
        self._leads_on = compiled(rf"(?:^|{parts['afterwards']})\s*$")
        self._between = compiled(rf"{parts['between']}*")
        self._gives_way = compiled(rf"{parts['gives_way']}{parts['to_name']}{{0,8}}$")
        self._instead = compiled(rf" ?({parts['replaces']})")
        self._replaces = compiled(rf"{parts['replaces']}{parts['to_name']}{{0,8}}$")

    def _in_doubt(self, text: str, start: int, end: int) -> bool:
        start = max([start, *(match.end() for match in self._is["settled"].finditer(text, start, end))])
        return bool(self._is["doubt"].search(text, start, end))

    def _cue_before(self, text: str, drug: Ordered, floor: int) -> Cue | None:
        """`floor` is the end of the drug before. A cue on an earlier line counts only if no drug shares that line."""
        earliest = max(floor, drug.start - REACH)
        clause = max(earliest, text.rfind("\n", earliest, drug.start) + 1)
        match = self._before.search(text, earliest, drug.start)
        if not match:
            may_be_given = self._in_doubt(text, clause, drug.start) and self._is["giving"].search(
                text, clause, drug.start
            )
            return Cue("planned", clause, drug.start) if may_be_given else None
        kind, heads_list = match.lastgroup or "", "\n" in match[0]
        cue = Cue(kind, *match.span(kind))
        if BLANK_LINE.search(match[0]) or (heads_list and floor and "\n" not in text[floor : cue.start]):
            return None
        if kind == "no_allergy":
            return None if drug.is_scheduled or heads_list else cue._replace(kind="not_taken")
        if kind in ("allergy", "not_taken") and drug.is_scheduled and heads_list:
            return None  # the list under `แพ้ยา: -` is empty
        if kind in ("allergy", "not_taken", "past"):
            return cue
        if self._is["denied"].search(text, clause, cue.start):
            return cue._replace(kind="not_taken" if kind in ("start", "resume") else "active")
        if kind == "planned" and self._is["more_of"].search(match[0]):
            return cue._replace(kind="active")
        if self._in_doubt(text, clause, cue.start):
            is_new = kind in ("start", "add", "planned") or (kind == "switch" and self._gives_way.search(match[0]))
            return cue._replace(kind="planned" if is_new else "active")
        return cue

    def _cue_after(self, text: str, drug: Ordered, limit: int) -> Cue | None:
        dosages = drug.dosing["dosages"]
        for match in self._after.finditer(text, drug.end, min(limit, drug.dosing_end + REACH)):
            kind, earliest = match.lastgroup or "", max(drug.end, match.start() - REACH)
            start = max([drug.end, *(end for _, end in drug.dosing["dosing_evidence"] if end <= match.start())])
            gap = text[start : match.start()]
            is_a_step = kind == "decrease" or (kind == "stop" and gap.strip(" -") in (">", "→"))
            is_taper = is_a_step and any(dosage["sequence"] > 1 for dosage in dosages)
            is_in_dosing = kind in ("stop", "hold") and drug.is_dosing(match.start())  # 14 days on, 7 off
            lies_ahead = kind == "stop" and dosages and self._is["course_ends"].search(gap)
            is_apart = kind not in ("past", "not_taken") and not self._leads_on.search(gap.lstrip(") ."))
            is_unsure = self._in_doubt(text, earliest, match.start()) or self._is["denied"].search(gap)
            if not (is_taper or is_in_dosing or lies_ahead or is_apart or is_unsure or "\n" in gap):
                return Cue(kind, *match.span(kind))
        return None

    def _shares_cue(self, text: str, first: Ordered, second: Ordered, *, headed: bool) -> bool:
        """Whether two names stand in one list. Under a heading, a list goes on over lines and dosing."""
        if second.start - first.dosing_end > 2 * REACH:
            return False
        gap = REMARK.sub("", text[first.dosing_end : second.start]).lstrip(").")
        is_dosed, firm = bool(second.dosing["dosages"]), bool(self._is["firmly_between"].search(gap))
        if "\n" in gap:
            is_item = not BLANK_LINE.search(gap) and not ITEM.sub("", gap[gap.index("\n") :]).strip()
            return headed and is_item and not (first.kind == "allergy" and (is_dosed or second.dosing["strength"]))
        if first.kind == "allergy":
            return not is_dosed and bool(self._is["next_allergy"].search(gap))
        if not self._between.fullmatch(gap):
            return False
        if first.dosing["dosages"]:
            return firm and first.kind in ("start", "stop", "hold", "resume", "past")
        return firm or not is_dosed

    def _settled(self, text: str, drug: Ordered, limit: int) -> Cue | None:
        """The drug's cue as a plain one, where its meaning depends on what follows the name."""
        if not drug.cue:
            return Cue(_direction(drug.dosing), drug.end, drug.dosing_end) if drug.dosing["previous_dose"] else None
        end = min(limit, drug.end + REACH)
        kind, after = drug.cue.kind, self._is["because"].split(text[drug.end : end])[0]
        if kind == "add":
            kind = "increase" if self._is["to_more"].search(after) else "start"
        elif kind == "stop" and self._is["for_now"].search(text, max(drug.cue.end, drug.start - REACH), end):
            kind = "hold"
        elif kind == "start" and self._is["again"].match(after.lstrip()):
            kind = "resume"
        elif kind in ("adjust", "switch"):
            up, down = (self._is[way].search(after) for way in ("upwards", "downwards"))
            kind = _direction(drug.dosing) if bool(up) == bool(down) else "increase" if up else "decrease"
        return drug.cue._replace(kind=kind)

    def _mark_switch(self, text: str, old: Ordered | None, drug: Ordered) -> None:
        """A switch is a stop and a start. `old` is the drug before, if it is near and on the same line."""
        earliest = old.dosing_end if old else max(drug.earliest, drug.start - REACH)
        to = self._gives_way.search(text, earliest, drug.start)
        is_arrow = old and to and not drug.cue and not to[0][0].isalpha()
        if to and (drug.kind == "switch" or (old and old.kind == "switch") or is_arrow):
            drug.cue = Cue("start", *to.span())
            if old and old.kind in (None, "switch", "past"):
                old.cue = Cue("stop", *to.span())
        elif old and old.kind != "planned" and (instead := self._replaces.search(text, earliest, drug.start)):
            old.cue, drug.cue = Cue("start", *instead.span()), Cue("stop", *instead.span())
        elif not drug.cue and (instead := self._instead.match(text, drug.dosing_end, drug.latest)):
            drug.cue = Cue("start", *instead.span(1))

    def __call__(self, text: str, drugs: Sequence[Ordered]) -> None:
        """Give each drug the cue, if any, that says what became of it. Its kind is a key of `OUTCOMES`."""
        pairs = list(zip([None, *drugs], drugs, strict=False))
        for previous, drug in pairs:
            drug.cue = self._cue_before(text, drug, previous.end if previous else 0)
            if previous:
                previous.latest = min(previous.latest, (drug.cue or drug).start)
        lists: list[list[Ordered]] = []
        for previous, drug in pairs:
            near = previous and drug.start - previous.end < 2 * REACH and "\n" not in text[previous.end : drug.start]
            self._mark_switch(text, previous if near else None, drug)
        for previous, drug in pairs:
            head = lists[-1][0] if lists else drug
            headed = bool(head.cue and "\n" in text[head.cue.end : head.start])
            if previous and not drug.cue and self._shares_cue(text, previous, drug, headed=headed):
                drug.cue = previous.cue
                lists[-1].append(drug)
            else:
                lists.append([drug])
        for listed in lists:
            last = listed[-1]
            after = self._cue_after(text, last, last.latest)
            ends_it = after and last.kind in ("past", "start") and after.kind in ("stop", "hold", "allergy")
            for drug in listed:
                drug.cue = after if ends_it or not drug.cue else drug.cue
                drug.cue = self._settled(text, drug, last.latest)
