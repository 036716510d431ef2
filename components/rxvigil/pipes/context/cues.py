"""Match cue phrases in one sentence and work out what each reaches, with medspaCy's ConText.

ConText: Harkema, Dowling, Thornblade and Chapman, J Biomed Inform 42(5), 2009.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from types import SimpleNamespace
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from rxvigil.errors import RxvigilError
from rxvigil.pipes.medspacy_parts import ConTextModifier, ConTextRule, MedspacyMatcher
from rxvigil.pipes.tokenizer import THAI
from rxvigil.record import FLAGS

# Phrases and notes are cut by this one pattern, so that no match depends on the pipeline's tokenizer.
WORD = re.compile(rf"[{THAI}]+|[^\W\d_{THAI}]+(?:['’][tT]\b)?|\d+(?:\.\d+)?|['’][sS]\b|->|[^\s\-'’\"*]")
THAI_WORD = re.compile(f"[{THAI}]+")
CHOICE = re.compile(r"\{([^{}]*)\}")
YEAR = re.compile(r"(?:19[3-9]|20[0-4])\d")
OTHER_WORD = "_"
FLAG_OF = {flag.upper(): flag for flag in FLAGS}
# Any other category is a marker, which only ends the scopes of the rules that name it.
RIVALS = {*FLAG_OF, "PSEUDO"}
PREDICATE = "PREDICATE"
LONGEST_SUBJECT = 5

Place = tuple[int, int]
Cues = dict[str, Place]


class Mention(NamedTuple):
    """What ConText reads of a `Span`. Offsets count characters outside this module, and words inside."""

    start: int
    end: int
    label_: str


class Match(NamedTuple):
    start: int
    end: int
    rule: ConTextRule


def expand(phrase: str) -> Iterator[str]:
    """`no {sign|evidence} of` stands for two phrases. A choice may be empty."""
    parts = CHOICE.split(phrase)
    for chosen in product(*(part.split("|") if i % 2 else [part] for i, part in enumerate(parts))):
        yield "".join(chosen)


def _word_pattern(known: Iterable[str]) -> re.Pattern[str]:
    """Thai has no spaces between words, so a run of it is cut wherever a word of the rules stands."""
    thai = "|".join(sorted(filter(THAI_WORD.fullmatch, known), key=len, reverse=True))
    return re.compile(f"(?=[{THAI}])(?:{thai}|(?:(?!{thai})[{THAI}])+)|{WORD.pattern}") if thai else WORD


def _hides(longer: Match, other: Match) -> bool:
    if (longer.start, longer.end) == (other.start, other.end):
        return False
    if longer.start <= other.start and other.end <= longer.end:
        return longer.rule.category in RIVALS or other.rule.category in RIVALS
    # A cue and a marker may share a word: `history and` with `and his`.
    return longer.rule.category in RIVALS and other.rule.category in RIVALS


def _without_overlaps(matches: list[Match]) -> list[Match]:
    """Of cues that overlap, keep the longest, then the later: `negative for` beats `is negative`."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.start - match.end, -match.start)):
        if not any(k.start < match.end and match.start < k.end and _hides(k, match) for k in kept):
            kept.append(match)
    return sorted(kept, key=lambda match: match.start)


def _cuts_into(match: Match, targets: list[Mention]) -> bool:
    """`no change in` gives way to `no` where the mention is `change in bowel habit`."""
    if match.rule.metadata["swallowed"]:
        return False
    return any(match.start < target.start < match.end or match.start < target.end < match.end for target in targets)


def _outside_mentions(matches: list[Match], targets: list[Mention]) -> list[Match]:
    """Drop cues that are part of a name (`free air`). Trim a target that swallowed one (`no nausea`)."""
    kept = []
    for match in matches:
        for at, target in enumerate(targets):
            if match.start < target.end and target.start < match.end:
                direction = match.rule.direction if match.rule.metadata["swallowed"] else None
                if direction == "FORWARD" and match.start <= target.start and match.end < target.end:
                    targets[at] = target._replace(start=match.end)
                elif direction == "BACKWARD" and match.start > target.start and match.end >= target.end:
                    targets[at] = target._replace(end=match.start)
                else:
                    break
        else:
            kept.append(match)
    return kept


