"""SAM's own weights, which a Hi-SAM file borrows its encoder from."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.formats.checkpoints import read_checkpoint
from htrseg.formats.digests import digest
from htrseg.formats.model_file import ModelFile
from htrseg.models.files import HUB, base_beside, model_path
from htrseg.models.hi_sam.network import is_borrowed

type Tensors = Mapping[str, NDArray[Any]]

FIRST_LAYER = "image_encoder.patch_embed.proj.weight"
_PUBLISHED = {
    768: "sam_vit_b_01ec64.pth or hf:facebook/sam-vit-base",
    1024: "sam_vit_l_0b3195.pth or hf:facebook/sam-vit-large",
    1280: "sam_vit_h_4b8939.pth or hf:facebook/sam-vit-huge",
}
_FROM_TRANSFORMERS = {
    r"^vision_encoder\.layers": "image_encoder.blocks",
    r"^vision_encoder": "image_encoder",
    r"patch_embed\.projection": "patch_embed.proj",
    r"neck\.conv1": "neck.0",
    r"neck\.layer_norm1": "neck.1",
    r"neck\.conv2": "neck.2",
    r"neck\.layer_norm2": "neck.3",
    r"mask_embed\.conv1": "mask_downscaling.0",
    r"mask_embed\.layer_norm1": "mask_downscaling.1",
    r"mask_embed\.conv2": "mask_downscaling.3",
    r"mask_embed\.layer_norm2": "mask_downscaling.4",
    r"mask_embed\.conv3": "mask_downscaling.6",
    r"point_embed\.(\d)": r"point_embeddings.\1",
    r".*\.positional_embedding": "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix",
    r"upscale_conv1": "output_upscaling.0",
    r"upscale_layer_norm": "output_upscaling.1",
    r"upscale_conv2": "output_upscaling.3",
    r"layer_norm": "norm",
    r"(mlps\.\d|head)\.layers\.0": r"\1.layers.1",
    r"proj_in": "layers.0",
    r"proj_out": "layers.2",
}


def read_base(base: str, download: bool = True) -> Tensors:
    """In the layout of `segment-anything`, which a `transformers` file is renamed to."""
    tensors = read_checkpoint(model_path(base, download)).tensors
    if any(name.startswith("vision_encoder.") for name in tensors):
        tensors = {_renamed(name): tensor for name, tensor in tensors.items()}
    if FIRST_LAYER not in tensors:
        raise InputError(f"--base {base} holds no SAM encoder: it lacks {FIRST_LAYER}")
    return tensors


def describe_base(base: str, tensors: Tensors) -> dict[str, str]:
    """How a model names its base. Model files get shared, so that is without its folder."""
    return {"name": base if base.startswith(HUB) else Path(base).name, "digest": _digest(tensors)}


def base_for(model: ModelFile, given: str | None) -> tuple[str, Tensors]:
    """That which was given, or else the one that the model names, if it is at hand."""
    named = model.settings.get("base") or {}
    adapter = model.tensors.get("image_encoder.blocks.0.MLP_Adapter.D_fc1.weight")
    width = 0 if adapter is None else adapter.shape[-1]
    wanted = named.get("name") or _PUBLISHED.get(width, "FILE")
    if not (source := given or _at_hand(named.get("name", ""), model)):
        raise InputError(f"it lacks the frozen encoder; give SAM's own with --base {wanted}")
    tensors = read_base(source, download=bool(given))
    if width not in (0, len(tensors[FIRST_LAYER])) or (
        named and named["digest"] != _digest(tensors)
    ):
        raise InputError(f"it was not trained on the encoder in {source}; give --base {wanted}")
    return source, tensors


def _at_hand(name: str, model: ModelFile) -> str | None:
    """Beside the model, or in the hub's cache: a file must not be able to start a download."""
    if name.startswith(HUB):
        with suppress(InputError):
            model_path(name, download=False)
            return name
    return str(path) if (path := base_beside(model)) else None


def _digest(tensors: Tensors) -> str:
    """Of a sample of each tensor, at half precision, so that every copy of a base has the same."""
    samples = (tensors[name].flat[:16] for name in sorted(filter(is_borrowed, tensors)))
    return digest(np.concatenate(list(samples)).astype(np.float16).tobytes())[:12]


def _renamed(name: str) -> str:
    for pattern, replacement in _FROM_TRANSFORMERS.items():
        name = re.sub(pattern, replacement, name)
    return name
