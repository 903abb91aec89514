"""From a model's name or file to a model that runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from htrseg.errors import InputError
from htrseg.formats.checkpoints import pickled_classes, read_checkpoint
from htrseg.formats.model_file import ModelFile, fingerprint, is_own, read_model
from htrseg.models.files import model_path
from htrseg.models.interfaces import (
    Grounder,
    Grouper,
    InkModel,
    Recognizer,
    Segmenter,
    ThresholdRange,
    Use,
)

_PLAIN_USE = Use()


@dataclass(frozen=True)
class Method:
    package: str
    """It has `load_<role>(model_file, use)` for each role, and a module `task` with a `Task`.

    A segmenter's also has `RANGES`, those of its score and NMS thresholds.
    """
    roles: tuple[str, ...]
    signature: str | None = None
    """How tensors begin in its authors' checkpoints, which the package's `adopt` then reads."""
    pickles: str | None = None
    """How the classes begin in checkpoints that only the package's `unpickle` can read."""
    folders: bool = False
    """Its models are folders in the layout of `transformers`, which its `open_folder` reads."""
    heavy: bool = False
    """Too large for a copy in each worker, so one worker gets a whole device."""
    groups: bool = False
    """Its own paragraphs stand, where other segmenters' lines go to the bundled grouper."""


METHODS = {
    "lines": Method("htrseg.models.lines", ("segmenter",)),
    "text": Method("htrseg.models.text", ("recognizer",)),
    "ink": Method("htrseg.models.ink", ("binarizer",)),
    "hi-sam": Method(
        "htrseg.models.hi_sam", ("segmenter", "binarizer"), "mask_decoder.", heavy=True, groups=True
    ),
    "mobile-hi-sam": Method("htrseg.models.mobile_hi_sam", ("segmenter",), groups=True),
    "mobile-sam": Method("htrseg.models.mobile_sam", ("segmenter",), groups=True),
    "tga": Method("htrseg.models.tga", ("grouper",)),
    "grounding": Method("htrseg.models.florence", ("grounder",), heavy=True),
    "crnn": Method("htrseg.models.crnn", ("recognizer",), "top.rec."),
    "trocr": Method("htrseg.models.trocr", ("recognizer",), folders=True, heavy=True),
    "yolo": Method("htrseg.models.yolo", ("segmenter",), pickles="ultralytics."),
    "rt-detr": Method("htrseg.models.yolo", ("segmenter",)),
}


def method_of(architecture: str) -> Method:
    if architecture not in METHODS:
        raise InputError(f"unknown architecture {architecture!r}; known: {', '.join(METHODS)}")
    return METHODS[architecture]


def open_model(name_or_path: str | PathLike[str]) -> ModelFile:
    """One of ours, or a published checkpoint in the same form."""
    path = model_path(name_or_path)
    if path.is_dir():
        package = next(method.package for method in METHODS.values() if method.folders)
        return import_module(package).open_folder(path)
    if is_own(path):
        return read_model(path)
    classes = pickled_classes(path)
    for method in METHODS.values():
        if method.pickles and any(name.startswith(method.pickles) for name in classes):
            return import_module(method.package).unpickle(path)
    checkpoint = read_checkpoint(path)
    for method in METHODS.values():
        if method.signature and any(n.startswith(method.signature) for n in checkpoint.tensors):
            return import_module(method.package).adopt(checkpoint)
    raise InputError(f"{path} is not an htrseg model, nor a checkpoint of a method that it knows")


def load_segmenter(name_or_path: str | PathLike[str] = "lines", use: Use = _PLAIN_USE) -> Segmenter:
    return _load("segmenter", name_or_path, use)


def load_recognizer(
    name_or_path: str | PathLike[str] = "text", use: Use = _PLAIN_USE
) -> Recognizer:
    return _load("recognizer", name_or_path, use)


def load_binarizer(name_or_path: str | PathLike[str] = "ink", use: Use = _PLAIN_USE) -> InkModel:
    return _load("binarizer", name_or_path, use)


def load_grouper(name_or_path: str | PathLike[str], use: Use = _PLAIN_USE) -> Grouper:
    return _load("grouper", name_or_path, use)


def load_grounder(name_or_path: str | PathLike[str], use: Use = _PLAIN_USE) -> Grounder:
    return _load("grounder", name_or_path, use)


def ranges_of(name_or_path: str | PathLike[str]) -> tuple[ThresholdRange, ThresholdRange]:
    """Of a segmenter's score and NMS thresholds."""
    return _package("segmenter", open_model(name_or_path)).RANGES


def trained_on(name_or_path: str | PathLike[str], images: Sequence[Path]) -> list[Path]:
    """Those images that the model, or a model that it started from, learned from."""
    seen = set(read_model(model_path(name_or_path)).provenance.get("pages", []))
    return [image for image in images if fingerprint(image) in seen]


def _load(role: str, name_or_path: str | PathLike[str], use: Use) -> Any:
    model = open_model(name_or_path)
    load = getattr(_package(role, model), f"load_{role}")
    try:
        return load(model, use)
    except InputError as error:
        raise InputError(f"{name_or_path}: {error}") from error


def _package(role: str, model: ModelFile) -> Any:
    method = method_of(model.architecture)
    if role not in method.roles:
        raise InputError(f"{model.path} is a {method.roles[0]}, but a {role} is needed here")
    return import_module(method.package)
