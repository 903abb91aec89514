"""From our files and the published ones to a network with all its weights."""

import re
from typing import Any

import torch

from htrseg.errors import InputError
from htrseg.formats.checkpoints import Checkpoint
from htrseg.formats.model_file import ModelFile
from htrseg.models.hi_sam.base import FIRST_LAYER, Tensors, base_for
from htrseg.models.hi_sam.decoders import LEVELS
from htrseg.models.hi_sam.encoder import GRID, Size
from htrseg.models.hi_sam.network import HiSam, is_borrowed, is_frozen
from htrseg.models.torch_bridge import load_tensors

PAPER_POINTS = 300
_EFFICIENT_HEAD_WIDTH = 64
_STROKES, _HIERARCHY = "mask_decoder.", "hi_decoder."
_NEW_TO_SAM = re.compile(r"_Adapter\.|^modal_aligner\.|_hr\.")


def adopt(checkpoint: Checkpoint) -> ModelFile:
    """With the thresholds that its authors used."""
    tensors, extras = checkpoint.tensors, checkpoint.extras
    if not any(name.startswith("modal_aligner.") for name in tensors):
        raise InputError(
            f"{checkpoint.path} has no modal_aligner tensors, so it is plain SAM: "
            "give it as --base, to a Hi-SAM model, to `train hi-sam` or, "
            "if it is MobileSAM, to `train mobile-hi-sam` or `train mobile-sam`"
        )
    # Only the line study saves SAM's encoder with its epochs, and it never trains the word level.
    whole = "image_encoder.blocks.0.attn.rel_pos_h" in tensors and "epoch" in extras
    lines_only = whole or extras.get("task") == "line_segmentation"
    score, nms = (0.55, 0.45) if lines_only else (0.5, 0.5)
    stored = extras.get("infer_cfg") or {}
    settings: dict[str, Any] = {
        "levels": ["line", "paragraph"] if lines_only else list(LEVELS),
        "thresholds": {
            "score": float(stored.get("score_thresh", score)),
            "nms": float(stored.get("nms_thresh", nms)),
        },
        "paper_points": int(stored.get("fg_points_num", PAPER_POINTS)),
    }
    return ModelFile("hi-sam", settings, tensors, {}, path=checkpoint.path)


def network_of(model: ModelFile, base: str | None, hierarchy: bool) -> HiSam:
    """Only what is never trained may come from the base: any other gap is an error."""
    tensors = {n: t for n, t in model.tensors.items() if hierarchy or not n.startswith(_HIERARCHY)}
    if not any(map(is_borrowed, tensors)):
        frozen = base_for(model, base)[1].items()
        tensors = {n: t for n, t in frozen if is_frozen(n)} | tensors
    with torch.device("meta"):
        network = HiSam(size_of(tensors), hierarchy)
    load_tensors(network, tensors, share=True)
    return network


def network_to_train(base: Tensors, start: ModelFile | None) -> HiSam:
    """Where there is no H-Decoder yet, it starts from SAM's own decoder, as the S-Decoder does."""
    network = HiSam(size_of(base))
    fresh = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    tensors = {n: t for n, t in base.items() if is_frozen(n)}
    if start is None:
        new = {n: t for n, t in fresh.items() if _NEW_TO_SAM.search(n)}
        tensors |= new | {n: t for n, t in base.items() if n.startswith(_STROKES)}
    else:
        tensors |= start.tensors
    if not any(name.startswith(_HIERARCHY) for name in tensors):
        for name in (name for name in fresh if name.startswith(_HIERARCHY)):
            twin = name.replace(_HIERARCHY, _STROKES)
            tensors[name] = base.get(twin, tensors.get(twin, fresh[name])).copy()
    load_tensors(network, tensors, share=True)
    return network


def size_of(tensors: Tensors) -> Size:
    def shape(name: str) -> tuple[int, ...]:
        if name not in tensors:
            raise InputError(f"the tensor {name} is missing")
        return tensors[name].shape

    width = shape(FIRST_LAYER)[0]
    found = (re.match(r"image_encoder\.blocks\.(\d+)\.", name) for name in tensors)
    blocks = len({match[1] for match in found if match})
    if len(shape("image_encoder.pos_embed")) == 3:
        return Size(width, blocks, width // _EFFICIENT_HEAD_WIDTH, efficient=True)
    tables = [shape(f"image_encoder.blocks.{block}.attn.rel_pos_h") for block in range(blocks or 1)]
    wide = tuple(block for block, table in enumerate(tables) if table[0] == 2 * GRID - 1)
    return Size(width, blocks, width // tables[0][-1], wide)
