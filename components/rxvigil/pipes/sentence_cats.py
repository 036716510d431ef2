"""For components that score whole sentences: from their scores to `doc.cats` and its evidence."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from spacy.tokens import Doc

from rxvigil.pipes.categories.component import PRESENT, Entities
from rxvigil.pipes.categories.standing import entity_flags
from rxvigil.pipes.doctext import note_text, sentence_characters
from rxvigil.pipes.sentences import with_sentences
from rxvigil.pipes.wordings import Place
from rxvigil.record import CategoryEvidence


def worded_sentences(doc: Doc) -> tuple[list[Place], list[str]]:
    """The place and the text of each sentence that has a letter in it."""
    text = note_text(doc)
    places = [(a, b) for a, b in pairwise(sentence_characters(with_sentences(doc))) if any(map(str.isalpha, text[a:b]))]
    return places, [text[start:end].strip() for start, end in places]


def set_categories(doc: Doc, places: Sequence[Place], scores: Mapping[str, Sequence[float | None]]) -> None:
    """Replaces what the Doc says of these categories. A sentence whose score is None may have the category, so unless
    another sentence has it, the category is left out of `doc.cats`, which is how spaCy says unknown."""
    cats, entities = dict(doc.cats), Entities(doc)
    evidence = [each for each in doc._.category_evidence or [] if each["category"] not in scores]
    for name, values in scores.items():
        known = [(place, _rounded(value)) for place, value in zip(places, values, strict=True) if value is not None]
        cats[name] = max((score for _, score in known), default=0.0)
        if cats[name] < PRESENT and len(known) < len(places):
            del cats[name]
        for place, score in known:
            if score >= PRESENT:
                spans = entities.touching(*place)
                historical = bool(spans) and all("historical" in entity_flags(span) for span in spans)
                evidence.append(
                    CategoryEvidence(category=name, sentence=[*place], cue=None, score=score, historical=historical)
                )
    doc.cats = cats
    doc._.category_evidence = sorted(evidence, key=lambda each: (each["sentence"], each["category"]))


def _rounded(score: float) -> float:
    """Never up to the threshold."""
    return round(float(score) if score >= PRESENT else min(float(score), PRESENT - 0.001), 3)
