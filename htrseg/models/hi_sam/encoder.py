"""SAM's and EfficientSAM's image encoders, with Hi-SAM's adapters in each block."""

from collections import OrderedDict
from dataclasses import dataclass

import torch
from segment_anything.modeling import image_encoder as sam
from segment_anything.modeling.common import LayerNorm2d, MLPBlock
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

SIDE = 1024
GRID = 64
STRIDE = SIDE // GRID
CHANNELS = 256
_WINDOW = 14
_EFFICIENT_GRID = 14
_MEAN, _SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


@dataclass(frozen=True)
class Size:
    width: int
    blocks: int
    heads: int
    global_blocks: tuple[int, ...] = ()
    efficient: bool = False
    """EfficientSAM's layout, in which every block is global."""


SIZES = {
    "vit_b": Size(768, 12, 12, (2, 5, 8, 11)),
    "vit_l": Size(1024, 24, 16, (5, 11, 17, 23)),
    "vit_h": Size(1280, 32, 16, (7, 15, 23, 31)),
    "vit_s": Size(384, 12, 6, efficient=True),
}


def normalised(images: Tensor) -> Tensor:
    """Bytes (B, H, W, 3) to (B, 3, H, W), by ImageNet's statistics."""
    images = images.float()
    return ((images - images.new_tensor(_MEAN)) / images.new_tensor(_SPREAD)).permute(0, 3, 1, 2)


def neck(width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(width, CHANNELS, 1, bias=False),
        LayerNorm2d(CHANNELS),
        nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1, bias=False),
        LayerNorm2d(CHANNELS),
    )


def _two_layers(prefix: str, width: int, hidden: int) -> nn.Sequential:
    layers = {
        f"{prefix}1": nn.Linear(width, hidden),
        "act": nn.GELU(),
        f"{prefix}2": nn.Linear(hidden, width),
    }
    return nn.Sequential(OrderedDict(layers))


def _adapter(width: int) -> nn.Sequential:
    """It adds nothing at first, so that training starts from SAM's own features."""
    adapter = _two_layers("D_fc", width, width // 4)
    for parameter in adapter[-1].parameters():
        nn.init.zeros_(parameter)
    return adapter


class _FusedAttention(sam.Attention):
    def forward(self, grid: Tensor) -> Tensor:
        """(B, S, S, D) to the same."""
        q, k, v = self.qkv(grid.flatten(1, 2)).unflatten(2, (3, self.num_heads, -1)).unbind(2)
        # The position terms of all heads of a global block would take 0.8 GB at once.
        heads = 1 if self.use_rel_pos and grid.shape[1] == GRID else self.num_heads
        groups = zip(*(part.transpose(1, 2).split(heads, 1) for part in (q, k, v)), strict=True)
        attended = [
            functional.scaled_dot_product_attention(q, k, v, self._position_terms(q, grid.shape[1]))
            for q, k, v in groups
        ]
        return self.proj(torch.cat(attended, 1).transpose(1, 2).reshape(grid.shape))

    def _position_terms(self, queries: Tensor, side: int) -> Tensor | None:
        """(B, heads, S * S, d) to (B, heads, S * S, S * S)."""
        if not self.use_rel_pos:
            return None
        queries = queries.unflatten(2, (side, side))
        rows = torch.einsum(
            "bnhwc,hkc->bnhwk", queries, sam.get_rel_pos(side, side, self.rel_pos_h)
        )
        columns = torch.einsum(
            "bnhwc,wkc->bnhwk", queries, sam.get_rel_pos(side, side, self.rel_pos_w)
        )
        terms = rows.contiguous()[..., None] + columns.contiguous()[..., None, :]
        return terms.flatten(4).flatten(2, 3)


class _Block(nn.Module):
    def __init__(self, size: Size, index: int) -> None:
        super().__init__()
        width = size.width
        self.windowed = not size.efficient and index not in size.global_blocks
        side = _WINDOW if self.windowed else GRID
        self.norm1, self.norm2 = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.attn = _FusedAttention(
            width, size.heads, use_rel_pos=not size.efficient, input_size=(side, side)
        )
        self.mlp = (
            _two_layers("fc", width, 4 * width) if size.efficient else MLPBlock(width, 4 * width)
        )
        self.Space_Adapter, self.MLP_Adapter = _adapter(width), _adapter(width)

    def forward(self, grid: Tensor) -> Tensor:
        if self.windowed:
            windows, padded = sam.window_partition(self.norm1(grid), _WINDOW)
            attended = sam.window_unpartition(self.attn(windows), _WINDOW, padded, (GRID, GRID))
        else:
            attended = self.attn(self.norm1(grid))
        grid = grid + attended + self.Space_Adapter(attended)
        normed = self.norm2(grid)
        return grid + self.mlp(normed) + 0.5 * self.MLP_Adapter(normed)


class Encoder(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        positions = (1 + _EFFICIENT_GRID**2,) if size.efficient else (GRID, GRID)
        self.pos_embed = nn.Parameter(torch.zeros(1, *positions, size.width))
        self.patch_embed = sam.PatchEmbed(embed_dim=size.width)
        self.blocks = nn.ModuleList(_Block(size, index) for index in range(size.blocks))
        self.neck = neck(size.width)

    def forward(self, images: Tensor) -> Tensor:
        """Normalised images (B, 3, 1024, 1024) to embeddings (B, 256, 64, 64)."""
        grid = (self.patch_embed(images) + self._positions()).contiguous()
        for block in self.blocks:
            # Computing each block again on the way back lets the largest size train in a few GB.
            again = torch.is_grad_enabled()
            grid = checkpoint(block, grid, use_reentrant=False) if again else block(grid)
        return self.neck(grid.permute(0, 3, 1, 2))

    def _positions(self) -> Tensor:
        if self.pos_embed.ndim == 4:
            return self.pos_embed
        coarse = self.pos_embed[:, 1:].mT.unflatten(2, (_EFFICIENT_GRID, _EFFICIENT_GRID))
        return functional.interpolate(coarse, (GRID, GRID), mode="bicubic").permute(0, 2, 3, 1)
