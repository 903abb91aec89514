"""Teaches Hi-SAM a page at a time, from SAM's weights or from a Hi-SAM model."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, Literal

import numpy as np
from pydantic import Field
from torch import Tensor, nn

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.metrics import LineCounts
from htrseg.metrics.matching import outlined
from htrseg.models.hi_sam.base import FIRST_LAYER, Tensors, base_for, describe_base, read_base
from htrseg.models.hi_sam.checkpoints import PAPER_POINTS, network_to_train
from htrseg.models.hi_sam.decoders import CELL, LEVELS, WORD
from htrseg.models.hi_sam.encoder import SIDE, SIZES
from htrseg.models.hi_sam.loss import hierarchy_loss, stroke_loss
from htrseg.models.hi_sam.network import HiSam
from htrseg.models.hi_sam.predictor import Predictor
from htrseg.models.hi_sam.segmenter import HiSamSegmenter
from htrseg.models.hi_sam.views import Augmentation, Sheet, View
from htrseg.models.learning import (
    Batch,
    Draw,
    Example,
    Forward,
    Odds,
    Prepared,
    Section,
    StoredThresholds,
    chances,
    checked_sections,
    count_found,
)
from htrseg.models.torch_bridge import Placed

_REMEMBERED_VIEWS = 256


class Settings(Section):
    thresholds: StoredThresholds
    paper_points: int = Field(PAPER_POINTS, ge=1)
    levels: list[str] = Field([])
    base: dict[str, str] | None = None


class Options(Section):
    lines: int | None = Field(ge=1)
    points: int = Field(ge=1)
    words: bool
    augmentation: Augmentation
    freeze_encoder: bool
    views: int | None = Field(ge=1)
    ink_window: int = Field(ge=64, le=SIDE, multiple_of=CELL)
    select_by: Literal["F1", "AP"]


class Task:
    higher_is_better = True
    needs = frozenset({"lines", "ink"})
    free_axes = None
    _base: Tensors

    def __init__(self, **sections: dict[str, Any]) -> None:
        settings, self._options = checked_sections(sections, Settings, Options)
        self.settings = settings.model_dump()
        self.metric = self._options.select_by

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

    def prepare(self, example: Example) -> Prepared:
        colour, count = example.scan.colour, len(outlined(example.page.lines))
        sheet, levels = None, frozenset[str]()
        if example.ink is not None:  # A page that only validates has no mask.
            sheet = Sheet(example.page, colour, example.ink, self._options.augmentation.scales[1])
            levels = frozenset(LEVELS[level] for line in sheet.lines for level in line)
        return Prepared(sheet, min(count, 1), count, len(example.page.lines) - count, levels)

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        # A level that is not taught goes stale as the others move the decoder.
        taught = marks if self._options.words else marks - {"word"}
        self.settings["levels"] = [level for level in LEVELS if level in taught]
        self._words = "word" in taught
        network = network_to_train(self._base, start)
        del self._base
        if self._options.freeze_encoder:
            network.freeze_encoder(remember=self._options.views is not None)
        size = next((name for name, size in SIZES.items() if size == network.size), "custom")
        return network, [f"Size: {size}. Levels: ink, {', '.join(self.settings['levels'])}"]

    def sampler(self, pages: Sequence[Sheet], weights: Sequence[float]) -> Draw:
        return partial(self._batch, pages, chances(weights))

    def _batch(self, sheets: Sequence[Sheet], odds: Odds, random: np.random.Generator) -> Batch:
        options = self._options
        sheet = sheets[random.choice(len(sheets), p=odds)]
        if options.views:
            view = _fixed_view(sheet, int(random.integers(options.views)), options.augmentation)
        else:
            view = sheet.augmented(options.augmentation, random)
        batch = sheet.prompts(view, options.lines, options.points, random)
        batch["known"][:, WORD] &= self._words
        cells = options.ink_window // CELL
        spare = (np.array(view.image.shape[:2]) // CELL - cells).clip(0)
        return batch | {"image": view.image, "ink": view.ink, "corner": random.integers(spare + 1)}

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        (top, left), side = batch["corner"].tolist(), self._options.ink_window
        window = (slice(top, top + side // CELL), slice(left, left + side // CELL))
        output = network(batch["image"], batch["points"], window, self._words)
        ink = batch["ink"][None, top * CELL :, left * CELL :][:, :side, :side] / 255
        return stroke_loss(output, ink) + hierarchy_loss(output, batch)

    def count(self, engine: Placed[HiSam], example: Example) -> LineCounts:
        settings = self.settings | {"levels": ["line"]}
        return count_found(HiSamSegmenter(Predictor(engine), settings, "default"), example)

    def score(self, total: LineCounts) -> float:
        return (total.f1 if self.metric == "F1" else total.ap) or 0.0


@lru_cache(_REMEMBERED_VIEWS)
def _fixed_view(sheet: Sheet, number: int, how: Augmentation) -> View:
    """The first is the page as it is. The others are the same whenever they are drawn."""
    if number == 0:
        return sheet.plain()
    return sheet.augmented(how, np.random.default_rng([number, len(sheet.lines)]))
