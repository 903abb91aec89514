"""How well ink was told from paper, as the DIBCO contests measure it."""

import math
from dataclasses import dataclass, field
from statistics import fmean

import cv2
import numpy as np

from htrseg.imaging import Mask
from htrseg.metrics.counts import Counts, rate

_BLOCK = 8
_DISTANCES = np.hypot(*np.mgrid[-2:3, -2:3])
_NEARNESS = np.divide(1, _DISTANCES, out=np.zeros((5, 5)), where=_DISTANCES > 0)
_WEIGHTS = _NEARNESS / _NEARNESS.sum()


@dataclass(frozen=True)
class InkCounts(Counts):
    """Add them with `+` or `InkCounts.total(...)`. A score is None where it is undefined."""

    pages: int = 0
    intersection: int = 0
    union: int = 0
    page_scores: tuple[dict[str, float], ...] = field(default=(), repr=False)

    @property
    def f_measure(self) -> float | None:
        return self._mean("f_measure")

    @property
    def psnr(self) -> float | None:
        """In decibels. One faultless page makes it infinite, and so None."""
        return self._mean("psnr")

    @property
    def drd(self) -> float | None:
        return self._mean("drd")

    @property
    def iou(self) -> float | None:
        return self._mean("iou")

    @property
    def foreground_iou(self) -> float | None:
        """Over all pixels of the set, as Hi-SAM reports it."""
        return rate(self.intersection, self.union)

    def _mean(self, name: str) -> float | None:
        mean = fmean(page[name] for page in self.page_scores) if self.pages else math.inf
        return mean if math.isfinite(mean) else None


def count_ink(truth: Mask, predicted: Mask) -> InkCounts:
    """A blank page that is predicted blank scores 1."""
    both, either = (int(np.count_nonzero(m)) for m in (truth & predicted, truth | predicted))
    wrong = either - both
    scores = {
        "f_measure": 2 * both / (both + either) if either else 1.0,
        "psnr": 10 * math.log10(truth.size / wrong) if wrong else math.inf,
        "drd": _distortion(truth, predicted) / max(1, _mixed_blocks(truth)),
        "iou": both / either if either else 1.0,
    }
    return InkCounts(1, both, either, (scores,))


def _distortion(truth: Mask, predicted: Mask) -> float:
    """Each wrong pixel costs the weights of its true neighbours that differ (Lu et al., 2004)."""

    def cost(wrong: Mask, differing: Mask) -> float:
        near = cv2.filter2D(
            differing.view(np.uint8), cv2.CV_32F, _WEIGHTS, borderType=cv2.BORDER_CONSTANT
        )
        return float(near[wrong].sum(dtype=np.float64))

    return cost(truth & ~predicted, truth) + cost(predicted & ~truth, ~truth)


def _mixed_blocks(truth: Mask) -> int:
    rows, columns = (side // _BLOCK for side in truth.shape)
    blocks = truth[: rows * _BLOCK, : columns * _BLOCK].reshape(rows, _BLOCK, columns, _BLOCK)
    inked = blocks.sum(1, np.uint8).sum(2)
    return int(np.count_nonzero(inked % _BLOCK**2))
