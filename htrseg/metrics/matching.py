"""Pairs true and predicted lines by the overlap of their boxes."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import bounds, box_iou
from htrseg.page import Element, Line

FOUND_IOU = 0.5

Shape = TypeVar("Shape", bound=Element)
Match = tuple[int, int, float]
"""The index of the true line, that of the predicted line, and their IoU."""


def line_boxes(lines: Sequence[Element]) -> NDArray[np.float64]:
    """(N, 4). A line without an outline has an empty box."""
    boxes = [bounds(line.polygon) if len(line.polygon) >= 3 else (0, 0, 0, 0) for line in lines]
    return np.array(boxes, np.float64).reshape(-1, 4)


def outlined(lines: Sequence[Shape]) -> list[Shape]:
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


def match_lines(truth: Sequence[Line], predicted: Sequence[Line]) -> list[Match]:
    """One-to-one pairs of lines that overlap at all, in the order of the truth."""
    return [match for match in assign(line_iou(truth, predicted)) if match[2] > 0]


def without_illegible(truth: list[Line], predicted: list[Line]) -> tuple[list[Line], list[Line]]:
    """Finding an illegible line is neither right nor wrong."""
    if all(line.legible for line in truth):
        return truth, predicted
    matches = match_lines(truth, predicted)
    excused = {predicted[j] for i, j, iou in matches if iou >= FOUND_IOU and not truth[i].legible}
    return [line for line in truth if line.legible], [p for p in predicted if p not in excused]
