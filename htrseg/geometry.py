"""Boxes and polylines."""

import numpy as np
from numpy.typing import NDArray

from htrseg.page import Line, Points


def bounds(points: Points) -> tuple[float, float, float, float]:
    """Left, top, right and bottom."""
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top, right, bottom


def upward(along: Points) -> Points:
    """From directions of writing to the directions in which ascenders point."""
    return along[..., ::-1] * (1, -1)


def band_around(baseline: Points, height: float, share_above: float) -> Points:
    """An outline for a line that has only a baseline."""
    chord = baseline[-1] - baseline[0]
    up = upward(chord) * height / max(float(np.hypot(*chord)), 1)
    return np.vstack([baseline + share_above * up, (baseline - (1 - share_above) * up)[::-1]])


def box_iou(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Boxes (N, 4) and (M, 4) to their intersections over unions (N, M)."""
    span = np.minimum(a[:, None, 2:], b[None, :, 2:]) - np.maximum(a[:, None, :2], b[None, :, :2])
    both = span.clip(0).prod(2)
    area_a, area_b = ((boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (a, b))
    return both / np.maximum(area_a[:, None] + area_b[None] - both, 1e-9)


def drop_covered(lines: list[Line], most: float) -> list[Line]:
    """Without the lines of which an earlier, kept line covers more than a share."""
    import shapely

    if not lines:
        return []
    shapes = shapely.make_valid([shapely.Polygon(line.polygon) for line in lines])
    later, earlier = shapely.STRtree(shapes).query(shapes)
    area, boxes = shapely.area(shapes), shapely.bounds(shapes)
    # Intersecting polygons is slow, and most neighbours are cleared by their boxes.
    span = np.minimum(boxes[later, 2:], boxes[earlier, 2:])
    span -= np.maximum(boxes[later, :2], boxes[earlier, :2])
    suspect = (later > earlier) & (span.prod(1) > most * area[later])
    later, earlier = later[suspect], earlier[suspect]
    covered = (
        shapely.area(shapely.intersection(shapes[later], shapes[earlier])) > most * area[later]
    )
    dropped: set[int] = set()
    for line, better in sorted(zip(later[covered], earlier[covered], strict=True)):
        if better not in dropped:
            dropped.add(line)
    return [line for index, line in enumerate(lines) if index not in dropped]
