"""Building blocks that the small networks share."""

from torch import Tensor, nn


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
