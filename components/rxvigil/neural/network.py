"""`rxvigil.Network.v1`: one encoder and the heads that share its output.

The encoder turns windows of piece ids into one matrix, a row for each piece. Each head takes that matrix
and ranges of its rows, so the heads are the same whether torch or ONNX Runtime filled it.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from thinc.api import Dropout, Linear, Model, Ops, Relu, chain, reduce_max, use_ops, with_array, zero_init
from thinc.types import Ragged

from rxvigil.record import ACTIONS, DRUG, FINDING, FLAGS, STATUSES

TAGS = ("O", f"B-{DRUG}", f"I-{DRUG}", f"B-{FINDING}", f"I-{FINDING}")
ACTION_CHOICES = (None, *ACTIONS)
# "linked" says that a mention takes part in some adverse event.
SWITCHES = (*FLAGS, "linked")
STATUS_COLUMNS = slice(0, len(STATUSES))
ACTION_COLUMNS = slice(STATUS_COLUMNS.stop, STATUS_COLUMNS.stop + len(ACTION_CHOICES))
SWITCH_COLUMNS = slice(ACTION_COLUMNS.stop, ACTION_COLUMNS.stop + len(SWITCHES))
DISTANCES = np.array([-48, -24, -12, -6, -3, 0, 3, 6, 12, 24, 48])
# Few sentences are labelled, so their head must learn faster than the encoder's learning rate would let it.
SENTENCE_GAIN = 10

Rows = tuple[np.ndarray, np.ndarray]


def build_network(encoder: Model, hidden_width: int = 256, categories: Sequence[str] = ()) -> Model:
    """`categories` are the labels of the sentence head. The heads are small, so they stay on the CPU."""
    with use_ops("numpy"):
        heads: dict[str, Model] = {
            "tags": chain(Model("means", _means), Linear(len(TAGS))),
            "attributes": chain(Model("means", _means), Linear(SWITCH_COLUMNS.stop)),
            "links": chain(Model("pairs", _pairs), Relu(hidden_width), Dropout(0.1), Linear(1)),
        }
        if categories:
            # A sentence scores as its best piece does: a few words decide, however long it is.
            scores = Linear(len(categories), init_W=zero_init, init_b=_unlikely)
            heads["sentences"] = chain(Model("rows", _rows), with_array(scores), reduce_max(), Model("gain", _gain))
    refs: dict[str, Model | None] = {"encoder": encoder, **heads}
    layers, attrs = [encoder, *heads.values()], {"categories": list(categories)}
    return Model("network", _encode, init=_init, layers=layers, refs=refs, attrs=attrs)


def _unlikely(ops: Ops, shape: tuple[int, ...]) -> np.ndarray:
    """A head that is never taught, for want of labelled sentences, finds nothing."""
    return np.full(shape, -3 / SENTENCE_GAIN, dtype="float32")


def _gain(model: Model, logits: np.ndarray, is_train: bool) -> tuple[np.ndarray, Callable]:
    return logits * SENTENCE_GAIN, lambda d_logits: d_logits * SENTENCE_GAIN


def _encode(model: Model, windows: Any, is_train: bool) -> tuple[Any, Callable]:
    return model.get_ref("encoder")(windows, is_train)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    encoder = model.get_ref("encoder").initialize()
    vectors = np.zeros((2, encoder.get_dim("nO")), dtype="float32")
    for name in model.ref_names:
        if name != "encoder":
            model.get_ref(name).initialize(X=(vectors, np.array([[0, 1, 1, 2] if name == "links" else [0, 1]])))


def _rows(model: Model, inputs: Rows, is_train: bool) -> tuple[Ragged, Callable]:
    """The rows of each `[start, end)` range."""
    vectors, ranges = inputs
    lengths = (ranges[:, 1] - ranges[:, 0]).astype("int32")
    rows = np.repeat(ranges[:, 0] - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())

    def backprop(d_rows: Ragged) -> np.ndarray:
        d_vectors = np.zeros_like(vectors)
        model.ops.scatter_add(d_vectors, rows.astype("int32"), d_rows.data)  # type: ignore[arg-type]
        return d_vectors

    return Ragged(vectors[rows].astype("float32", copy=False), lengths), backprop


def _means(model: Model, inputs: Rows, is_train: bool) -> tuple[np.ndarray, Callable]:
    """The mean of each `[start, end)` range of rows; zeros for an empty range."""
    rows, backprop_rows = _rows(model, inputs, is_train)
    lengths = np.asarray(rows.lengths)
    weights = 1 / np.maximum(lengths, 1).astype("float32")[:, None]
    means = model.ops.reduce_sum(rows.data, rows.lengths) * weights  # type: ignore[arg-type]

    def backprop(d_means: np.ndarray) -> np.ndarray:
        return backprop_rows(Ragged(np.repeat(d_means * weights, lengths, axis=0), rows.lengths))  # type: ignore[arg-type]

    return means, backprop


def _pairs(model: Model, inputs: Rows, is_train: bool) -> tuple[np.ndarray, Callable]:
    """For each drug range and finding range: both means, their product, the text between, and their distance."""
    vectors, pairs = inputs
    drugs, findings = pairs[:, :2], pairs[:, 2:]
    between = np.stack([np.minimum(drugs[:, 1], findings[:, 1]), np.maximum(drugs[:, 0], findings[:, 0])], axis=1)
    means, backprop_means = _means(model, (vectors, np.concatenate([drugs, findings, between])), is_train)
    drug, finding, middle = np.split(means, 3)
    distance = (between[:, 1] - between[:, 0] + 1) * np.sign(findings[:, 0] - drugs[:, 0])
    bucket = np.eye(len(DISTANCES) + 1, dtype="float32")[np.searchsorted(DISTANCES, distance)]

    def backprop(d_features: np.ndarray) -> np.ndarray:
        d_drug, d_finding, d_product, d_middle = np.split(d_features[:, : -bucket.shape[1]], 4, axis=1)
        return backprop_means(np.concatenate([d_drug + d_product * finding, d_finding + d_product * drug, d_middle]))

    return np.hstack([drug, finding, drug * finding, middle, bucket]), backprop


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


def attribute_probabilities(logits: np.ndarray) -> np.ndarray:
    choices = [softmax(logits[:, columns]) for columns in (STATUS_COLUMNS, ACTION_COLUMNS)]
    return np.hstack([*choices, sigmoid(logits[:, SWITCH_COLUMNS])])


ACTIVATIONS = {"tags": softmax, "attributes": attribute_probabilities, "links": sigmoid, "sentences": sigmoid}
