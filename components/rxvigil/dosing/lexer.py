"""Text to atoms: numbers, and words classed by a language's word list."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

Words = Mapping[str, str | Mapping[str, str]]

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
PART = re.compile(
    rf"""(?P<clock>(?:[01]?\d|2[0-3]):[0-5]\d(?!\d|,\d{{3}}))
    | (?P<ratio>1\ ?:\ ?\d{{1,3}},?000 | \d{{1,3}}:\d+)
    | (?P<malformed>\d+(?:\.\d+){{2,}} | \d{{10,}} | \d+[eE][-+]?\d+)
    | (?P<slashed>(?:{NUMBER})(?:\ ?/\ ?(?:{NUMBER}))+)
    | (?P<decimal_comma>(?<![\d,])\d+,\d\d?(?=\ ?(?i:m[cg]|ml|g\b|%|tab)))
    | (?P<number>\d{{1,3}}(?:\ 000)+(?!\d) | {NUMBER})
    | (?P<word>[^\W\d_]+ | [^\s.])""",
    re.VERBOSE,
)
IGNORED_IN_WORDS = re.compile(r"(?<=\w)[\s.-]+|\s+")
UNKNOWN: tuple[str, Any] = ("word", None)
FRACTIONS = {(1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (1, 8)}


class Atom(NamedTuple):
    kind: str
    value: Any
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


def _numeral(part: re.Match[str]) -> Atom:
    kind, text = part.lastgroup or "", part[0]
    if kind == "number":
        return Atom(kind, _number(text), *part.span())
    if kind == "decimal_comma":
        return Atom("number", _number(text.replace(",", ".")), *part.span())
    if kind == "slashed":
        values = tuple(_number(digits) for digits in text.split("/"))
        if values in FRACTIONS:
            return Atom("fraction", _plain(values[0] / values[1]), *part.span())
        return Atom("slashed" if all(values) else "malformed", list(values), *part.span())
    return Atom(kind, text, *part.span())


def _fold_numbers(atoms: list[Atom], text: str) -> Iterator[Atom]:
    """Make one number of `twenty five`, `2 million`, `1 1/2`, `one and a half` and `4 (four)`."""
    i = 0
    while i < len(atoms):
        kind, value, start, end = atoms[i]
        i += 1
        while kind == "number" and i < len(atoms):
            joined = atoms[i].kind in ("dash", "and", "open") and i + 1 < len(atoms)
            following, after = atoms[i + joined], atoms[i + joined + 1 : i + joined + 2]
            spelt = [text[place].isalpha() for place in (start, following.start)]
            if following.kind == "scale" and not joined:
                value *= following.value
            elif following.kind == "fraction" and (joined or spelt[0] == spelt[1]):
                if value >= 5 and not (after and after[0].kind == "unit"):
                    break  # `Coumadin 5 1/2 tab` is half of a 5 mg tablet
                value += following.value
            elif following.kind != "number":
                break
            elif all(spelt) and value >= 20 and following.value < (100 if value % 100 == 0 else 10 * (value % 10 == 0)):
                value += following.value
            elif following.value == value and spelt == [False, True]:
                i += bool(after and after[0].kind == "close")
            else:
                break
            i, end = i + joined + 1, following.end
        if kind in ("number", "fraction"):
            yield Atom("number", _plain(value), start, end)
        else:
            yield Atom("word" if kind == "scale" else kind, value, start, end)


def _is_one_word(parts: list[re.Match[str]]) -> bool:
    """`p.o.`, `p. o.` and `bed time` are one word each; the start of `IV p.r.n.` is not `IVP`."""
    spaced = [any(map(str.isspace, a.string[a.end() : b.start()])) for a, b in pairwise(parts)]
    lengths = [len(part[0]) for part in parts]
    return not any(spaced) or min(lengths) > 2 or (all(spaced) and max(lengths) == 1)


class Lexer:
    def __init__(self, languages: Mapping[str, Words]) -> None:
        self._words: dict[str, tuple[str, Any]] = {}
        self._spaced: set[str] = set()
        for words in languages.values():
            for kind, entry in words.items():
                for value, spellings in entry.items() if isinstance(entry, Mapping) else [("", entry)]:
                    numeric = kind in ("number", "fraction", "scale", "multiple")
                    for spelling in re.split(r",\s", spellings):
                        key = IGNORED_IN_WORDS.sub("", spelling.lower())
                        if " " in spelling:
                            self._spaced.add(key)
                        self._words[key] = kind, _number(value) if numeric else value
        self._beginnings = {key[:end] for key in self._words for end in range(1, len(key) + 1)}

    def _longest_word(self, parts: list[re.Match[str]], first: int) -> tuple[int, tuple[str, Any]]:
        """The longest run of parts from `first` that spells a known word, and what it means."""
        after_number = first > 0 and parts[first - 1].lastgroup == "number"
        key, best = "", (first, UNKNOWN)
        for i in range(first, len(parts)):
            part = parts[i][0].lower()
            if part == "-" and key[-1:].isalnum():
                continue
            # In `q.8h. s.c.` the hour does not begin `h.s.`
            if after_number and key == "h" and parts[i].start() > parts[i - 1].end() + 1:
                break
            key += part
            if key not in self._beginnings:
                break
            if key in self._words and (key in self._spaced or _is_one_word(parts[first : i + 1])):
                best = i, self._words[key]
        return best

    def __call__(self, text: str, start: int, end: int) -> list[Atom]:
        parts = list(PART.finditer(text, start, end))
        atoms = []
        i = 0
        while i < len(parts):
            part = parts[i]
            if part.lastgroup == "word":
                i, (kind, value) = self._longest_word(parts, i)
                atoms.append(Atom(kind, value, part.start(), parts[i].end()))
            elif atoms and atoms[-1].end == part.start() and atoms[-1].kind in ("word", "unit"):
                atoms[-1] = Atom("word", None, atoms[-1].start, part.end())  # L5, V1
            else:
                atoms.append(_numeral(part))
            i += 1
        return list(_fold_numbers(atoms, text))
