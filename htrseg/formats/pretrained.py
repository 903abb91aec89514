"""The folder of a model that reads images, as `transformers` saves and publishes it."""

import json
from pathlib import Path
from typing import Any

from htrseg.errors import InputError

CONFIG = "config.json"
KIND = "vision-encoder-decoder"

_TOKENIZERS = (
    "tokenizer.json",
    "vocab.json",
    "vocab.txt",
    "sentencepiece.bpe.model",
    "spiece.model",
)
_PROCESSORS = ("preprocessor_config.json", "processor_config.json")
SMALL_FILES = (
    *(CONFIG, "generation_config.json", *_PROCESSORS, *_TOKENIZERS, "merges.txt"),
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
)
WEIGHT_FILES = (
    ("model.safetensors", "model.safetensors.index.json", "model-*-of-*.safetensors"),
    ("pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*-of-*.bin"),
)
"""Each form's whole file, its index and its shards, in the order that `transformers` tries."""


def read_config(folder: Path) -> dict[str, Any]:
    """Empty where there is none."""
    return _read(folder / CONFIG) if (folder / CONFIG).is_file() else {}


def is_pretrained(folder: Path) -> bool:
    return read_config(folder).get("model_type") == KIND


def weight_files(folder: Path) -> list[Path]:
    """Those that would be loaded. Shards may be missing."""
    for whole, index, _ in WEIGHT_FILES:
        if (folder / whole).is_file():
            return [folder / whole]
        if (folder / index).is_file():
            shards = _read(folder / index).get("weight_map")
            names = set(map(str, shards.values())) if isinstance(shards, dict) else ()
            return [folder / Path(name).name for name in sorted(names)]
    return []


def model_files(folder: Path) -> list[Path]:
    """Without what else a training left there, such as the optimiser's state."""
    files = [*(folder / name for name in SMALL_FILES), *weight_files(folder)]
    return [file for file in files if file.is_file()]


def lacking_companions(folder: Path) -> str | None:
    """`transformers` would make up an empty tokenizer, and every line would read as nothing."""
    parts = {"tokenizer": _TOKENIZERS, "image processor": _PROCESSORS}
    lacking = [
        f"no {part} (such as {names[0]})"
        for part, names in parts.items()
        if not any((folder / name).is_file() for name in names)
    ]
    if not lacking:
        return None
    return (
        f"it has {' and '.join(lacking)}; give a folder with its files and the processor's files "
        "of the model that it was fine-tuned from"
    )


def lacking_weights(folder: Path) -> str | None:
    if not (files := weight_files(folder)):
        return f"it has no weights: neither {' nor '.join(form[0] for form in WEIGHT_FILES)}"
    return next((f"it lacks {file.name}" for file in files if not file.is_file()), None)


def _read(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_text(encoding="utf-8"))  # as `transformers` reads it
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as JSON in UTF-8: {error}") from error
    return values if isinstance(values, dict) else {}
