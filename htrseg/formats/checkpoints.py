"""Other projects' weights, read without running code from them."""

import io
import pickle
import pickletools
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from htrseg.errors import InputError

_CONTAINERS = ("model", "state_dict")


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    tensors: dict[str, NDArray[Any]]
    extras: dict[str, Any]
    """What its container holds beside them."""


def _is_pickled(path: Path) -> bool:
    """Whether it begins as one of `torch.save`'s two formats does."""
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\x80\x02\x8a\n")


def pickled_classes(path: Path) -> list[str]:
    """Listed, not imported. torch's own list omits those that some library has declared safe."""
    try:
        with zipfile.ZipFile(path) as archive:
            name = next(name for name in archive.namelist() if name.endswith("/data.pkl"))
            steps = pickletools.genops(io.BytesIO(archive.read(name)))
            return [str(argument) for step, argument, _ in steps if step.name == "GLOBAL"]
    except Exception:  # It is no pickle, or a damaged one, which reading it will tell.
        return []


def read_checkpoint(path: Path) -> Checkpoint:
    """A bare state dict, or one under `model` or `state_dict`. It is mapped, not copied."""
    import safetensors.torch
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            if _is_pickled(path):
                content = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
            else:
                content = safetensors.torch.load_file(path)
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path} holds more than tensors and plain values, and opening it could run code; "
            "ask its author for the state dict alone"
        ) from error
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(f"{path} is not a readable model file: {error}") from error
    extras = dict(content) if isinstance(content, dict) else {}
    key = next((key for key in _CONTAINERS if isinstance(extras.get(key), dict)), None)
    state, extras = (extras.pop(key), extras) if key else (extras, {})
    tensors = {
        str(name).removeprefix("module."): (
            value.float() if value.is_floating_point() else value
        ).numpy(force=True)
        for name, value in state.items()
        if isinstance(value, torch.Tensor)
    }
    return Checkpoint(path, tensors, extras)
