"""Between a torch network and what a model file holds: arrays and an ONNX graph."""

import copy
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.engine import Engine, OnnxEngine, check_tensors
from htrseg.models.interfaces import Use


def own_state(network: nn.Module) -> dict[str, Tensor]:
    """Without the tensors that it lists as `borrowed`, which stay in another file."""
    borrowed = getattr(network, "borrowed", ())
    return {name: value for name, value in network.state_dict().items() if name not in borrowed}


def tensors_of(network: nn.Module) -> dict[str, NDArray[Any]]:
    return {name: value.cpu().numpy().copy() for name, value in own_state(network).items()}


def shapes_of(network: nn.Module) -> dict[str, list[int]]:
    return {name: list(value.shape) for name, value in network.state_dict().items()}


def load_tensors(
    network: nn.Module, tensors: Mapping[str, NDArray[Any]], share: bool = False
) -> None:
    """With `share`, the network takes the arrays themselves, which may be a mapped file."""
    check_tensors(shapes_of(network), tensors)
    convert = torch.from_numpy if share else torch.tensor
    network.load_state_dict({name: convert(value) for name, value in tensors.items()}, assign=share)


def grown[Network: nn.Module](network: Network, smaller: nn.Module) -> Network:
    """With the weights of a network that lacks some of its branches."""
    network.load_state_dict(network.state_dict() | smaller.state_dict())
    return network


def has_bf16(device: torch.device) -> bool:
    """Elsewhere it is emulated, and far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    has = torch.cpu.get_capabilities()
    return bool(has.get("avx512_bf16") or has.get("amx_bf16"))


@dataclass(frozen=True)
class Placed[Network: nn.Module]:
    """A network that runs on torch, and how."""

    network: Network
    dtype: torch.dtype
    threads: int

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @contextmanager
    def running(self) -> Iterator[Network]:
        """The number of threads is the whole process's, so the caller gets its own back."""
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            with torch.no_grad(), autocast(self.device, self.dtype):
                yield self.network
        finally:
            torch.set_num_threads(before)


def placed[Network: nn.Module](
    network: Network, use: Use, may_halve: bool = True
) -> Placed[Network]:
    half = may_halve and use.protocol != "paper" and has_bf16(torch.device(use.device))
    return Placed(
        network.to(use.device).eval(), torch.bfloat16 if half else torch.float32, use.threads
    )


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)


def torch_engine(network: nn.Module) -> Engine:
    device = next(network.parameters()).device

    @torch.inference_mode()
    def run(images: NDArray[np.uint8]) -> NDArray[np.float32]:
        # cuDNN plans anew for each input size, which takes far longer than these networks run.
        with torch.backends.cudnn.flags(enabled=False):
            return network(torch.tensor(images, device=device).float()).cpu().numpy()

    return partial(_within_memory, run)


def _within_memory(run: Engine, images: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A batch that the GPU has no room for is halved; one image is tried once more."""
    with suppress(torch.OutOfMemoryError):  # Its traceback must let go of the tensors first.
        return run(images)
    torch.cuda.empty_cache()
    if len(images) > 1:
        return np.concatenate([_within_memory(run, half) for half in np.array_split(images, 2)])
    try:
        return run(images)
    except torch.OutOfMemoryError as error:
        raise InputError("the GPU is out of memory; try fewer --workers or --device cpu") from error


def export_graph(network: nn.Module, example: NDArray[np.uint8], free_axes: list[int]) -> bytes:
    """The graph alone. Left unoptimised, it takes its weights by their names in the network."""
    import onnx
    import onnxscript.optimizer

    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            copy.deepcopy(network).cpu().eval(),
            (torch.tensor(example[[0, 0]]).float(),),  # an axis of size 1 would be fixed
            input_names=["images"],
            dynamic_shapes=[dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC)],
            optimize=False,
            verbose=False,
        )
    assert program is not None
    weights = network.state_dict()
    for node in program.model.graph:
        # A bias of zeros that is made at run time stops ONNX Runtime from fusing the convolution.
        if node.op_type == "Conv" and (bias := node.inputs[-1]) and bias.producer():
            node.resize_inputs(2)
    onnxscript.optimizer.remove_unused_nodes(program.model)
    model = program.model_proto
    for initializer in model.graph.initializer:
        if initializer.name in weights:
            onnx.external_data_helper.set_external_data(initializer, "weights")
            initializer.ClearField("raw_data")
    graph = model.graph
    del graph.value_info[:]
    # Stack traces in the metadata would publish the paths of the machine that trained.
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    return model.SerializeToString()


def check_agreement(network: nn.Module, model: ModelFile, example: NDArray[np.uint8]) -> None:
    """The graph must give what the network gives, also at a size that it was not traced at."""
    images = np.concatenate([example, example], axis=2)
    expected = torch_engine(copy.deepcopy(network).cpu())(images)
    gap = np.abs(OnnxEngine(model, 1)(images) - expected).max()
    if not gap <= 1e-3 * (1 + np.abs(expected).max()):
        raise RuntimeError(f"the ONNX graph differs from the network by {gap:.2g}")
