"""Between ultralytics' pickled networks and our model files, which hold a layout and tensors."""

import copy
import re
from pathlib import Path
from typing import Any

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.torch_bridge import load_tensors, shapes_of, tensors_of
from htrseg.models.yolo.library import ultralytics

NETWORKS = {
    "detect": "DetectionModel",
    "segment": "SegmentationModel",
    "rt-detr": "RTDETRDetectionModel",
}
_KINDS = {
    "Detect": "detect",
    "v10Detect": "detect",
    "Segment": "segment",
    "Segment26": "segment",
    "RTDETRDecoder": "rt-detr",
}
_PLAIN_ACTIVATION = re.compile(r"(torch\.)?nn\.[A-Z]\w*\([\d., ]*\)")


def unpickle(path: Path) -> ModelFile:
    """Only ultralytics' and torch's own layers are let through."""
    tasks = ultralytics("nn.tasks")
    try:
        checkpoint, _ = tasks.torch_safe_load(str(path.absolute()), safe_only=True)
        network = (checkpoint.get("ema") or checkpoint["model"]).float()
        layout = {key: value for key, value in network.yaml.items() if key != "yaml_file"}
    except Exception as error:  # it reports a refused or damaged file in many ways
        raise InputError(
            f"{path} cannot be opened as an ultralytics .pt file without running code: {error}"
        ) from error
    size = (checkpoint.get("train_args") or {}).get("imgsz", 1024)
    names = getattr(network, "names", {})
    settings = {
        "layout": layout,
        "size": max(size) if isinstance(size, list) else size,
        "classes": [n for n, name in names.items() if "line" in name.lower()] or list(names),
        "thresholds": {"score": 0.25, "nms": 0.5},
    }
    architecture = "rt-detr" if kind_of(layout) == "rt-detr" else "yolo"
    return ModelFile(architecture, settings, tensors_of(network), shapes_of(network), path=path)


def kind_of(layout: dict[str, Any]) -> str:
    if (head := layout["head"][-1][2]) not in _KINDS:
        raise InputError(f"a network that ends in {head} finds no boxes or outlines of lines")
    return _KINDS[head]


def network_of(model: ModelFile) -> Any:
    layout = checked(model.settings["layout"])
    network = getattr(ultralytics("nn.tasks"), NETWORKS[kind_of(layout)])(layout, verbose=False)
    load_tensors(network, model.tensors)
    return network


def checked(layout: dict[str, Any]) -> dict[str, Any]:
    """A copy. ultralytics evaluates the activation, and calls whatever a layer is named after."""
    layers = ultralytics("nn.modules")
    allowed = {name for name in layers.__all__ if isinstance(getattr(layers, name), type)}
    allowed -= {"TorchVision"}  # It downloads weights.
    names = [layer[2] for layer in layout["backbone"] + layout["head"]]
    if foreign := [n for n in names if n not in allowed and not re.fullmatch(r"nn\.[A-Z]\w*", n)]:
        raise InputError(f"its layer {foreign[0]} is not one that can be built safely")
    if (activation := layout.get("activation")) and not _PLAIN_ACTIVATION.fullmatch(activation):
        raise InputError(f"its activation {activation} is not one that can be built safely")
    return copy.deepcopy(layout)
