"""One safetensors file that holds all of a model."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.formats.digests import file_digest

FORMAT_VERSION = 1
_METADATA_KEY = "htrseg"
_GRAPH_TENSOR, _QUANTIZED_TENSOR = "onnx.graph", "onnx.quantized"
_LANGUAGE_PREFIX = "language."


@dataclass(frozen=True)
class ModelFile:
    architecture: str
    settings: dict[str, Any]
    """All that the architecture needs beside its weights: sizes, alphabet, crop, thresholds."""
    tensors: dict[str, NDArray[Any]]
    shapes: dict[str, list[int]]
    """The tensors that the graph needs, so that loading is strict without torch."""
    graph: bytes = b""
    """An ONNX graph without weights; its initializers are named after the tensors."""
    provenance: dict[str, Any] = field(default_factory=dict)
    path: Path | None = None
    """Where it was read from."""
    quantized: bytes = b""
    """The graph with its weights, in 8-bit integers. A CPU runs it if it is there."""
    language: dict[str, NDArray[Any]] = field(default_factory=dict)
    """The tables of a recognizer's language model."""


def is_own(path: Path) -> bool:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return _METADATA_KEY in (file.metadata() or {})
    except safetensors.SafetensorError, OSError:
        return False


def read_model(path: Path) -> ModelFile:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_METADATA_KEY])
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer htrseg: upgrade to open it")
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
        graph, quantized = (
            tensors.pop(name, np.empty(0)).tobytes() for name in (_GRAPH_TENSOR, _QUANTIZED_TENSOR)
        )
        language = {
            name.removeprefix(_LANGUAGE_PREFIX): tensors.pop(name)
            for name in names
            if name.startswith(_LANGUAGE_PREFIX)
        }
        tensors = {name: _cast(tensor, np.float16, np.float32) for name, tensor in tensors.items()}
        return ModelFile(
            header["architecture"],
            header["settings"],
            tensors,
            header["shapes"],
            graph,
            header["provenance"],
            path,
            quantized,
            language,
        )
    except (safetensors.SafetensorError, OSError, json.JSONDecodeError) as error:
        raise InputError(f"{path} is not a readable model file: {error}") from error
    except KeyError as error:
        raise InputError(f"{path} is not an htrseg model: its metadata lacks {error}") from error


def serialize_model(model: ModelFile, exact: bool = False) -> bytes:
    """With `exact`, a matrix is halved only where that changes none of its values."""
    header = {
        "format_version": FORMAT_VERSION,
        "architecture": model.architecture,
        "settings": model.settings,
        "shapes": model.shapes,
        "provenance": model.provenance,
    }
    # Matrices lose nothing that matters at half precision; a norm's variance could overflow it.
    tensors = {}
    for name, tensor in model.tensors.items():
        half = _cast(tensor, np.float32, np.float16) if tensor.ndim > 1 else tensor
        tensors[name] = np.asarray(tensor if exact and (half != tensor).any() else half, order="C")
    tensors[_GRAPH_TENSOR] = np.frombuffer(model.graph, np.uint8)
    if model.quantized:
        tensors[_QUANTIZED_TENSOR] = np.frombuffer(model.quantized, np.uint8)
    tensors |= {_LANGUAGE_PREFIX + name: table for name, table in model.language.items()}
    return safetensors.numpy.save(tensors, {_METADATA_KEY: json.dumps(header)})


def fingerprint(image: Path) -> str:
    """How provenance names a training page without giving away its name or content."""
    return file_digest(image)[:12]


def _cast(tensor: NDArray[Any], source: type, target: type) -> NDArray[Any]:
    return tensor.astype(target) if tensor.dtype == source else tensor
