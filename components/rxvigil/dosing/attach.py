"""Give each drug the phrases that speak of it."""

import re
from bisect import bisect_right
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from rxvigil.dosing.compose import DOSING, Composer, Reading, compose
from rxvigil.dosing.compose_order import OrderComposer
from rxvigil.dosing.lexer import Atom, Lexer
from rxvigil.dosing.order_phrases import to_order_phrases
from rxvigil.dosing.phrases import MOST_TABLETS, to_phrases
from rxvigil.dosing.reach import DIRECTIONS, SEPARATORS, has, reach

BEFORE_NAME = {
    *(
        "amount",
        "bare",
        "route",
        "form",
        "counted",
        "prn",
        "rate",
        "duration",
        "count",
        "timing",
        "unread",
        "difference",
    ),
    *("of", "modifier", "course", "occasion", "a", "dash"),
}
LEAD_IN_ORDER = {"change", "pause", "glue", "modifier", "occasion", "usual_route", "colon"}
SPLIT_DECIMAL = re.compile(r"(?<![\w.,/])0\. $")  # `0. 125 mg` is no sentence of 125 mg
MOST_SENTENCES_AFTER = 6


class Drug(NamedTuple):
    start: int
    end: int
    ingredients: Sequence[str] = ()


class Sentence(NamedTuple):
    start: int
    end: int
    opens_item: bool = False  # it begins a new list item, paragraph or section
    order: bool = False  # it is written in the Thai manner


@dataclass
class Statement:
    """A drug, the phrases before and after its name, and those that lie between it and the next drug."""

    drug: Drug
    gap: list[Atom]
    order: bool
    lead: list[Atom] = field(default_factory=list)
    before: list[Atom] = field(default_factory=list)
    after: list[Atom] = field(default_factory=list)


def _run_start(phrases: Sequence[Atom], kinds: Container[str]) -> int:
    """Where the run of these kinds begins that ends the phrases."""
    first = len(phrases)
    while first and phrases[first - 1].kind in kinds:
        first -= 1
    return first


def _ends_in_percent(phrases: Sequence[Atom]) -> bool:
    """A percentage right before a name is that drug's strength."""
    return has(phrases[-1:], "amount") and phrases[-1].value.unit == "%"


def _take_verb(phrases: list[Atom], statement: Statement, previous: Statement | None) -> None:
    """An order's dosing follows its name. Only a route or a percentage may come first: `พ่น Ventolin`, `1% HC`."""
    statement.lead = phrases[_run_start(phrases, LEAD_IN_ORDER) :]
    first = _run_start(phrases, {"usual_route", "route", "site", "modifier", "glue"})
    earlier, run = phrases[:first], phrases[first:]
    if _ends_in_percent(earlier) and not run:
        first -= 1
    elif previous and not has(earlier[-1:], *SEPARATORS):
        # Nothing parts the run from the drug before, which keeps it unless it is a verb that it has no need of.
        is_spare = has(earlier, "route", "usual_route") or (
            not has(earlier, *DOSING) and (earlier or has(run[:1], "glue"))
        )
        first = first if is_spare and has(run, "usual_route") else len(phrases)
    statement.before = phrases[first:]
    del phrases[first:]


def _take_before(phrases: list[Atom], statement: Statement, previous: Statement | None) -> None:
    """Move the dosing that leads up to a name (`40 mg of`, `IV`) from the end of `phrases` to its statement."""
    if statement.order and not has(phrases[-1:], "of"):
        _take_verb(phrases, statement, previous)
        return
    first = _run_start(phrases, BEFORE_NAME)
    run = phrases[first:]
    amounts = [i for i, phrase in enumerate(run) if phrase.kind in ("amount", "bare")]
    leads_on = has(run[amounts[-1] :] if amounts else run, "of")
    if previous and not has(phrases[:first], *SEPARATORS, "word", "beside", "for"):
        # Nothing parts the run from the drug before, which has the first claim.
        if amounts and (leads_on or has(previous.before, "amount")) and not has(statement.gap[:1], "amount"):
            first += amounts[-1]
        elif leads_on and not amounts:  # `a regimen of oral`
            first += max(i for i, phrase in enumerate(run) if phrase.kind == "of")
        elif not (first and phrases[first - 1].kind == "to" and not amounts):
            return
    elif amounts and not (leads_on or _ends_in_percent(run)) and previous and has(statement.gap[:1], "amount", "bare"):
        return
    if has(phrases[first : first + 1], "bare") and not leads_on:
        # A lone number before a name counts tablets only in running text: `took 2 Tylenol`, not `2 Lasix 20 mg`.
        counts = first > 0 and phrases[first - 1].kind in ("glue", "change", "and", "on", "comma", "to")
        number = phrases[first]
        is_spelt = number.end - number.start > 2 and max(number.value.values) <= MOST_TABLETS  # `Two Tylenol`
        first += not (counts or (is_spelt and not first and not previous))
    statement.before = phrases[first:]
    del phrases[first:]
    statement.lead = phrases[-4:]


def _leave_unread(statement: Statement) -> None:
    first = next((phrase for phrase in statement.after if phrase.kind in DOSING), statement.after[0])
    statement.after = [Atom("unread", None, first.start, statement.after[-1].end)]


