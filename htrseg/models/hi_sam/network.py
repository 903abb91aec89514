"""The whole network, under the published names."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from htrseg.formats.digests import digest
from htrseg.models.hi_sam.decoders import HierarchyDecoder, StrokeDecoder
from htrseg.models.hi_sam.encoder import GRID, SIDE, Encoder, Size
from htrseg.models.hi_sam.prompts import Aligner, EfficientPointEncoder, PointEncoder

_MEAN, _SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
_WHOLE = (slice(None), slice(None))
_PROMPTS_AT_ONCE = 16


def is_borrowed(name: str) -> bool:
    """Whether a tensor stays SAM's own, so that a model file need not hold it."""
    return name.startswith("image_encoder.") and "_Adapter." not in name


def is_frozen(name: str) -> bool:
    return is_borrowed(name) or name.startswith("prompt_encoder.")


class HiSam(nn.Module):
    has_idle_parts = True
    """A step leaves some parameters without a gradient."""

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

    def embed(self, image: Tensor) -> Tensor:
        """Bytes (H, W, 3), of 1024 pixels a side at most, to (1, 256, 64, 64)."""
        if self._embeddings is None:
            return self._encode(image)
        key = digest(image.cpu().numpy().tobytes()) + str(image.shape)
        if key not in self._embeddings:
            with torch.no_grad():
                self._embeddings[key] = self._encode(image).cpu()
        return self._embeddings[key].to(image.device)

    def strokes(self, embedding: Tensor, window: tuple[slice, slice] = _WHOLE) -> dict[str, Tensor]:
        prompts = self.modal_aligner(embedding)
        return self.mask_decoder(embedding, self.positions(embedding), prompts, window)

    def hierarchy(self, embedding: Tensor, points: Tensor, words: bool) -> dict[str, Tensor]:
        """Points (N, 2) are x and y in the image's pixels."""
        with torch.autocast(points.device.type, enabled=False):  # bf16 cannot tell pixels apart
            prompts = self.prompt_encoder.tokens(points.float())
        return self.hi_decoder(embedding, self.positions(embedding), prompts, words)

    def positions(self, embedding: Tensor) -> Tensor:
        with torch.autocast(embedding.device.type, enabled=False):
            return self.prompt_encoder.pe_layer((GRID, GRID))[None].to(embedding.dtype)

    def forward(
        self, image: Tensor, points: Tensor, window: tuple[slice, slice], words: bool
    ) -> dict[str, Tensor]:
        """All that one step of training needs, in memory that hardly grows with the points."""
        embedding = self.embed(image)
        if len(points) <= _PROMPTS_AT_ONCE:
            return self.strokes(embedding, window) | self.hierarchy(embedding, points, words)
        parts = [
            checkpoint(self.hierarchy, embedding, some, words, use_reentrant=False)
            for some in points.split(_PROMPTS_AT_ONCE)
        ]
        joined = {key: torch.cat([part[key] for part in parts]) for key in parts[0]}
        return self.strokes(embedding, window) | joined

    def _encode(self, image: Tensor) -> Tensor:
        image = image.float()
        normal = ((image - image.new_tensor(_MEAN)) / image.new_tensor(_SPREAD)).permute(2, 0, 1)
        padding = (0, SIDE - image.shape[1], 0, SIDE - image.shape[0])
        embedding = self.image_encoder(functional.pad(normal, padding)[None])
        kind = image.device.type
        halved = torch.is_autocast_enabled(kind)
        return embedding.to(torch.get_autocast_dtype(kind)) if halved else embedding
