"""Score each category for each sentence, and so for the note."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from rxvigil.errors import RxvigilError
from rxvigil.pipes.categories.definition import Category, Definition, builtin_definitions, read_definitions
from rxvigil.pipes.categories.standing import entity_flags, worded_flags
from rxvigil.pipes.context.borrowed import BorrowedContext
from rxvigil.pipes.doctext import sentence_bounds, words
from rxvigil.pipes.rule_pipe import RulePipe
from rxvigil.pipes.wordings import Note, Place
from rxvigil.record import DRUG, FINDING, NOT_THE_PATIENTS, CategoryEvidence
from rxvigil.terminology.names import word_key

PRESENT = 0.5


class Hit(NamedTuple):
    category: str
    place: Place
    cue: Place


class Entities:
    def __init__(self, doc: Doc) -> None:
        self.spans = [span for span in doc.ents if span.label_ in (DRUG, FINDING)]
        self._starts, self._ends = [span.start_char for span in self.spans], [span.end_char for span in self.spans]

    def touching(self, start: int, end: int) -> list[Span]:
        return self.spans[bisect_right(self._ends, start) : bisect_left(self._starts, end)]


class Categoriser(RulePipe):
    def __init__(self, nlp: Language, *, files: Sequence[str], threshold: float) -> None:
        if not 0 < threshold <= 1:
            raise RxvigilError("The threshold of rxvigil_categories must be above 0 and at most 1.")
        self._context, self._files, self.threshold = BorrowedContext(nlp), files, threshold
        self._definitions: list[Definition] | None = None

    def get_rules(self) -> list[Definition]:
        # The files are read at first use: a saved pipeline brings their content, and may load where they are not.
        if self._definitions is None:
            added = [definition for file in self._files for definition in read_definitions(Path(file))]
            self.set_rules([*builtin_definitions(), *added])
        return self._definitions or []

    def set_rules(self, rules: list[Definition]) -> None:
        self._definitions = list({definition["name"]: definition for definition in rules}.values())
        self._categories = [Category(definition) for definition in self._definitions]

    def add_categories(self, path: str | Path) -> None:
        """Add the category of a file, or those of a folder. One with a name already in use replaces the other."""
        self.set_rules([*self.get_rules(), *read_definitions(Path(path))])

    def _hits(self, doc: Doc, note: Note, entities: Entities) -> Iterator[Hit]:
        keys, stops = list(map(word_key, words(doc))), set(sentence_bounds(doc))
        for category in self._categories:
            for place, cue in category.keywords(doc, note, keys, stops):
                yield Hit(category.name, place, cue)
        by_term = any(category.terms for category in self._categories)
        for span in entities.spans:
            is_drug = span.label_ == DRUG
            if names := span._.ingredients if is_drug else by_term and [span._.term]:
                for category in self._categories:
                    if not (category.ingredients if is_drug else category.terms).isdisjoint(names):
                        yield Hit(category.name, *[(span.start_char, span.end_char)] * 2)

    def _place_flags(self, doc: Doc, note: Note, places: set[Place], entities: Entities) -> dict[Place, set[str]]:
        """The flags of each place: those of the entity there, or else what the context rules say of it."""
        flags, unread = {}, []
        for place in sorted(places):
            span = next(iter(entities.touching(*place)), None)
            if (worded := worded_flags(note.marked(*place), span)) is not None:
                flags[place] = worded
            elif span and (span._.status or self._context.is_shared):
                flags[place] = entity_flags(span)
            else:
                unread.append(place)
        if unread:
            flags |= zip(unread, map(set, self._context(doc, unread)), strict=True)
        return flags

    def _rescaled(self, probability: float) -> float:
        """Moves the threshold to 0.5, which is where the record's readers look for it."""
        if probability < self.threshold:
            return min(round(PRESENT * probability / self.threshold, 3), 0.499)
        return round(1 - PRESENT * (1 - probability) / (1 - self.threshold), 3) if probability < 1 else 1.0

    def __call__(self, doc: Doc) -> Doc:
        scores = {definition["name"]: 0.0 for definition in self.get_rules()}
        note, entities = Note(doc), Entities(doc)
        hits = list(self._hits(doc, note, entities))
        flags = self._place_flags(doc, note, {hit.place for hit in hits}, entities)
        evidence: dict[tuple[Place, str], CategoryEvidence] = {}
        ruled_out = set()

        def add(sentence: Place, category: str, cue: Place | None, score: float, historical: bool) -> None:
            scores[category] = max(scores[category], score)
            if score >= PRESENT:
                evidence[sentence, category] = CategoryEvidence(
                    category=category, sentence=[*sentence], cue=cue and [*cue], score=score, historical=historical
                )

        # Of a sentence's cues, the first that is not history is its evidence.
        for category, place, cue in sorted(hits, key=lambda hit: ("historical" in flags[hit.place], hit.place)):
            key = note.sentence(place[0]), category
            if flags[place] & NOT_THE_PATIENTS:
                ruled_out.add(key)
            elif key not in evidence:
                add(*key, cue, 1.0, "historical" in flags[place])
        for start, _, probabilities, cues in doc._.sentence_scores or []:
            sentence = note.sentence(start)
            for category, probability in probabilities.items():
                if category in scores and (key := (sentence, category)) not in evidence and key not in ruled_out:
                    spans = entities.touching(*sentence) if probability >= self.threshold else []
                    historical = bool(spans) and all("historical" in entity_flags(span) for span in spans)
                    add(*key, cues.get(category), self._rescaled(probability), historical)
        doc.cats = {**doc.cats, **scores}
        doc._.category_evidence = [evidence[key] for key in sorted(evidence)]
        return doc
