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
