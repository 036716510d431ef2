"""`rxvigil.WholeTextEncoder.v1`: spacy-transformers' token vectors, for texts of any length."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from spacy import registry
from spacy.tokens import Doc, Span
from spacy_transformers.layers import TransformerModel, split_trf_batch, trfs2arrays
from thinc.api import Model, chain, noop, reduce_mean

from rxvigil.errors import RxvigilError

ARCHITECTURE = "rxvigil.WholeTextEncoder.v1"
# Thinc calls torch by an older name, which a user can do nothing about.
warnings.filterwarnings("ignore", "`torch.cuda.amp", FutureWarning, "thinc")


@registry.architectures(ARCHITECTURE)
def build_encoder(
    name: str,
    max_pieces: int | None,
    global_attention: bool,
    transformer_config: dict[str, Any],
    by_token: bool = False,
) -> Model:
    """The stock span getters count tokens, and word pieces past the encoder's limit are then dropped unseen."""
    transformer = TransformerModel(name, list, {}, dict(transformer_config))
    transformer.attrs["get_spans"] = partial(_spans, transformer, max_pieces)
    transformer.attrs["fits"] = partial(_fits, transformer, max_pieces)  # asked by the pipes that split notes
    if global_attention:
        attrs = transformer.layers[0].attrs
        attrs["convert_inputs"] = partial(_with_global_attention, transformer, attrs["convert_inputs"])
    spacing: Model = Model("spaced_tokens", _spaced_tokens) if by_token else noop()
    return chain(spacing, transformer, split_trf_batch(), trfs2arrays(reduce_mean(), 1.0))


def _spaced_tokens(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Doc], Callable]:
    """A space after every token. Otherwise one piece, and so one vector, may cover all of `(5)` or of a Thai phrase."""
    return [Doc(doc.vocab, words=[token.text for token in doc]) for doc in docs], lambda _: []


def piece_limit(tokenizer: Any, config: Any, max_pieces: int | None = None) -> int:
    """The most word pieces that an encoder reads at once, its special tokens included."""
    limit, positions = tokenizer.model_max_length, getattr(config, "max_position_embeddings", 514)
    if limit >= positions:
        # Many tokenizers state no limit. RoBERTa's family keeps two positions for padding, so has 514 or 4,098.
        limit = positions - 2 if positions % 8 == 2 else positions
    return min(limit, max_pieces or limit)


def fits(tokenizer: Any, config: Any, max_pieces: int | None, text: str) -> bool:
    return len(tokenizer(text, verbose=False)["input_ids"]) <= piece_limit(tokenizer, config, max_pieces)


def _fits(transformer: TransformerModel, max_pieces: int | None, text: str) -> bool:
    return fits(transformer.tokenizer, transformer.transformer.config, max_pieces, text)


def _spans(transformer: TransformerModel, max_pieces: int | None, docs: list[Doc]) -> list[list[Span]]:
    limit = piece_limit(transformer.tokenizer, transformer.transformer.config, max_pieces)
    return [list(_fitting(doc[:], transformer.tokenizer, limit)) if len(doc) else [] for doc in docs]


def _fitting(span: Span, tokenizer: Any, limit: int) -> Iterator[Span]:
    """The span, in as many even parts as it takes for each to fit."""
    pieces = len(tokenizer(span.text, verbose=False)["input_ids"])
    if pieces <= limit:
        yield span
    elif len(span) == 1:
        raise RxvigilError(f"One word of a text has {pieces} pieces; the encoder reads {limit} at once.")
    else:
        parts = min(pieces // limit + 1, len(span))
        for part in range(parts):
            yield from _fitting(span[len(span) * part // parts : len(span) * (part + 1) // parts], tokenizer, limit)


def _with_global_attention(transformer: TransformerModel, convert: Any, *arguments: Any) -> Any:
    """Longformer's first token attends to every other, as it does in Hugging Face's own classifier."""
    inputs, backprop = convert(*arguments)
    if transformer.transformer.config.model_type == "longformer":
        mask = inputs.kwargs["global_attention_mask"] = torch.zeros_like(inputs.kwargs["input_ids"])
        mask[:, 0] = 1
    return inputs, backprop
