"""The S-Decoder, for ink, and the H-Decoder, for words, lines and paragraphs."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from segment_anything.modeling import TwoWayTransformer
from segment_anything.modeling.common import LayerNorm2d
from segment_anything.modeling.mask_decoder import MLP
from segment_anything.modeling.transformer import Attention, TwoWayAttentionBlock
from torch import Tensor, nn
from torch.nn import functional

from htrseg.models.hi_sam.encoder import CHANNELS, GRID, SIDE

CELLS = 4 * GRID
"""The side of the decoders' masks."""
CELL = SIDE // CELLS
WORD_CELLS = 384
LEVELS = ("word", "line", "paragraph")
WORD, LINE, PARAGRAPH = range(3)

_HEADS, _HIDDEN, _MASKS = 8, 2048, 4
_COARSE, _FINE = 32, 16


@dataclass(frozen=True)
class Widths:
    """A decoder's. The defaults are SAM's."""

    channels: int = CHANNELS
    hidden: int = _HIDDEN
    heads: int = _HEADS
    upscaled: tuple[int, int] = (64, _COARSE)


SAM_WIDTHS = Widths()


class _PixelNorm(LayerNorm2d):
    """SAM's own takes several passes over the pixels, and keeps each for the way back."""

    def forward(self, features: Tensor) -> Tensor:
        last = features.permute(0, 2, 3, 1)
        normed = functional.layer_norm(last, self.weight.shape, self.weight, self.bias, self.eps)
        return normed.permute(0, 3, 1, 2)


class _EfficientMlp(nn.Module):
    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Sequential(nn.Linear(*pair), nn.GELU()) for pair in pairwise(widths[:-1]))
        )
        self.fc = nn.Linear(widths[-2], widths[-1])

    def forward(self, tokens: Tensor) -> Tensor:
        return self.fc(self.layers(tokens))