def _with_clause_starts(matches: list[Match], words: list[str]) -> list[Match]:
    """Move each predicate to the joint before its subject, where scopes end: `no fever, cough is better`."""
    moved = [match for match in matches if match.rule.category != PREDICATE]
    for start, end, rule in matches:
        if rule.category == PREDICATE:
            joints = [at for at in range(max(start - LONGEST_SUBJECT, 0), start) if words[at] in (",", "and")]
            # With `or` near, it is still an item of the list: `no fever, grade 3 rash or cough`.
            if joints and "or" not in words[joints[-1] : end + LONGEST_SUBJECT]:
                moved.append(Match(joints[-1], joints[-1] + 1, rule))
    return sorted(moved, key=lambda match: match.start)


def _modifier(match: Match, words: list[str], target_ends: set[int]) -> ConTextModifier:
    start, end, rule = match
    reach = rule.max_scope or len(words)
    first = max(start - reach, 0) if rule.direction in ("BACKWARD", "BIDIRECTIONAL") else end
    last = min(end + reach, len(words)) if rule.direction in ("FORWARD", "BIDIRECTIONAL") else start
    if rule.direction in ("TERMINATE", "PSEUDO"):
        first, last = start, end
    elif words[start] == "without" and start in target_ends and "," in words[end:last] and "or" not in words[end:last]:
        last = words.index(",", end)  # `diabetes without neuropathy, gout and asthma` qualifies one item
    elif start and ")" in words[end:last]:
        closing = words.index(")", end)
        if "(" in words[:start] and "(" not in words[end:closing]:
            last = closing
    return ConTextModifier(rule, start, end, None, scope_start=first, scope_end=last)


def _may_limit(other: ConTextModifier, cue: ConTextModifier, words: list[str]) -> bool:
    (start, end), (other_start, other_end) = cue.modifier_span, other.modifier_span
    if (other_start, other_end) == (start, end) or other.category == cue.category:
        return False
    if words[other_start] == ":":
        # The colon of `Denies: fever` opens the scope instead of closing it.
        return bool(other_start != end)
    # The commas of `itch, rash and fever are absent` part a list, not clauses.
    return not (words[other_start] == "," and {"and", "or"} & set(words[other_start + 2 : start]))


def _nearest_cues(matches: list[Match], targets: list[Mention], words: list[str]) -> list[dict[str, Match]]:
    """For each target, the nearest cue of each flag whose scope covers it."""
    nearest: list[dict[str, Match]] = [{} for _ in targets]
    if not any(match.rule.category in FLAG_OF for match in matches):
        return nearest
    target_ends = {target.end for target in targets}
    modifiers = [_modifier(match, words, target_ends) for match in matches]
    distances: dict[tuple[int, str], int] = {}
    for match, modifier in zip(matches, modifiers, strict=True):
        if flag := FLAG_OF.get(match.rule.category):
            for other in modifiers:
                if _may_limit(other, modifier, words):
                    modifier.limit_scope(other)
            for at, target in enumerate(targets):
                distance = max(target.start - match.end, match.start - target.end)
                if distance < distances.get((at, flag), len(words)) and modifier.modifies(target):
                    distances[at, flag] = distance
                    nearest[at][flag] = match
    return nearest


def _first_stop(matches: list[Match], markers: set[str], default: int, *, at_terminators: bool) -> int:
    for start, _, rule in matches:
        if rule.category in markers or (at_terminators and rule.direction == "TERMINATE"):
            return start
    return default


