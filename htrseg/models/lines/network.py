"""A feature pyramid of plain convolutions, which CPUs run near their peak."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from htrseg.models.layers import Pyramid, Residual, context_block, convolution, narrowing, normed
from htrseg.models.lines.maps import CORE, LEVEL_MAPS, MAPS


def _local_block(width: int) -> Residual:
    return Residual(convolution(width, width), *normed(width, width))


class LineNetwork(Pyramid):
    def __init__(self, widths: list[int], context_blocks: int, levels: bool) -> None:
        super().__init__()
        by2, by4, by8, by16, by32 = widths
        self.down = nn.ModuleList(
            [
                nn.Sequential(convolution(1, by2, 2), convolution(by2, by4, 2)),
                nn.Sequential(convolution(by4, by8, 2), _local_block(by8)),
                nn.Sequential(convolution(by8, by16, 2), _local_block(by16), context_block(by16)),
                nn.Sequential(
                    convolution(by16, by32, 2),
                    *(context_block(by32) for _ in range(context_blocks)),
                ),
            ]
        )
        self.narrow = narrowing(widths[1:])
        self.up = nn.ModuleList(
            [
                nn.Sequential(convolution(by16, by16), context_block(by16)),
                convolution(by8, by8),
                convolution(by4, by4),
            ]
        )
        self.head = nn.Conv2d(by4, 4 * len(MAPS), 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[4 * CORE : 4 * CORE + 4], -2)  # most of a page is no core
        # Last stages of their own, so that words and paragraphs take nothing from lines.
        stages = convolution(by4, by4), context_block(by4), context_block(by4)
        self.levels = nn.Sequential(*stages) if levels else None
        self.head_levels = nn.Conv2d(by4, 4 * len(LEVEL_MAPS), 1) if levels else None

    def forward(self, images: Tensor, levels: bool = True) -> Tensor:
        """Grey images (B, H, W), with sides multiples of 32, to maps (B, C, H / 2, W / 2)."""
        merged = self.merged(images[:, None] / 64 - 2.5)
        output = self.head(self.up[-1](merged))
        if levels and self.levels and self.head_levels:
            output = torch.cat([output, self.head_levels(self.levels(merged.detach()))], dim=1)
        return functional.pixel_shuffle(output, 2)


def build(settings: dict[str, Any]) -> LineNetwork:
    return LineNetwork(settings["widths"], settings["context_blocks"], bool(settings.get("levels")))
