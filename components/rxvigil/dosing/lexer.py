"""Text to atoms: numbers, and words classed by a language's word list."""

import re
import tomllib
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from rxvigil.thai import FRACTION_SIGNS, RUN_TOGETHER, THAI, thai_words

Words = Mapping[str, Any]
Meaning = tuple[str, Any]

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
HOUR, MINUTE = r"(?:[01๐๑]?\d|[2๒][0-4๐-๔])", r"[0-5๐-๕]\d"
MORE_TIMES = rf"(?:(?:[ ,/-]|และ){{1,5}}{HOUR}\.{MINUTE}){{0,5}}"
# Slips of the keyboard that leave the size of a number in doubt: `1..5`, `0. 125 mg`, `1 .5 mg`, `1,5000 mg`.
MISTYPED = r"""\d+[.,]{2,}\d+ | (?<![\w.])\.\.\d+ | (?:\d\.\ \d+ | \d\ \.\d+ | \d+,\d{4,})(?=\ ?(?i:mc?g)\b)"""
# Prescribing systems run their fields together: `dailyx30 days`, `tidprnfor pain`.
FIELD_END = r"(?i:(?:daily|nightly|weekly|bedtime|hrs?|days?|[btq]id)(?=x\d|prn|instr) | prn(?=[a-z]{2}))"
PART = re.compile(
    rf"""(?P<clock>{HOUR}:{MINUTE}(?!\d|,\d{{3}}) | {HOUR}\.{MINUTE}(?={MORE_TIMES}\ ?(?:น(?![{THAI}])|นาฬิกา)))
    | (?P<ratio>1\ ?:\ ?\d{{1,3}},?000 | \d{{1,3}}:\d+)
    | (?P<malformed>{MISTYPED}
      | \d+(?:\.\d+){{2,}} | \d{{10,}} | \d{{1,3}}(?:,\d{{3}}|\ 000){{4,}} | \d+[eE][-+]?\d+)
    | (?P<slashed>(?:{NUMBER})(?:\ ?/\ ?(?:{NUMBER}))+)
    | (?P<decimal_comma>(?<![\d,])\d+,\d\d?(?=\ ?(?i:m[cg]|ml|g\b|%|tab)))
    | (?P<number>\d{{1,3}}(?:\ 000)+(?!\d) | {NUMBER})
    | (?P<thai>[{THAI}]+)
    | (?P<word>{RUN_TOGETHER} | {FIELD_END} | [^\W\d_{THAI}{FRACTION_SIGNS}]+ | [^\s.\u200b])""",
    re.VERBOSE,
)
IGNORED_IN_WORDS = re.compile(rf"(?<=[\w{THAI}])[\s.-]+|\s+")
UNKNOWN: Meaning = ("word", None)
FRACTIONS = {(1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 8)}
DEPENDENT = re.compile("[ะ-ฺๅ็-๎]")  # vowels and marks that belong to the letter before
NUMERIC = ("number", "fraction", "scale", "multiple")
# Keys of a word list that are no kind of word.
ORDERS_ONLY, AFTER_NUMBER = "orders_only", "after_number"
# What Thai keyboards let people type for the same letter.
TYPED_AS = (("แ", "เเ"), ("ำ", "ํา"))


class Atom(NamedTuple):
    kind: str
    value: Any
    start: int
    end: int
    parts: tuple["Atom", ...] = ()


