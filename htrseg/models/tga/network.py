"""Features pooled under each line, a transformer over the lines, affinities and group masks."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from htrseg.models.layers import convolution
from htrseg.models.tga.sheet import FIELDS, LINE_FEATURES, NEIGHBOURS, PAIR_FEATURES, SIDE

GRID = SIDE // 8
HEADS = 4
_WAVES = (1, 2, 4, 8, 16)


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _of_neighbours(lines: Tensor, near: Tensor) -> Tensor:
    """Vectors (B, N, C) and indices (B, N, K) into all B * N of them, to (B, N, K, C)."""
    return functional.embedding(near, lines.flatten(0, 1))


class Assembly(nn.Module):
    """A small backbone, whose maps at 1/4 to 1/32 are resized to 1/8 and merged."""

    def __init__(self, widths: list[int], width: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            [convolution(1, widths[0], 4, 5), *(convolution(a, b, 2) for a, b in pairwise(widths))]
        )
        self.merge = nn.Conv2d(sum(widths), width, 1)
        self.place = nn.Conv2d(4 * len(_WAVES), width, 1)

    def forward(self, features: Tensor) -> Tensor:
        """Images (B, 1, SIDE, SIDE) to maps (B, width, GRID, GRID)."""
        scales = []
        for stage in self.stages:
            features = stage(features)
            scales.append(functional.interpolate(features, (GRID, GRID), mode="bilinear"))
        # A line can only point at its paragraph's pixels if they know where they are.
        places = torch.arange(GRID, device=features.device) * torch.pi / GRID
        waves = torch.stack([f(places * n) for n in _WAVES for f in (torch.sin, torch.cos)])
        rows = waves[None, :, :, None].expand(-1, -1, -1, GRID)
        return self.merge(torch.cat(scales, 1)) + self.place(torch.cat([rows, rows.mT], 1))


class Layer(nn.Module):
    """Attention to the neighbours, whose keys and values include how they lie (Shaw et al.)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.project = nn.LayerNorm(width), nn.Linear(width, 2 * width)
        self.prior, self.out = nn.Linear(width, HEADS), nn.Linear(width, width)
        self.feed = nn.Sequential(nn.LayerNorm(width), _mlp(width, 2 * width, width))

    def forward(self, lines: Tensor, pairs: Tensor, near: Tensor) -> Tensor:
        """Lines (B, N, C) and pairs (B, N, K, C) to lines."""
        queries, values = self.project(self.norm(lines)).chunk(2, -1)
        values = (_of_neighbours(values, near) + pairs).unflatten(-1, (HEADS, -1))
        queries = queries[:, :, None].unflatten(-1, (HEADS, -1))
        scores = (queries * values).sum(-1) / values.shape[-1] ** 0.5 + self.prior(pairs)
        lines = lines + self.out((scores.softmax(2)[..., None] * values).sum(2).flatten(2))
        return lines + self.feed(lines)


class Adapter(nn.Module):
    def __init__(self, widths: list[int], width: int, layers: int) -> None:
        super().__init__()
        self.assembly = Assembly(widths, width)
        self.line, self.pair = _mlp(LINE_FEATURES, width, width), _mlp(PAIR_FEATURES, width, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(layers))
        self.final = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, 1))

    def forward(self, images: Tensor, with_masks: bool = False) -> Tensor | dict[str, Tensor]:
        """Packed sheets (B, SIDE, SIDE + N) to each line's affinities (B, N, NEIGHBOURS).

        For training, also the masks (B, N, GRID, GRID) of the lines' paragraphs. Both are logits.
        """
        near, spots, own, pairs = images[:, : sum(FIELDS), SIDE:].mT.split(list(FIELDS), -1)
        batch, count = near.shape[:2]
        firsts = count * torch.arange(batch, device=near.device)[:, None, None]
        near = near.long().clamp(min=0) + firsts  # the graph is checked on pixels in their place

        maps = self.assembly(images[:, None, :, :SIDE])
        under = functional.grid_sample(maps, spots.unflatten(-1, (-1, 2)), align_corners=False)
        lines = under.mean(-1).mT + self.line(own)
        pairs = self.pair(pairs.unflatten(-1, (NEIGHBOURS, -1)))
        for layer in self.layers:
            lines = layer(lines, pairs, near)

        groups, mine, theirs = self.final(lines).chunk(3, -1)
        groups = groups / groups.shape[-1] ** 0.25
        likeness = (groups[:, :, None] * _of_neighbours(groups, near)).sum(-1)
        together = mine[:, :, None] + _of_neighbours(theirs, near) + pairs
        affinities = likeness + self.head(together)[..., 0]
        if not with_masks:
            return affinities
        return {"affinities": affinities, "masks": torch.einsum("bnc,bchw->bnhw", groups, maps)}


def build(settings: dict[str, Any]) -> Adapter:
    return Adapter(settings["widths"], settings["width"], settings["layers"])
