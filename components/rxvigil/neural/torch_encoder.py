"""`rxvigil.TorchEncoder.v1`: a spacy-transformers model as the network's encoder, for training."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from spacy_transformers.data_classes import WordpieceBatch
from spacy_transformers.layers import TransformerModel
from thinc.api import Model

from rxvigil.neural.pieces import WordPieces

GROUP_PIECES = 700


def build_torch_encoder(
    name: str, transformer_config: dict[str, Any] | None = None, freeze_embeddings: bool = True
) -> Model:
    """Frozen word embeddings keep words that the corpus lacks comparable with those that it has."""
    transformer = TransformerModel(name, lambda docs: [], {}, dict(transformer_config or {}))
    attrs = {"freeze_embeddings": freeze_embeddings, "load_pieces": _load_pieces}
    return Model("torch_encoder", _forward, init=_init, layers=[transformer], dims={"nO": None}, attrs=attrs)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    transformer: TransformerModel = model.layers[0]
    if transformer.transformer is None:  # not yet loaded from a checkpoint
        transformer.initialize()
    model.set_dim("nO", transformer.transformer.config.hidden_size)
    transformer.transformer.get_input_embeddings().requires_grad_(not model.attrs["freeze_embeddings"])


def _load_pieces(model: Model) -> WordPieces:
    transformer: TransformerModel = model.layers[0]
    return WordPieces(transformer.tokenizer.backend_tokenizer.to_str())


def _groups(windows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Indexes of windows of like length, so that little work goes into padding."""
    group: list[int] = []
    for i in sorted(range(len(windows)), key=lambda i: len(windows[i])):
        if group and (len(group) + 1) * len(windows[i]) > GROUP_PIECES:
            yield group
            group = []
        group.append(i)
    yield group


def _forward(model: Model, windows: Sequence[Sequence[int]], is_train: bool) -> tuple[np.ndarray, Callable]:
    wrapper = model.layers[0].layers[0]
    bounds = np.cumsum([0, *map(len, windows)])
    vectors = np.empty((bounds[-1], model.get_dim("nO")), dtype="float32")
    passes = []
    for group in _groups(windows):
        lengths = [len(windows[i]) for i in group]
        mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
        ids = np.zeros(mask.shape, dtype="int64")
        ids[mask] = np.concatenate([windows[i] for i in group])
        rows = np.concatenate([np.arange(bounds[i], bounds[i + 1]) for i in group])
        output, backprop = wrapper(WordpieceBatch([], ids, mask.astype("float32"), lengths, None), is_train)
        states = output.last_hidden_state
        kept = torch.from_numpy(mask).to(states.device)
        vectors[rows] = states.detach()[kept].cpu().numpy()
        passes.append((rows, kept, states, backprop))

    def backprop_all(d_vectors: np.ndarray) -> list:
        for rows, kept, states, backprop in passes:
            d_states = torch.zeros_like(states)
            d_states[kept] = torch.from_numpy(d_vectors[rows]).to(states.device)
            backprop({"last_hidden_state": d_states})
        return []

    return vectors, backprop_all
