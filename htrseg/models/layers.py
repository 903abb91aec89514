"""Building blocks that the small networks share."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional


def normed(
    inputs: int, outputs: int, stride: int = 1, kernel: int = 3, groups: int = 1
) -> tuple[nn.Module, nn.Module]:
    plain = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return plain, nn.BatchNorm2d(outputs)


def convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(*normed(inputs, outputs, stride, kernel), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


def context_block(width: int) -> Residual:
    """Sees far at little cost."""
    return Residual(
        *normed(width, width, kernel=7, groups=width),
        convolution(width, 3 * width, kernel=1),
        *normed(3 * width, width, kernel=1),
    )


def narrowing(widths: Sequence[int]) -> nn.ModuleList:
    """From each level of a pyramid to the width of the next finer one, the coarsest first."""
    return nn.ModuleList(
        nn.Sequential(*normed(wide, slim, kernel=1)) for wide, slim in pairwise(widths[::-1])
    )


class Pyramid(nn.Module):
    """Down by halves and up again. The head gives four pixels for each of the finest level."""

    down: nn.ModuleList
    narrow: nn.ModuleList
    up: nn.ModuleList
    head: nn.Conv2d

    def forward(self, features: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.head(self.up[-1](self.merged(features))), 2)

    def merged(self, features: Tensor) -> Tensor:
        """What the last stage takes."""
        skips = []
        for stage in self.down:
            features = stage(features)
            skips.append(features)
        stages = [nn.Identity(), *self.up[:-1]]
        for stage, narrow, skip in zip(stages, self.narrow, skips[-2::-1], strict=True):
            features = functional.interpolate(narrow(stage(features)), scale_factor=2.0) + skip
        return features
