"""Give each drug the phrases that speak of it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from rxvigil.dosing.compose import DOSING, compose
from rxvigil.dosing.lexer import Atom, Lexer
from rxvigil.dosing.phrases import to_phrases
from rxvigil.record import Dosing

SEPARATORS = {"comma", "semicolon", "and", "or", "then"}
# Kinds that only join. Any other kind outside DOSING is a foreign word: a sign that the subject has changed.
JOINERS = SEPARATORS | {
    *(
        "glue",
        "modifier",
        "a",
        "the",
        "of",
        "at",
        "on",
        "in",
        "to",
        "by",
        "per",
        "dash",
        "colon",
        "open",
        "close",
    ),
    *(
        "more",
        "course",
        "occasion",
        "change",
        "every",
        "shared",
        "respectively",
        "alternating",
        "daily_total",
        "except",
    ),
}
BARRIERS = {"stop", "pause", "maybe"}
# Kinds that are dosing wherever they stand; the others must follow the name or other dosing closely.
UNMISTAKABLE = {"amount", "previous", "auc_value", "difference", "percent", "quantity", "ceiling"}
BEFORE_NAME = {
    *("amount", "bare", "route", "form", "counted", "prn", "rate", "duration", "count", "timing", "unread"),
    *("of", "modifier", "course", "occasion", "a", "dash"),
}
MOST_FOREIGN_WORDS = 4
MOST_INDICATION_WORDS = 7
MOST_SENTENCES_AFTER = 4


class Drug(NamedTuple):
    start: int
    end: int
    ingredients: Sequence[str] = ()


@dataclass
class Statement:
    """A drug, the phrases before and after its name, and those that lie between it and the next drug."""

    drug: Drug
    gap: list[Atom]
    lead: list[Atom] = field(default_factory=list)
    before: list[Atom] = field(default_factory=list)
    after: list[Atom] = field(default_factory=list)


def _has(phrases: Sequence[Atom], *kinds: str) -> bool:
    return any(phrase.kind in kinds for phrase in phrases)


def _indication_end(phrases: Sequence[Atom], first: int) -> int:
    """Where the words that name a reason end, in `for mild pain or fever`."""
    end = first
    for i in range(first, min(first + MOST_INDICATION_WORDS, len(phrases))):
        if phrases[i].kind in ("word", "stop") and (phrases[i].kind == "word" or i == first):
            end = i + 1
        elif phrases[i].kind not in ("or", "of", "to", "per", "dash", "the", "a") and (
            phrases[i].kind,
            i,
        ) != ("glue", first):
            break
    return end


def _reach(phrases: Sequence[Atom], limit: int = MOST_FOREIGN_WORDS) -> list[Atom]:
    """The phrases after a name, up to the point where the text turns to something else."""
    kept: list[Atom] = []
    pending: list[Atom] = []
    foreign, separated, has_amount = 0, False, False
    i = 0
    while i < len(phrases):
        phrase, kind = phrases[i], phrases[i].kind
        i += 1
        if kind in BARRIERS:
            break
        if kind in DOSING:
            if foreign > (
                limit if kind in UNMISTAKABLE and not has_amount else limit // 2 if has_amount else 0
            ):
                break
            if foreign and (separated or kind in ("bare", "time", "days", "clock_time", "counted", "form")):
                break
            if kind == "bare" and i < len(phrases) and phrases[i].kind == "word":
                break
            kept += [*pending, phrase]
            pending, foreign, separated = [], 0, False
            has_amount |= kind == "amount"
        elif kind in JOINERS:
            pending.append(phrase)
            separated |= kind in SEPARATORS
        elif kind != "for":
            foreign += 1
        if (
            kind in ("for", "prn")
            and not foreign
            and not separated
            and (end := _indication_end(phrases, i)) > i
        ):
            first = next(phrase for phrase in phrases[i:end] if phrase.kind in ("word", "stop"))
            kept.append(Atom("indication", None, first.start, phrases[end - 1].end))
            i = end
    return kept + [
        phrase for phrase in pending if phrase.kind in ("respectively", "alternating") and not foreign
    ]


def _take_before(phrases: list[Atom], statement: Statement, previous: Statement | None) -> None:
    """Move the dosing that leads up to a name (`40 mg of`, `IV`) from the end of `phrases` to its statement."""
    first = len(phrases)
    while first and phrases[first - 1].kind in BEFORE_NAME:
        first -= 1
    run = phrases[first:]
    amounts = [i for i, phrase in enumerate(run) if phrase.kind in ("amount", "bare")]
    leads_on = _has(run[amounts[-1] :] if amounts else run, "of")
    if previous and not _has(phrases[:first], *SEPARATORS, "word", "beside", "for"):
        # Nothing parts the run from the drug before, which has the first claim.
        if (
            amounts
            and (leads_on or _has(previous.before, "amount"))
            and not _has(statement.gap[:1], "amount")
        ):
            first += amounts[-1]
        elif not (first and phrases[first - 1].kind == "to" and not amounts):
            return
    elif amounts and not leads_on and previous and _has(statement.gap[:1], "amount", "bare"):
        return
    if _has(phrases[first : first + 1], "bare") and not leads_on:
        # A lone number before a name counts tablets only in running text: `took 2 Tylenol`, not `2 Lasix 20 mg`.
        counts = first > 0 and phrases[first - 1].kind in ("glue", "and", "on", "comma", "to")
        first += not counts
    statement.before = phrases[first:]
    del phrases[first:]
    statement.lead = phrases[-4:]


def _deal_out(statements: Sequence[Statement]) -> None:
    """`A and B, 10 mg and 20 mg daily, respectively`. Lists of unequal length are left unread."""
    tail = statements[-1].after
    parts = [list(part) for parted, part in groupby(tail, lambda p: p.kind in ("comma", "and")) if not parted]
    parts = [part for part in parts if _has(part, *DOSING)]
    if len(parts) > len(statements) or len(parts) < 2:
        statements[-1].after = [Atom("unread", None, tail[0].start, tail[-1].end)]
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
        if i and not all(p.kind in ("comma", "and", "at", "of") for p in statements[i - 1].gap):
            listed = i
        if _has(statement.after, "respectively"):
            _deal_out(statements[listed : i + 1])
        elif i and _has(statement.after, "shared"):
            at = next(n for n, phrase in enumerate(statement.after) if phrase.kind == "shared")
            statements[i - 1].after += [p for p in statement.after[at:] if p.kind not in ("amount", "bare")]
    for statement, following in reversed(list(zip(statements, statements[1:], strict=False))):
        between = [phrase.kind for phrase in statement.gap]
        known = set(statement.drug.ingredients), set(following.drug.ingredients)
        same = known[0] == known[1] and bool(known[0])
        if (
            between == ["open"]
            and following.gap[:1]
            and following.gap[0].kind == "close"
            and (same or not all(known))
        ):
            statement.after = following.after  # `citalopram (Celexa) 40 mg`
        elif between in (["open"], []) and same:
            statement.after = following.after
        elif between in (["or"], ["beside"]) and not _has(following.after, "amount", "bare"):
            statement.after = [p for p in following.after if p.kind in ("prn", "indication", "rate")]


class Grammar:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer = lexer

    def _phrases(self, text: str, start: int, end: int) -> list[Atom]:
        return to_phrases(self._lexer(text, start, end))

    def _sentence(self, text: str, start: int, end: int, drugs: Sequence[Drug]) -> list[Statement]:
        ends = [*(drug.start for drug in drugs[1:]), end]
        statements = [Statement(d, self._phrases(text, d.end, e)) for d, e in zip(drugs, ends, strict=True)]
        _take_before(self._phrases(text, start, drugs[0].start), statements[0], None)
        for previous, statement in zip(statements, statements[1:], strict=False):
            _take_before(previous.gap, statement, previous)
        for statement in statements:
            statement.after = _reach(statement.gap)
        _share(statements)
        return statements

    def _carry_on(self, text: str, statement: Statement, sentences: Sequence[tuple[int, int]]) -> None:
        """Add the sentences that are nothing but more dosing: `Sig: 1 tab daily`, `Then 20 mg for a week`."""
        for start, end in sentences:
            phrases = _reach(self._phrases(text, start, end), limit=0)
            opening = next((phrase for phrase in phrases if phrase.kind in DOSING), None)
            kind = opening.kind if opening else None
            directs = _has(phrases, "rate", "timing", "prn", "duration", "quantity", "ceiling", "route")
            instructed = _has(phrases[:2], "colon") or _has(phrases[:1], "glue")
            if kind not in ("amount", "quantity", "ceiling") and not (
                kind in ("bare", "rate", "route") and instructed
            ):
                return
            if not directs and not _has(phrases[:2], "colon"):
                return
            statement.after = [*statement.after, Atom("comma", None, start, start), *phrases]

    def __call__(
        self, text: str, drugs: Sequence[Drug], sentences: Sequence[tuple[int, int, bool]]
    ) -> list[Dosing]:
        """The dosing of each drug. A sentence is its start, its end, and whether it opens a new item or block."""
        starts = [start for start, _, _ in sentences]
        homes = [max(bisect_right(starts, drug.start) - 1, 0) for drug in drugs]
        groups = [
            (home, [d for _, d in own])
            for home, own in groupby(zip(homes, drugs, strict=True), lambda p: p[0])
        ]
        dosings = []
        for n, (home, own) in enumerate(groups):
            statements = self._sentence(text, sentences[home][0], sentences[home][1], own)
            if len({tuple(drug.ingredients) or drug for drug in own}) == 1:
                stop = groups[n + 1][0] if n + 1 < len(groups) else len(sentences)
                following = sentences[home + 1 : min(stop, home + 1 + MOST_SENTENCES_AFTER)]
                block = next((i for i, (_, _, opens) in enumerate(following) if opens), len(following))
                self._carry_on(text, statements[-1], [(start, end) for start, end, _ in following[:block]])
            dosings += [compose(text, s.drug.ingredients, s.lead, s.before, s.after) for s in statements]
        return dosings
