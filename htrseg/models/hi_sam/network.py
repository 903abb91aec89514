"""The whole network, under the published names."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from htrseg.formats.digests import digest
from htrseg.models.hi_sam.decoders import HierarchyDecoder, StrokeDecoder
from htrseg.models.hi_sam.encoder import GRID, SIDE, STRIDE, Encoder, Size, normalised
from htrseg.models.hi_sam.prompts import Aligner, EfficientPointEncoder, PointEncoder

_WHOLE = (slice(None), slice(None))
_PROMPTS_AT_ONCE = 16


class Crop(NamedTuple):
    """The square of the canvas that an image shows, in pixels and on the encoder's grid."""

    left: int = 0
    top: int = 0
    side: int = SIDE


CANVAS = Crop()


def is_borrowed(name: str) -> bool:
    """Whether a tensor stays SAM's own, so that a model file need not hold it."""
    return name.startswith("image_encoder.") and "_Adapter." not in name


def is_frozen(name: str) -> bool:
    return is_borrowed(name) or name.startswith("prompt_encoder.")


class Prompted(nn.Module):
    """Finds ink, and the words, line and paragraph at a point. A subclass brings the parts."""

    has_idle_parts = True
    """A step leaves some parameters without a gradient."""
    image_encoder: nn.Module
    prompt_encoder: PointEncoder | EfficientPointEncoder
    modal_aligner: Aligner
    mask_decoder: StrokeDecoder
    hi_decoder: nn.Module

    def embed(self, image: Tensor, crop: Crop = CANVAS) -> Tensor:
        """Bytes (H, W, 3), of 1024 pixels a side at most, to (1, 256, 64, 64)."""
        padding = (0, crop.side - image.shape[1], 0, crop.side - image.shape[0])
        embedding = self.image_encoder(functional.pad(normalised(image[None]), padding))
        kind = image.device.type
        halved = torch.is_autocast_enabled(kind)
        return embedding.to(torch.get_autocast_dtype(kind)) if halved else embedding

    def strokes(
        self, embedding: Tensor, window: tuple[slice, slice] = _WHOLE, crop: Crop = CANVAS
    ) -> dict[str, Tensor]:
        prompts = self.modal_aligner(embedding)
        return self.mask_decoder(embedding, self.positions(embedding, crop), prompts, window)

    def hierarchy(
        self, embedding: Tensor, points: Tensor, words: bool, crop: Crop = CANVAS
    ) -> dict[str, Tensor]:
        """Points (N, 2) are x and y in the image's pixels."""
        with torch.autocast(points.device.type, enabled=False):  # bf16 cannot tell pixels apart
            prompts = self.prompt_encoder.tokens(points.float() + points.new_tensor(crop[:2]))
        return self.hi_decoder(embedding, self.positions(embedding, crop), prompts, words)

    def positions(self, embedding: Tensor, crop: Crop = CANVAS) -> Tensor:
        left, top, side = (pixels // STRIDE for pixels in crop)
        with torch.autocast(embedding.device.type, enabled=False):
            codes = self.prompt_encoder.pe_layer((GRID, GRID))
        return codes[None, :, top : top + side, left : left + side].to(embedding.dtype)

    def forward(
        self, image: Tensor, points: Tensor, window: tuple[slice, slice], words: bool, crop: Crop
    ) -> dict[str, Tensor]:
        """All that one step of training needs, in memory that hardly grows with the points."""
        embedding = self.embed(image, crop)
        strokes = self.strokes(embedding, window, crop)
        if len(points) <= _PROMPTS_AT_ONCE:
            return strokes | self.hierarchy(embedding, points, words, crop)
        parts = [
            checkpoint(self.hierarchy, embedding, some, words, crop, use_reentrant=False)
            for some in points.split(_PROMPTS_AT_ONCE)
        ]
        return strokes | {key: torch.cat([part[key] for part in parts]) for key in parts[0]}


class HiSam(Prompted):
    def __init__(self, size: Size, hierarchy: bool = True) -> None:
        super().__init__()
        self.size = size
        self.image_encoder = Encoder(size)
        self.prompt_encoder = EfficientPointEncoder() if size.efficient else PointEncoder()
        self.modal_aligner = Aligner()
        self.mask_decoder = StrokeDecoder(size.efficient)
        if hierarchy:
            self.hi_decoder = HierarchyDecoder(size.efficient)
        self.borrowed = frozenset(filter(is_borrowed, self.state_dict()))
        for name, parameter in self.named_parameters():
            parameter.requires_grad = not is_frozen(name)
        self._embeddings: dict[str, Tensor] | None = None

    def freeze_encoder(self, remember: bool) -> None:
        """With `remember`, each image is encoded only once."""
        self.image_encoder.requires_grad_(False)
        self._embeddings = {} if remember else None

    def embed(self, image: Tensor, crop: Crop = CANVAS) -> Tensor:
        if self._embeddings is None:
            return super().embed(image, crop)
        key = digest(image.cpu().numpy().tobytes()) + str(image.shape)
        if key not in self._embeddings:
            with torch.no_grad():
                self._embeddings[key] = super().embed(image, crop).cpu()
        return self._embeddings[key].to(image.device)
