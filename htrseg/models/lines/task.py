"""Teaches `lines` on crops of pages at many scales and angles."""

import itertools
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.geometry import upward
from htrseg.metrics import LineCounts
from htrseg.models import assistants
from htrseg.models.degrade import degrade
from htrseg.models.engine import Engine
from htrseg.models.learning import (
    Batch,
    Draw,
    Example,
    Forward,
    Prepared,
    Section,
    StoredThresholds,
    chances,
    checked_sections,
    count_found,
    shrink,
)
from htrseg.models.lines import maps, targets
from htrseg.models.lines.crops import Crops
from htrseg.models.lines.levels import levels_of
from htrseg.models.lines.loss import line_loss
from htrseg.models.lines.network import build
from htrseg.models.lines.segmenter import LineSegmenter
from htrseg.models.lines.sheets import Sheet
from htrseg.models.torch_bridge import grown, load_tensors
from htrseg.ribbon import Ribbon, ribbons


class Settings(Section):
    widths: list[int] = Field(min_length=5, max_length=5)
    context_blocks: int = Field(ge=0)
    line_height: float = Field(ge=8)
    thresholds: StoredThresholds
    maps: list[str] = Field(list(maps.MAPS))
    levels: list[Literal["word", "paragraph"]] = Field([])


class Options(Section):
    batch: int = Field(ge=1)
    crop: int = Field(ge=128, multiple_of=maps.INPUT_MULTIPLE)
    augment: float = Field(ge=0)
    paste: float = Field(ge=0)
    aligner: str | None = None
    learn: Literal["all", "lines", "levels"] = "all"


class Task:
    metric = "F1"
    higher_is_better = True
    needs = frozenset({"lines"})
    quantized_operators: tuple[str, ...] = ("Conv", "Relu", "Add", "Resize")

    def __init__(self, **sections: dict[str, Any]) -> None:
        settings, self._options = checked_sections(sections, Settings, Options)
        self.settings = settings.model_dump()
        self.free_axes = [0, 1, 2]
        if self._options.aligner:  # a wrong name should fail once, not on each page
            assistants.aligner(self._options.aligner)

    def prepare(self, example: Example) -> Prepared:
        page = example.page
        shaped = {n: r for n, r in zip(page.lines, ribbons(page.lines), strict=True) if r}
        found = list(shaped.values())
        if not found:
            return Prepared(None, 0, 0, len(page.lines))
        height = _typical_height(found)
        scale = min(1, 2 * self.settings["line_height"] / height)
        pyramid = [shrink(example.scan.grey, scale)]
        while len(pyramid) < 4 and min(pyramid[-1].shape) >= 4:
            pyramid.append(shrink(pyramid[-1], 0.5))
        rows = [_beside(a, b, height) for a, b in itertools.pairwise(found)] + [False]
        aligner = assistants.aligner(self._options.aligner) if self._options.aligner else None
        levels = list(levels_of(page, shaped, example.scan, aligner).values())
        cores = targets.core_points(found, height, rows, levels)
        cores = targets.transformed(cores, np.eye(2, 3) * scale)
        sheet = Sheet(pyramid, cores, height * scale)
        area = pyramid[0].size * (self.settings["line_height"] / sheet.line_height) ** 2
        batches = area / (self._options.batch * self._options.crop**2)
        marks = {"word" for line in levels if line.shapes is not None}
        marks |= {"paragraph" for line in levels if line.opens is not None}
        return Prepared(sheet, batches, len(found), len(page.lines) - len(found), frozenset(marks))

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        before = build(self.settings)
        if start:
            load_tensors(before, start.tensors)
        learn = self._options.learn
        if learn == "levels" and not marks:
            raise InputError("data.learn=levels needs truth with words or paragraphs")
        marks = frozenset() if learn == "lines" else marks
        self.outgrows_start = learn == "levels" or not marks <= set(self.settings["levels"])
        levels = self.settings["levels"] = sorted({*self.settings["levels"], *marks}, reverse=True)
        network = grown(build(self.settings), before)
        if learn != "all":
            for name, parameter in network.named_parameters():
                parameter.requires_grad = ("levels" in name) == (learn == "levels")
        return network, [f"Levels: {', '.join(['line', *levels])}"]

    def sampler(self, pages: Sequence[Sheet], weights: Sequence[float]) -> Draw:
        options, height = self._options, self.settings["line_height"]
        # A page of many short lines, such as a register, has more to teach than one of prose.
        counts = np.array([targets.line_count(page.cores) for page in pages])
        crops = Crops(
            list(pages),
            chances(weights * np.sqrt(counts + 20)),
            height,
            options.augment,
            options.paste,
        )
        return partial(self._batch, crops)

    def _batch(self, crops: Crops, random: np.random.Generator) -> Batch:
        drawn = [crops.draw(random, self._options.crop) for _ in range(self._options.batch)]
        images, wanted = zip(*drawn, strict=True)
        return {"images": np.stack(images), "targets": np.stack(wanted)}

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        images = degrade(batch["images"], self._options.augment, stroke=0.6)
        return line_loss(network(images, self._options.learn != "lines"), batch["targets"])

    def count(self, engine: Engine, example: Example) -> LineCounts:
        return count_found(LineSegmenter(engine, self.settings), example)

    def score(self, total: LineCounts) -> float:
        return total.f1 or 0.0

    def finish(
        self, model: ModelFile, texts: Sequence[str], validation: Iterable[Example], threads: int
    ) -> tuple[ModelFile, list[str]]:
        return model, []


def _typical_height(found: Sequence[Ribbon]) -> float:
    heights, lengths = zip(*((ribbon.height, ribbon.length) for ribbon in found), strict=True)
    return float(np.quantile(heights, 0.5, weights=lengths, method="inverted_cdf"))


def _beside(a: Ribbon, b: Ribbon, height: float) -> bool:
    step = b.points[0] - a.points[-1]
    return bool(step @ a.along[-1] > -height and abs(step @ upward(a.along[-1])) < 3 * height)
