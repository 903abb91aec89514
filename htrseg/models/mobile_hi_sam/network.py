"""MobileSAM's encoder with an adapter, Hi-SAM's parts for ink, and three heads."""

from typing import Any

import torch
from segment_anything.modeling.common import LayerNorm2d
from torch import Tensor, nn

from htrseg.models.hi_sam.decoders import (
    LEVELS,
    SAM_WIDTHS,
    WORD,
    Decoder,
    StrokeDecoder,
    Widths,
    masks_of,
)
from htrseg.models.hi_sam.encoder import CHANNELS, neck
from htrseg.models.hi_sam.network import CANVAS, Crop, Prompted
from htrseg.models.hi_sam.prompts import Aligner, PointEncoder
from htrseg.models.mobile_sam.backbone import Backbone, Name

_MASK_TOKENS = 3


class Encoder(nn.Module):
    def __init__(self, backbone: Name, channels: int) -> None:
        super().__init__()
        self.backbone = Backbone(backbone)
        self.neck = neck(self.backbone.widths[-1])
        mixing = nn.Conv2d(CHANNELS, channels, 1, bias=False)
        nn.init.dirac_(mixing.weight)  # so that SAM's decoder knows its input at first
        self.adapter = nn.Sequential(mixing, LayerNorm2d(channels), nn.GELU())

    def forward(self, images: Tensor) -> Tensor:
        """Normalised images (B, 3, H, W) to (B, channels, H / 16, W / 16)."""
        return self.adapter(self.neck(self.backbone(images)[-1]))


class Head(Decoder):
    def __init__(self, widths: Widths) -> None:
        super().__init__(False, widths, masks=_MASK_TOKENS, mlps=1)

    def forward(self, embedding: Tensor, positions: Tensor, prompts: Tensor) -> tuple[Tensor, ...]:
        """The first token's logits (N, 256, 256) and score (N,). The others' are never used."""
        score, tokens, features = self.attend(embedding, positions, prompts)
        masks = masks_of(self.output_hypernetworks_mlps[0](tokens[:, :1]), features)
        return masks[:, 0], self.iou_prediction_head(score)[:, 0]


class Heads(nn.ModuleDict):
    """One for each level. They have no parameter in common."""

    def forward(
        self, embedding: Tensor, positions: Tensor, prompts: Tensor, words: bool
    ) -> dict[str, Tensor]:
        """As Hi-SAM's H-Decoder answers. Without `words`, that level holds zeros."""
        answers = [self[level](embedding, positions, prompts) for level in LEVELS[not words :]]
        if not words:
            answers.insert(WORD, tuple(map(torch.zeros_like, answers[0])))
        masks, scores = (torch.stack(parts, 1) for parts in zip(*answers, strict=True))
        return {"masks": masks, "scores": scores} | ({"words": masks[:, WORD]} if words else {})


class MobileHiSam(Prompted):
    image_encoder: Encoder
    prompt_encoder: PointEncoder
    hi_decoder: Heads

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        shape = settings["channels"], settings["hidden"], settings["attention_heads"]
        self.widths = Widths(*shape, tuple(settings["upscaler"]))
        self.has_sams_transformer = Widths(*shape) == SAM_WIDTHS
        self.image_encoder = Encoder(settings["backbone"], self.widths.channels)
        self.prompt_encoder = PointEncoder(self.widths.channels)
        self.modal_aligner = Aligner(self.widths.channels)
        self.hi_decoder = Heads({level: Head(self.widths) for level in LEVELS})
        self.mask_decoder = StrokeDecoder(False, Widths(*shape))
        # As published, it has no transformer of its own. Unregistered, this one is saved once.
        del self.mask_decoder.transformer
        vars(self.mask_decoder)["transformer"] = self.hi_decoder["word"].transformer

    def embed(self, image: Tensor, crop: Crop = CANVAS) -> Tensor:
        embedding = super().embed(image, crop)
        no_mask = self.prompt_encoder.no_mask_embed.weight[..., None, None]
        return embedding + no_mask.to(embedding.dtype)
