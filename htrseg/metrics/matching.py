"""Pairs true and predicted lines by the overlap of their boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray

from htrseg.geometry import bounds, box_iou
from htrseg.page import Element, Line

FOUND_IOU = 0.5

Match = tuple[int, int, float]
"""The index of the true line, that of the predicted line, and their IoU."""


def line_boxes(lines: Sequence[Element]) -> NDArray[np.float64]:
    """(N, 4). A line without an outline has an empty box."""
    boxes = [bounds(line.polygon) if len(line.polygon) >= 3 else (0, 0, 0, 0) for line in lines]
    return np.array(boxes, np.float64).reshape(-1, 4)


def outlined[Shape: Element](lines: Sequence[Shape]) -> list[Shape]:
    """The lines whose box has an area. No others can be matched, so no others are scored."""
    boxes = zip(lines, line_boxes(lines).tolist(), strict=True)
    return [line for line, (left, top, right, bottom) in boxes if right > left and bottom > top]


def line_iou(truth: Sequence[Line], predicted: Sequence[Line]) -> NDArray[np.float64]:
    return box_iou(line_boxes(truth), line_boxes(predicted))


def assign(iou: NDArray[np.float64]) -> list[Match]:
    """The Hungarian assignment: min(N, M) pairs with the greatest sum of IoUs."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    rows, columns = linear_sum_assignment(-iou)
    return list(zip(rows.tolist(), columns.tolist(), iou[rows, columns].tolist(), strict=True))


@dataclass(frozen=True)
class Touching:
    """The pairs of lines whose boxes overlap: on a page of thousands, few of all the pairs."""

    true: NDArray[np.intp]
    predicted: NDArray[np.intp]
    iou: NDArray[np.float64]

    @classmethod
    def of(cls, truth: Sequence[Line], predicted: Sequence[Line]) -> Self:
        a, b = line_boxes(truth), line_boxes(predicted)
        rows, columns = shapely.STRtree(shapely.box(*b.T)).query(shapely.box(*a.T))
        order = np.lexsort((columns, rows))
        rows, columns = rows[order], columns[order]
        a, b = a[rows], b[columns]
        both = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(1)
        either = (a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1) - both
        return cls(rows, columns, both / np.maximum(either, 1e-9)).where(both > 0)

    def where(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(self.true[chosen], self.predicted[chosen], self.iou[chosen])

    def matches(self) -> list[Match]:
        """Those of the Hungarian assignment, which is left only the lines that are contested."""
        # Any assignment without such a pair would gain by breaking two pairs to make it.
        sure = self.where(self.iou > self._rivals(self.true) + self._rivals(self.predicted))
        rest = self.where(~np.isin(self.true, sure.true) & ~np.isin(self.predicted, sure.predicted))
        found = [*zip(sure.true.tolist(), sure.predicted.tolist(), sure.iou.tolist(), strict=True)]
        if len(rest.iou):
            rows, at_row = np.unique(rest.true, return_inverse=True)
            columns, at_column = np.unique(rest.predicted, return_inverse=True)
            iou = np.zeros((len(rows), len(columns)))
            iou[at_row, at_column] = rest.iou
            found += [(int(rows[i]), int(columns[j]), v) for i, j, v in assign(iou) if v > 0]
        return sorted(found)

    def _rivals(self, lines: NDArray[np.intp]) -> NDArray[np.float64]:
        """For each pair, the best IoU among the other pairs of its line on this side."""
        best, second = np.zeros((2, lines.max(initial=0) + 1))
        np.maximum.at(best, lines, self.iou)
        leads = self.iou == best[lines]
        leads &= np.bincount(lines, leads)[lines] == 1
        np.maximum.at(second, lines[~leads], self.iou[~leads])
        return np.where(leads, second[lines], best[lines])


def match_lines(truth: Sequence[Line], predicted: Sequence[Line]) -> list[Match]:
    """One-to-one pairs of lines that overlap at all, in the order of the truth."""
    return Touching.of(truth, predicted).matches()


def without_illegible(truth: list[Line], predicted: list[Line]) -> tuple[list[Line], list[Line]]:
    """Finding an illegible line is neither right nor wrong."""
    if all(line.legible for line in truth):
        return truth, predicted
    matches = match_lines(truth, predicted)
    excused = {predicted[j] for i, j, iou in matches if iou >= FOUND_IOU and not truth[i].legible}
    return [line for line in truth if line.legible], [p for p in predicted if p not in excused]
