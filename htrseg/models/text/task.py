"""Teaches `text` with CTC, on batches of lines of like width."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from htrseg.crops import CropKind, bands, has_room, layout
from htrseg.direction import has_right_to_left, in_ink_order
from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile
from htrseg.formats.plain_text import read_plain_text
from htrseg.imaging import Scan
from htrseg.metrics import TextCounts, match_lines, normalize
from htrseg.metrics.matching import outlined
from htrseg.metrics.text import tidy
from htrseg.models import assistants, ctc
from htrseg.models.degrade import degrade
from htrseg.models.engine import Engine
from htrseg.models.learning import (
    Draw,
    Example,
    Forward,
    Prepared,
    Section,
    checked_sections,
    count_read,
    shrink,
)
from htrseg.models.text.batches import Batches, batch_shape, rung_of
from htrseg.models.text.extents import extent_loss, true_extents
from htrseg.models.text.finishing import tuned, with_language
from htrseg.models.text.network import FRAMES_PER_STEP, build
from htrseg.models.text.recognizer import TextRecognizer
from htrseg.models.text.samples import Sample, blotted
from htrseg.models.text.splicing import Hand, hand_of
from htrseg.models.torch_bridge import grown, load_tensors
from htrseg.page import Line
from htrseg.ribbon import CELL, Ribbon, ribbons

_EXTENT_WEIGHT = 0.3
_GLYPHS = "glyphs"  # among a page's characters, the mark that it has their extents too
_WORDS_A_LINE = 8


class Settings(Section):
    height: int = Field(ge=16, multiple_of=CELL)
    margin: float = Field(gt=0)
    widths: list[int] = Field(min_length=4, max_length=4)
    blocks: int = Field(ge=0)
    dropout: float = Field(ge=0, lt=1)
    crop: CropKind = "straightened"
    alphabet: str = ""
    extents: bool = False
    language_weight: float = Field(0, ge=0)
    language_text: str = ""
    doubt_scale: float = Field(1, gt=0)


class Options(Section):
    batch_pixels: int = Field(ge=1)
    augment: float = Field(ge=0)
    consistency: float = Field(ge=0)
    segmenter: str | None
    splice: float = Field(0, ge=0, le=1)
    aligner: str = "text"
    language_model: bool = True
    texts: list[str] = Field([])
    only_extents: bool = False


class Task:
    metric = "CER"
    higher_is_better = False
    needs = frozenset({"lines", "text"})
    quantized_operators: tuple[str, ...] = ("Conv", "Relu", "MatMul")

    def __init__(self, **sections: dict[str, Any]) -> None:
        settings, self._options = checked_sections(sections, Settings, Options)
        self.settings = settings.model_dump()
        self.free_axes = [0, 2]
        self.language: dict[str, Any] = {}
        # A wrong name should fail once and at once, not on each page or at the end.
        if self._options.segmenter:
            assistants.segmenter(self._options.segmenter)
        if self._options.splice:
            assistants.aligner(self._options.aligner)
        self._further_texts = [read_plain_text(Path(name)) for name in self._options.texts]

    @cached_property
    def _further(self) -> list[str]:
        return [line for text in self._further_texts for line in _as_lines(text)]

    def prepare(self, example: Example) -> Prepared:
        page, scan, settings = example.page, example.scan, example.settings(self.settings)
        lines = [line for line in page.lines if line.text.strip()]
        heights = [ribbon.height for ribbon in ribbons(lines) if ribbon]
        if not heights:
            return Prepared([], 0, 0, len(page.lines))
        height, margin, crop = settings["height"], settings["margin"], settings["crop"]
        # Shrinking a sheet of cut lines would blur each into the next.
        scale = 1 if example.precut else min(1, 1.25 * height / float(np.median(heights)))
        found = self._as_segmented(lines, scan, scale) if crop == "straightened" else {}
        samples, places = [], bands(shrink(scan.grey, scale), lines, crop, margin, scale)
        for line, band in zip(lines, places, strict=True):
            text = _label(line.text)
            if band and text and has_room(band.ribbon, len(text)):
                ribbon, other = band.ribbon, found.get(line)
                width = (len(layout(ribbon, height, margin)[0]) - 1) * CELL
                cuts = [ribbon, other] if other and _same_ends(ribbon, other) else [ribbon]
                extents = [true_extents(line, text, band, cut, scale) for cut in cuts]
                samples.append(Sample(band.image, cuts, text, width, extents))
        batches = sum(1 / batch_shape(rung_of(s), self._options.batch_pixels)[0] for s in samples)
        characters = frozenset("".join(sample.text for sample in samples))
        characters |= {_GLYPHS for sample in samples if sample.extents[0] is not None}
        if self._options.splice and crop == "straightened" and _GLYPHS not in characters:
            hand = self._hand(lines, scan)
            samples = [replace(sample, hand=hand) for sample in samples]
        left_out, texts = len(page.lines) - len(samples), [sample.text for sample in samples]
        return Prepared(samples, batches, len(samples), left_out, characters, texts=texts)

    def begin(self, marks: frozenset[str], start: ModelFile | None) -> tuple[nn.Module, list[str]]:
        settings = self.settings
        settings["alphabet"], remarks = ctc.extended(settings["alphabet"], marks - {_GLYPHS})
        before, classes = build(settings), len(settings["alphabet"]) + 1
        if start:
            tensors = ctc.with_classes(start.tensors, ["head"], classes, FRAMES_PER_STEP)
            load_tensors(before, tensors)
            self.language = start.language
        is_new = _GLYPHS in marks and not settings["extents"]
        self.outgrows_start = is_new or self._options.only_extents
        settings["extents"] |= _GLYPHS in marks
        network = grown(build(settings), before)
        if self._options.only_extents:
            if _GLYPHS not in marks:
                raise InputError("data.only_extents needs truth with glyphs")
            for name, parameter in network.named_parameters():
                parameter.requires_grad = name.startswith("extents")
        return network, remarks

    def sampler(self, pages: Sequence[list[Sample]], weights: Sequence[float]) -> Draw:
        options = self._options
        pixels, augment, splice = options.batch_pixels, options.augment, options.splice
        return Batches(pages, weights, self.settings, pixels, augment, splice, self._further)

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        augment, consistency = self._options.augment, self._options.consistency
        views = 2 if consistency else 1
        images = blotted(batch["images"].repeat(views, 1, 1), 0.025 * views * augment)
        output = network(degrade(images, augment, stroke=1.0))
        classes = len(self.settings["alphabet"]) + 1
        scores = output[..., :classes].log_softmax(2)
        total = functional.ctc_loss(
            scores.transpose(0, 1),
            batch["labels"].repeat(views),
            torch.full((len(scores),), scores.shape[1]),
            batch["lengths"].repeat(views),
            blank=ctc.BLANK,
            reduction="sum",
            zero_infinity=True,
        )
        if consistency:  # two views of a line teach each other (CR-CTC, Yao et al., 2025)
            other = scores.detach().roll(len(scores) // 2, 0)
            total += consistency * functional.kl_div(
                scores, other, reduction="sum", log_target=True
            )
        total = total / (views * len(batch["labels"]))
        if self.settings["extents"]:
            first = slice(len(batch["images"]))
            total += _EXTENT_WEIGHT * extent_loss(output[first, :, classes:], scores[first], batch)
        return total

    def count(self, engine: Engine, example: Example) -> TextCounts:
        return count_read(
            TextRecognizer(engine, example.settings(self.settings), self.language), example
        )

    def score(self, total: TextCounts) -> float:
        return total.cer or 0.0

    def finish(
        self, model: ModelFile, texts: Sequence[str], validation: Iterable[Example], threads: int
    ) -> tuple[ModelFile, list[str]]:
        if self._options.language_model:
            model = with_language(model, [*texts, *self._further])
        model, remark = tuned(model, validation, threads)
        self.settings, self.language = model.settings, model.language
        return model, [remark]

    def _hand(self, lines: list[Line], scan: Scan) -> Hand | None:
        found = assistants.aligner(self._options.aligner).locate(scan, lines)
        known = [
            (s, normalize(line.text, "NFD")) for s, line in zip(found, lines, strict=True) if s
        ]
        plain = [(slots, text) for slots, text in known if not has_right_to_left(text)]
        return hand_of(scan.grey, plain, self.settings["margin"])

    def _as_segmented(
        self, lines: list[Line], scan: Scan, scale: float
    ) -> dict[Line, Ribbon | None]:
        """The true lines that the segmenter finds, each with the cut that it would give."""
        if not self._options.segmenter:
            return {}
        segmenter, truth = assistants.segmenter(self._options.segmenter), outlined(lines)
        found = segmenter.select(segmenter.candidates(scan), segmenter.thresholds)
        cuts = ribbons(found, scale)
        return {truth[i]: cuts[j] for i, j, overlap in match_lines(truth, found) if overlap >= 0.5}


def _label(text: str) -> str:
    """Marks learned apart from their letters need far fewer examples."""
    return in_ink_order(tidy(text, "NFD"))


def _as_lines(text: str) -> list[str]:
    lines = batched(text.split(), _WORDS_A_LINE, strict=False)
    return [_label(" ".join(words)) for words in lines]


def _same_ends(true: Ribbon, found: Ribbon) -> bool:
    """A cut that lost or gained a letter no longer matches the text."""
    gaps = ((true.points - found.points[[0]])[0], (true.points - found.points[[-1]])[-1])
    return all(abs(gap @ true.along[0]) < 0.4 * true.height for gap in gaps)
