"""`rxvigil_reader`: the trained component. It finds drugs and findings, their attributes, and their links."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from rxvigil.dosing.lexer import Lexer
from rxvigil.neural import network
from rxvigil.neural.pieces import WordPieces
from rxvigil.pipes.doctext import sentence_bounds, sentence_characters
from rxvigil.pipes.reader import learning
from rxvigil.pipes.reader.gate import stretches_to_read
from rxvigil.pipes.reader.mentions import choose_mentions
from rxvigil.pipes.reader.queries import mention_rows, pair_rows
from rxvigil.pipes.reader.topics import Topics
from rxvigil.pipes.reader.windows import Range, Window, plan_windows, token_rows
from rxvigil.record import DRUG, STATUSES

WEAKEST_LINK = 0.01
LOSS_SCALE = 1 / 256  # keeps gradients under the optimizer's clipping threshold
QUERIES_AT_ONCE = 256
KNOWS_STATUSES = "knows_statuses"  # false until a drug with a status has been trained on


class Reader(TrainablePipe):
    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, gate: bool, window: int, lexer: Callable[[], Lexer]
    ) -> None:
        self.vocab, self.model, self.name = vocab, model, name
        self.cfg: dict[str, Any] = {}
        self.gate, self.window, self._lexer = gate, window, lexer
        self._pieces: WordPieces | None = None

    def _windows(self, doc: Doc, also: Iterable[int] = (), *, gate: bool) -> list[Window]:
        if self._pieces is None:
            encoder = self.model.get_ref("encoder")
            self._pieces = encoder.attrs["load_pieces"](encoder)
        everything = [(0, len(doc))] if len(doc) else []
        stretches = stretches_to_read(doc, also) if gate else everything
        return plan_windows(doc, stretches, self._pieces, self.window)

    def _ask(self, head: str, vectors: np.ndarray, rows: Sequence[Sequence[int]]) -> np.ndarray:
        """A head's probabilities for each range of rows."""
        batches = (np.array(rows[at : at + QUERIES_AT_ONCE]) for at in range(0, len(rows), QUERIES_AT_ONCE))
        logits = [self.model.get_ref(head).predict((vectors, batch)) for batch in batches]
        return network.ACTIVATIONS[head](np.concatenate(logits)) if logits else np.empty((0, 0))

    def __call__(self, doc: Doc) -> Doc:
        topics = Topics(doc, self.model.attrs["categories"])
        windows = self._windows(doc, topics.sentences, gate=self.gate)
        vectors = self.model.predict([window.ids for window in windows]) if windows else np.empty((0, 0))
        tokens = token_rows(windows)
        tags = dict(zip(tokens, self._ask("tags", vectors, list(tokens.values())).tolist(), strict=True))
        mentions = choose_mentions(doc, tags, self._lexer())
        doc.set_ents(mentions)

        statuses = self.model.get_ref("attributes").attrs.get(KNOWS_STATUSES, True)
        read = mention_rows(windows, mentions)
        for (span, _), row in zip(read, self._ask("attributes", vectors, [r for _, r in read]).tolist(), strict=True):
            tagged = [1 - tags[i][0] for i in range(span.start, span.end) if i in tags]
            _set_attributes(span, row, sum(tagged) / max(len(tagged), 1), statuses=statuses)
        pairs = pair_rows(windows, mentions)
        scores = self._ask("links", vectors, [rows for _, rows in pairs]).tolist()
        doc._.links = [
            [*pair, round(score, 3)] for (pair, _), (score,) in zip(pairs, scores, strict=True) if score >= WEAKEST_LINK
        ]
        if self.model.attrs["categories"]:
            doc._.sentence_scores = list(self._sentence_scores(doc, vectors, tokens, topics))
        return doc

    def _sentence_scores(
        self, doc: Doc, vectors: np.ndarray, tokens: Mapping[int, Range], topics: Topics
    ) -> Iterator[list[Any]]:
        """For each sentence that is asked about: its offsets, and each category's probability and cue."""
        names, bounds, offsets = self.model.attrs["categories"], sentence_bounds(doc), sentence_characters(doc)
        for at, (first, last) in enumerate(pairwise(bounds)):
            if (asked := topics(at)) and (read := [i for i in range(first, last) if i in tokens]):
                # The head gives a range its best piece's score, so a sentence's is that of its best token.
                columns = self._ask("sentences", vectors, [tokens[i] for i in read]).T
                scores, cues = {}, {}
                for name, column in zip(names, columns, strict=True):
                    if name in asked:
                        token = doc[read[column.argmax()]]
                        scores[name], cues[name] = round(float(column.max()), 3), [token.idx, token.idx + len(token)]
                yield [*offsets[at : at + 2], scores, cues]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """One Doc at a time, so that no note's result depends on its neighbours."""
        for doc in stream:
            try:
                yield self(doc)
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """`start_from` is a pipeline, by name or folder, whose reader's weights are trained further."""
        self.model.initialize()
        if not start_from:
            self.model.get_ref("attributes").attrs[KNOWS_STATUSES] = False
        else:
            from rxvigil.neural.export import import_network

            import_network(spacy.load(start_from).get_pipe(self.name).model, self.model)  # type: ignore[attr-defined]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        ids: list[list[int]] = []
        wanted: defaultdict[str, list[tuple[int, learning.Target]]] = defaultdict(list)
        for example in examples:
            windows, offset = self._windows(example.predicted, gate=False), sum(map(len, ids))
            for head, targets in learning.targets(example.reference, windows, self.model.attrs["categories"]).items():
                wanted[head] += [(offset, target) for target in targets]
            ids += [window.ids for window in windows]
            if any(span._.status for span in example.reference.ents):
                self.model.get_ref("attributes").attrs[KNOWS_STATUSES] = True
        if not ids:
            return losses
        vectors, backprop_encoder = self.model.begin_update(ids)
        d_vectors = np.zeros_like(vectors)
        for head, placed in wanted.items():
            if placed:
                rows, truth, weight = map(np.array, zip(*(target for _, target in placed), strict=True))
                rows += np.array([[offset] for offset, _ in placed])
                logits, backprop = self.model.get_ref(head).begin_update((vectors, rows))
                d_logits = (network.ACTIVATIONS[head](logits) - truth) * weight
                d_vectors += backprop(d_logits * LOSS_SCALE)
                losses[self.name] += float(np.square(d_logits).sum())
        backprop_encoder(d_vectors)
        if sgd:
            self.finish_update(sgd)
        return losses

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, float]:
        return learning.score(examples)

    def _parts(self) -> dict[str, Model]:
        return {name: self.model.get_ref(name) for name in self.model.ref_names}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, part in self._parts().items():
            part.to_disk(Path(path, name))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        for name, part in self._parts().items():
            part.from_disk(Path(path, name))
        self._pieces = None
        return self


def _set_attributes(span: Span, probabilities: Sequence[float], tagged: float, *, statuses: bool) -> None:
    scores = dict(zip(network.SWITCHES, probabilities[network.SWITCH_COLUMNS], strict=True))
    if span.label_ == DRUG:
        scores = {"linked": scores["linked"]}
    if span.label_ == DRUG and statuses:
        for name, choices, columns in (
            ("status", STATUSES, network.STATUS_COLUMNS),
            ("action", network.ACTION_CHOICES, network.ACTION_COLUMNS),
        ):
            scores[name] = max(probabilities[columns])
            span._.set(name, choices[probabilities[columns].index(scores[name])])
    span._.scores = {name: round(score, 3) for name, score in {**scores, "mention": tagged}.items()}
