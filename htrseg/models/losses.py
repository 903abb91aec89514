"""Terms of the losses on masks. Logits and targets are (N, ...), and each term is a mean over N."""

import torch
from torch import Tensor
from torch.nn import functional


def dice_loss(logits: Tensor, targets: Tensor, smoothing: float = 1) -> Tensor:
    chances, targets = logits.sigmoid().flatten(1), targets.flatten(1)
    overlap, total = (chances * targets).sum(1), chances.sum(1) + targets.sum(1)
    return (1 - (2 * overlap + smoothing) / (total + smoothing)).mean()


def focal_loss(logits: Tensor, targets: Tensor, alpha: float = 0.25, gamma: float = 2) -> Tensor:
    chances = logits.sigmoid()
    wrong = torch.lerp(chances, 1 - chances, targets)
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return ((1 - alpha + (2 * alpha - 1) * targets) * wrong**gamma * entropy).mean()


def score_loss(scores: Tensor, logits: Tensor, targets: Tensor) -> Tensor:
    """Scores (N,) are to tell the IoU of their masks."""
    found, true = logits.flatten(1) > 0, targets.flatten(1) > 0.5
    return functional.mse_loss(scores, (found & true).sum(1) / (found | true).sum(1).clamp(min=1))


def mask_loss(scores: Tensor, logits: Tensor, targets: Tensor, focal_weight: float = 20) -> Tensor:
    """SAM's: focal, Dice, and the error of the scores."""
    shape = focal_weight * focal_loss(logits, targets) + dice_loss(logits, targets)
    return shape + score_loss(scores, logits, targets)


def lovasz_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The Lovász hinge (Berman et al., 2018), which is 1 - IoU where errors are 0 or 1."""
    true = (targets.flatten(1) > 0.5).to(logits.dtype)
    errors, order = (1 - logits.flatten(1) * (2 * true - 1)).sort(descending=True)
    true, total = true.take_along_dim(order, 1), true.sum(1, keepdim=True)
    lost = 1 - (total - true.cumsum(1)) / (total + (1 - true).cumsum(1))
    return (errors.relu() * lost.diff(prepend=torch.zeros_like(total))).sum(1).mean()


def containment_loss(inner: Tensor, outer: Tensor) -> Tensor:
    """The share of one mask that sticks out of another. Both are logits."""
    inner, outer = inner.sigmoid().flatten(1), outer.sigmoid().flatten(1)
    return ((inner - outer).relu().sum(1) / inner.sum(1).clamp(min=1)).mean()


def sampled_loss(logits: Tensor, targets: Tensor, count: int = 16_384) -> Tensor:
    """Cross-entropy and Dice at points, most of them where the mask is in doubt (PointRend).

    Logits (N, h, w) and targets (N, H, W) cover the same square.
    """

    def read(masks: Tensor, points: Tensor) -> Tensor:
        return functional.grid_sample(masks[:, None], points[:, None], align_corners=False)[:, 0, 0]

    with torch.no_grad():
        offered = logits.new_empty(len(logits), 3 * count + count // 4, 2).uniform_(-1, 1)
        pool, fresh = offered[:, : 3 * count], offered[:, 3 * count :]
        doubtful = read(logits, pool).abs().topk(count * 3 // 4, largest=False, sorted=False)[1]
        points = torch.cat([pool.take_along_dim(doubtful[..., None], 1), fresh], 1)
    found, true = read(logits, points), read(targets, points)
    return functional.binary_cross_entropy_with_logits(found, true) + dice_loss(found, true)
