"""A trained network to one whose encoder is int8 ONNX, and back for more training. Heads are copied as they are."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from thinc.api import Model

from rxvigil.errors import RxvigilError


class _LastStates(torch.nn.Module):
    """The encoder for one unpadded window, which needs no attention mask."""

    def __init__(self, transformer: torch.nn.Module) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.transformer(input_ids=ids).last_hidden_state


def _transformer(network: Model) -> torch.nn.Module:
    return network.get_ref("encoder").layers[0].transformer  # type: ignore[attr-defined]


def _int8_graph(transformer: torch.nn.Module) -> bytes:
    transformer.set_attn_implementation("eager")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer remarks on branches that never vary here
        full, small = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(
            _LastStates(transformer).cpu().eval(),
            (torch.ones((1, 9), dtype=torch.long),),
            str(full),
            input_names=["ids"],
            output_names=["states"],
            dynamic_axes={"ids": {1: "pieces"}, "states": {1: "pieces"}},
            opset_version=17,
            dynamo=False,
        )
        # Seven-bit weights (reduce_range) cannot saturate the 16-bit sums of AVX2 kernels.
        quantize_dynamic(full, small, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
        graph = onnx.load(small)
    for node in graph.graph.node:
        node.doc_string = ""  # stack traces, with the paths of the machine that trained it
    return bytes(graph.SerializeToString())


def export_network(trained: Model, exported: Model) -> None:
    """Fill `exported`, a new network with an ONNX encoder, from `trained`, which has a torch one."""
    source, target = trained.get_ref("encoder"), exported.get_ref("encoder")
    target.shims[0].from_bytes(_int8_graph(_transformer(trained)))
    target.attrs["pieces"] = source.attrs["load_pieces"](source).serialised
    target.set_dim("nO", source.get_dim("nO"))
    _copy_heads(trained, exported)


def _copy_heads(source: Model, target: Model) -> None:
    """A sentence head for other categories is not copied."""
    same_categories = source.attrs["categories"] == target.attrs["categories"]
    for name in set(source.ref_names) & set(target.ref_names) - {"encoder"}:
        if name != "sentences" or same_categories:
            target.get_ref(name).from_bytes(source.get_ref(name).to_bytes())


def _float_weights(int8_graph: bytes) -> dict[str, torch.Tensor]:
    """The graph's weights under torch's names. A matrix has lost its name, but the node that uses it has the path."""
    graph = onnx.load_from_string(int8_graph).graph
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}

    def restored(name: str) -> np.ndarray:
        stem = name.removesuffix("_quantized")
        if stem == name:
            return stored[name]
        return (stored[name].astype("float32") - stored[f"{stem}_zero_point"]) * stored[f"{stem}_scale"]

    weights = {name.removesuffix("_quantized"): restored(name) for name in stored}
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:  # equal tensors are stored once
            weights[node.output[0]] = weights[node.input[0]]
        elif node.op_type == "MatMulInteger":
            weights[".".join([*node.name.split("/")[1:-1], "weight"])] = restored(node.input[1]).T
    return {name.removeprefix("transformer."): torch.tensor(array) for name, array in weights.items()}


def import_network(source: Model, trainable: Model) -> None:
    """Start `trainable`, an initialised network with a torch encoder, from a trained or an exported one."""
    encoder, transformer = source.get_ref("encoder"), _transformer(trainable)
    weights = _float_weights(encoder.shims[0].to_bytes()) if encoder.shims else _transformer(source).state_dict()
    # The pooler is not used, so it is not exported.
    wanted = {name: value.shape for name, value in transformer.named_parameters() if not name.startswith("pooler.")}
    if any(name not in weights or weights[name].shape != shape for name, shape in wanted.items()):
        raise RxvigilError("The pipeline to start from has another encoder. Set paths.encoder to the one that it has.")
    transformer.load_state_dict({name: weights[name] for name in wanted}, strict=False)
    _copy_heads(source, trainable)
