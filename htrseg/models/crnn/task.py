"""Teaches the CRNN with CTC, on its main head and on an auxiliary one."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from htrseg.crops import CropKind, cut_lines
from htrseg.direction import in_ink_order
from htrseg.formats.model_file import ModelFile
from htrseg.imaging import Grey
from htrseg.metrics import TextCounts
from htrseg.metrics.text import tidy
from htrseg.models import ctc
from htrseg.models.crnn.canvas import SIDE_PADDING, augmented, grey_of
from htrseg.models.crnn.network import HEADS, Crnn, build
from htrseg.models.crnn.recognizer import CrnnRecognizer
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
    count_read,
)
from htrseg.models.torch_bridge import Placed, load_tensors

type Sample = tuple[Grey, str]
type Pair = Annotated[list[PositiveInt], Field(min_length=2, max_length=2)]

_AUXILIARY_WEIGHT = 0.1


class Settings(Section):
    crop: CropKind
    size: list[Annotated[int, Field(ge=48)]] = Field(min_length=2, max_length=2)
    cnn: list[Pair | Literal["M", "MH"]]
    lstm: Pair
    gates: bool
    alphabet: str = ""


class Options(Section):
    batch: int = Field(ge=1)
    augment: float = Field(ge=0)


class Task:
    metric = "CER"
    higher_is_better = False
    needs = frozenset({"lines", "text"})
    free_axes = None

    def __init__(self, **sections: dict[str, Any]) -> None:
        settings, self._options = checked_sections(sections, Settings, Options)
        self.settings = settings.model_dump()

    def prepare(self, example: Example) -> Prepared:
        lines = [line for line in example.page.lines if line.text.strip()]
        crops = cut_lines(grey_of(example.scan), lines, example.settings(self.settings)["crop"])
        width = self.settings["size"][1] + 2 * SIDE_PADDING
        frames = width // 2 ** (1 + self.settings["cnn"].count("M"))
        samples = [
            (crop, text)
            for line, crop in zip(lines, crops, strict=True)
            if crop is not None and len(text := f" {in_ink_order(tidy(line.text))} ") <= frames
        ]
        count, characters = len(samples), frozenset("".join(text for _, text in samples))
        left_out = len(example.page.lines) - count
        return Prepared(samples, count / self._options.batch, count, left_out, characters)

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        self.settings["alphabet"], remarks = ctc.extended(self.settings["alphabet"], marks)
        network, classes = build(self.settings), len(self.settings["alphabet"]) + 1
        if start:
            load_tensors(network, ctc.with_classes(start.tensors, HEADS, classes))
        return network, remarks

    def sampler(self, pages: Sequence[list[Sample]], weights: Sequence[float]) -> Draw:
        odds = chances(np.repeat(weights, [len(page) for page in pages]))
        return partial(self._batch, [sample for page in pages for sample in page], odds)

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        def ctc_losses(logits: Tensor) -> Tensor:
            frames = torch.full((logits.shape[1],), len(logits))
            targets = batch["labels"], frames, batch["lengths"]
            return (
                functional.ctc_loss(
                    logits.log_softmax(2), *targets, ctc.BLANK, "none", zero_infinity=True
                )
                / batch["lengths"]
            )

        main, auxiliary = map(ctc_losses, network(batch["images"]).values())
        return main.sum() + _AUXILIARY_WEIGHT * auxiliary.mean()

    def count(self, engine: Placed[Crnn], example: Example) -> TextCounts:
        return count_read(CrnnRecognizer(engine, example.settings(self.settings)), example)

    def score(self, total: TextCounts) -> float:
        return total.cer or 0.0

    def _batch(self, samples: list[Sample], odds: Odds, random: np.random.Generator) -> Batch:
        size, options = self.settings["size"], self._options
        drawn = [samples[index] for index in random.choice(len(samples), options.batch, p=odds)]
        images = [augmented(crop, size, options.augment, random) for crop, _ in drawn]
        labels = ctc.labels_of([text for _, text in drawn], self.settings["alphabet"])
        return {"images": np.stack(images), **labels}
