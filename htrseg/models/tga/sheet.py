"""A page as the adapter sees it: a small image, and where and how its lines lie.

An engine takes one array, so the two are packed side by side into (SIDE, SIDE + lines): the image,
and then a column of numbers for each line. Points are complex, x + iy, so that a product turns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.ribbon import Ribbon

type Array = NDArray[Any]

SIDE = 256
NEIGHBOURS = 12  # the line itself is the first
NODES = 9
LINE_FEATURES, PAIR_FEATURES = 13, 15
FIELDS = (NEIGHBOURS, 4 * NODES, LINE_FEATURES, NEIGHBOURS * PAIR_FEATURES)
"""The lengths of a column's parts: neighbours' indices, spots, own features, those of pairs."""

_LINES_AT_ONCE = 128
_LEVEL = np.cos(np.radians(20))


@dataclass(frozen=True)
class Sheet:
    image: Grey
    """(SIDE, SIDE), the whole page."""
    spots: Array
    """(N, 2 * NODES) in that image: a ring of points inside each line's mask."""
    spines: Array
    """(N, NODES) on the page, along the middle of each line."""
    heights: Array
    """(N, 2): the usual thickness, and the greatest, which shows an initial."""

    @classmethod
    def of(cls, grey: Grey, bands: Sequence[Ribbon]) -> Self:
        shares, rises = np.linspace(0, 1, NODES), np.array([0.25, 0, -0.25])
        grids = np.array([band.grid(shares * band.length, rises * band.height) for band in bands])
        rings = np.hstack([grids[:, 0], grids[:, 2, ::-1]]) * SIDE / grey.shape[::-1]
        heights = np.array([(band.height, (band.above + band.below).max()) for band in bands])
        step = max(1, min(grey.shape) // (3 * SIDE))
        image = cv2.resize(grey[::step, ::step], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        return cls(image, rings @ [1, 1j], grids[:, 1] @ [1, 1j], heights)

    def packed(self) -> NDArray[np.float32]:
        near = _nearest(self.spines[:, 0], self.spines[:, -1])
        spots = xy(self.spots) * 2 / SIDE - 1
        parts = (near, spots, *_features(self.spines, self.heights, near))
        columns = np.hstack([part.reshape(len(near), -1) for part in parts])
        packed = np.zeros((SIDE, SIDE + len(near)), np.float32)
        paper, contrast = np.median(self.image[::4, ::4]), self.image[::4, ::4].std() + 8
        packed[:, :SIDE], packed[: sum(FIELDS), SIDE:] = (self.image - paper) / contrast, columns.T
        return packed


def xy(points: Array) -> Array:
    return np.stack([points.real, points.imag], -1)


def neighbours_in(packed: Any) -> Any:
    """From an array or a tensor (..., SIDE, SIDE + N) to indices (..., N, NEIGHBOURS) as floats."""
    return packed[..., :NEIGHBOURS, SIDE:].mT


def _nearest(starts: Array, ends: Array) -> Array:
    """(N, NEIGHBOURS), the nearest first. Where lines run out, a line stands in for them itself."""
    starts, ends = starts.astype(np.complex64), ends.astype(np.complex64)
    own = np.arange(len(starts))
    near = own[:, None].repeat(NEIGHBOURS, 1)
    for first in own[::_LINES_AT_ONCE]:
        rows = own[first : first + _LINES_AT_ONCE]
        start, end = starts[rows, None], ends[rows, None]
        gaps = np.minimum(_gap(start, end, starts, ends), _gap(starts, ends, start, end))
        gaps[rows - first, rows] = -1
        near[rows, : len(own)] = gaps.argsort(1)[:, :NEIGHBOURS]
    return near


def _gap(start: Array, end: Array, *points: Array) -> Array:
    """From segments to the nearest of the points."""
    length, back = abs(end - start), _direction(end - start).conj()
    seen = [(point - start) * back for point in points]
    return np.min([abs(point - point.real.clip(0, length)) for point in seen], 0)


def _direction(chords: Array) -> Array:
    return (chords + 1e-6) / abs(chords + 1e-6)


def _at(spines: Array, shares: Array) -> Array:
    """Points (N, K) at shares (N, K) of the way along spines (N, K or 1, NODES)."""
    weights = 1 - abs(shares.clip(0, 1)[..., None] * (NODES - 1) - np.arange(NODES))
    return (spines * weights.clip(0)).sum(-1)


def _features(spines: Array, heights: Array, near: Array) -> tuple[Array, Array]:
    """(N, LINE_FEATURES) and (N, NEIGHBOURS, PAIR_FEATURES), free of the page's size and slant."""
    chords, (height, tallest) = spines[:, -1] - spines[:, 0], heights.T
    lengths, along = abs(chords).clip(1)[:, None], _direction(chords)
    main = _direction(chords.sum())
    slant = along / main
    # A short line's own direction is too rough to measure an indent by.
    back = np.where(slant.real > _LEVEL, main, along).conj()[:, None]

    start, end = (((spines[near, node] - spines[:, :1]) * back).real for node in (0, -1))
    left, right = np.minimum(start, end).clip(0), np.minimum(np.maximum(start, end), lengths)
    overlap, middle = right - left, (left + right) / 2
    theirs = _at(spines[near], (middle - start) / np.where(abs(end - start) < 1, 1, end - start))
    drop = ((theirs - _at(spines[:, None], middle / lengths)) * back).imag
    both = (height[:, None] + height[near]) / 2
    stacked = (overlap > 0) & (abs(drop) > 0.4 * both)
    above, below = (np.where(stacked & side, abs(drop), np.inf) for side in (drop < 0, drop > 0))
    next_above, next_below = ((gaps < 1.2 * gaps.min(1, keepdims=True)) for gaps in (above, below))

    # Segmenters outline lines more or less tightly, so lengths are told in line spacings.
    usual, steps = np.median(height), below.min(1)
    pitch = np.median(steps[steps < np.inf]) if (steps < np.inf).any() else usual
    pitch = min(pitch, 3 * usual)
    turn = along[near] / along[:, None]
    shifts = [start, end - lengths, (start + end - lengths) / 2, abs(drop) - pitch]
    pairs = [
        *(np.arcsinh(3 * shift / pitch) / 2 for shift in shifts),
        *(np.arcsinh(span / pitch) for span in (drop, abs(drop) - both, overlap.clip(None, 0))),
        np.arcsinh(drop / both),
        (overlap / np.minimum(lengths, lengths[near, 0])).clip(0, 1),
        2 * np.log(height[near] / height[:, None]),
        np.log(lengths[near, 0] / lengths) / 2,
        *(turn.real, turn.imag, next_above, next_below),
    ]

    level = spines[:, [0, -1]] / main
    x, y, length = level.real, level.imag.mean(1), lengths[:, 0]
    margins = [x[:, 0] - x.min(), x.max() - x[:, 1], y - y.min(), y.max() - y]
    own = [
        *(np.arcsinh(margin / pitch) / 2 for margin in margins),
        np.log(length / pitch) / 2,
        np.log(length / np.quantile(length, 0.8)),
        2 * np.log(height / usual),
        np.log(tallest / height),
        np.full(len(near), np.log(usual / pitch)),
        *(slant.real, slant.imag, next_above.any(1), next_below.any(1)),
    ]
    return np.stack(own, -1), np.stack(pairs, -1)
