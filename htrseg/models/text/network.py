"""Convolutions that fold a line's height away, then gated convolutions along its length."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from htrseg.models.layers import Residual, convolution

FRAMES_PER_STEP = 3  # a step is 8 pixels, and a cramped hand has a character every 5


class _GatedBlock(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, (1, 7), padding=(0, 3), groups=width)
        self.norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, 3 * width)
        self.shrink = nn.Linear(3 * width // 2, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, steps: Tensor) -> Tensor:
        """(B, 1, T, C) to the same."""
        mixed = self.mix(steps.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        gate, value = self.expand(self.norm(mixed)).chunk(2, dim=-1)
        return steps + self.dropout(self.shrink(self.dropout(functional.silu(gate) * value)))


class _Extents(nn.Module):
    """Looks at the reader's features without changing them, so that it cannot harm the reading."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.fold = nn.Linear(inputs, width)
        self.body = nn.Sequential(*(_GatedBlock(width, 0) for _ in range(3)))
        self.head = nn.Linear(width, 4 * FRAMES_PER_STEP)

    def forward(self, *features: Tensor) -> Tensor:
        """Any (B, 1, T, C) to (B, T, 4 * FRAMES_PER_STEP)."""
        steps = self.body(self.fold(torch.cat(features, dim=3).detach()))[:, 0]
        return self.head(steps)


class TextNetwork(nn.Module):
    def __init__(
        self,
        height: int,
        widths: list[int],
        blocks: int,
        dropout: float,
        classes: int,
        extents: bool,
    ) -> None:
        super().__init__()
        by2, by4, by8, body = widths
        self.stem = nn.Sequential(
            convolution(1, by2, 2, kernel=5),
            convolution(by2, by4, 2),
            Residual(convolution(by4, by4)),
            convolution(by4, by8, 2),
            Residual(convolution(by8, by8)),
        )
        self.dropout = nn.Dropout(dropout)
        self.fold = nn.Linear(by8 * height // 8, body)
        self.body = nn.Sequential(*(_GatedBlock(body, dropout) for _ in range(blocks)))
        self.norm = nn.LayerNorm(body)
        self.head = nn.Linear(body, classes * FRAMES_PER_STEP)
        self.extents = _Extents(by8 * height // 8 + body, 96) if extents else None

    def forward(self, images: Tensor) -> Tensor:
        """Grey lines (B, H, W), W a multiple of 8, to logits (B, 3 W / 8, classes).

        Four more channels, if it has them, are the extent of the character that a frame marks.
        """
        features = self.stem(_even_contrast(images[:, None]))
        columns = features.permute(0, 3, 2, 1).flatten(2)[:, None]
        steps = self.norm(self.body(self.fold(self.dropout(columns))))
        # Rows are grouped by class, so that new characters add rows at the end.
        output = self.head(steps[:, 0])
        if self.extents:
            output = torch.cat([output, self.extents(columns, steps)], dim=2)
        return output.unflatten(2, (-1, FRAMES_PER_STEP)).transpose(2, 3).flatten(1, 2)


def _even_contrast(images: Tensor) -> Tensor:
    """Standardise (B, 1, H, W) in a sliding window, so that far padding changes nothing."""

    def local_mean(values: Tensor) -> Tensor:
        # ONNX Runtime's own mean adds up in an order that depends on the size of the batch.
        columns = functional.avg_pool2d(values, (images.shape[2], 1))
        return functional.avg_pool2d(columns, (1, 97), 1, (0, 48), count_include_pad=False)

    ink = local_mean(images) - images
    return ink * torch.rsqrt(local_mean(ink * ink) + 16)


def build(settings: dict[str, Any]) -> TextNetwork:
    sizes = {key: settings[key] for key in ("height", "widths", "blocks", "dropout")}
    classes = len(settings["alphabet"]) + 1
    return TextNetwork(**sizes, classes=classes, extents=settings.get("extents", False))
