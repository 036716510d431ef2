"""The status and action of each drug in a Thai order, from the cue words around it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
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
OPENS_LIST = re.compile(r"[:\n]")
BLANK_LINE = re.compile(r"\n\s*\n")


class Cue(NamedTuple):
    kind: str
    start: int
    end: int


@dataclass
class Ordered:
    """A drug's name, and the stretch of its sentence, on each side, up to the next name."""

    start: int
    end: int
    earliest: int
    latest: int
    dosing: Dosing
    cue: Cue | None = None

    @property
    def dosing_end(self) -> int:
        return max([self.end, *(end for _, end in self.dosing["dosing_evidence"])])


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
        self._replaces = compiled(rf"{parts['replaces']}{parts['to_name']}{{0,8}}$")

    def _in_doubt(self, text: str, start: int, end: int) -> bool:
        start = max([start, *(match.end() for match in self._is["settled"].finditer(text, start, end))])
        return bool(self._is["doubt"].search(text, start, end))

    def _cue_before(self, text: str, drug: Ordered, floor: int) -> Cue | None:
        """`floor` is the end of the drug before. A cue on the line above counts only if it has that line to itself."""
        earliest = max(floor, drug.start - REACH)
        match = self._before.search(text, earliest, drug.start)
        if match and match.start() < drug.earliest and BLANK_LINE.search(match[0]):
            match = None
        if match and "\n" in match[0] and floor and "\n" not in text[floor : match.start()]:
            match = None
        clause = max(earliest, text.rfind("\n", earliest, drug.start) + 1)
        if not match:
            doubt = self._in_doubt(text, clause, drug.start) and re.search(
                "(?:ให้|ใช้|กิน|give)(?:ยา)?\\s*$", text[clause : drug.start]
            )
            return Cue("planned", clause, drug.start) if doubt else None
        kind = match.lastgroup or ""
        cue = Cue(kind, *match.span(kind))
        is_scheduled = any(dosage["frequency"] for dosage in drug.dosing["dosages"])
        if kind == "no_allergy":
            return None if is_scheduled or "\n" in match[0] else cue._replace(kind="not_taken")
        if kind in ("allergy", "not_taken") and is_scheduled and "\n" in match[0]:
            return None  # the list under `แพ้ยา: -` is empty
        if kind in ("not_taken", "allergy", "past"):
            return cue
        if self._is["denied"].search(text, clause, cue.start):
            return cue._replace(kind="not_taken" if kind in ("start", "resume") else "active")
        if kind == "planned" and re.search(r"เพิ่ม\s*(?:ขนาด|dose)", match[0]):
            return cue._replace(kind="active")
        if self._in_doubt(text, clause, cue.start):
            is_new = kind in ("start", "add", "planned") or (kind == "switch" and self._gives_way.search(match[0]))
            return cue._replace(kind="planned" if is_new else "active")
        return cue

    def _cue_after(self, text: str, drug: Ordered, limit: int) -> Cue | None:
        for match in self._after.finditer(text, drug.end, min(limit, drug.dosing_end + REACH)):
            kind = match.lastgroup or ""
            start = max([drug.end, *(end for _, end in drug.dosing["dosing_evidence"] if end <= match.start())])
            gap = text[start : match.start()]
            is_taper = kind == "decrease" and any(dosage["sequence"] > 1 for dosage in drug.dosing["dosages"])
            is_end_of_course = (
                kind == "stop"
                and re.search(r"(?:แล้ว|จากนั้น|then|ครบ)[^\n]{0,12}$", gap)
                and drug.dosing["dosages"]
                and "จึง" not in gap
            )
            is_apart = kind not in ("past", "not_taken") and not self._leads_on.search(gap.lstrip(") ."))
            if is_taper or is_end_of_course or is_apart or "\n" in gap or self._in_doubt(text, drug.end, match.start()):
                continue
            if not self._is["denied"].search(text, drug.end, match.start()):
                return Cue(kind, *match.span(kind))
        return None

    def _shares_cue(self, text: str, first: Ordered, second: Ordered, *, headed: bool) -> bool:
        """Whether two names stand in one list. Under a heading, a list goes on over lines and dosing."""
        gap = REMARK.sub("", text[first.dosing_end : second.start]).lstrip(").")
        if headed:
            is_new_order = (
                first.cue and first.cue.kind == "allergy" and (second.dosing["dosages"] or second.dosing["strength"])
            )
            listed = "\n" in gap and not BLANK_LINE.search(gap) and not ITEM.sub("", gap[gap.index("\n") :]).strip()
            if listed and not is_new_order:
                return True
        if first.cue and first.cue.kind == "allergy":  # a reaction may follow each name
            return (
                not second.dosing["dosages"]
                and "\n" not in gap
                and bool(re.search(rf"(?:,|และ|กับ|\band|/)(?:\s|ยา|กลุ่ม)*$|^\s*$", gap))
            )
        if "\n" in gap or not self._between.fullmatch(gap):
            return False
        if not first.dosing["dosages"]:
            return not second.dosing["dosages"] or bool(self._is["firmly_between"].search(gap))
        return bool(
            first.cue
            and first.cue.kind in ("start", "stop", "hold", "resume", "past")
            and self._is["firmly_between"].search(gap)
        )

    def _settle(self, text: str, drug: Ordered, limit: int) -> None:
        """Turn the cues that depend on what follows the name into plain ones."""
        if not drug.cue:
            drug.cue = Cue(_direction(drug.dosing), drug.end, drug.dosing_end) if drug.dosing["previous_dose"] else None
            return
        kind, after = drug.cue.kind, text[drug.end : min(limit, drug.end + REACH)]
        if kind == "add":
            kind = "increase" if self._is["to_more"].search(after.partition("เนื่องจาก")[0]) else "start"
        elif kind == "stop" and self._is["for_now"].search(text, drug.cue.end, drug.end + len(after)):
            kind = "hold"
        elif kind in ("adjust", "switch"):
            way = re.search("(ขึ้น|เพิ่ม)|ลง|ลด|เหลือ", after)
            kind = ("increase" if way[1] else "decrease") if way else _direction(drug.dosing)
        drug.cue = drug.cue._replace(kind=kind)

    def _switches(self, text: str, drugs: Sequence[Ordered]) -> None:
        """A switch is a stop and a start."""
        for first, second in zip([None, *drugs], drugs, strict=False):
            near = (
                first is not None
                and second.start - first.dosing_end < REACH
                and "\n" not in text[first.end : second.start]
            )
            earliest = first.dosing_end if first and near else max(second.earliest, second.start - REACH)
            to = self._gives_way.search(text, earliest, second.start)
            is_switch = [
                bool(drug and drug.cue and drug.cue.kind == "switch") for drug in (first if near else None, second)
            ]
            if to and (any(is_switch) or (near and to[0][0] in "->→" and not second.cue)):
                second.cue = Cue("start", *to.span())
                if first and near and (not first.cue or first.cue.kind in ("switch", "past")):
                    first.cue = Cue("stop", *to.span())
            elif first and near and (instead := self._replaces.search(text, first.end, second.start)):
                if not first.cue or first.cue.kind != "planned":
                    first.cue, second.cue = Cue("start", *instead.span()), Cue("stop", *instead.span())
            elif not second.cue and (
                instead := self._is["replaces"].match(text[second.dosing_end : second.latest].lstrip())
            ):
                second.cue = Cue("start", second.dosing_end, second.dosing_end + instead.end())

    def __call__(self, text: str, drugs: Sequence[Ordered]) -> None:
        """Give each drug the cue, if any, that says what became of it. Its kind is a key of `OUTCOMES`."""
        for previous, drug in zip([None, *drugs], drugs, strict=False):
            drug.cue = self._cue_before(text, drug, previous.end if previous else 0)
        limits = [
            min(drug.latest, following.cue.start if following.cue else following.start)
            for drug, following in pairwise(drugs)
        ] + [drugs[-1].latest]
        self._switches(text, drugs)
        lists: list[list[int]] = []
        headed = False
        for i, drug in enumerate(drugs):
            if i and not drug.cue and self._shares_cue(text, drugs[i - 1], drug, headed=headed):
                drug.cue = drugs[i - 1].cue
                lists[-1].append(i)
            else:
                headed = bool(drug.cue and "\n" in text[drug.cue.end : drug.start])
                lists.append([i])
        for listed in lists:
            last = drugs[listed[-1]]
            after = self._cue_after(text, last, limits[listed[-1]])
            overrules = after and (
                not last.cue or (last.cue.kind in ("past", "start") and after.kind in ("stop", "hold", "allergy"))
            )
            for i in listed:
                if overrules:
                    drugs[i].cue = after
                self._settle(text, drugs[i], limits[listed[-1]])
