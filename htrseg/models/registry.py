"""From a model's name or file to a model that runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from htrseg.errors import InputError
from htrseg.formats.model_file import fingerprint, read_model
from htrseg.models.interfaces import Recognizer, Segmenter

WEIGHTS = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True)
class Method:
    role: str
    package: str
    """It has `load(model_file, device, threads)`, and a module `task` with a class `Task`."""


METHODS = {
    "lines": Method("segmenter", "htrseg.models.lines"),
    "text": Method("recognizer", "htrseg.models.text"),
}


def method_of(architecture: str) -> Method:
    if architecture not in METHODS:
        raise InputError(f"unknown architecture {architecture!r}; known: {', '.join(METHODS)}")
    return METHODS[architecture]


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(WEIGHTS.glob("*.safetensors"))}


def model_path(name_or_path: str | PathLike[str]) -> Path:
    """The file of a bundled name, of a run folder, or the file itself."""
    bundled = bundled_models()
    path = bundled.get(fspath(name_or_path), Path(name_or_path))
    if path.is_dir():
        path = path / "best.safetensors"
    if not path.is_file():
        raise InputError(f"no model {path}: give a file, or one of {', '.join(bundled)}")
    return path


def load_segmenter(
    name_or_path: str | PathLike[str] = "lines", device: str = "cpu", threads: int = 1
) -> Segmenter:
    return _load("segmenter", name_or_path, device, threads)


def load_recognizer(
    name_or_path: str | PathLike[str] = "text", device: str = "cpu", threads: int = 1
) -> Recognizer:
    return _load("recognizer", name_or_path, device, threads)


def trained_on(name_or_path: str | PathLike[str], images: Sequence[Path]) -> list[Path]:
    """Those images that the model, or a model that it started from, learned from."""
    seen = set(read_model(model_path(name_or_path)).provenance.get("pages", []))
    return [image for image in images if fingerprint(image) in seen]


def _load(role: str, name_or_path: str | PathLike[str], device: str, threads: int) -> Any:
    model = read_model(model_path(name_or_path))
    method = method_of(model.architecture)
    if method.role != role:
        raise InputError(f"{name_or_path} is a {method.role}, but a {role} is needed here")
    try:
        return import_module(method.package).load(model, device, threads)
    except InputError as error:
        raise InputError(f"{name_or_path}: {error}") from error
