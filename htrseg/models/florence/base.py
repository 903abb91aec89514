"""A pretrained Florence-2, from a folder or a repository in the layout of `transformers`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.models.files import HUB, model_path
from htrseg.models.florence.library import huggingface_hub, transformers
from htrseg.models.florence.settings import Picture, Shape, own_values

PUBLISHED = "hf:florence-community/Florence-2-base"
_NO_CODE = ["*.json", "*.safetensors", "merges.txt"]
_OFFLINE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


@dataclass(frozen=True)
class Base:
    shape: Shape
    tokenizer_json: str
    tensors: dict[str, NDArray[Any]]


def read_base(base: str) -> Base:
    on_hub = base.startswith(HUB)
    # The config comes first, so that the weights of another kind of model are not fetched.
    _check_kind(model_path(f"{base}/config.json") if on_hub else Path(base, "config.json"), base)
    try:
        return _read(
            huggingface_hub.snapshot_download(base.removeprefix(HUB), allow_patterns=_NO_CODE)
            if on_hub
            else base
        )
    except Exception as error:  # the libraries' errors have no common class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"--base {base} cannot be read: {cause}") from error


def _check_kind(config: Path, base: str) -> None:
    try:
        values = json.loads(config.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(
            f"--base {base} is no folder with a readable config.json; "
            "to go on from an htrseg model, use --from"
        ) from error
    match values:
        case {"model_type": "florence2", "text_config": {"model_type": "bart"}}:
            return
    raise InputError(
        f"--base {base} is no Florence-2 that runs without code of its own, as {PUBLISHED} does"
    )


def _read(folder: str) -> Base:
    processor: Any = transformers.Florence2Processor.from_pretrained(folder, **_OFFLINE)
    kind: Any = transformers.Florence2ForConditionalGeneration
    model, report = kind.from_pretrained(
        folder,
        use_safetensors=True,
        dtype=torch.float32,
        attn_implementation="sdpa",
        output_loading_info=True,
        **_OFFLINE,
    )
    if missing := report["missing_keys"]:  # It would be left random.
        raise InputError(f"the tensor {min(missing)} is missing")
    pixels, config = processor.image_processor, json.loads(model.config.to_json_string(False))
    size = pixels.size
    shape = Shape(
        picture=Picture(
            width=size.width, height=size.height, mean=pixels.image_mean, std=pixels.image_std
        ),
        vision=own_values("vision", config["vision_config"]),
        text=own_values("text", config["text_config"]),
        tied=model.lm_head.weight is model.get_input_embeddings().weight,
    )
    stored = [*model.named_parameters("florence"), *model.named_buffers("florence")]
    tensors = {name: value.detach().numpy() for name, value in stored}
    return Base(shape, processor.tokenizer.backend_tokenizer.to_str(), tensors)
