"""`rxvigil.Passages.v1`: the corpus reader that `spacy train` takes its examples from."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean

from spacy.language import Language
from spacy.tokens import DocBin, Span
from spacy.training import Example
from spacy.util import logger
from spacy.vocab import Vocab

from rxvigil.annotations.augment import augment as augment_passages
from rxvigil.annotations.passages import Passage, to_passages
from rxvigil.annotations.scheme import RENAME
from rxvigil.errors import RxvigilError
from rxvigil.record import DRUG, FINDING
from rxvigil.terminology.drugs import builtin_drugs
from rxvigil.terminology.names import builtin_findings


def read_passages(path: Path) -> list[Passage]:
    passages: list[Passage] = []
    dropped: Counter[str] = Counter()
    for doc in DocBin(store_user_data=True).from_disk(path).get_docs(Vocab()):
        standoff = doc._.standoff
        if standoff is None:
            raise RxvigilError(f"{path}: these Docs hold no standoff annotations. Make them with `rxvigil convert`.")
        passages += to_passages(doc.text, standoff, dropped)
    if dropped:
        logger.warning("%s: not used: %s", path, ", ".join(f"{n} {kind}" for kind, n in dropped.items()))
    if not any(passage.mentions for passage in passages):
        raise RxvigilError(f"{path}: no span is labelled Drug or Finding, so there is nothing to learn. {RENAME}")
    return passages


def to_example(nlp: Language, passage: Passage) -> Example:
    """The reference Doc holds the annotations where the pipeline puts its predictions."""
    reference = nlp.make_doc(passage.text)
    spans: dict[int, Span] = {}
    position = 0
    for i, mention in enumerate(passage.mentions):
        span = reference.char_span(mention.start, mention.end, mention.label, alignment_mode="expand")
        if span and span.start >= position:  # two mentions inside one token are learnt as the first
            span._.status, span._.action = mention.status, mention.action
            for flag in mention.flags:
                span._.set(f"is_{flag}", True)
            spans[i], position = span, span.end
    reference.set_ents(list(spans.values()), default="outside" if passage.rejected is None else "missing")
    reference._.links = [
        [spans[drug].start, spans[finding].start, truth]
        for truth, links in ((1, passage.links), (0, passage.rejected or ()))
        for drug, finding in links
        if drug in spans and finding in spans
    ]
    reference._.sentence_scores = [[s.start, s.end, dict.fromkeys(s.categories, 1), {}] for s in passage.sentences]
    return Example(nlp.make_doc(passage.text), reference)


def create_passage_reader(
    path: Path | None, augment: bool = False, seed: int = 0, replay: Path | None = None
) -> Callable[[Language], Iterator[Example]]:
    """Each epoch adds as much text from `replay` as `path` has, so that tuning does not undo what was learnt."""
    random = Random(seed)
    read_once = cache(read_passages)

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise RxvigilError("No corpus was given. Set --paths.train and --paths.dev.")
        passages = read_once(Path(path))
        if replay:
            earlier, size = read_once(Path(replay)), sum(len(passage.text) for passage in passages)
            count = math.ceil(size / fmean(len(passage.text) for passage in earlier))
            passages = [*passages, *random.choices(earlier, k=count)]
        listed = {
            DRUG: [term.name for term in builtin_drugs() if not term.caution],
            FINDING: builtin_findings(),
        }
        for passage in augment_passages(passages, listed, random) if augment else passages:
            yield to_example(nlp, passage)

    return read
