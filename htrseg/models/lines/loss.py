"""How far the network's maps are from their targets."""

import torch
from torch import Tensor
from torch.nn import functional

from htrseg.models.lines import maps
from htrseg.models.lines.targets import CORE_WEIGHT, SHAPE_WEIGHT

_cross_entropy = functional.binary_cross_entropy_with_logits


def line_loss(output: Tensor, target: Tensor) -> Tensor:
    """Between the network's maps (B, C, H, W) and `draw`'s (B, CHANNELS, H, W)."""
    logit, core = output[:, maps.CORE], target[:, maps.CORE].float()
    weight, found = target[:, CORE_WEIGHT].float(), logit.sigmoid()
    dice = (weight * (found - core) ** 2).sum() / ((weight * (found**2 + core**2)).sum() + 1)
    loss = 2 * _cross_entropy(logit, core, weight) + dice

    # The other maps matter only on lines, which are a small part of a page.
    on_lines = target[:, SHAPE_WEIGHT] > 0
    output, target = (every.movedim(1, -1)[on_lines].float().T for every in (output, target))
    weight, per_height = target[SHAPE_WEIGHT], (-target[maps.LOG_HEIGHT]).exp().clamp(max=2)
    loss += 0.5 * (_shape_errors(output, target, per_height) * weight).sum() / (weight.sum() + 1)
    return loss + _level_loss(output, target, per_height) if len(output) > len(maps.MAPS) else loss


def _shape_errors(output: Tensor, target: Tensor, per_height: Tensor) -> Tensor:
    """From (C, cells) to (cells,)."""
    error = (output - target[: len(output)])[: len(maps.MAPS)].abs()
    outline = slice(maps.TO_TOP, maps.TO_BOTTOM + 1)
    # An outline that cuts an ascender off is worse than one that is a little wide.
    too_tight = (target[outline] - output[outline]).clamp(min=0)
    distances = 2 * error[maps.TO_BASELINE] + (0.8 * error[outline] + 0.3 * too_tight).sum(0)
    direction = error[maps.ALONG_X] + error[maps.ALONG_Y]
    row = _cross_entropy(output[maps.ROW], target[maps.ROW], reduction="none")
    return distances * per_height + 0.5 * direction + error[maps.LOG_HEIGHT] + 0.3 * row


def _level_loss(output: Tensor, target: Tensor, per_height: Tensor) -> Tensor:
    """Each term is a mean over the cells whose page has that level."""
    # Writing far too small for the network shows neither gaps nor the shapes of words.
    known = (~target.isnan() & (per_height < 1.5)) * target[SHAPE_WEIGHT]
    target, few = target.nan_to_num(), 0.1 * len(per_height) + 1

    def mean(errors: Tensor, channels: list[int]) -> Tensor:
        return (errors * known[channels]).sum() / (known[channels].sum() + few)

    gaps, shapes, ends = [maps.GAP], [maps.WORD_TOP, maps.WORD_BOTTOM], [maps.OPENS, maps.CLOSES]
    gap, end = (_cross_entropy(output[c], target[c], reduction="none") for c in (gaps, ends))
    shape = torch.abs(output[shapes] - target[shapes]) * per_height
    return 0.7 * mean(gap, gaps) + 1.0 * mean(shape, shapes) + 0.35 * mean(end, ends)
