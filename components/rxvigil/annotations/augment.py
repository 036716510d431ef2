"""Fresh training text each epoch: other names in the same sentences, and passages joined into longer ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from rxvigil.annotations.passages import Mention, Passage
from rxvigil.record import DRUG, FINDING

SWAPPED_PASSAGES = 0.6
SWAPPED_NAMES = {DRUG: 0.5, FINDING: 0.3}
JOINED_CHARACTERS = (150, 620)
SEPARATORS = (" ", " ", "\n")


def swap_names(passage: Passage, names: Mapping[str, Sequence[str]], random: Random) -> Passage:
    """Replace some names, each in all its mentions, so that the model learns from the words around them."""
    swaps: dict[str, str | None] = {}
    text, mentions, position = "", [], 0
    for mention in passage.mentions:
        name = passage.text[mention.start : mention.end]
        if name.lower() not in swaps:
            swap = random.random() < SWAPPED_NAMES[mention.label]
            swaps[name.lower()] = random.choice(names[mention.label]) if swap else None
        name = swaps[name.lower()] or name
        text += passage.text[position : mention.start]
        mentions.append(replace(mention, start=len(text), end=len(text) + len(name)))
        text += name
        position = mention.end
    return replace(passage, text=text + passage.text[position:], mentions=mentions)


def join(first: Passage, separator: str, second: Passage) -> Passage:
    offset, count = len(first.text) + len(separator), len(first.mentions)
    mentions: list[Mention] = [*first.mentions, *(mention.moved(offset) for mention in second.mentions)]
    links = [*first.links, *((drug + count, finding + count) for drug, finding in second.links)]
    sentences = [*first.sentences, *(sentence.moved(offset) for sentence in second.sentences)]
    return Passage(first.text + separator + second.text, mentions, links, sentences)


def augment(passages: Sequence[Passage], listed: Mapping[str, Sequence[str]], random: Random) -> Iterator[Passage]:
    """One shuffled pass, with the few passages that label categories twice. Names come from them and from `listed`."""
    names = {label: list(listed[label]) for label in (DRUG, FINDING)}
    for passage in passages:
        for mention in passage.mentions:
            names[mention.label].append(passage.text[mention.start : mention.end])

    joined, room = None, 0
    epoch = [*passages, *(passage for passage in passages if passage.sentences)]
    for passage in random.sample(epoch, len(epoch)):
        if not passage.sentences and random.random() < SWAPPED_PASSAGES:  # a sentence's categories rest on its names
            passage = swap_names(passage, names, random)
        if passage.rejected is not None:  # joined, its unknown pairs would pass for false ones
            yield passage
            continue
        if joined and len(joined.text) + len(passage.text) <= room:
            separator = random.choice(SEPARATORS) if joined.text.endswith(".") else "\n"
            joined = join(joined, separator, passage)
            continue
        if joined:
            yield joined
        joined, room = passage, random.randint(*JOINED_CHARACTERS)
    if joined:
        yield joined
