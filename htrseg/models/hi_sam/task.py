"""Teaches Hi-SAM a page at a time, from SAM's weights or from a Hi-SAM model."""

from functools import lru_cache

import numpy as np
from pydantic import Field
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.models.hi_sam.base import FIRST_LAYER, Tensors, base_for, describe_base, read_base
from htrseg.models.hi_sam.checkpoints import network_to_train
from htrseg.models.hi_sam.encoder import SIZES
from htrseg.models.hi_sam.loss import hierarchy_loss
from htrseg.models.hi_sam.teaching import PromptOptions, PromptSettings, PromptTask
from htrseg.models.hi_sam.views import Augmentation, Sheet, View

_REMEMBERED_VIEWS = 256


class Settings(PromptSettings):
    base: dict[str, str] | None = None


class Options(PromptOptions):
    freeze_encoder: bool
    views: int | None = Field(ge=1)


class Task(PromptTask):
    _sections = Settings, Options
    _options: Options
    _base: Tensors

    def borrow(self, base: str | None, start: ModelFile | None) -> str:
        if start and FIRST_LAYER in start.tensors:
            base, self._base = str(start.path), start.tensors
        elif start:
            base, self._base = base_for(start, base)
        elif base:
            self._base = read_base(base)
        else:
            raise InputError(
                "Hi-SAM starts from SAM: give --base hf:facebook/sam-vit-base, "
                "or a file such as sam_vit_h_4b8939.pth"
            )
        self.settings["base"] = describe_base(base, self._base)
        return base

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        network = network_to_train(self._base, start)
        del self._base
        if self._options.freeze_encoder:
            network.freeze_encoder(remember=self._options.views is not None)
        size = next((name for name, size in SIZES.items() if size == network.size), "custom")
        return network, [f"Size: {size}. Levels: ink, {self._teach(marks)}"]

    def _view(self, sheet: Sheet, random: np.random.Generator) -> View:
        views, how = self._options.views, self._options.augmentation
        if views:
            return _fixed_view(sheet, int(random.integers(views)), how)
        return sheet.augmented(how, random)

    def _hierarchy_loss(self, output: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor:
        return hierarchy_loss(output, batch)


@lru_cache(_REMEMBERED_VIEWS)
def _fixed_view(sheet: Sheet, number: int, how: Augmentation) -> View:
    """The first is the page as it is. The others are the same whenever they are drawn."""
    if number == 0:
        return sheet.plain()
    return sheet.augmented(how, np.random.default_rng([number, len(sheet.lines)]))
