"""Three stages fuse the backbone's deep map into its middle one, and that into its shallow one."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from htrseg.models.hi_sam.decoders import LEVELS
from htrseg.models.hi_sam.encoder import normalised
from htrseg.models.layers import convolution
from htrseg.models.mobile_sam.backbone import Backbone

CELL = 2
"""Pixels of the image to one of the maps."""


class MultiScale(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.backbone = Backbone(settings["backbone"])
        shallow, middle, deep = self.backbone.widths
        projected, widths = settings["projection"], settings["widths"]
        self.projections = nn.ModuleList(nn.Conv2d(n, projected, 1) for n in (middle, shallow))
        inputs = [deep, *(width + projected for width in widths[:-1])]
        self.stages = nn.ModuleList(map(convolution, inputs, widths, strict=True))
        self.head = nn.Conv2d(widths[-1], len(LEVELS), 1)

    def forward(self, images: Tensor) -> Tensor:
        """Bytes (B, H, W, 3), in multiples of 16, to logits (B, 3, H / 2, W / 2) by level."""
        *finer, deep = self.backbone(normalised(images))
        features = self.stages[0](deep)
        for project, stage, skip in zip(
            self.projections, self.stages[1:], finer[::-1], strict=True
        ):
            features = stage(torch.cat([_doubled(features), project(skip)], 1))
        return _doubled(self.head(features))  # Both are linear, and this order is the cheaper.


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")
