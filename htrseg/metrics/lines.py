"""How well lines were found and ordered: precision, recall, F1, AP and reading order."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from htrseg.metrics.counts import Counts, rate
from htrseg.metrics.matching import FOUND_IOU, Touching, outlined, without_illegible
from htrseg.page import Page

AP_IOUS = np.arange(50, 100, 5) / 100
AP_RECALLS = np.arange(101) / 100


@dataclass(frozen=True)
class LineCounts(Counts):
    """Add them with `+` or `LineCounts.total(...)`. A rate is None where it is undefined."""

    pages: int = 0
    truth: int = 0
    predicted: int = 0
    found: int = 0
    """Pairs with an IoU of at least 0.5."""
    found75: int = 0
    neighbours: int = 0
    """Consecutive true lines that were both found."""
    neighbours_kept: int = 0
    """Those of them whose predictions follow each other directly too."""
    pages_without_lines: int = 0
    lines_without_outline: int = 0
    rankings: tuple[NDArray[np.float64], ...] = field(default=(), compare=False, repr=False)
    """For each page, a row a prediction: its score, then whether it is a hit at each AP IoU."""

    @property
    def precision(self) -> float | None:
        return rate(self.found, self.predicted)

    @property
    def recall(self) -> float | None:
        return rate(self.found, self.truth)

    @property
    def f1(self) -> float | None:
        return rate(2 * self.found, self.truth + self.predicted)

    @property
    def f1_75(self) -> float | None:
        return rate(2 * self.found75, self.truth + self.predicted)

    @property
    def reading_order(self) -> float | None:
        return rate(self.neighbours_kept, self.neighbours)

    @property
    def ap50(self) -> float | None:
        return float(self._average_precisions()[0]) if self.truth else None

    @property
    def ap(self) -> float | None:
        """The mean over IoUs from 0.5 to 0.95, as in COCO."""
        return float(self._average_precisions().mean()) if self.truth else None

    def _average_precisions(self) -> NDArray[np.float64]:
        if not self.predicted:
            return np.zeros(len(AP_IOUS))
        rows = np.concatenate(self.rankings)
        rows = rows[np.argsort(-rows[:, 0])]
        # No threshold parts equal scores, so their order in the files must not matter.
        cuts = np.flatnonzero(np.diff(rows[:, 0], append=-np.inf))
        means = []
        for hits in rows[:, 1:].cumsum(0)[cuts].T:
            best_from_here = np.maximum.accumulate((hits / (cuts + 1))[::-1])[::-1]
            reached = np.searchsorted(hits / self.truth, AP_RECALLS)
            means.append(np.append(best_from_here, 0)[reached].mean())
        return np.array(means)


def count_lines(truth: Page, predicted: Page) -> LineCounts:
    """Both pages are in the same coordinates. A true page without lines is left out."""
    true_lines, lines = outlined(truth.lines), outlined(predicted.lines)
    unplaced = len(truth.lines) + len(predicted.lines) - len(true_lines) - len(lines)
    if not true_lines:
        return LineCounts(pages_without_lines=1, lines_without_outline=len(truth.lines))
    true_lines, lines = without_illegible(true_lines, lines)
    touching = Touching.of(true_lines, lines)
    matches = touching.matches()
    partner = {i: j for i, j, overlap in matches if overlap >= FOUND_IOU}
    steps = [partner[i + 1] - j for i, j in partner.items() if i + 1 in partner]
    scores = np.array([1.0 if line.score is None else line.score for line in lines])
    return LineCounts(
        pages=1,
        truth=len(true_lines),
        predicted=len(lines),
        found=len(partner),
        found75=sum(overlap >= 0.75 for _, _, overlap in matches),
        neighbours=len(steps),
        neighbours_kept=steps.count(1),
        lines_without_outline=unplaced,
        rankings=(np.column_stack([scores, _hits(touching, scores)]),),
    )


def _hits(touching: Touching, scores: NDArray[np.float64]) -> NDArray[np.bool_]:
    """COCO's matching: from the best score down, each takes the best true line that is free."""
    close = touching.where(touching.iou >= AP_IOUS[0])
    rows, columns, overlaps = close.true, close.predicted, close.iou
    order = np.lexsort((-overlaps, -scores[columns]))
    hit = np.zeros((len(scores), len(AP_IOUS)), bool)
    taken = np.zeros((rows.max(initial=0) + 1, len(AP_IOUS)), bool)
    for i, j, overlap in zip(rows[order], columns[order], overlaps[order], strict=True):
        paired = (overlap >= AP_IOUS) & ~taken[i] & ~hit[j]
        taken[i] |= paired
        hit[j] |= paired
    return hit
