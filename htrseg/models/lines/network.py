"""A feature pyramid of plain convolutions, which CPUs run near their peak."""

from typing import Any

from torch import Tensor, nn

from htrseg.models.layers import Pyramid, Residual, context_block, convolution, narrowing, normed
from htrseg.models.lines.maps import CORE


def _local_block(width: int) -> Residual:
    return Residual(convolution(width, width), *normed(width, width))


class LineNetwork(Pyramid):
    def __init__(self, widths: list[int], context_blocks: int, outputs: int) -> None:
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
        self.head = nn.Conv2d(by4, 4 * outputs, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[4 * CORE : 4 * CORE + 4], -2)  # most of a page is no core

    def forward(self, images: Tensor) -> Tensor:
        """Grey images (B, H, W), with sides multiples of 32, to maps (B, outputs, H / 2, W / 2)."""
        return super().forward(images[:, None] / 64 - 2.5)


def build(settings: dict[str, Any]) -> LineNetwork:
    return LineNetwork(settings["widths"], settings["context_blocks"], len(settings["maps"]))
