"""A copy of a model's graph that computes in 8-bit integers, which CPUs run about twice as fast."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import runtime


def quantized_graph(
    model: ModelFile, operators: Sequence[str], batches: Iterable[NDArray[np.uint8]]
) -> bytes:
    """Ranges are fixed from the batches, so that no result depends on what shares its batch."""
    onnxruntime = runtime()
    import onnx
    from onnxruntime import quantization

    feeds = ({"images": batch.astype(np.float32)} for batch in batches)

    class Reader(quantization.CalibrationDataReader):
        def get_next(self) -> dict[str, NDArray[np.float32]] | None:
            return next(feeds, None)

    whole = onnx.load_from_string(model.graph)
    for tensor in whole.graph.initializer:
        if tensor.name in model.tensors:
            tensor.CopyFrom(onnx.numpy_helper.from_array(model.tensors[tensor.name], tensor.name))
    with tempfile.TemporaryDirectory() as folder:
        folded, result = Path(folder, "folded.onnx"), Path(folder, "result.onnx")
        options = onnxruntime.SessionOptions()  # This level folds the norms into the convolutions.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(whole.SerializeToString(), options, ["CPUExecutionProvider"])
        graph = onnx.load(folded).graph
        layers = [node for node in graph.node if node.op_type == "Conv"]
        # A head's channels differ too much in range, and one input channel gains no speed.
        exact = [layers[0], *(node for node in layers if node.input[1].startswith("head"))]
        if "MatMul" in operators:  # Between those, a depthwise layer would only add conversions.
            exact += [n for n in layers if any(a.name == "group" and a.i > 1 for a in n.attribute)]
        logging.disable(logging.WARNING)  # It advises on the root logger.
        try:
            quantization.quantize_static(
                folded,
                result,
                Reader(),
                op_types_to_quantize=list(operators),
                per_channel=True,
                reduce_range=True,  # Without VNNI, sums of full 8-bit weights would saturate.
                activation_type=quantization.QuantType.QUInt8,
                nodes_to_exclude=[node.name for node in exact],
                extra_options={"OpTypesToExcludeOutputQuantization": ["MatMul"]},
            )
        finally:
            logging.disable(logging.NOTSET)
        compact = onnx.load(result)
    del compact.graph.value_info[:], compact.metadata_props[:]
    return compact.SerializeToString()
