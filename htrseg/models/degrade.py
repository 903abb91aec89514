"""Ages and rescans a batch of images at random, on the device that trains."""

import torch
from torch import Tensor
from torch.nn import functional


@torch.no_grad()
def degrade(images: Tensor, strength: float, stroke: float) -> Tensor:
    """Grey images (B, H, W) from 0 to 255, changed so that their geometry stays.

    `strength` scales the chance of each change; `stroke` bounds the change of pen width in pixels.
    """
    x = images[:, None].float() / 255
    count, _, height, width = x.shape

    def uniform(low: float, high: float) -> Tensor:
        return x.new_empty(count, 1, 1, 1).uniform_(low, high)

    def sometimes(chance: float, low: float, high: float) -> Tensor:
        return uniform(low, high) * (uniform(0, 1) < chance * strength)

    def clouds(size: int) -> Tensor:
        coarse = x.new_empty(count, 1, height // size + 2, width // size + 2).uniform_()
        return functional.interpolate(coarse, (height, width), mode="bilinear")

    def blur(y: Tensor) -> Tensor:
        return functional.avg_pool2d(y, 3, 1, 1, count_include_pad=False)

    def rules(size: int, period: Tensor) -> Tensor:
        position = torch.arange(size, device=x.device) + uniform(0, 1) * period
        return (1.2 - (position % period - 1.2).abs()).clamp(0, 1)

    local = functional.avg_pool2d(x, 8, ceil_mode=True)
    paper = functional.interpolate(
        blur(functional.max_pool2d(local, 3, 1, 1)), (height, width), mode="bilinear"
    )
    other_side = blur(x / (paper + 0.02)).clamp(max=1).roll(1, 0).flip(3)

    x = x.lerp(functional.max_pool2d(x, 3, 1, 1), sometimes(0.2, 0, 0.6 * stroke))
    x = x.lerp(-functional.max_pool2d(-x, 3, 1, 1), sometimes(0.2, 0, 0.8 * stroke))
    for axis in (2, 3):  # a broad nib thickens strokes in one direction
        x = x.lerp(x.minimum(x.roll(1, axis)), sometimes(0.12, 0, stroke))
    x = x.lerp(paper, sometimes(0.3, 0.2, 0.8) * clouds(24))  # faded ink
    x = x * (1 - sometimes(0.25, 0.05, 0.35) * (1 - other_side))

    period, darkness = uniform(12, 60), sometimes(0.12, 0.05, 0.35)
    x = x * (1 - darkness * rules(height, period).transpose(2, 3))
    x = x * (1 - darkness * (uniform(0, 1) < 0.5) * rules(width, period))

    x = x.lerp(blur(x), sometimes(0.4, -0.8, 1))
    bilevel = torch.sigmoid((x / (paper + 0.02) - uniform(0.7, 0.85)) * 30)
    x = x.lerp(bilevel, sometimes(0.05, 1, 1))
    x = x * (1 - sometimes(0.4, 0, 0.5) * clouds(96))  # shadows
    x = x * (1 - sometimes(0.12, 0.1, 0.6) * torch.sigmoid((clouds(80) - 0.72) * 60))  # blots
    x = x.clamp(1e-3, 1) ** sometimes(0.6, -0.6, 0.6).exp()
    x = x * (1 - sometimes(0.5, -0.2, 0.5))
    x = x.lerp(torch.ones_like(x), sometimes(0.3, 0, 0.5))
    x = x + torch.randn_like(x) * sometimes(0.3, 0, 0.15) * x.std((2, 3), keepdim=True)
    return x[:, 0].clamp(0, 1) * 255
