"""Runs a network: on ONNX Runtime on a CPU, so that torch need not be imported; else on torch."""

import ctypes
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.interfaces import Use

type Engine = Callable[[NDArray[np.uint8]], NDArray[np.float32]]
"""Images, grey (B, H, W) or colour (B, H, W, 3), to the network's output."""


def checked_device(device: str) -> str:
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise InputError(f"unknown device {device!r}: use cpu, cuda or cuda:N")
    return device


def resolve_devices(device: str | None) -> list[str]:
    """The devices that `--device` names; by default every GPU, else the CPU."""
    if device is not None and checked_device(device) == "cpu":
        return ["cpu"]
    gpus = [f"cuda:{index}" for index in range(_gpu_count())]
    if device is None:
        return gpus or ["cpu"]
    chosen = [gpu for gpu in gpus if device in ("cuda", gpu)]
    if not chosen:
        raise InputError(f"no device {device}: PyTorch finds {len(gpus)} CUDA GPUs here")
    return chosen


def open_engine(model: ModelFile, network_module: str, use: Use) -> Engine:
    if use.device == "cpu":
        return OnnxEngine(model, use.threads)
    from htrseg.models.torch_bridge import load_tensors, torch_engine

    network = import_module(network_module).build(model.settings)
    load_tensors(network, model.tensors)
    return torch_engine(network.to(use.device).eval())


def check_tensors(expected: Mapping[str, Sequence[int]], tensors: Mapping[str, Any]) -> None:
    for name, shape in expected.items():
        if name not in tensors:
            raise InputError(f"the tensor {name} is missing")
        if tensors[name].shape != tuple(shape):
            raise InputError(f"the tensor {name} is {tensors[name].shape}, not {tuple(shape)}")
    if unexpected := tensors.keys() - expected.keys():
        raise InputError(f"unexpected tensor {min(unexpected)}")


def runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # its API switch can come too late
    return import_module("onnxruntime")


class OnnxEngine:
    def __init__(self, model: ModelFile, threads: int) -> None:
        onnxruntime = runtime()
        check_tensors(model.shapes, model.tensors)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # a plan for each input size would pile up
        # The session borrows these arrays, so they must live as long as it does.
        self._weights = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(tensor)
            for name, tensor in model.tensors.items()
            if tensor.dtype == np.float32 and not model.quantized
        }
        options.add_external_initializers(list(self._weights), list(self._weights.values()))
        try:
            self._session = onnxruntime.InferenceSession(
                model.quantized or model.graph,
                options,
                ["CPUExecutionProvider"],
                enable_fallback=False,
            )
        except Exception as error:  # its errors have no common class
            raise InputError(f"the ONNX graph cannot be loaded: {error}") from error

    def __call__(self, images: NDArray[np.uint8]) -> NDArray[np.float32]:
        return self._session.run(None, {"images": images.astype(np.float32)})[0]


def _gpu_count() -> int:
    try:  # without NVIDIA's driver there is no need to import torch and ask
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    import torch

    return torch.cuda.device_count()
