"""The reader's targets, loss and scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from rxvigil.neural import network
from rxvigil.pipes.facts import KINDS, doc_facts
from rxvigil.pipes.reader.queries import mention_rows, pair_rows
from rxvigil.pipes.reader.windows import Window, token_rows
from rxvigil.record import FINDING, FLAGS, STATUSES

TRUE_LINK_WEIGHT = 3.0


class Target(NamedTuple):
    """The right output of a head for some rows, and how much each of its columns counts."""

    rows: Sequence[int]
    truth: np.ndarray
    weight: np.ndarray


def _is_partial(reference: Doc) -> bool:
    """Whether only some of its links were reviewed, and none of its mentions."""
    return not reference.has_annotation("ENT_IOB", require_complete=True)


def _attribute_target(span: Span, linked: bool) -> tuple[np.ndarray, np.ndarray]:
    truth, weight = np.zeros((2, network.SWITCH_COLUMNS.stop), dtype="float32")
    if span.label_ == FINDING:
        truth[network.SWITCH_COLUMNS] = [*(span._.get(f"is_{flag}") for flag in FLAGS), linked]
        weight[network.SWITCH_COLUMNS] = 1
    elif span._.status:  # without a status, the drug's action was not annotated either
        truth[network.STATUS_COLUMNS] = [status == span._.status for status in STATUSES]
        truth[network.ACTION_COLUMNS] = [action == span._.action for action in network.ACTION_CHOICES]
        weight[network.STATUS_COLUMNS] = weight[network.ACTION_COLUMNS] = 1
    truth[-1], weight[-1] = linked, 1
    return truth, weight


def _sentence_targets(reference: Doc, windows: Sequence[Window], categories: Sequence[str]) -> Iterator[Target]:
    """Sentences whose categories were not labelled give no target, and so no loss."""
    for start, end, scores, _ in (reference._.sentence_scores or []) if categories else []:
        span = reference.char_span(start, end, alignment_mode="expand")
        for _, rows in mention_rows(windows, [span] if span else []):
            if rows[1] > rows[0]:
                truth = np.array([scores.get(name, 0) for name in categories], dtype="float32")
                yield Target(rows, truth, np.ones_like(truth))


def targets(reference: Doc, windows: Sequence[Window], categories: Sequence[str]) -> dict[str, list[Target]]:
    """For each head, what it should say of an annotated Doc."""
    mentions = reference.ents
    decided = {(drug, finding): truth for drug, finding, truth in reference._.links or []}
    links = {pair for pair, truth in decided.items() if truth}
    true_link = np.ones(1, dtype="float32"), np.full(1, TRUE_LINK_WEIGHT, dtype="float32")
    false_link = np.zeros(1, dtype="float32"), np.ones(1, dtype="float32")
    if _is_partial(reference):
        # A reviewer saw few of the easy false pairs that the weight of a true one makes up for.
        weight = true_link[1]
        known = ((pair, rows) for pair, rows in pair_rows(windows, mentions) if pair in decided)
        return {"links": [Target(rows, np.full(1, decided[pair], dtype="float32"), weight) for pair, rows in known]}
    linked = {start for link in links for start in link}
    tags = np.zeros(len(reference), dtype=int)
    for span in mentions:
        tags[span.start : span.end] = network.TAGS.index(f"I-{span.label_}")
        tags[span.start] = network.TAGS.index(f"B-{span.label_}")
    one_hot, ones = np.eye(len(network.TAGS), dtype="float32"), np.ones(len(network.TAGS), dtype="float32")
    return {
        "tags": [Target(rows, one_hot[tags[i]], ones) for i, rows in token_rows(windows).items()],
        "attributes": [
            Target(rows, *_attribute_target(span, span.start in linked))
            for span, rows in mention_rows(windows, mentions)
        ],
        "links": [
            Target(rows, *(true_link if pair in links else false_link)) for pair, rows in pair_rows(windows, mentions)
        ],
        "sentences": list(_sentence_targets(reference, windows, categories)),
    }


def score(examples: Iterable[Example]) -> dict[str, float]:
    """End-to-end precision, recall and F1 on exact spans. Links are the events, where a pipe has chosen them."""
    tallies: defaultdict[str, PRFScore] = defaultdict(PRFScore)
    for example in (example for example in examples if not _is_partial(example.reference)):
        found, wanted = doc_facts(example.predicted), doc_facts(example.reference)
        for kind in KINDS:
            own = ({fact for fact in facts if fact.kind == kind} for facts in (found, wanted))
            tallies["link" if kind == "event" else kind].score_set(*own)
    return {
        f"{name}_{kind}": figure
        for name, tally in tallies.items()
        for kind, figure in (("p", tally.precision), ("r", tally.recall), ("f", tally.fscore))
    }
