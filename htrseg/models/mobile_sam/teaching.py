"""What the two light methods' tasks have in common: their backbone, and how it starts."""

from typing import Any

from pydantic import Field
from torch import nn

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.hi_sam.encoder import SIDE, STRIDE
from htrseg.models.learning import Section
from htrseg.models.mobile_sam.backbone import Backbone, Name
from htrseg.models.mobile_sam.base import Base, read_base
from htrseg.models.torch_bridge import load_tensors


class LightSettings(Section):
    backbone: Name


class LightOptions(Section):
    crop: int = Field(ge=64, le=SIDE, multiple_of=STRIDE)
    trained_stages: int | None = Field(ge=0)


class LightStart:
    """The part of a task that decides how its backbone starts. The model file holds all of it."""

    settings: dict[str, Any]
    _base: Base | None = None

    def borrow(self, base: str | None, start: ModelFile | None) -> str | None:
        if base and start:
            raise InputError("give --base or --from, not both: this model holds its own encoder")
        if base:
            self._base = read_base(base)
            self.settings["backbone"] = self._base.backbone
        return base

    def _start(
        self, network: nn.Module, backbone: Backbone, start: ModelFile | None, stages: int | None
    ) -> str:
        """Loads and freezes, and says how."""
        if start:
            load_tensors(network, start.tensors)
            origin = "the starting model"
        elif self._base:
            self._base.fill_backbone(backbone)
            origin = "MobileSAM" if self._base.is_mobile_sam else "timm's weights, not MobileSAM's"
        else:
            origin, stages = "scratch, as no --base was given", None
        if start or self._base:
            backbone.keep(stages)
        learning = {None: "all of it learns", 0: "it is frozen", 1: "its last stage learns"}
        how = learning.get(stages, f"its last {stages} stages learn")
        return f"Encoder: {self.settings['backbone']} from {origin}; {how}"
