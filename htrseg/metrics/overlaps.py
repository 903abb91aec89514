"""The areas that true and predicted shapes share: as exact polygons, or as run-length masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.imaging import MAX_PIXELS
from htrseg.page import Points
from htrseg.raster import fill

Runs = NDArray[np.int64]
"""(N, 2): where each run of pixels starts and stops, counted row by row through the page."""


@dataclass(frozen=True)
class Overlaps:
    """The pairs that touch, with the area that each shares; and the areas of all shapes."""

    true: NDArray[np.intp]
    predicted: NDArray[np.intp]
    shared: NDArray[Any]
    true_areas: NDArray[Any]
    predicted_areas: NDArray[Any]

    @property
    def unions(self) -> NDArray[Any]:
        return self.true_areas[self.true] + self.predicted_areas[self.predicted] - self.shared


def polygon_overlaps(true: Sequence[Points], predicted: Sequence[Points]) -> Overlaps:
    """Each outline has three points or more. One that crosses itself is repaired."""
    first, second = (
        shapely.make_valid(np.array([shapely.Polygon(points) for points in side], object))
        for side in (true, predicted)
    )
    columns, rows = shapely.STRtree(first).query(second)
    shared = shapely.area(shapely.intersection(first[rows], second[columns]))
    return Overlaps(rows, columns, shared, shapely.area(first), shapely.area(second))


def runs_of(outline: Points, width: int, height: int) -> Runs:
    """The pixels that OpenCV would fill on the whole page. Only the outline's box is drawn."""
    points = np.rint(outline)
    corner = points.min(0).clip(0, (width, height))
    left, top = map(int, corner)
    columns, rows = map(int, (points.max(0) + 1).clip(0, (width, height)) - corner)
    if not rows or not columns:
        return np.empty((0, 2), np.int64)
    if rows * columns > MAX_PIXELS:
        raise InputError(f"an outline spans {columns} x {rows} pixels, which no image may have")
    crop = np.zeros((rows, columns + 2), np.uint8)
    crop[:, 1:-1] = fill(np.zeros((rows, columns), np.uint8), [points - corner])
    y, x = np.divmod(np.flatnonzero(crop[:, 1:] != crop[:, :-1]), columns + 1)
    return ((y + top) * width + x + left).reshape(-1, 2)


def mask_overlaps(true: Sequence[Sequence[Runs]], predicted: Sequence[Sequence[Runs]]) -> Overlaps:
    """Each mask is the union of its parts."""
    from scipy.sparse import csr_array  # slow to import

    masks = [np.vstack([np.empty((0, 2), np.int64), *parts]) for parts in (*true, *predicted)]
    runs = np.vstack([np.empty((0, 2), np.int64), *masks])
    # The runs' ends cut the page into pieces, each of which a mask has whole or not at all.
    cuts, places = np.unique(runs.ravel(), return_inverse=True)
    first, counts = places[::2], places[1::2] - places[::2]
    pieces = np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts)
    owners = np.repeat(np.arange(len(masks)), [len(mask) for mask in masks]).repeat(counts)
    has = csr_array((np.ones(len(pieces), bool), (owners, pieces)), (len(masks), len(cuts)))
    pixels = csr_array(has * np.diff(cuts, append=cuts[-1:]))
    shared = (pixels[: len(true)] @ has[len(true) :].T).tocoo()
    # The official evaluator's precision, which decides an IoU of exactly one half.
    areas, both = pixels.sum(1).astype(np.float32), shared.data.astype(np.float32)
    return Overlaps(shared.row, shared.col, both, areas[: len(true)], areas[len(true) :])
