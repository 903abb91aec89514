"""Teaches Mobile-Hi-SAM as Hi-SAM is taught: by points of ink, each with its own instances."""

from typing import Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn

from htrseg.formats.model_file import ModelFile
from htrseg.models.hi_sam.teaching import PromptOptions, PromptSettings, PromptTask
from htrseg.models.hi_sam.views import Sheet, View
from htrseg.models.mobile_hi_sam.loss import Weights, levels_loss
from htrseg.models.mobile_hi_sam.network import MobileHiSam
from htrseg.models.mobile_hi_sam.starts import start_afresh, start_as_sam
from htrseg.models.mobile_sam.teaching import LightOptions, LightSettings, LightStart


class Settings(LightSettings, PromptSettings):
    ink_threshold: float = Field(gt=0, lt=1)
    channels: int = Field(ge=16, multiple_of=16)
    hidden: PositiveInt
    attention_heads: PositiveInt
    upscaler: tuple[PositiveInt, PositiveInt]

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.channels // 2 % self.attention_heads:
            raise ValueError("attention_heads must divide half of channels")
        return self


class Options(LightOptions, PromptOptions):
    frequencies: tuple[PositiveFloat, PositiveFloat]
    loss: Weights


class Task(LightStart, PromptTask):
    _sections = Settings, Options
    _options: Options

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        network, base, stages = MobileHiSam(self.settings), self._base, self._options.trained_stages
        encoder = network.image_encoder
        remarks = [self._start(network, encoder.backbone, start, stages)]
        mobile_sam = base if base and base.is_mobile_sam else None
        if mobile_sam:
            mobile_sam.fill(encoder.neck, "image_encoder.neck.")
        if stages == 0 and (start or mobile_sam):  # A random neck must learn.
            encoder.neck.requires_grad_(False)
        if mobile_sam and network.has_sams_transformer:
            start_as_sam(network, mobile_sam)
            remarks.append("Decoders: from MobileSAM's")
        elif not start:
            start_afresh(network, self._options.frequencies)
            remarks.append("Decoders: from scratch")
        return network, [*remarks, f"Levels: ink, {self._teach(marks)}"]

    def _view(self, sheet: Sheet, random: np.random.Generator) -> View:
        return sheet.augmented(self._options.augmentation, random, self._options.crop)

    def _hierarchy_loss(self, output: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
        return levels_loss(output, batch, self._options.loss)
