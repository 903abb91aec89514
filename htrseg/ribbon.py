"""A line as a band along its baseline, and the straight image cut from that band."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import band_around, upward
from htrseg.imaging import Grey
from htrseg.page import Line, Points

CELL = 8
"""Pixels of a straight image between two nodes of its grid."""

_NODES_PER_HEIGHT = 3
_REMEMBERED_LINES = 2048
_MOST_NODES = 2000
_USUAL_SHARE_ABOVE_BASELINE = 0.72


@dataclass(frozen=True)
class Ribbon:
    points: Points
    """(N, 2), evenly spaced along the baseline, from one end of the outline to the other."""
    along: Points
    """(N, 2) unit directions of writing."""
    above: NDArray[np.float64]
    """(N,) distances from the baseline up to the outline."""
    below: NDArray[np.float64]
    length: float
    height: float
    """The median thickness, which stray ascenders do not move."""
    middle: float
    """How far above the baseline the middle of the band lies."""

    def at(self, distances: NDArray[np.float64]) -> tuple[Points, Points]:
        """Points and directions (M, 2) at distances from the start; straight on past the ends."""
        inside = distances.clip(0, self.length)
        position = inside * ((len(self.points) - 1) / self.length)
        node = np.minimum(position.astype(int), len(self.points) - 2)
        share = (position - node)[:, None]
        along = self.along[node] * (1 - share) + self.along[node + 1] * share
        points = self.points[node] * (1 - share) + self.points[node + 1] * share
        return points + along * (distances - inside)[:, None], along

    def reach(self, distances: NDArray[np.float64]) -> tuple[Points, Points]:
        """How far the outline lies above and below the baseline, at distances from the start."""
        nodes = np.linspace(0, self.length, len(self.points))
        return np.interp(distances, nodes, self.above), np.interp(distances, nodes, self.below)

    def grid(self, distances: NDArray[np.float64], rises: NDArray[np.float64]) -> Points:
        """Page points (len(rises), len(distances), 2) at heights above the middle of the band."""
        points, along = self.at(distances)
        return points + upward(along) * (rises + self.middle)[:, None, None]

    def outline(self) -> Points:
        up = upward(self.along)
        top, bottom = self.points + up * self.above[:, None], self.points - up * self.below[:, None]
        return np.vstack([top, bottom[::-1]])

    def boxes(self, extents: NDArray[np.float64]) -> Points:
        """Rectangles (M, 4, 2), from the top left, of starts, ends, bottoms and tops (M, 4)."""
        start, end, bottom, top = extents.T
        points, along = self.at((start + end) / 2)
        ahead = (end - start)[:, None] * (-0.5, 0.5, 0.5, -0.5)
        rises = np.stack([top, top, bottom, bottom], axis=1)
        up = upward(along)
        return points[:, None] + along[:, None] * ahead[..., None] + up[:, None] * rises[..., None]

    def extents(self, outlines: Sequence[Points]) -> NDArray[np.float64]:
        """The reverse: (M, 4) of outlines on the page."""
        counts = np.array([len(outline) for outline in outlines])
        points, firsts = np.concatenate(outlines), counts.cumsum() - counts
        centres = np.add.reduceat(points, firsts) / counts[:, None]
        chord = self.points[-1] - self.points[0]
        nodes = np.linspace(0, self.length, len(self.points))
        distances = np.interp(centres @ chord, self.points @ chord, nodes)
        feet, along = (values.repeat(counts, axis=0) for values in self.at(distances))
        ahead = ((points - feet) * along).sum(axis=1) + distances.repeat(counts)
        rises = ((points - feet) * upward(along)).sum(axis=1)
        ends = (np.minimum, np.maximum)
        return np.stack([end.reduceat(v, firsts) for v in (ahead, rises) for end in ends], axis=1)


def ribbons(lines: Sequence[Line], scale: float = 1.0) -> list[Ribbon | None]:
    """A ribbon for each line of a page, or None where a line has neither outline nor baseline."""
    found = [_outlined(line.polygon * scale, line.baseline * scale) for line in lines]
    bare = {
        index: line.baseline * scale
        for index, line in enumerate(lines)
        if found[index] is None and _has_length(line.baseline)
    }
    if bare:
        heights = [ribbon.height for ribbon in found if ribbon]
        height = float(np.median(heights)) if heights else _spacing(list(bare.values()))
        for index, baseline in bare.items():
            band = band_around(baseline, height, _USUAL_SHARE_ABOVE_BASELINE)
            found[index] = _outlined(band, baseline)
    return found


def straighten(image: Grey, grid: Points) -> Grey:
    """Sample a grid (R, C, 2) of page points into an image ((R - 1) * CELL, (C - 1) * CELL)."""
    rows, columns = grid.shape[0] - 1, grid.shape[1] - 1
    # Sampling finely and averaging down keeps the hairlines of a large scan.
    fine = max(1, round(math.dist(grid[0, 0], grid[-1, 0]) / (rows * CELL)))
    fine = max(1, min(fine, 8, 32000 // (columns * CELL)))  # OpenCV's maps end at 32,767
    flat = grid.reshape(-1, 2).astype(np.float32)
    left, top, width, height = cv2.boundingRect(flat)
    left, top = min(max(left - 1, 0), image.shape[1] - 1), min(max(top - 1, 0), image.shape[0] - 1)
    window = image[top : top + height + 3, left : left + width + 3]
    nodes = (flat - np.array([left + 0.5, top + 0.5], np.float32)).reshape(grid.shape)
    half = CELL * fine // 2
    dense = cv2.resize(nodes, None, fx=2 * half, fy=2 * half)[half:-half, half:-half]
    strip = cv2.remap(window, dense, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if fine == 1:
        return strip
    return cv2.resize(strip, (columns * CELL, rows * CELL), interpolation=cv2.INTER_AREA)


def smooth(values: NDArray[np.float64], sigma: float) -> NDArray[np.float64]:
    """Gaussian smoothing of (N,). OpenCV 4 would take that for a column, and 5 for a row."""
    window = (1, 2 * math.ceil(2 * sigma) + 1)
    return cv2.GaussianBlur(values[:, None], window, sigma, borderType=cv2.BORDER_REPLICATE)[:, 0]


def _has_length(baseline: Points) -> bool:
    return len(baseline) >= 2 and math.dist(baseline[0], baseline[-1]) >= 1


def _outlined(polygon: Points, baseline: Points) -> Ribbon | None:
    return _remembered(*(np.asarray(points, float).tobytes() for points in (polygon, baseline)))


@lru_cache(_REMEMBERED_LINES)
def _remembered(*coordinates: bytes) -> Ribbon | None:
    """Grouping, ordering and reading each need the ribbons of the same lines."""
    polygon, baseline = (np.frombuffer(points).reshape(-1, 2) for points in coordinates)
    if len(polygon) < 3:
        return None
    area = cv2.contourArea(cv2.convexHull(polygon.astype(np.float32)))
    if area < 1:
        return None
    known = _has_length(baseline)
    chord = baseline[-1] - baseline[0] if known else _long_axis(polygon)
    chord = chord / math.hypot(*chord)
    frame = np.array([chord, upward(chord)])  # x runs with the writing, y up
    outline = polygon @ frame.T
    start, end = float(outline[:, 0].min()), float(outline[:, 0].max())
    count = min(int(_NODES_PER_HEIGHT * (end - start) ** 2 / area) + 4, _MOST_NODES)
    # This runs for every line, and on arrays so small, NumPy's helpers cost more than the sums.
    shares, step = np.arange(count) / (count - 1), (end - start) / (count - 1)
    x = start + (end - start) * shares
    top, bottom = _profile(outline, np.concatenate([x[:1] + step / 4, x[1:-1], x[-1:] - step / 4]))
    if known:
        base = baseline @ frame.T
        base = base[base[:, 0].argsort()]
        y = np.interp(x, base[:, 0], base[:, 1])
    else:
        y = smooth(top - _USUAL_SHARE_ABOVE_BASELINE * (top - bottom), 4 * _NODES_PER_HEIGHT)

    rise = y[1:] - y[:-1]
    slope = np.concatenate([rise[:1], (rise[:-1] + rise[1:]) / 2, rise[-1:]]) / step
    slope = smooth(slope, _NODES_PER_HEIGHT)
    cosine = 1 / np.hypot(1, slope)
    travelled = np.concatenate([[0], np.hypot(step, rise).cumsum()])
    even = travelled[-1] * shares
    columns = (x, y, cosine, slope * cosine, (top - y) * cosine, (y - bottom) * cosine)
    nodes = np.array([np.interp(even, travelled, column) for column in columns]).T
    above, below = nodes[:, 4], nodes[:, 5]
    height, offset = np.sort([above + below, above - below])[:, count // 2].tolist()
    if height < 1:
        return None
    return Ribbon(
        nodes[:, :2] @ frame, nodes[:, 2:4] @ frame, above, below, travelled[-1], height, offset / 2
    )


def _profile(outline: Points, x: NDArray[np.float64]) -> tuple[Points, Points]:
    """The highest and lowest y at which each vertical crosses a closed outline."""
    (x0, y0), (x1, y1) = outline.T, np.concatenate([outline[1:], outline[:1]]).T
    first, last = x.searchsorted(np.minimum(x0, x1)), x.searchsorted(np.maximum(x0, x1))
    edge = np.arange(len(outline)).repeat(last - first)
    node = np.arange(len(edge)) + (last - (last - first).cumsum())[edge]
    y = y0[edge] + (x[node] - x0[edge]) / (x1 - x0)[edge] * (y1 - y0)[edge]
    top, bottom = np.full(len(x), -np.inf), np.full(len(x), np.inf)
    np.maximum.at(top, node, y)
    np.minimum.at(bottom, node, y)
    return top, bottom


def _long_axis(polygon: Points) -> Points:
    """The direction of writing in an outline that has no baseline."""
    corners = cv2.boxPoints(cv2.minAreaRect(polygon.astype(np.float32))).astype(float)
    short, long = sorted(np.diff(corners[:3], axis=0), key=lambda side: math.hypot(*side))
    if math.hypot(*long) < 4 * math.hypot(*short):  # a short word or a tall initial
        return np.array([1.0, 0.0])
    return long if (round(long[0]), -long[1]) > (0, 0) else -long


def _spacing(baselines: list[Points]) -> float:
    """The usual distance between neighbouring baselines; a lone one is taken for 30 letters."""
    import shapely

    curves = [shapely.LineString(baseline) for baseline in baselines]
    _, gaps = shapely.STRtree(curves).query_nearest(curves, return_distance=True, exclusive=True)
    return float(np.median(gaps)) if len(gaps) else curves[0].length / 12
