"""Boxes and polylines."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from htrseg.page import Line, Points


def bounds(points: Points) -> tuple[float, float, float, float]:
    """Left, top, right and bottom."""
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top, right, bottom


def box_outline(left: float, top: float, right: float, bottom: float) -> Points:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def upward(along: Points) -> Points:
    """From directions of writing to the directions in which ascenders point."""
    return along[..., ::-1] * (1, -1)


def quarters_of(chords: Points) -> NDArray[np.intp]:
    """For directions of writing (N, 2), the nearest number of quarter turns clockwise, 0 to 3."""
    return np.rint(np.arctan2(chords[:, 1], chords[:, 0]) / (np.pi / 2)).astype(np.intp) % 4


def writing_by_quarter(lines: Iterable[Line]) -> NDArray[np.float64]:
    """(4,): the length of the baselines that lie each number of quarter turns clockwise."""
    baselines = [line.baseline for line in lines if len(line.baseline)]
    chords = np.reshape([baseline[-1] - baseline[0] for baseline in baselines], (-1, 2))
    return np.bincount(quarters_of(chords), np.hypot(*chords.T), 4).astype(float)


def turned_clockwise(points: Points, size: tuple[int, int], quarters: int) -> Points:
    """Where points go when their image, of this width and height, is turned."""
    for _ in range(quarters):
        points, size = (size[1], 0) - upward(points), size[::-1]
    return points


def band_around(baseline: Points, height: float, share_above: float) -> Points:
    """An outline for a line that has only a baseline."""
    chord = baseline[-1] - baseline[0]
    up = upward(chord) * height / max(float(np.hypot(*chord)), 1)
    return np.vstack([baseline + share_above * up, (baseline - (1 - share_above) * up)[::-1]])


def outline_between(top: Points, bottom: Points, tolerance: float) -> Points:
    """Of two paths that run the same way, with as few corners as the tolerance allows."""
    import cv2

    path = np.concatenate([top, bottom[::-1]], dtype=np.float32)
    corners = cv2.approxPolyDP(path, tolerance, closed=False)[:, 0]
    return (corners if len(corners) > 3 else path).astype(float)


def box_iou(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Boxes (N, 4) and (M, 4) to their intersections over unions (N, M)."""
    span = np.minimum(a[:, None, 2:], b[None, :, 2:]) - np.maximum(a[:, None, :2], b[None, :, :2])
    both = span.clip(0).prod(2)
    area_a, area_b = ((boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (a, b))
    return both / np.maximum(area_a[:, None] + area_b[None] - both, 1e-9)
