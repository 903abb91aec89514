"""Residual convolutions, a maximum over the height, and an LSTM, under the published names."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from htrseg.models.layers import normed

HEADS = ("top.fnl.1", "top.cnn")
_DROPOUT = 0.2
_POOLS = {"M": (2, 2), "MH": (2, 1)}


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = normed(inputs, outputs)
        self.conv2, self.bn2 = normed(outputs, outputs)
        self.shortcut = nn.Sequential(
            *(normed(inputs, outputs, kernel=1) if inputs != outputs else ())
        )

    def forward(self, features: Tensor) -> Tensor:
        changed = self.bn2(self.conv2(functional.relu(self.bn1(self.conv1(features)))))
        return functional.relu(changed + self.shortcut(features))


class _Gate(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.excitation = nn.Sequential(
            nn.Linear(width, 1, bias=False),
            nn.ReLU(),
            nn.Linear(1, width, bias=False),
            nn.Sigmoid(),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features * self.excitation(features.mean((2, 3)))[..., None, None]


class _Convolutions(nn.Module):
    def __init__(self, stages: list[Any], gates: bool) -> None:
        super().__init__()
        self.width, blocks = 32, 0
        self.features = nn.Sequential(nn.Conv2d(1, self.width, 7, 2, 3), nn.ReLU())
        for stage in stages:
            if isinstance(stage, str):
                self.features.add_module(f"mxp{len(self.features)}", nn.MaxPool2d(_POOLS[stage]))
                continue
            for _ in range(stage[0]):
                self.features.add_module(f"cnv{blocks + 1}", _Block(self.width, stage[1]))
                if gates:
                    self.features.add_module(f"se{blocks}", _Gate(stage[1]))
                self.width, blocks = stage[1], blocks + 1

    def forward(self, images: Tensor) -> Tensor:
        return self.features(images).amax(2, keepdim=True)


class _Heads(nn.Module):
    def __init__(self, inputs: int, width: int, layers: int, classes: int) -> None:
        super().__init__()
        dropout = _DROPOUT if layers > 1 else 0
        self.rec = nn.LSTM(inputs, width, layers, dropout=dropout, bidirectional=True)
        self.fnl = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(2 * width, classes))
        self.cnn = nn.Conv2d(inputs, classes, (1, 3), padding=(0, 1))

    def forward(self, columns: Tensor) -> dict[str, Tensor]:
        logits = {"main": self.fnl(self.rec(columns[:, :, 0].permute(2, 0, 1))[0])}
        if self.training:
            logits["auxiliary"] = self.cnn(columns)[:, :, 0].permute(2, 0, 1)
        return logits


class Crnn(nn.Module):
    def __init__(self, stages: list[Any], lstm: list[int], gates: bool, classes: int) -> None:
        super().__init__()
        self.features = _Convolutions(stages, gates)
        self.top = _Heads(self.features.width, lstm[0], lstm[1], classes)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight)

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        """Lines (B, H, W), with ink 1 and paper 0, to each head's logits (T, B, classes)."""
        return self.top(self.features(images[:, None]))


def build(settings: dict[str, Any]) -> Crnn:
    classes = len(settings["alphabet"]) + 1
    return Crnn(settings["cnn"], settings["lstm"], settings["gates"], classes)
