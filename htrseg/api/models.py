"""What a model file is."""

from typing import Any

from htrseg.api.paths import PathName
from htrseg.formats.checkpoints import read_checkpoint
from htrseg.formats.pretrained import weight_files
from htrseg.models.files import bundled_models, model_path
from htrseg.models.registry import method_of, open_model

_LONGEST_SETTING = 10_000


def list_models() -> dict[str, dict[str, Any]]:
    """The bundled models by name, each as `describe_model` gives it."""
    return {name: describe_model(path) for name, path in bundled_models().items()}


def describe_model(model: PathName) -> dict[str, Any]:
    path = model_path(model)
    file = open_model(path)
    weights = weight_files(path) if path.is_dir() else [path]
    parts = [read_checkpoint(part).tensors for part in weights] if path.is_dir() else [file.tensors]
    return {
        "file": str(path),
        "role": ", ".join(method_of(file.architecture).roles),
        "architecture": file.architecture,
        "parameters": sum(tensor.size for part in parts for tensor in part.values()),
        "bytes": sum(part.stat().st_size for part in weights),
        # A tokenizer would fill a thousand screens.
        "settings": {k: v for k, v in file.settings.items() if len(str(v)) < _LONGEST_SETTING},
        "validation": file.provenance.get("validation", {}),
        "training_pages": len(file.provenance.get("pages", [])),
        "runs": file.provenance.get("runs", []),
    }
