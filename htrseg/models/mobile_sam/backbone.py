"""MobileSAM's TinyViT, or a convolutional stand-in for it, from timm."""

from typing import Any, Literal, Self

import timm
from torch import Tensor, nn

Name = Literal["tiny_vit_5m_224", "resnet18", "mobilenetv3_large_100"]
TINY_VIT: Name = "tiny_vit_5m_224"

_TAPS = {TINY_VIT: (0, 1, 3), "resnet18": (1, 2, 3), "mobilenetv3_large_100": (1, 2, 3)}
_STAGES = {
    TINY_VIT: ["stages.0", "stages.1", "stages.2", "stages.3"],
    "resnet18": ["layer1", "layer2", "layer3"],
    "mobilenetv3_large_100": ["blocks.1", "blocks.2", "blocks.3", "blocks.4"],
}


class Backbone(nn.Module):
    """It ends at a sixteenth of the image's size. `body` has timm's names for its tensors."""

    body: Any

    def __init__(self, name: Name) -> None:
        super().__init__()
        self._name, self._keeps_statistics = name, False
        body: Any = timm.create_model(name, num_classes=0)
        self.widths: list[int] = [body.feature_info[tap]["num_chs"] for tap in _TAPS[name]]
        body.prune_intermediate_layers(_TAPS[name], prune_norm=True)
        if name == TINY_VIT:
            body.stages[3].downsample.conv2.conv.stride = (1, 1)
            body.head = nn.Identity()
        self.body = body

    def keep(self, trained_stages: int | None) -> None:
        """For learned weights. Only the last stages go on learning, or with None all.

        The norms keep their statistics, which a batch of one page would spoil.
        """
        self._keeps_statistics = True
        if trained_stages is not None:
            self.requires_grad_(False)
            for stage in _STAGES[self._name][::-1][:trained_stages]:
                self.body.get_submodule(stage).requires_grad_(True)

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and not self._keeps_statistics)

    def forward(self, images: Tensor) -> list[Tensor]:
        """Normalised images (B, 3, H, W) to maps at a 4th, an 8th and a 16th of that."""
        taps = _TAPS[self._name]
        return self.body.forward_intermediates(
            images, taps, stop_early=True, intermediates_only=True
        )
