"""Teaches the three maps by cross-entropy and Dice. A page teaches only the levels that it has."""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from htrseg.formats.model_file import ModelFile
from htrseg.metrics import LineCounts
from htrseg.models.hi_sam.decoders import LEVELS, WORD
from htrseg.models.hi_sam.teaching import SheetOptions, SheetSettings, SheetTask
from htrseg.models.hi_sam.views import Sheet, View
from htrseg.models.learning import Batch, Example, Forward, Odds, count_found
from htrseg.models.losses import dice_loss
from htrseg.models.mobile_sam.kernels import WHOLE_LINE, as_kernels
from htrseg.models.mobile_sam.network import CELL, MultiScale
from htrseg.models.mobile_sam.segmenter import MapSegmenter, mapper
from htrseg.models.mobile_sam.teaching import LightOptions, LightSettings, LightStart
from htrseg.models.torch_bridge import Placed

_SURELY_NOT = -100.0


class Settings(LightSettings, SheetSettings):
    projection: PositiveInt
    widths: tuple[PositiveInt, PositiveInt, PositiveInt]


class Options(LightOptions, SheetOptions):
    batch: PositiveInt


class Task(LightStart, SheetTask):
    needs = frozenset({"lines"})
    _sections = Settings, Options
    _options: Options

    @property
    def _pages_a_batch(self) -> int:
        return self._options.batch

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        network = MultiScale(self.settings)
        encoder = self._start(network, network.backbone, start, self._options.trained_stages)
        return network, [encoder, f"Levels: {self._teach(marks)}"]

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        known = batch["known"][..., ::CELL, ::CELL]
        logits = network(batch["images"]).where(known, _SURELY_NOT).flatten(0, 1)
        targets = (functional.avg_pool2d(batch["targets"].float(), CELL) * known).flatten(0, 1)
        entropy = functional.binary_cross_entropy_with_logits(logits, targets)
        return len(LEVELS) * (entropy + dice_loss(logits, targets))

    def count(self, engine: Placed[MultiScale], example: Example) -> LineCounts:
        settings = self.settings | {"levels": ["line"]}
        return count_found(MapSegmenter(mapper(engine), settings), example)

    def _sheet(self, example: Example) -> Sheet:
        largest = self._options.augmentation.scales[1]
        return Sheet(example.page, example.scan.colour, None, largest, as_kernels)

    def _batch(self, sheets: Sequence[Sheet], odds: Odds, random: np.random.Generator) -> Batch:
        options, samples = self._options, []
        for index in random.choice(len(sheets), options.batch, p=odds).tolist():
            view = sheets[index].augmented(options.augmentation, random, options.crop)
            samples.append({"images": view.image} | _maps(sheets[index], view))
        batch = {key: np.stack([sample[key] for sample in samples]) for key in samples[0]}
        batch["known"][:, WORD] &= self._words
        return batch


def _maps(sheet: Sheet, view: View) -> Batch:
    """`targets` (3, side, side), and where they are `known`."""
    targets, unknown = np.zeros((2, len(LEVELS), *view.image.shape[:2]), np.uint8)
    for level in range(len(LEVELS)):
        unknown[level] = not any(level in line for line in sheet.lines)
        for line in sheet.lines:
            if level in line:
                view.draw(targets[level], line[level])
            else:
                view.draw(unknown[level], line[WHOLE_LINE])
    return {"targets": targets, "known": unknown == 0}
