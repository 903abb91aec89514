"""A slim feature pyramid behind a local normalisation of contrast."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from htrseg.models.layers import Pyramid, context_block, convolution, narrowing

_CELL = 16
_LEAST_SPREAD = 4.0  # in grey levels, so that the grain of blank paper is not blown up


class InkNetwork(Pyramid):
    def __init__(self, widths: list[int], context_blocks: int) -> None:
        super().__init__()
        by2, by4, by8, by16 = widths
        self.down = nn.ModuleList(
            [
                nn.Sequential(
                    nn.Conv2d(4, by2, 4, 2, 1, bias=False),
                    nn.BatchNorm2d(by2),
                    nn.ReLU(inplace=True),
                    convolution(by2, by2),
                ),
                nn.Sequential(convolution(by2, by4, 2), convolution(by4, by4)),
                nn.Sequential(convolution(by4, by8, 2), convolution(by8, by8)),
                nn.Sequential(
                    convolution(by8, by16, 2), *(context_block(by16) for _ in range(context_blocks))
                ),
            ]
        )
        self.narrow = narrowing(widths)
        self.up = nn.ModuleList(convolution(width, width) for width in (by8, by4, by2))
        self.head = nn.Conv2d(by2, 4, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -2)  # most of a page is paper

    def forward(self, images: Tensor) -> Tensor:
        """Colour images (B, H, W, 3), with sides multiples of 16, to logits (B, H, W)."""
        images = images.permute(0, 3, 1, 2)
        green = images[:, 1:2]
        detail = images - _surroundings(images, 5)
        spread = _surroundings(detail[:, 1:2].abs(), 9) + _LEAST_SPREAD
        features = torch.cat([detail / spread, green / 64 - 2.5], 1)
        return super().forward(features.contiguous(memory_format=torch.channels_last))[:, 0]


def _surroundings(images: Tensor, cells: int) -> Tensor:
    """The mean of the square around each pixel."""
    coarse = functional.avg_pool2d(images[..., ::4, ::4], _CELL // 4)  # a sample is enough
    coarse = functional.avg_pool2d(functional.pad(coarse, [cells // 2] * 4, "replicate"), cells, 1)
    return functional.interpolate(coarse, scale_factor=float(_CELL), mode="bilinear")


def build(settings: dict[str, Any]) -> InkNetwork:
    return InkNetwork(settings["widths"], settings["context_blocks"])