class CueMatcher:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        # A vocabulary of the rules' own words: it never grows, and never holds a note's.
        self._vocab = Vocab()
        self._matcher = MedspacyMatcher(
            SimpleNamespace(vocab=self._vocab, tokenizer=self._phrase),
            phrase_matcher_attr="ORTH",
            prune=False,
        )
        # A token pattern, since spaCy warns at every call of a Matcher that has none.
        self._matcher.add([ConTextRule(";", "clause", [{"ORTH": ";"}], "TERMINATE", metadata={"swallowed": False})])
        try:
            self._words = {word: word for word in [*"();:,", "and", "or"]}
            self._words |= {word: same[0] for same in rules["synonyms"] for word in same}
            self._stops = {flag: {marker.upper() for marker in rules["terminated_by"].get(flag, ())} for flag in FLAGS}
            self._sections = {
                category: self._rule(category, {**group, "direction": "forward"}, {})
                for category, group in rules["sections"].items()
            }
            for group in rules["cues"]:
                phrases = (phrase for written in group["phrases"] for phrase in expand(written))
                distinct = dict.fromkeys(map(self._learn, phrases))
                self._matcher.add(self._rule(phrase, group, rules["terminated_by"]) for phrase in distinct)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise RxvigilError(f"The context rules cannot be used ({error}). See `get_rules`.") from error
        self._rules = {self._vocab.strings[name]: rule for name, rule in self._matcher.rule_map.items()}
        self._word = _word_pattern(self._words)

    @staticmethod
    def _rule(phrase: str, group: Mapping[str, Any], usual_stops: Mapping[str, list[str]]) -> ConTextRule:
        return ConTextRule(
            phrase,
            group["category"],
            direction=group.get("direction", "pseudo"),
            max_scope=group.get("max_scope"),
            allowed_types=group.get("allowed_types"),
            terminated_by=[*usual_stops.get(group["category"], ()), *group.get("terminated_by", ())],
            metadata={"swallowed": group.get("swallowed", False)},
        )

    def _learn(self, phrase: str) -> str:
        words = [self._words.setdefault(word, word) for word in map(self._spelling, WORD.findall(phrase))]
        if not words:
            raise ValueError("a phrase has no words")
        return " ".join(words)

    @staticmethod
    def _spelling(word: str) -> str:
        if word[0].isdigit():
            return "2000" if YEAR.fullmatch(word) else "0"
        return word.lower().replace("’", "'")

    def _phrase(self, phrase: str) -> Doc:
        return Doc(self._vocab, words=phrase.split(" "))

    def reaching_end(self, text: str, sentence: Place, *, ignore: Sequence[Place] = ()) -> Cues:
        """The cues that would reach a mention written at the end of the sentence."""
        start, end = sentence
        size = end - start
        shifted = [(first - start, last - start) for first, last in ignore]
        [cues] = self(f"{text[start:end]} x", (0, size + 2), [Mention(size + 1, size + 2, "")], ignore=shifted)
        return {flag: (first + start, last + start) for flag, (first, last) in cues.items()}

    def __call__(
        self,
        text: str,
        sentence: Place,
        mentions: Sequence[Mention],
        *,
        inherited: Cues | None = None,
        heading: tuple[int, int, str] | None = None,
        ignore: Sequence[Place] = (),
    ) -> list[Cues]:
        """For each mention, the evidence for each flag: a cue, else a lead-in's cue, else the heading."""
        found = list(self._word.finditer(text, *sentence))
        starts = [word.start() for word in found]
        words = [self._words.get(self._spelling(word[0]), OTHER_WORD) for word in found]
        for start, end in ignore:
            for at in range(bisect_left(starts, start), bisect_left(starts, end)):
                words[at] = OTHER_WORD
        targets = [
            Mention(
                first := max(bisect_right(starts, start) - 1, 0),
                max(bisect_left(starts, end), first + 1),
                label,
            )
            for start, end, label in mentions
        ]
        # Full stops on both sides let a phrase ask for the edge of the sentence.
        padded = self._matcher(Doc(self._vocab, words=[".", *words, "."])) if words else []
        matches = [Match(max(start - 1, 0), min(end - 1, len(words)), self._rules[key]) for key, start, end in padded]
        matches = [match for match in matches if match.start < match.end and not _cuts_into(match, targets)]
        matches = _with_clause_starts(_outside_mentions(_without_overlaps(matches), targets), words)
        results = [
            {flag: (starts[cue.start], found[cue.end - 1].end()) for flag, cue in reaching.items()}
            for reaching in _nearest_cues(matches, targets, words)
        ]
        for flag, cue in (inherited or {}).items():
            stop = _first_stop(matches, self._stops[flag], len(words), at_terminators=True)
            for target, cues in zip(targets, results, strict=True):
                if target.start < stop:
                    cues.setdefault(flag, cue)
        if heading and (section := self._sections.get(heading[2])):
            # A heading reaches past `but` and `;`: only the markers that its rule names stop it.
            stop = _first_stop(matches, section.terminated_by, len(words), at_terminators=False)
            for mention, target, cues in zip(mentions, targets, results, strict=True):
                if target.start < stop and mention.start >= heading[1]:
                    cues.setdefault(section.category.lower(), heading[:2])
        return results
