"""Which sentences each method learns from and is tested on."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from rxvigil.errors import RxvigilError
from rxvigil.pipes.classifier.ngrams import WORD
from rxvigil.studies.config import Study
from rxvigil.studies.folds import Fold, grouped_folds
from rxvigil.studies.toxicity.sentences import Sentence


def _strata(sentences: Sequence[Sentence]) -> list[str]:
    """Each sentence's rarest label."""
    counts = Counter(label for sentence in sentences for label in sentence.labels)
    return [min(sentence.labels, key=counts.__getitem__, default="") for sentence in sentences]


def make_folds(sentences: Sequence[Sentence], study: Study) -> list[Fold]:
    """Notes are copied forward and share templates, so a test sentence's copies are kept out of training too."""
    wordings = [" ".join(WORD.findall(sentence.text.casefold())) for sentence in sentences]
    folds = []
    for number, fold in enumerate(grouped_folds([each.group for each in sentences], study, _strata(sentences))):
        tested = {wordings[i] for i in fold.test}
        fit, validation = ([i for i in part if wordings[i] not in tested] for part in (fold.fit, fold.validation))
        if not fit:
            raise RxvigilError(f"Fold {number} has nothing to learn from: its test sentences repeat all the others.")
        folds.append(Fold(fit, validation, fold.test))
    return folds


def sample_folds(sentences: Sequence[Sentence], folds: Sequence[Fold], size: int, seed: int) -> list[Fold]:
    """The folds over about `size` sentences: as many from each, taking each category and the unlabelled in turn."""
    parts = [fold.test for fold in folds] if len(folds) > 1 else [folds[0].test, folds[0].train]
    strata, shuffler, chosen = _strata(sentences), random.Random(seed), set()
    for part in parts:
        by_label = defaultdict(list)
        for i in shuffler.sample(part, len(part)):
            by_label[strata[i]].append(i)
        turns = [i for i in chain.from_iterable(zip_longest(*by_label.values())) if i is not None]
        chosen.update(turns[: max(size // len(parts), 1)])
    return [Fold(*([i for i in part if i in chosen] for part in fold)) for fold in folds]
