"""Teaches `ink` on damaged crops of pages whose masks are known."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from htrseg.formats.model_file import ModelFile
from htrseg.imaging import Colour, Mask
from htrseg.metrics import InkCounts, count_ink
from htrseg.models.engine import Engine
from htrseg.models.ink.crops import Crop, Sheet
from htrseg.models.ink.damage import damaged
from htrseg.models.ink.network import build
from htrseg.models.ink.tiles import INPUT_MULTIPLE, TiledInk
from htrseg.models.learning import Batch, Example, Forward, Prepared, Section
from htrseg.models.losses import dice_loss
from htrseg.models.torch_bridge import load_tensors


class Settings(Section):
    widths: list[int] = Field(min_length=4, max_length=4)
    context_blocks: int = Field(ge=0)


class Options(Section):
    batch: int = Field(ge=1)
    crop: int = Field(ge=64, multiple_of=INPUT_MULTIPLE)
    augment: float = Field(ge=0)
    scales: tuple[float, float]


class Sections(Section):
    model: Settings
    data: Options


class Task:
    metric = "F-measure"
    higher_is_better = True
    needs = frozenset({"ink"})

    def __init__(self, **sections: dict[str, Any]) -> None:
        checked = Sections.model_validate(sections)
        self.settings = checked.model.model_dump()
        self.free_axes = [0, 1, 2]
        self._options = checked.data

    def prepare(self, example: Example) -> Prepared:
        assert example.ink is not None
        return Prepared(Sheet(example.scan.colour, example.ink))

    def begin(
        self, pages: Sequence[Prepared], weights: Sequence[float], start: ModelFile | None
    ) -> tuple[nn.Module, list[str]]:
        self._sheets: list[Sheet] = [page.samples for page in pages]
        areas = np.array([sheet.size.prod() for sheet in self._sheets])
        chances = weights * np.sqrt(areas)  # a new page teaches more than more of a known one
        self._chances = chances / chances.sum()
        pixels = self._options.batch * self._options.crop**2
        self.steps_per_epoch = math.ceil(areas.sum() / pixels)
        network = build(self.settings)
        if start:
            load_tensors(network, start.tensors)
        return network, []

    def batch(self, random: np.random.Generator) -> Batch:
        images, inks = zip(*(self._draw(random) for _ in range(self._options.batch)), strict=True)
        return {"images": np.stack(images), "inks": np.stack(inks)}

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        logits, inks = network(batch["images"].float()), batch["inks"].float()
        pixelwise = functional.binary_cross_entropy_with_logits(logits, inks)
        return 3 * pixelwise + dice_loss(logits, inks, smoothing=200)

    def count(self, engine: Engine, example: Example) -> InkCounts:
        assert example.ink is not None
        return count_ink(example.ink, TiledInk(engine).ink(example.scan))

    def score(self, total: InkCounts) -> float:
        return total.f_measure or 0.0

    def _draw(self, random: np.random.Generator) -> tuple[Colour, Mask]:
        options = self._options
        scale, angle = 1.0, 0.0
        if random.random() < 0.8:
            low, high = np.log(options.scales)
            scale = math.exp(low + (high - low) * random.beta(1.5, 1.5))
            angle = random.normal(0, 0.06) + (random.random() < 0.1) * random.uniform(0, math.tau)

        def crop() -> Crop:
            sheet = self._sheets[random.choice(len(self._sheets), p=self._chances)]
            return sheet.crop(random, options.crop, scale, angle)

        return damaged(crop(), crop, options.augment, random)
