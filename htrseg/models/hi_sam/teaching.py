"""What the tasks of Hi-SAM and of its light relatives have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field
from torch import Tensor

from htrseg.metrics import LineCounts
from htrseg.metrics.matching import outlined
from htrseg.models.hi_sam.checkpoints import PAPER_POINTS
from htrseg.models.hi_sam.decoders import CELL, LEVELS, WORD
from htrseg.models.hi_sam.encoder import SIDE
from htrseg.models.hi_sam.loss import stroke_loss
from htrseg.models.hi_sam.network import Crop, Prompted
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


class SheetSettings(Section):
    thresholds: StoredThresholds
    levels: list[str] = Field([])


class SheetOptions(Section):
    words: bool
    augmentation: Augmentation
    select_by: Literal["F1", "AP"]


class PromptSettings(SheetSettings):
    paper_points: int = Field(PAPER_POINTS, ge=1)


class PromptOptions(SheetOptions):
    lines: int | None = Field(ge=1)
    points: int = Field(ge=1)
    ink_window: int = Field(ge=64, le=SIDE, multiple_of=CELL)


class SheetTask(ABC):
    """Learns words, lines and paragraphs from views of pages."""

    higher_is_better = True
    free_axes = None
    _sections: tuple[type[SheetSettings], type[SheetOptions]]
    _options: Any

    def __init__(self, **sections: dict[str, Any]) -> None:
        settings, self._options = checked_sections(sections, *self._sections)
        self.settings = settings.model_dump(mode="json")
        self.metric = self._options.select_by

    def prepare(self, example: Example) -> Prepared:
        _ = example.scan.colour  # A damaged image must fail now, also if it only validates.
        sheet, count = self._sheet(example), len(outlined(example.page.lines))
        has = {level for line in sheet.lines for level in line} if sheet else set()
        levels = frozenset(name for level, name in enumerate(LEVELS) if level in has)
        batches = min(count, 1) / self._pages_a_batch
        return Prepared(sheet, batches, count, len(example.page.lines) - count, levels)

    def sampler(self, pages: Sequence[Sheet], weights: Sequence[float]) -> Draw:
        return partial(self._batch, pages, chances(weights))

    def score(self, total: LineCounts) -> float:
        return (total.f1 if self.metric == "F1" else total.ap) or 0.0

    @property
    def _pages_a_batch(self) -> int:
        return 1

    def _teach(self, marks: frozenset[str]) -> str:
        """Settles the model's levels, and names them. One that is not taught goes stale."""
        taught = marks if self._options.words else marks - {"word"}
        self.settings["levels"] = [level for level in LEVELS if level in taught]
        self._words = "word" in taught
        return ", ".join(self.settings["levels"])

    @abstractmethod
    def _sheet(self, example: Example) -> Sheet | None: ...

    @abstractmethod
    def _batch(self, sheets: Sequence[Sheet], odds: Odds, random: np.random.Generator) -> Batch: ...


class PromptTask(SheetTask):
    """A page at a time: its ink, and the answers to points in its lines."""

    needs = frozenset({"lines", "ink"})

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        (top, left), side = batch["corner"].tolist(), self._options.ink_window
        window = (slice(top, top + side // CELL), slice(left, left + side // CELL))
        crop = Crop(*batch["crop"].tolist())
        output = network(batch["image"], batch["points"], window, self._words, crop)
        ink = batch["ink"][None, top * CELL :, left * CELL :][:, :side, :side] / 255
        return stroke_loss(output, ink) + self._hierarchy_loss(output, batch)

    def count(self, engine: Placed[Prompted], example: Example) -> LineCounts:
        settings = self.settings | {"levels": ["line"]}
        return count_found(HiSamSegmenter(Predictor(engine), settings, "default"), example)

    def _sheet(self, example: Example) -> Sheet | None:
        if example.ink is None:  # A page that only validates has no mask.
            return None
        largest = self._options.augmentation.scales[1]
        return Sheet(example.page, example.scan.colour, example.ink, largest)

    def _batch(self, sheets: Sequence[Sheet], odds: Odds, random: np.random.Generator) -> Batch:
        options, sheet = self._options, sheets[random.choice(len(sheets), p=odds)]
        view = self._view(sheet, random)
        batch = sheet.prompts(view, options.lines, options.points, random)
        batch["known"][:, WORD] &= self._words
        spare = (np.array(view.image.shape[:2]) // CELL - options.ink_window // CELL).clip(0)
        seen = {"image": view.image, "ink": view.ink, "crop": np.array(view.crop)}
        return batch | seen | {"corner": random.integers(spare + 1)}

    @abstractmethod
    def _view(self, sheet: Sheet, random: np.random.Generator) -> View: ...

    @abstractmethod
    def _hierarchy_loss(self, output: dict[str, Tensor], batch: dict[str, Tensor]) -> Tensor: ...