class _ResidualAttention(Attention):
    def forward(self, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return q + super().forward(q, k, v)


class _EfficientBlock(TwoWayAttentionBlock):
    def __init__(self, first: bool) -> None:
        super().__init__(CHANNELS, _HEADS, skip_first_layer_pe=True)
        self.self_attn = _ResidualAttention(CHANNELS, _HEADS)
        self.mlp = _EfficientMlp(CHANNELS, _HIDDEN, CHANNELS)
        self._first = first

    def forward(
        self, queries: Tensor, keys: Tensor, query_pe: Tensor, key_pe: Tensor
    ) -> tuple[Tensor, Tensor]:
        queries = queries if self._first else queries + query_pe
        return super().forward(queries, keys, query_pe, key_pe)


def _head(outputs: int, efficient: bool, channels: int = CHANNELS) -> nn.Module:
    if efficient:
        return _EfficientMlp(channels, channels, channels, outputs)
    return MLP(channels, channels, outputs, 3)


def _doubling(inputs: int, outputs: int) -> nn.Module:
    return nn.ConvTranspose2d(inputs, outputs, 2, 2)


def _normed(*layers: nn.Module) -> list[nn.Module]:
    return [part for layer in layers for part in (layer, _PixelNorm(_FINE), nn.GELU())]


def _refining(*first: nn.Module) -> nn.Sequential:
    *middle, last = (nn.Conv2d(_FINE, _FINE, 3, padding=1) for _ in range(4))
    return nn.Sequential(*_normed(*first, *middle), last, nn.GELU())


def masks_of(weights: Tensor, features: Tensor) -> Tensor:
    """(N, M, C) and (N, C, H, W) to logits (N, M, H, W)."""
    # In this order the gradient keeps the features' layout, which is several times faster.
    return (features.flatten(2).mT @ weights.mT).mT.unflatten(2, features.shape[2:])


class Decoder(nn.Module):
    """SAM's mask decoder, with its upscaled features in the open."""

    def __init__(
        self, efficient: bool, widths: Widths = SAM_WIDTHS, masks: int = _MASKS, mlps: int = _MASKS
    ) -> None:
        super().__init__()
        channels, (middle, last) = widths.channels, widths.upscaled
        self.iou_token, self.mask_tokens = nn.Embedding(1, channels), nn.Embedding(masks, channels)
        self.transformer = TwoWayTransformer(2, channels, widths.heads, widths.hidden)
        self.output_hypernetworks_mlps = nn.ModuleList(
            _head(last, efficient, channels) for _ in range(mlps)
        )
        self.iou_prediction_head = _head(masks, efficient, channels)
        norm = nn.GroupNorm(1, middle) if efficient else _PixelNorm(middle)
        first = nn.Sequential(_doubling(channels, middle), norm, nn.GELU())
        second = nn.Sequential(_doubling(middle, last), nn.GELU())
        if efficient:
            self.transformer.layers = nn.ModuleList(map(_EfficientBlock, (True, False)))
        self._upscaling = "final_output_upscaling_layers" if efficient else "output_upscaling"
        upscaling = nn.Sequential(first, second) if efficient else first + second
        self.add_module(self._upscaling, upscaling)

    def attend(self, embedding: Tensor, positions: Tensor, prompts: Tensor) -> tuple[Tensor, ...]:
        """The score token (N, 256), mask tokens (N, 4, 256) and features (N, 32, 256, 256).

        One embedding (1, 256, 64, 64) serves all prompts (N, T, 256), and is not repeated.
        """
        learned = torch.cat([self.iou_token.weight, self.mask_tokens.weight])
        tokens = torch.cat([learned.expand(len(prompts), -1, -1), prompts], 1)
        tokens, cells = self.transformer(embedding, positions, tokens)
        features = self.get_submodule(self._upscaling)(cells.mT.unflatten(2, embedding.shape[2:]))
        return tokens[:, 0], tokens[:, 1 : len(learned)], features


class StrokeDecoder(Decoder):
    def __init__(self, efficient: bool, widths: Widths = SAM_WIDTHS) -> None:
        super().__init__(efficient, widths)
        doublings = _doubling(widths.upscaled[1], _FINE), _doubling(_FINE, _FINE)
        self.output_upscaling_hr = _refining(*doublings)
        self.output_hypernetworks_mlps_hr = _head(_FINE, efficient, widths.channels)
        self.iou_prediction_head_hr = _head(1, efficient, widths.channels)

    def forward(
        self, embedding: Tensor, positions: Tensor, prompts: Tensor, window: tuple[slice, slice]
    ) -> dict[str, Tensor]:
        """Logits (N, h, w) for a window of the cells and (N, 4h, 4w), and their scores (N,)."""
        score, tokens, features = self.attend(embedding, positions, prompts)
        token, features = tokens[:, :1], features[..., window[0], window[1]]
        fine = self.output_upscaling_hr(features)
        return {
            "coarse_ink": masks_of(self.output_hypernetworks_mlps[0](token), features)[:, 0],
            "ink": masks_of(self.output_hypernetworks_mlps_hr(token), fine)[:, 0],
            "coarse_ink_score": self.iou_prediction_head(score)[:, 0],
            "ink_score": self.iou_prediction_head_hr(score)[:, 0],
        }


class HierarchyDecoder(Decoder):
    def __init__(self, efficient: bool) -> None:
        super().__init__(efficient)
        self.word_mask_dc = nn.Sequential(*_normed(nn.Conv2d(_COARSE, _FINE, 1)))
        self.word_mask_refine = _refining()
        self.output_word_mlp = _head(_FINE, efficient)

    def forward(
        self, embedding: Tensor, positions: Tensor, prompts: Tensor, words: bool
    ) -> dict[str, Tensor]:
        """`masks` (N, 3, 256, 256) and `scores` (N, 3) by level, and `words` (N, 384, 384)."""
        score, tokens, features = self.attend(embedding, positions, prompts)
        heads = self.output_hypernetworks_mlps
        weights = torch.stack([heads[mask](tokens[:, mask]) for mask in range(1, _MASKS)], 1)
        found = {
            "masks": masks_of(weights, features),
            "scores": self.iou_prediction_head(score)[:, 1:],
        }
        if words:
            fine = functional.interpolate(self.word_mask_dc(features), WORD_CELLS, mode="bilinear")
            weights = self.output_word_mlp(tokens[:, 1:2])
            found["words"] = masks_of(weights, self.word_mask_refine(fine))[:, 0]
        return found
