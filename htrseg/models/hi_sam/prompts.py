"""What prompts the decoders: the image itself for ink, and a point for a line."""

import torch
from segment_anything.modeling import PromptEncoder
from segment_anything.modeling.prompt_encoder import PositionEmbeddingRandom
from torch import Tensor, nn

from htrseg.models.hi_sam.encoder import CHANNELS, GRID, SIDE

_TOKENS = 12
_DROPOUT = 0.1


class _AlignerLayer(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.self_attn = nn.MultiheadAttention(channels, 8, _DROPOUT, batch_first=True)
        self.cross_attn = nn.MultiheadAttention(channels, 8, _DROPOUT, batch_first=True)
        self.norm1, self.norm2 = nn.LayerNorm(channels), nn.LayerNorm(channels)
        self.ffn = nn.Sequential(
            nn.Linear(channels, 4 * channels), nn.GELU(), nn.Linear(4 * channels, channels)
        )
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, tokens: Tensor, cells: Tensor) -> Tensor:
        tokens = self.norm1(tokens + self.dropout(self.self_attn(tokens, tokens, tokens)[0]))
        tokens = tokens + self.dropout(self.cross_attn(tokens, cells, cells)[0])
        return tokens + self.dropout(self.ffn(self.norm2(tokens)))


class Aligner(nn.Module):
    def __init__(self, channels: int = CHANNELS) -> None:
        super().__init__()
        self.conv = nn.Sequential()
        for inputs in (channels, _TOKENS, _TOKENS, _TOKENS):
            convolution = nn.Conv2d(inputs, _TOKENS, 3, padding=1, bias=False)
            nn.init.kaiming_normal_(convolution.weight)
            self.conv.extend([convolution, nn.GELU()])
        self.conv[-1] = nn.Sigmoid()
        self.transformer_layers = nn.ModuleList([_AlignerLayer(channels)])

    def forward(self, embeddings: Tensor) -> Tensor:
        """(B, 256, 64, 64) to tokens (B, 12, 256)."""
        cells = embeddings.flatten(2).mT
        tokens = self.conv(embeddings).flatten(2) @ cells / cells.shape[1]
        return self.transformer_layers[0](tokens, cells)


class PointEncoder(PromptEncoder):
    def __init__(self, channels: int = CHANNELS) -> None:
        super().__init__(channels, (GRID, GRID), (SIDE, SIDE), mask_in_chans=16)

    def tokens(self, points: Tensor) -> Tensor:
        """Points (N, 2) to (N, 2, 256)."""
        return self((points[:, None], torch.ones_like(points[:, :1])), None, None)[0]


class EfficientPointEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pe_layer = PositionEmbeddingRandom(CHANNELS // 2)
        self.point_embeddings = nn.Embedding(1, CHANNELS)
        for unused in (
            "invalid_points",
            "bbox_top_left_embeddings",
            "bbox_bottom_right_embeddings",
        ):
            self.add_module(unused, nn.Embedding(1, CHANNELS))

    def tokens(self, points: Tensor) -> Tensor:
        """Points (N, 2) to (N, 1, 256)."""
        codes = self.pe_layer.forward_with_coords(points[:, None] + 0.5, (SIDE, SIDE))
        return codes + self.point_embeddings.weight
