"""Error analysis: wrongly answered training sentences become worked examples."""

import random
import re
from collections.abc import Sequence
from functools import cache
from itertools import chain, zip_longest

from spacy.language import Language
from spacy.tokens import Span

from rxvigil.pipeline import load
from rxvigil.pipes.llm.prompts import Example, Topic
from rxvigil.record import DRUG

LONGEST_EXAMPLE = 600  # characters; a longer one would crowd the context for every question
SET_ASIDE = {"is_negated": "denied", "is_hypothetical": "only a possibility", "is_family": "someone else's"}
NOT_TAKEN = {"not_taken": "not taken", "planned": "only planned"}


def choose_examples(topic: Topic, errors: Sequence[tuple[str, bool]], count: int, seed: int) -> list[Example]:
    """`errors` has each sentence with its right answer. Misses and false alarms are taken in turn."""
    usable = [error for error in dict.fromkeys(errors) if len(error[0]) <= LONGEST_EXAMPLE]
    random.Random(seed).shuffle(usable)
    sides = ([error for error in usable if error[1] == side] for side in (True, False))
    chosen = [error for error in chain.from_iterable(zip_longest(*sides)) if error][:count]
    return [
        Example(sentence=text, reasoning=reasoning(topic, text, present), present=present) for text, present in chosen
    ]


def reasoning(topic: Topic, text: str, present: bool) -> str:
    """The paper's four steps: read, name the concepts, match them with the terms, decide."""
    concepts = ", ".join(dict.fromkeys(map(_concept, _pipeline()(text).ents)))
    terms = ", ".join(term for term in topic["terms"] if _mentions(text, term))
    decision = {
        (True, True): "That is said of the patient, so it counts.",
        (True, False): "The sentence says the same in other words, so it counts.",
        (False, True): "Here that has another meaning or is not said of the patient, so it does not count.",
        (False, False): "Nothing else says it of the patient, so it does not count.",
    }[present, bool(terms)]
    steps = (
        f"Look for {topic['description']}.",
        f"The medical concepts are: {concepts}." if concepts else "No drug or finding is named outright.",
        f"Of the listed terms, it has: {terms}." if terms else "It has none of the listed terms.",
        decision,
    )
    return " ".join(f"Step {number}: {step}" for number, step in enumerate(steps, 1))


@cache
def _pipeline() -> Language:
    return load()


def _concept(span: Span) -> str:
    if span.label_ == DRUG:
        remark = NOT_TAKEN.get(span._.status)
    else:
        remark = next((words for flag, words in SET_ASIDE.items() if span._.get(flag)), None)
    return f"{span.text} ({remark})" if remark else span.text


def _mentions(text: str, term: str) -> bool:
    """A short abbreviation counts only in capitals."""
    flags = 0 if term.isupper() and len(term) <= 3 else re.IGNORECASE
    return bool(re.search(rf"(?<!\w){re.escape(term)}s?(?!\w)", text, flags))
