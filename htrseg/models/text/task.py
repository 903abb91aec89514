"""Teaches `text` with CTC, on batches of lines of like width."""

import itertools
import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from htrseg.formats.model_file import ModelFile
from htrseg.imaging import Scan
from htrseg.metrics import TextCounts, compare_texts, match_lines, normalize
from htrseg.metrics.matching import outlined
from htrseg.models.degrade import degrade
from htrseg.models.engine import Engine
from htrseg.models.learning import Batch, Example, Forward, Prepared, Section, shrink
from htrseg.models.registry import load_segmenter
from htrseg.models.text import strips
from htrseg.models.text.decoding import BLANK
from htrseg.models.text.network import build, with_classes
from htrseg.models.text.recognizer import TextRecognizer, touches
from htrseg.models.text.samples import Sample, blotted, distorted
from htrseg.models.torch_bridge import load_tensors
from htrseg.page import Line
from htrseg.ribbon import CELL, Ribbon, ribbons

_FEWEST_PIXELS_A_CHARACTER = 3
_WIDTH_RATIO = 1.15
_segmenter = cache(load_segmenter)


class Settings(Section):
    height: int = Field(ge=16, multiple_of=CELL)
    margin: float = Field(gt=0)
    widths: list[int] = Field(min_length=4, max_length=4)
    blocks: int = Field(ge=0)
    dropout: float = Field(ge=0, lt=1)
    alphabet: str = ""


class Options(Section):
    batch_pixels: int = Field(ge=1)
    augment: float = Field(ge=0)
    consistency: float = Field(ge=0)
    segmenter: str | None


class Sections(Section):
    model: Settings
    data: Options