class Part(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def builtin_words() -> dict[str, Any]:
    """The word lists of every bundled language, by language."""
    folder = files("rxvigil.dosing") / "words"
    paths = sorted(folder.iterdir(), key=lambda path: path.name)
    return {path.name.removesuffix(".toml"): tomllib.loads(path.read_text("utf-8")) for path in paths}


def _plain(number: float) -> float:
    return int(number) if number == int(number) else round(number, 6)


def _number(digits: str) -> float:
    return _plain(float(digits.replace(",", "").replace(" ", "")))


def _numeral(part: Part) -> Atom:
    kind, text, start, end = part
    if kind == "number":
        return Atom(kind, _number(text), start, end)
    if kind == "decimal_comma":
        return Atom("number", _number(text.replace(",", ".")), start, end)
    if kind == "slashed":
        values = tuple(_number(digits) for digits in text.split("/"))
        if values in FRACTIONS:
            return Atom("fraction", _plain(values[0] / values[1]), start, end)
        numbers = tuple(
            Atom("number", _number(n[0]), start + n.start(), start + n.end()) for n in re.finditer(NUMBER, text)
        )
        return Atom("slashed" if all(values) else "malformed", list(values), start, end, numbers)
    return Atom(kind, text.replace(".", ":") if kind == "clock" else text, start, end)


def _ends_a_count(atoms: list[Atom], at: int) -> bool:
    """Whether a half is written onto the end of a unit, and counts nothing after it: `เม็ดครึ่ง`."""
    touches = at > 0 and atoms[at - 1].kind in ("counted", "period") and atoms[at - 1].end == atoms[at].start
    return touches and not any(atom.kind in ("counted", "period", "unit") for atom in atoms[at + 1 : at + 2])


def _is_in_pattern(atoms: list[Atom], dash: int) -> bool:
    """Whether a dash before a fraction parts the doses of a day, as in `1-0-1/2` and `1-1/2-1`."""
    sides = atoms[max(dash - 3, 0) : dash - 1], atoms[dash + 2 : dash + 4][::-1]
    kinds = [[atom.kind for atom in side] for side in sides]
    return atoms[dash].kind == "dash" and (["number", "dash"] in kinds or ["fraction", "dash"] in kinds)


def _fold_numbers(atoms: list[Atom], text: str, *, order: bool) -> Iterator[Atom]:
    """Make one number of `twenty five`, `2 million`, `1 1/2`, `one and a half` and `4 (four)`."""
    i = 0
    while i < len(atoms):
        kind, value, start, end, parts = atoms[i]
        i += 1
        while kind == "number" and i < len(atoms):
            joined = atoms[i].kind in ("dash", "and", "open") and i + 1 < len(atoms)
            following, after = atoms[i + joined], atoms[i + joined + 1 : i + joined + 2]
            spelt = [text[place].isalpha() for place in (start, following.start)]
            if following.kind == "scale" and not joined:
                value *= following.value
            elif order and following.kind == "fraction" and _is_in_pattern(atoms, i):
                break
            elif following.kind == "fraction" and (joined or spelt[0] == spelt[1]):
                if value >= 5 and not (after and after[0].kind == "unit"):
                    break  # `Coumadin 5 1/2 tab` is half of a 5 mg tablet
                value += following.value
            elif following.kind != "number":
                break
            elif all(spelt) and value >= 20 and following.value < (100 if value % 100 == 0 else 10 * (value % 10 == 0)):
                value += following.value
            elif following.value == value and spelt[0] != spelt[1]:
                if spelt[0] and after and after[0].kind == "unit":
                    break  # `two 2 mg tablets`
                i += bool(after and after[0].kind == "close")
            else:
                break
            i, end = i + joined + 1, following.end
        if kind == "fraction" and value == 0.5 and _ends_a_count(atoms, i - 1):
            kind = "and_a_half"
        if kind in ("number", "fraction"):
            yield Atom("number", _plain(value), start, end)
        else:
            yield Atom("word" if kind == "scale" else kind, value, start, end, parts)


def _is_one_word(text: str, parts: list[Part]) -> bool:
    """`p.o.`, `p. o.` and `bed time` are one word each; the start of `IV p.r.n.` is not `IVP`."""
    spaced = [any(map(str.isspace, text[a.end : b.start])) for a, b in pairwise(parts)]
    lengths = [len(part.text) for part in parts]
    return not any(spaced) or min(lengths) > 2 or (all(spaced) and max(lengths) == 1)


def _spellings(listed: str) -> Iterator[str]:
    for spelling in re.split(r",\s", listed):
        yield spelling
        yield from (spelling.replace(letter, typed) for letter, typed in TYPED_AS if letter in spelling)


class Vocabulary:
    """The words of some languages, and their meanings."""

    def __init__(self, languages: list[Words]) -> None:
        self.words: dict[str, Meaning] = {}
        self.after_number: dict[str, Meaning] = {}
        self.spaced: set[str] = set()
        for words in languages:
            for kind, entry in words.items():
                if kind != ORDERS_ONLY:
                    for value, listed in entry.items() if isinstance(entry, Mapping) else [("", entry)]:
                        self._add(kind, value, listed)
        self.beginnings = {key[:end] for key in self.words for end in range(1, len(key) + 1)}

    def _add(self, kind: str, value: str, listed: str) -> None:
        for spelling in _spellings(listed):
            key = IGNORED_IN_WORDS.sub("", spelling.lower())
            if " " in spelling:
                self.spaced.add(key)
            if kind == AFTER_NUMBER:
                self.after_number[key] = value.partition(" ")[::2]
                self.words.setdefault(key, UNKNOWN)
            else:
                self.words[key] = kind, _number(value) if kind in NUMERIC else value

    def _ends(self, run: str, start: int) -> list[int]:
        """Where the known words that begin at `start` end, the longest first."""
        ends, end = [], start + 1
        while end <= len(run) and run[start:end] in self.beginnings:
            if run[start:end] in self.words and not DEPENDENT.match(run, end):
                ends.append(end)
            end += 1
        return ends[::-1]

    def divide(self, run: str) -> Iterator[str]:
        """The words of a run of Thai letters.

        A known word counts where pythainlp ends a word too, which keeps `ทา` out of `ทาง`. It also counts before
        another known word, since pythainlp's dictionary has compounds (`ทุกวัน`) and chance matches (`นอนวัน`).
        """
        cuts = list(accumulate(map(len, thai_words(run))))
        is_cut, start = {0, *cuts}, 0

        def fits(end: int) -> bool:
            if end - start == 1:
                return start in is_cut and end in is_cut
            is_kind_of = self.words[run[start:end]][0] == "symptom" and end - start > 2  # `ปวดหัว` is a `ปวด`
            return (
                end in is_cut
                or is_kind_of
                or any(e - end > 2 or (e - end > 1 and e in is_cut) for e in self._ends(run, end))
            )

        while start < len(run):
            end = next(filter(fits, self._ends(run, start)), None) or cuts[bisect_right(cuts, start)]
            yield run[start:end]
            start = end

    def longest_word(self, text: str, parts: list[Part], first: int) -> tuple[int, Meaning]:
        """The longest run of parts from `first` that spells a known word, and what it means."""
        after_number = first > 0 and parts[first - 1].kind == "number"
        key, last, found = "", first, ""
        for i in range(first, len(parts)):
            part = parts[i].text.lower()
            if part == "-" and key[-1:].isalnum() and key.isascii():
                continue
            # In `q.8h. s.c.` the hour does not begin `h.s.`, nor in `3 วัน จันทร์` the days a weekday.
            if after_number and key in ("h", "วัน") and parts[i].start > parts[i - 1].end + (key == "h"):
                break
            key += part
            if key not in self.beginnings:
                break
            if key in self.words and (i == first or key in self.spaced or _is_one_word(text, parts[first : i + 1])):
                last, found = i, key
        if found in self.after_number and first and (after_number or self._is_number(parts[first - 1])):
            return last, self.after_number[found]
        return last, self.words.get(found, UNKNOWN)

    def _is_number(self, part: Part) -> bool:
        return self.words.get(part.text, UNKNOWN)[0] in NUMERIC


@lru_cache(maxsize=5_000)
def _divided(vocabulary: Vocabulary, run: str) -> tuple[str, ...]:
    return tuple(vocabulary.divide(run))


class Lexer:
    """A word list marked `orders_only` counts only in an order, where its words come before the others'."""

    def __init__(self, languages: Mapping[str, Words]) -> None:
        self._languages = sorted(languages.values(), key=lambda words: bool(words.get(ORDERS_ONLY)))
        self._in_prose = Vocabulary([words for words in self._languages if not words.get(ORDERS_ONLY)])

    @cached_property
    def _in_orders(self) -> Vocabulary:
        return Vocabulary(self._languages)

    def _parts(self, text: str, start: int, end: int) -> Iterator[Part]:
        for match in PART.finditer(text, start, end):
            if match.lastgroup != "thai":
                yield Part(match.lastgroup or "", match[0], *match.span())
                continue
            at = match.start()
            for word in _divided(self._in_orders, match[0]):
                yield Part("word", word, at, at := at + len(word))

    def __call__(self, text: str, start: int, end: int, *, order: bool = False) -> list[Atom]:
        vocabulary = self._in_orders if order else self._in_prose
        parts = list(self._parts(text, start, end))
        atoms: list[Atom] = []
        i = 0
        while i < len(parts):
            part = parts[i]
            if part.kind == "word":
                i, (kind, value) = vocabulary.longest_word(text, parts, i)
                atoms.append(Atom(kind, value, part.start, parts[i].end))
            elif atoms and atoms[-1].end == part.start and _takes_digits(atoms[-1], text, order=order):
                atoms[-1] = Atom("word", None, atoms[-1].start, part.end)
            else:
                atoms.append(_numeral(part))
            i += 1
        return list(_fold_numbers(atoms, text, order=order))


def _takes_digits(atom: Atom, text: str, *, order: bool) -> bool:
    """Whether the digits that touch a word belong to it (`L5`, `V1`). Orders are often typed with no spaces."""
    if order:
        return atom.kind == "word" and atom.end - atom.start == 1 and text[atom.start].isascii()
    return atom.kind in ("word", "unit")


@cache
def builtin_lexer() -> Lexer:
    return Lexer(builtin_words())
