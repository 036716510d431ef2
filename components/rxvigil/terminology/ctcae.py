"""Findings to CTCAE v5 terms.

A phrase is reduced to a set of plain words, so that `platelets have dropped` and `low plt count` meet the same name.
A word that no name accounts for leaves the phrase without a term, unless the name is open to qualifiers.
"""

import csv
import re
import tomllib
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import Any

from rxvigil.terminology.names import DATA, name_key

Bag = frozenset[str]

OPEN = "*"  # ends a name that keeps its term whatever qualifies it: `watery diarrhea`
LITERAL = "!"  # ends a name that counts only as it is written: `the runs`
CAUSE = re.compile(r"(?:\d )?\S+ (?:induced|related|associated|mediated) (?=\S)")
NUMBER = re.compile(r"(?<![\w./])\d+(?:,\d{3})*(?:\.\d+)?")
THOUSANDS = re.compile(r"(?<=\d)[kK]\b")
MOST_REMEMBERED = 20_000
MOST_WORDS = 8
LONGEST_OPEN_NAME = 4
LONGEST_SAME = 4


def builtin_ctcae() -> dict[str, Any]:
    """The terms, each with the grades that CTCAE defines for it and its other names, and the word lists."""
    lines = (DATA / "ctcae.tsv").read_text("utf-8").splitlines()
    terms = {
        row["term"]: {
            "grades": list(map(int, row["grades"])),
            "names": row["names"].split("; ") if row["names"] else [],
        }
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    }
    return {"terms": terms, **tomllib.loads((DATA / "ctcae_words.toml").read_text("utf-8"))}


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" and word[-2:] != "is" else word


class Ctcae:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        self._rules = rules
        self._ignored, self._voiding, self._units = (set(rules[key].split()) for key in ("ignored", "voiding", "units"))
        self._same = {
            name_key(phrase): plain.split() for plain, phrases in rules["same"].items() for phrase in phrases.split("|")
        }
        self._phrase_starts = {key.split()[0] for key in self._same if " " in key}
        self._other_senses = {key: re.compile(pattern) for key, pattern in rules["other_senses"].items()}
        self._seen: dict[tuple[str, bool], str | None] = {}
        self._exact: dict[str, str] = {}
        self._open: dict[Bag, str] = {}
        meanings: dict[Bag, set[str]] = {}
        for term, entry in rules["terms"].items():
            for name in (term, *entry["names"]):
                key = name_key(name.rstrip(OPEN + LITERAL))
                self._exact[key] = term
                if name.endswith(LITERAL):
                    continue
                meanings.setdefault(bag := self._bag(key), set()).add(term)
                if name.endswith(OPEN):
                    self._open[bag] = term
        self._bags = {
            bag: terms.pop() for bag, terms in meanings.items() if len(terms) == 1 and bag - set(rules["directions"])
        }

    def _bag(self, key: str) -> Bag:
        words, at = key.split(), 0
        plain: list[str] = []
        while at < len(words):
            longest = LONGEST_SAME if words[at] in self._phrase_starts else 1
            size = next((n for n in range(longest, 1, -1) if " ".join(words[at : at + n]) in self._same), 1)
            phrase = " ".join(words[at : at + size])
            if phrase in self._same or phrase not in self._ignored or self._qualifies(phrase, words):
                plain += self._same.get(phrase) or self._same.get(_singular(phrase)) or [_singular(phrase)]
            at += size
        return frozenset(plain)

    def _qualifies(self, word: str, words: list[str]) -> bool:
        """Whether a word that is usually ignored tells two terms apart here: `acute` and `chronic` renal failure."""
        return any(other in words for other in self._rules["telling"].get(word, ()))

    def _with_direction(self, bag: Bag, text: str) -> Bag:
        """The words without a result's number, which gives the direction where no word does."""
        numbers = NUMBER.findall(text)
        if not numbers:
            return bag
        bag = frozenset(word for word in bag if not word.isdigit()) - self._units
        value = float(numbers[-1].replace(",", ""))
        ranges = self._rules["ranges"].get(" ".join(sorted(bag)), ())
        return bag | {direction for direction, least, most in ranges if least <= value <= most}

    def _widened(self, bag: Bag) -> Iterator[Bag]:
        """The words as they are, then with each site replaced by what it is part of."""
        part_of = self._rules["part_of"]
        for words in product(*([word, *part_of.get(word, ())] for word in sorted(bag))):
            yield frozenset(words)

    def _open_term(self, bag: Bag) -> str | None:
        """The term of the open names within the words, if they agree. A longer name hides those inside it."""
        found = {
            part: self._open[part]
            for wider in self._widened(bag)
            for size in range(1, LONGEST_OPEN_NAME + 1)
            for part in map(frozenset, combinations(wider, size))
            if part in self._open
        }
        terms = {term for part, term in found.items() if not any(part < other for other in found)}
        return terms.pop() if len(terms) == 1 and not (bag & self._voiding) - frozenset().union(*found) else None

    def term(self, text: str, *, qualified: bool = True) -> str | None:
        """The term that a phrase names. Without `qualified`, every word must be accounted for."""
        if (text, qualified) not in self._seen:
            if len(self._seen) >= MOST_REMEMBERED:
                self._seen.clear()
            self._seen[text, qualified] = self._resolve(text, qualified)
        return self._seen[text, qualified]

    def _resolve(self, text: str, qualified: bool) -> str | None:
        text = THOUSANDS.sub("000", text)
        key = name_key(text)
        for spelling in (key, plain := CAUSE.sub("", key)):
            if spelling in self._exact:
                return self._exact[spelling]
        bag = self._bag(plain)
        if bag in self._bags:
            return self._bags[bag]
        bag = self._with_direction(bag, text)
        if len(bag) > MOST_WORDS or sum(word in self._rules["part_of"] for word in bag) > LONGEST_OPEN_NAME:
            return None
        whole = next((self._bags[wider] for wider in self._widened(bag) if wider in self._bags), None)
        return whole or (self._open_term(bag) if qualified else None)

    def graded_term(self, text: str) -> str | None:
        """The term of a bare analyte that has a grade, where CTCAE grades it one way only: `G3 ALT`."""
        bag = self._bag(name_key(text))
        terms = {self._bags.get(bag | {direction}) for direction in (*self._rules["directions"], "prolonged")} - {None}
        return terms.pop() if len(terms) == 1 and bag.isdisjoint(self._rules["part_of"]) else None

    def is_analyte(self, text: str) -> bool:
        """Whether a phrase is only the name of a test that has one term."""
        return " ".join(sorted(self._bag(name_key(text)))) in self._rules["ranges"] and bool(self.graded_term(text))

    def means_other(self, abbreviation: str, sentence: str) -> bool:
        """Whether an abbreviation has another sense in its lower-cased sentence, where `@` stands for it."""
        other = self._other_senses.get(abbreviation)
        return bool(other and other.search(sentence))

    def has_grade(self, term: str | None, grade: int) -> bool:
        """False only where CTCAE defines no such grade, as for grade 3 alopecia."""
        return term is None or grade in self._rules["terms"][term]["grades"]
