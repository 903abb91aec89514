"""Hi-SAM's published loss."""

import torch
from torch import Tensor
from torch.nn import functional

from htrseg.models.hi_sam.decoders import LINE, PARAGRAPH, WORD
from htrseg.models.losses import mask_loss, sampled_loss, score_loss

_LEVEL_WEIGHTS = {WORD: 1.0, LINE: 1.0, PARAGRAPH: 0.5}


def stroke_loss(output: dict[str, Tensor], ink: Tensor) -> Tensor:
    """`ink` is (1, H, W), from 0 to 1."""
    terms = [
        mask_loss(output[f"{name}_score"], _resized(output[name], ink), ink)
        for name in ("coarse_ink", "ink")
    ]
    return torch.stack(terms).sum()


def hierarchy_loss(output: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
    """Each level counts for the prompts whose line has truth for it."""
    terms = []
    for level, weight in _LEVEL_WEIGHTS.items():
        known = batch["known"][batch["owners"], level]
        if known.any():
            logits = output["masks"][known, level]
            targets = batch["targets"][batch["owners"][known], level].float()
            if level == WORD:
                other = sampled_loss(output["words"][known], targets)
            else:
                scores = output["scores"][known, level]
                other = score_loss(scores, logits, _resized(targets, logits))
            terms.append(weight * (sampled_loss(logits, targets) + other))
    return torch.stack(terms).sum()


def _resized(masks: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(masks[:, None], like.shape[1:], mode="bilinear")[:, 0]
