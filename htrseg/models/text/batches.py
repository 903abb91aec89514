"""Batches of training lines of like width, so that little of a batch is padding."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from htrseg.models.ctc import labels_of
from htrseg.models.learning import Batch, chances
from htrseg.models.text import strips
from htrseg.models.text.samples import Sample, distorted
from htrseg.ribbon import CELL

_WIDTH_RATIO = 1.15
_NEIGHBOURS = 8  # pages
_LINES_TO_TRY = 8
_FURTHER_SHARE = 0.6


def rung_of(sample: Sample) -> int:
    return int(math.log(max(sample.width, 96), _WIDTH_RATIO)) + 1


def batch_shape(rung: int, pixels: int) -> tuple[int, int]:
    """A batch's lines and width. There are few, as a GPU plans anew for each that it meets."""
    width = strips.padded_width(round(_WIDTH_RATIO**rung), 2 * CELL)
    return math.ceil(pixels / width), width


class Batches:
    def __init__(
        self,
        pages: Sequence[list[Sample]],
        weights: Sequence[float],
        settings: dict[str, Any],
        pixels: int,
        augment: float,
        splice: float = 0,
        further: Sequence[str] = (),
    ) -> None:
        self._splice, self._pages, self._further = splice, pages, further
        self._page_of = {sample: n for n, samples in enumerate(pages) for sample in samples}
        self._settings, self._pixels, self._augment = settings, pixels, augment
        self._samples, shares = defaultdict(list), defaultdict(list)
        for samples, weight in zip(pages, weights, strict=True):
            # A new hand teaches more than further lines of a known one.
            weight /= math.sqrt(sum(len(sample.text) for sample in samples) + 200)
            for sample in samples:
                self._samples[rung_of(sample)].append(sample)
                shares[rung_of(sample)].append(weight)
        self._chances = {rung: chances(some) for rung, some in shares.items()}
        self._rungs = list(shares)
        self._rung_chances = chances([sum(shares[r]) / batch_shape(r, pixels)[0] for r in shares])

    def __call__(self, random: np.random.Generator) -> Batch:
        rung = int(random.choice(self._rungs, p=self._rung_chances))
        stretch = round(float(np.clip(random.normal(0.1, 0.7) * self._augment, -1, 2)))
        count, width = batch_shape(rung + stretch, self._pixels)
        drawn = random.choice(len(self._samples[rung]), count, p=self._chances[rung])
        samples = [self._respliced(self._samples[rung][index], random) for index in drawn]
        cuts, extents = zip(
            *(
                distorted(s, self._settings, self._augment, _WIDTH_RATIO**stretch, width, random)
                for s in samples
            ),
            strict=True,
        )
        labels = labels_of([sample.text for sample in samples], self._settings["alphabet"])
        return {"images": strips.stack(cuts, width), "extents": np.concatenate(extents), **labels}

    def _respliced(self, sample: Sample, random: np.random.Generator) -> Sample:
        """Now and then, other words in its hand."""
        if not sample.hand or random.random() >= self._splice:
            return sample
        words = (word for line in self._some_text(sample, random) for word in line.split())
        if written := sample.hand.write(words, sample.width / self._settings["height"], random):
            image, ribbon, text = written
            return Sample(image, [ribbon], text, sample.width, [None])
        return sample

    def _some_text(self, sample: Sample, random: np.random.Generator) -> Sequence[str]:
        """Lines of the further text, of a page nearby in its language, or of any page."""
        if self._further and random.random() < _FURTHER_SHARE:
            first = int(random.integers(len(self._further)))
            return self._further[first : first + _LINES_TO_TRY]
        near = self._page_of[sample] + random.integers(-_NEIGHBOURS, _NEIGHBOURS + 1)
        number = int(near if random.random() < 0.5 else random.integers(len(self._pages)))
        page = self._pages[number % len(self._pages)]
        first = int(random.integers(len(page)))
        return [line.text for line in page[first : first + _LINES_TO_TRY]]
