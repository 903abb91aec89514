"""What a model file is."""

from typing import Any

from htrseg.api.paths import PathName
from htrseg.models.files import bundled_models, model_path
from htrseg.models.registry import method_of, open_model

_LONGEST_SETTING = 10_000


def list_models() -> dict[str, dict[str, Any]]:
    """The bundled models by name, each as `describe_model` gives it."""
    return {name: describe_model(path) for name, path in bundled_models().items()}


def describe_model(model: PathName) -> dict[str, Any]:
    path = model_path(model)
    file = open_model(path)
    return {
        "file": str(path),
        "role": ", ".join(method_of(file.architecture).roles),
        "architecture": file.architecture,
        "parameters": sum(tensor.size for tensor in file.tensors.values()),
        "bytes": path.stat().st_size,
        # A tokenizer would fill a thousand screens.
        "settings": {k: v for k, v in file.settings.items() if len(str(v)) < _LONGEST_SETTING},
        "validation": file.provenance.get("validation", {}),
        "training_pages": len(file.provenance.get("pages", [])),
        "runs": file.provenance.get("runs", []),
    }
