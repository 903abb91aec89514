"""Ages and rescans a batch of images at random, on the device that trains."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional


@torch.no_grad()
def degrade(images: Tensor, strength: float, stroke: float) -> Tensor:
    """Grey images (B, H, W) from 0 to 255, changed so that their geometry stays.

    `strength` scales the chance of each change; `stroke` bounds the change of pen width in pixels.
    """
    x = images[:, None].float() / 255
    paper = _paper(x)
    other_side = (x / paper).clamp(max=1).roll(1, 0).flip(3)

    def sometimes(chance: float, change: Callable[..., Tensor], *further: Tensor) -> None:
        # Drawn on the CPU, so that a GPU need not be waited for.
        chosen = (torch.rand(len(x)) < chance * strength).nonzero()[:, 0]
        if len(chosen):
            chosen = chosen.to(x.device, non_blocking=True)
            x[chosen] = change(*(every[chosen] for every in (x, *further)))

    sometimes(0.2, lambda y: y.lerp(_lightest(y), _uniform(y, 0, 0.6 * stroke)))
    sometimes(0.2, lambda y: y.lerp(-_lightest(-y), _uniform(y, 0, 0.8 * stroke)))
    sometimes(0.06, lambda y: y.lerp(_lightest(y), _uniform(y, 0.4, 0.8)))  # hairlines
    for axis in (2, 3):
        sometimes(0.12, partial(_broad_nib, axis=axis, stroke=stroke))
    sometimes(0.3, _faded_in_places, paper)
    sometimes(0.3, _showing_through, other_side)
    sometimes(0.12, _ruled)
    sometimes(0.4, lambda y: y.lerp(_blurred(y), _uniform(y, -0.8, 1)))
    sometimes(0.05, _bilevel, paper)
    sometimes(0.4, lambda y: y * (1 - _uniform(y, 0, 0.5) * _clouds(y, 96)))  # shadows
    sometimes(0.12, _blotted)
    sometimes(0.6, lambda y: y.clamp(1e-3, 1) ** _uniform(y, -0.6, 0.6).exp())
    sometimes(0.5, lambda y: y * _uniform(y, 0.5, 1.2))
    sometimes(0.35, lambda y: y.lerp(torch.ones_like(y), _uniform(y, 0, 0.7)))
    sometimes(0.3, _noisy)
    return x[:, 0].clamp(0, 1) * 255


def _faded_in_places(x: Tensor, paper: Tensor) -> Tensor:
    return x.lerp(paper, _uniform(x, 0.2, 0.8) * _clouds(x, 24))


def _broad_nib(x: Tensor, axis: int, stroke: float) -> Tensor:
    return x.lerp(x.minimum(x.roll(1, axis)), _uniform(x, 0, stroke))


def _showing_through(x: Tensor, other_side: Tensor) -> Tensor:
    ink = 1 - other_side.lerp(_blurred(other_side), _uniform(x, 0.3, 1))
    return x * (1 - _uniform(x, 0.05, 0.55) * ink)


def _ruled(x: Tensor) -> Tensor:
    period, darkness = _uniform(x, 12, 60), _uniform(x, 0.05, 0.35)

    def rules(size: int) -> Tensor:
        position = torch.arange(size, device=x.device) + _uniform(x, 0, 1) * period
        return darkness * (1.2 - (position % period - 1.2).abs()).clamp(0, 1)

    squared = _uniform(x, 0, 1) < 0.5
    return x * (1 - rules(x.shape[2]).transpose(2, 3)) * (1 - squared * rules(x.shape[3]))


def _bilevel(x: Tensor, paper: Tensor) -> Tensor:
    return torch.sigmoid((x / paper - _uniform(x, 0.7, 0.85)) * 30)


def _blotted(x: Tensor) -> Tensor:
    return x * (1 - _uniform(x, 0.1, 0.6) * torch.sigmoid((_clouds(x, 80) - 0.72) * 60))


def _noisy(x: Tensor) -> Tensor:
    return x + torch.randn_like(x) * _uniform(x, 0, 0.15) * x.std((2, 3), keepdim=True)


def _paper(x: Tensor) -> Tensor:
    """Its shade without the ink, and above 0."""
    local = _blurred(_lightest(functional.avg_pool2d(x, 8, ceil_mode=True)))
    return functional.interpolate(local + 0.02, x.shape[2:], mode="bilinear")


def _uniform(x: Tensor, low: float, high: float) -> Tensor:
    """One for each image."""
    return x.new_empty(len(x), 1, 1, 1).uniform_(low, high)


def _clouds(x: Tensor, size: int) -> Tensor:
    coarse = x.new_empty(len(x), 1, x.shape[2] // size + 2, x.shape[3] // size + 2).uniform_()
    return functional.interpolate(coarse, x.shape[2:], mode="bilinear")


def _blurred(x: Tensor) -> Tensor:
    return functional.avg_pool2d(x, 3, 1, 1, count_include_pad=False)


def _lightest(x: Tensor) -> Tensor:
    return functional.max_pool2d(x, 3, 1, 1)
