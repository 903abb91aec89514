"""SAM's loss for each level's instances, and the terms that Mobile-Hi-SAM's authors suggest."""

from itertools import pairwise

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from htrseg.models.hi_sam.decoders import CELL, LEVELS
from htrseg.models.learning import Section
from htrseg.models.losses import containment_loss, lovasz_loss, mask_loss


class Weights(Section):
    focal: float = Field(ge=0)
    lovasz: float = Field(ge=0)
    containment: float = Field(ge=0)


def levels_loss(output: dict[str, Tensor], batch: dict[str, Tensor], weights: Weights) -> Tensor:
    """Each level counts for the prompts whose line has truth for it."""
    masks, owners = output["masks"], batch["owners"]
    known, terms = batch["known"][owners], []
    for level in range(len(LEVELS)):
        if (some := known[:, level]).any():
            logits, targets = masks[some, level], batch["targets"][owners[some], level]
            targets = functional.avg_pool2d(targets.float(), CELL)
            terms.append(mask_loss(output["scores"][some, level], logits, targets, weights.focal))
            if weights.lovasz:
                terms.append(weights.lovasz * lovasz_loss(logits, targets))
    for inner, outer in pairwise(range(len(LEVELS))):
        if weights.containment and (both := known[:, inner] & known[:, outer]).any():
            outside = containment_loss(masks[both, inner], masks[both, outer])
            terms.append(weights.containment * outside)
    return torch.stack(terms).sum()
