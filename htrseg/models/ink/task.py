"""Teaches `ink` on damaged crops of pages whose masks are known."""

import math
from collections.abc import Sequence
from functools import partial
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
from htrseg.models.learning import (
    Batch,
    Draw,
    Example,
    Forward,
    Odds,
    Prepared,
    Section,
    chances,
    checked_sections,
)
from htrseg.models.losses import dice_loss
from htrseg.models.torch_bridge import load_tensors

_FOR_INK = 0.4  # a broken stroke does more harm than a speck


class Settings(Section):
    widths: list[int] = Field(min_length=4, max_length=4)
    context_blocks: int = Field(ge=0)


class Options(Section):
    batch: int = Field(ge=1)
    crop: int = Field(ge=64, multiple_of=INPUT_MULTIPLE)
    augment: float = Field(ge=0)
    scales: tuple[float, float]


class Task:
    metric = "F-measure"
    higher_is_better = True
    needs = frozenset({"ink"})

    def __init__(self, **sections: dict[str, Any]) -> None:
        settings, self._options = checked_sections(sections, Settings, Options)
        self.settings = settings.model_dump()
        self.free_axes = [0, 1, 2]

    def prepare(self, example: Example) -> Prepared:
        assert example.ink is not None
        pixels = self._options.batch * self._options.crop**2
        return Prepared(Sheet(example.scan.colour, example.ink), example.ink.size / pixels)

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        network = build(self.settings)
        if start:
            load_tensors(network, start.tensors)
        return network, []

    def sampler(self, pages: Sequence[Sheet], weights: Sequence[float]) -> Draw:
        # A new page teaches more than more of a known one.
        return partial(
            self._batch, pages, chances(weights * np.sqrt([p.size.prod() for p in pages]))
        )

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        logits, inks = network(batch["images"].float()), batch["inks"].float()
        pixelwise = functional.binary_cross_entropy_with_logits(logits, inks, 1 + _FOR_INK * inks)
        return 3 * pixelwise + dice_loss(logits, inks, smoothing=200)

    def count(self, engine: Engine, example: Example) -> InkCounts:
        assert example.ink is not None
        return count_ink(example.ink, TiledInk(engine).ink(example.scan))

    def score(self, total: InkCounts) -> float:
        return total.f_measure or 0.0

    def _batch(self, sheets: Sequence[Sheet], odds: Odds, random: np.random.Generator) -> Batch:
        drawn = [self._draw(sheets, odds, random) for _ in range(self._options.batch)]
        images, inks = zip(*drawn, strict=True)
        return {"images": np.stack(images), "inks": np.stack(inks)}

    def _draw(
        self, sheets: Sequence[Sheet], odds: Odds, random: np.random.Generator
    ) -> tuple[Colour, Mask]:
        options = self._options
        scale, angle = 1.0, 0.0
        if random.random() < 0.8:
            low, high = np.log(options.scales)
            scale = math.exp(low + (high - low) * random.beta(1.5, 1.5))
            angle = random.normal(0, 0.06) + (random.random() < 0.1) * random.uniform(0, math.tau)

        def crop() -> Crop:
            sheet = sheets[random.choice(len(sheets), p=odds)]
            return sheet.crop(random, options.crop, scale, angle)

        return damaged(crop(), crop, options.augment, random)