class Task:
    metric = "CER"
    higher_is_better = False
    needs = frozenset({"lines"})

    def __init__(self, **sections: dict[str, Any]) -> None:
        checked = Sections.model_validate(sections)
        self.settings = checked.model.model_dump()
        self.free_axes = [0, 2]
        self._options = checked.data
        if self._options.segmenter:
            _segmenter(self._options.segmenter)  # a wrong name should fail once, not on each page

    def prepare(self, example: Example) -> Prepared:
        page, scan = example.page, example.scan
        lines = [line for line in page.lines if line.text.strip()]
        heights = [ribbon.height for ribbon in ribbons(lines) if ribbon]
        if not heights:
            return Prepared(None, 0, len(page.lines))
        scale = min(1, 1.25 * self.settings["height"] / float(np.median(heights)))
        small, found = shrink(scan.grey, scale), self._as_segmented(lines, scan, scale)
        samples = []
        for line, ribbon in zip(lines, ribbons(lines, scale), strict=True):
            if ribbon and touches(ribbon, small):
                # Marks learned apart from their letters need far fewer examples.
                text = normalize(line.text, "NFD")
                nodes, _ = strips.layout(ribbon, self.settings["height"], self.settings["margin"])
                width = (len(nodes) - 1) * CELL
                other = found.get(line)
                cuts = [ribbon, other] if other and _same_ends(ribbon, other) else [ribbon]
                if width >= _FEWEST_PIXELS_A_CHARACTER * len(text):
                    samples.append(Sample(small, cuts, text, width))
        return Prepared(samples or None, len(samples), len(page.lines) - len(samples))

    def begin(
        self, pages: Sequence[Prepared], weights: Sequence[float], start: ModelFile | None
    ) -> tuple[nn.Module, list[str]]:
        # Lines of like width share a batch, so that little of it is padding.
        buckets = defaultdict(list)
        for page, weight in zip(pages, weights, strict=True):
            # A new hand teaches more than further lines of a known one.
            weight /= math.sqrt(sum(len(sample.text) for sample in page.samples) + 200)
            for sample in page.samples:
                rung = int(math.log(max(sample.width, 96), _WIDTH_RATIO)) + 1
                buckets[rung].append((sample, weight))
        self._buckets = [[sample for sample, _ in bucket] for bucket in buckets.values()]
        chances = [np.array([weight for _, weight in bucket]) for bucket in buckets.values()]
        self._chances = [chance / chance.sum() for chance in chances]
        self._rungs = list(buckets)
        sizes = np.array([self._shape(rung)[0] for rung in buckets])
        batches = np.array([chance.sum() for chance in chances]) / sizes
        self._bucket_chances = batches / batches.sum()
        self.steps_per_epoch = math.ceil(([len(bucket) for bucket in self._buckets] / sizes).sum())

        seen = {
            character for sample in itertools.chain(*self._buckets) for character in sample.text
        }
        added = sorted(seen - set(self.settings["alphabet"]))
        self.settings["alphabet"] += "".join(added)
        self._classes = {c: index for index, c in enumerate(self.settings["alphabet"], BLANK + 1)}
        network = build(self.settings)
        if start:
            load_tensors(network, with_classes(network, start.tensors))
        remarks = [f"Alphabet: {len(self._classes)} characters"]
        if start and added:
            remarks.append(f"New characters: {' '.join(map(_shown, added))}")
        return network, remarks

    def batch(self, random: np.random.Generator) -> Batch:
        bucket = random.choice(len(self._buckets), p=self._bucket_chances)
        stretch = round(float(np.clip(random.normal(0.1, 0.7) * self._options.augment, -1, 2)))
        count, width = self._shape(self._rungs[bucket] + stretch)
        drawn = random.choice(len(self._buckets[bucket]), count, p=self._chances[bucket])
        samples = [self._buckets[bucket][index] for index in drawn]
        cuts = [
            distorted(
                sample, self.settings, self._options.augment, _WIDTH_RATIO**stretch, width, random
            )
            for sample in samples
        ]
        labels = [self._classes[character] for sample in samples for character in sample.text]
        return {
            "images": strips.stack(cuts, width),
            "labels": np.array(labels),
            "lengths": np.array([len(sample.text) for sample in samples]),
        }

    def loss(self, network: Forward, batch: dict[str, Tensor]) -> Tensor:
        augment, consistency = self._options.augment, self._options.consistency
        views = 2 if consistency else 1
        images = blotted(batch["images"].repeat(views, 1, 1), 0.025 * views * augment)
        scores = network(degrade(images, augment, stroke=1.0)).log_softmax(2)
        total = functional.ctc_loss(
            scores.transpose(0, 1),
            batch["labels"].repeat(views),
            torch.full((len(scores),), scores.shape[1]),
            batch["lengths"].repeat(views),
            blank=BLANK,
            reduction="sum",
            zero_infinity=True,
        )
        if consistency:  # two views of a line teach each other (CR-CTC, Yao et al., 2025)
            other = scores.detach().roll(len(scores) // 2, 0)
            total += consistency * functional.kl_div(
                scores, other, reduction="sum", log_target=True
            )
        return total / (views * len(batch["labels"]))

    def count(self, engine: Engine, example: Example) -> TextCounts:
        lines = [line for line in example.page.lines if line.text.strip()]
        readings = TextRecognizer(engine, self.settings).read(example.scan.grey, lines)
        return TextCounts.total(
            compare_texts(line.text, read.text if read else "")
            for line, read in zip(lines, readings, strict=True)
        )

    def score(self, total: TextCounts) -> float:
        return total.cer or 0.0

    def _shape(self, rung: int) -> tuple[int, int]:
        """A batch's lines and width. There are few, as a GPU plans anew for each that it meets."""
        width = strips.padded_width(round(_WIDTH_RATIO**rung), 2 * CELL)
        return math.ceil(self._options.batch_pixels / width), width

    def _as_segmented(
        self, lines: list[Line], scan: Scan, scale: float
    ) -> dict[Line, Ribbon | None]:
        """The true lines that the segmenter finds, each with the cut that it would give."""
        if not self._options.segmenter:
            return {}
        segmenter, truth = _segmenter(self._options.segmenter), outlined(lines)
        found = segmenter.select(segmenter.candidates(scan), segmenter.thresholds)
        cuts = ribbons(found, scale)
        return {truth[i]: cuts[j] for i, j, overlap in match_lines(truth, found) if overlap >= 0.5}


def _same_ends(true: Ribbon, found: Ribbon) -> bool:
    """A cut that lost or gained a letter no longer matches the text."""
    gaps = ((true.points - found.points[[0]])[0], (true.points - found.points[[-1]])[-1])
    return all(abs(gap @ true.along[0]) < 0.4 * true.height for gap in gaps)


def _shown(character: str) -> str:
    if unicodedata.combining(character):
        return f"◌{character}"
    return character if character.isprintable() else f"U+{ord(character):04X}"
