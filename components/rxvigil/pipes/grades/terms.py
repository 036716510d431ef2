"""The CTCAE term of a mention, read with the words around it."""

from collections.abc import Mapping
from typing import Any

from rxvigil.pipes.wordings import Note, Place, Wordings
from rxvigil.terminology.ctcae import Ctcae
from rxvigil.terminology.thai_findings import in_english

LONGEST_MENTION = 120
LONGEST_ABBREVIATION = 3
LOOK_BACK = 32


class TermReader:
    def __init__(self, rules: Mapping[str, Any]) -> None:
        self.ctcae = Ctcae(rules["ctcae"])
        self._words = Wordings(rules, "terms")
        self._letters: Mapping[str, str] = rules["letters"]

    def _widened(self, text: str, place: Place, free: Place) -> str | None:
        start, end = place
        after = self._words["completed_by"].match(text, end, free[1])
        if after and (term := self.ctcae.term(text[start : after.end()], qualified=False)):
            return term
        before = self._words["begun_by"].search(text, max(free[0], start - LOOK_BACK), start)
        if before and (term := self.ctcae.term(text[before.start() : end], qualified=False)):
            return term
        term = self.ctcae.term(in_english(text[start:end]))
        if not term and (rest := self._words["hyphenated"].match(text, end, free[1])):
            return self.ctcae.term(text[start : rest.end()], qualified=False)
        # Pain in a place that CTCAE has no term for is not the general term `pain`.
        return None if term == "pain" and (before or (after and after["site"])) else term

    def __call__(self, note: Note, place: Place, free: Place) -> str | None:
        """A site or a direction beside the mention counts, within the `free` characters."""
        words = note.text[place[0] : place[1]]
        if len(words) > LONGEST_MENTION:
            return None
        if len(words) <= LONGEST_ABBREVIATION:
            sentence = note.marked(*place)
            if words in self._letters:
                return self._letters[words] if self._words["letter_list"].search(sentence) else None
            if self.ctcae.means_other(words, sentence):
                return None
        return self._widened(note.text, place, free)

    def of_graded(self, note: Note, place: Place) -> str | None:
        """A grade shows that a mention with no term of its own is a toxicity, so less is asked of its words."""
        start, end = place
        rest = self._words["rest"].match(note.text, end)
        longer = rest and self.ctcae.term(note.text[start : rest.end()], qualified=False)
        return longer or self.ctcae.graded_term(note.text[start:end])

    def is_scale(self, note: Note, place: Place) -> bool:
        return bool(self._words["scale"].fullmatch(note.text, *place))

    def is_name(self, note: Note, place: Place) -> bool:
        """Whether these words are a finding's name and no more, so that they may be marked as one."""
        words = note.text[place[0] : place[1]]
        if words in self._letters:
            return bool(self(note, place, place))
        if len(words) <= LONGEST_ABBREVIATION and not note.exact[place[0] : place[1]].isupper():
            return False
        if self._words["no_name"].search(words) or self.ctcae.means_other(words, note.marked(*place)):
            return False
        return bool(self.ctcae.term(words, qualified=False) or self.ctcae.is_analyte(words))
