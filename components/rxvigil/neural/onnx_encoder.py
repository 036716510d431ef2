"""`rxvigil.OnnxEncoder.v1`: the exported int8 encoder, which needs no torch."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
from thinc.api import Model, Shim

from rxvigil.errors import RxvigilError
from rxvigil.neural.pieces import WordPieces

CACHED_WINDOWS = 256


class OnnxShim(Shim):
    """Holds the graph as bytes and opens it once in each process: a session survives neither pickling nor a fork."""

    def __init__(self, threads: int, providers: Sequence[str], graph: bytes = b"") -> None:
        super().__init__(None)
        self.threads, self.providers = threads, list(providers)
        self.from_bytes(graph)

    def __reduce__(self) -> tuple[type, tuple]:
        return OnnxShim, (self.threads, self.providers, self._graph)

    def to_bytes(self) -> bytes:
        return self._graph

    def from_bytes(self, data: bytes) -> Self:
        self._graph = data
        self._sessions: dict[int, Any] = {}
        # Text is copied forward from one of a patient's notes to the next.
        self.encode = lru_cache(CACHED_WINDOWS)(self._encode)
        return self

    def _encode(self, ids: tuple[int, ...]) -> np.ndarray:
        """In half precision, which is finer than the int8 arithmetic and halves what a long note holds."""
        return self.session().run(None, {"ids": np.array([ids], dtype="int64")})[0][0].astype("float16")

    def session(self) -> Any:
        if os.getpid() not in self._sessions:
            import onnxruntime

            if missing := set(self.providers) - set(onnxruntime.get_available_providers()):
                raise RxvigilError(
                    f"This ONNX Runtime has no {', '.join(sorted(missing))}. CUDA needs onnxruntime-gpu."
                )
            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = self.threads
            options.enable_mem_pattern = False  # it would keep a plan for each length of window
            # On a CPU, that fused operator is several times slower than the two that it replaces.
            session = onnxruntime.InferenceSession(
                self._graph, options, providers=self.providers, disabled_optimizers=["SkipLayerNormFusion"]
            )
            self._sessions[os.getpid()] = session
        return self._sessions[os.getpid()]


def build_onnx_encoder(threads: int = 1, providers: Sequence[str] = ("CPUExecutionProvider",)) -> Model:
    attrs = {"pieces": "", "load_pieces": _load_pieces}
    return Model("onnx_encoder", _forward, dims={"nO": None}, attrs=attrs, shims=[OnnxShim(threads, providers)])


def _load_pieces(model: Model) -> WordPieces:
    if not model.attrs["pieces"]:
        raise RxvigilError(
            'This reader has no weights. Add it with nlp.add_pipe("rxvigil_reader", source=rxvigil.load()).'
        )
    return WordPieces(model.attrs["pieces"])


def _forward(model: Model, windows: Sequence[Sequence[int]], is_train: bool) -> tuple[np.ndarray, Callable]:
    """One window a run: int8 scales are set by each run's input, so windows must not share one."""
    if is_train:
        raise RxvigilError("An exported encoder cannot be trained. Train with rxvigil.TorchEncoder.v1, then export.")
    vectors = np.empty((sum(map(len, windows)), model.get_dim("nO")), dtype="float16")
    row = 0
    for ids in windows:
        vectors[row : row + len(ids)] = model.shims[0].encode(tuple(ids))  # type: ignore[attr-defined]
        row += len(ids)
    return vectors, lambda d_vectors: []