def _deal_out(statements: Sequence[Statement]) -> None:
    """`A and B, 10 mg and 20 mg daily, respectively`. More parts than names are left unread."""
    tail = statements[-1].after
    parts = [list(part) for parted, part in groupby(tail, lambda p: p.kind in ("comma", "and")) if not parted]
    parts = [part for part in parts if has(part, *DOSING)]
    if len(parts) > len(statements) or len(parts) < 2:
        _leave_unread(statements[-1])
        return
    last = next((i for i, phrase in enumerate(parts[-1]) if phrase.kind == "amount"), None)
    for statement, part in zip(statements[-len(parts) :], parts, strict=True):
        if last is not None and part is not parts[-1] and part[-1].kind in ("amount", "bare"):
            amount = part[-1].value._replace(unit=part[-1].value.unit or parts[-1][last].value.unit)
            part = [*part[:-1], part[-1]._replace(kind="amount", value=amount), *parts[-1][last + 1 :]]
        statement.after = part


def _share(statements: Sequence[Statement]) -> None:
    """Pass on dosing that is written once for several names."""
    listed = 0  # the first of the names that stand side by side, with nothing but commas and `and` between
    for i, statement in enumerate(statements):
        if i and not all(p.kind in ("comma", "and", "the") for p in statements[i - 1].gap):
            listed = i
        kinds = [phrase.kind for phrase in statement.after if phrase.kind in ("and", *DOSING)]
        if has(statement.after, "respectively"):
            _deal_out(statements[listed : i + 1])
        elif i > listed and kinds[:3] == ["amount", "and", "amount"]:
            _leave_unread(statement)  # one amount for each name, or two for the last
        elif i and has(statement.after, "shared"):
            at = next(n for n, phrase in enumerate(statement.after) if phrase.kind == "shared")
            statements[i - 1].after += [p for p in statement.after[at:] if p.kind not in ("amount", "bare")]
    for statement, following in reversed(list(pairwise(statements))):
        between = [phrase.kind for phrase in statement.gap]
        known = set(statement.drug.ingredients), set(following.drug.ingredients)
        same = known[0] == known[1] and bool(known[0])
        if between == ["open"] and following.gap[:1] and following.gap[0].kind == "close" and (same or not all(known)):
            statement.after = following.after  # `citalopram (Celexa) 40 mg`
        elif between in (["open"], []) and same:
            statement.after = following.after
        elif between in (["or"], ["beside"]) and not has(following.after, "amount", "bare"):
            statement.after = [p for p in following.after if p.kind in ("prn", "indication", "rate")]


class Grammar:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer = lexer

    def _phrases(self, text: str, start: int, end: int, order: bool) -> list[Atom]:
        return (to_order_phrases if order else to_phrases)(self._lexer(text, start, end, order=order))

    def _sentence(self, text: str, sentence: Sentence, drugs: Sequence[Drug]) -> list[Statement]:
        start, end, _, order = sentence
        ends = [*(drug.start for drug in drugs[1:]), end]
        statements = [
            Statement(d, self._phrases(text, d.end, e, order), order) for d, e in zip(drugs, ends, strict=True)
        ]
        _take_before(self._phrases(text, start, drugs[0].start, order), statements[0], None)
        for previous, statement in pairwise(statements):
            _take_before(previous.gap, statement, previous)
        for statement in statements:
            statement.after = reach(statement.gap, order=order)
        _share(statements)
        return statements

    def _carry_on(self, text: str, statement: Statement, sentences: Sequence[Sentence]) -> None:
        """Add the sentences that are nothing but more dosing: `Sig: 1 tab daily`, `Then 20 mg for a week`."""
        for start, end, _, order in sentences:
            phrases = self._phrases(text, start, end, order)
            if has(phrases[:1], "amount") and (zero := SPLIT_DECIMAL.search(text, max(start - 4, 0), start)):
                statement.after = [*statement.after, Atom("unread", None, zero.start(), phrases[0].end)]
                return
            if order and has(reach(phrases, limit=0, order=True), *DIRECTIONS, "amount", "timing", "indication"):
                # A pharmacy label has a direction on each line.
                statement.after, statement.order = [*statement.after, *reach(phrases, order=True)], True
                continue
            phrases = reach(phrases, limit=0)
            opening = next((phrase for phrase in phrases if phrase.kind in DOSING), None)
            kind = opening.kind if opening else None
            directs = has(phrases, "rate", "timing", "prn", "duration", "quantity", "ceiling", "route")
            instructed = has(phrases[:2], "colon") or has(phrases[:1], "glue")
            if kind not in ("amount", "quantity", "ceiling") and not (kind in ("bare", "rate") and instructed):
                return
            if not directs and not has(phrases[:2], "colon"):
                return
            statement.after = [*statement.after, Atom("comma", None, start, start), *phrases]

    def __call__(self, text: str, drugs: Sequence[Drug], sentences: Sequence[Sentence]) -> list[Reading]:
        """The dosing of each drug."""
        starts = [sentence.start for sentence in sentences]
        homes = [max(bisect_right(starts, drug.start) - 1, 0) for drug in drugs]
        groups = [(home, [d for _, d in own]) for home, own in groupby(zip(homes, drugs, strict=True), lambda p: p[0])]
        readings = []
        for n, (home, own) in enumerate(groups):
            statements = self._sentence(text, sentences[home], own)
            if len({tuple(drug.ingredients) or drug for drug in own}) == 1:
                stop = groups[n + 1][0] if n + 1 < len(groups) else len(sentences)
                following = sentences[home + 1 : min(stop, home + 1 + MOST_SENTENCES_AFTER)]
                block = next((i for i, sentence in enumerate(following) if sentence.opens_item), len(following))
                self._carry_on(text, statements[-1], following[:block])
            for statement in statements:
                composer = (OrderComposer if statement.order else Composer)(text, statement.drug.ingredients)
                readings.append(compose(composer, statement.lead, statement.before, statement.after))
        return readings
