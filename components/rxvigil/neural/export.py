"""A trained network to one whose encoder is int8 ONNX. The heads are copied as they are."""

import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from thinc.api import Model


class _LastStates(torch.nn.Module):
    """The encoder for one unpadded window, which needs no attention mask."""

    def __init__(self, transformer: torch.nn.Module) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.transformer(input_ids=ids).last_hidden_state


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
    target.shims[0].from_bytes(_int8_graph(source.layers[0].transformer))  # type: ignore[attr-defined]
    target.attrs["pieces"] = source.attrs["load_pieces"](source).serialised
    target.set_dim("nO", source.get_dim("nO"))
    for name in trained.ref_names:
        if name != "encoder":
            exported.get_ref(name).from_bytes(trained.get_ref(name).to_bytes())
