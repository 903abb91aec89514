"""One line's cells in the network's maps, and the line and words that they describe."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import outline_between, upward
from htrseg.models.lines import maps
from htrseg.models.lines.paragraphs import PROBES, Edges
from htrseg.page import Line, Points, Word
from htrseg.ribbon import smooth

_FEWEST_CELLS = 4
_SPECK = 0.04  # the area of a core, in square line heights, that halves its score
_GAP_LOGIT, _SURE_GAP = 0.0, 1.2  # a gap reaches as far as the first, if it rises to the second
_NARROWEST_WORD, _SHORT, _LOOSENESS = 0.25, 4, 0.07  # in line heights
_FULL_SIZE = 0.85  # of the page's usual height

type ToPage = Callable[[Points], Points]


class Dip(NamedTuple):
    point: Points
    logit: float
    step: float
    """By how much the logarithm of the writing's height differs between its sides."""
    rest: NDArray[np.intp]
    """The cells that are left if the core is cut there."""


class Core:
    """Some cells of maps (C, H, W), by their flat indices, seen along the line."""

    def __init__(self, output: NDArray[np.float32], cells: NDArray[np.intp]) -> None:
        self.cells = cells
        rows, columns = np.divmod(cells, output.shape[2])
        self._points = points = (np.stack([columns, rows], axis=1) + 0.5) * maps.STRIDE
        self._values = values = output[:, rows, columns].astype(float, order="C")
        self._means = means = values.mean(axis=1)
        self.height = maps.UNIT * math.exp(means[maps.LOG_HEIGHT])
        along = _chord(points, means[[maps.ALONG_X, maps.ALONG_Y]], self.height)
        self.frame = np.array([along, upward(along)])
        self._x, self._y = self.frame @ points.T
        self._start, self._end = self._x.min() - maps.STRIDE / 2, self._x.max() + maps.STRIDE / 2
        self._inset = maps.CORE_INSET * self.height
        # Distances are measured across the writing, which on a curve is not across the chord.
        directions = values[[maps.ALONG_X, maps.ALONG_Y]]
        cosine = (np.abs(along @ directions) / (np.hypot(*directions) + 1e-6)).clip(0.5, 1)
        self._unit = maps.UNIT / cosine
        self.score = _score(values[maps.CORE], self.height)

    def line(self, usual_height: float, to_page: ToPage) -> Line:
        mean, y, reach = self._binning(max(self.height / 2, 2 * maps.STRIDE)), self._y, self._reach

        def binned(value: NDArray[np.float64]) -> NDArray[np.float64]:
            means = mean(value)
            return np.concatenate([means[:1], means, means[-1:]])

        x = binned(self._x)
        x[0], x[-1] = self._start - self._inset, self._end + self._inset
        base = binned(y - reach(maps.TO_BASELINE))
        trend = np.interp(x, x[[1, -2]], base[[1, -2]])
        base = smooth(base - trend, 1.5) + trend
        top = np.maximum(binned(y + reach(maps.TO_TOP)), base + 1)
        bottom = np.minimum(binned(y - reach(maps.TO_BOTTOM)), base - 1)
        self._outline = x, top, bottom
        # People draw short lines more loosely, but a gloss has no room for that.
        if x[-1] - x[0] < _SHORT * self.height and self.height > _FULL_SIZE * usual_height:
            top, bottom = top + _LOOSENESS * self.height, bottom - _LOOSENESS * self.height

        def curve(heights: NDArray[np.float64]) -> Points:
            path = np.stack([x, heights], axis=1).astype(np.float32)
            return cv2.approxPolyDP(path, 0.04 * self.height, closed=False)[:, 0] @ self.frame

        return Line(
            polygon=to_page(np.vstack([curve(top), curve(bottom)[::-1]])),
            baseline=to_page(curve(base)),
            score=self.score,
            in_row=bool(self._means[maps.ROW] > 0),
        )

    def ends(self) -> Points:
        return self._points[[self._x.argmin(), self._x.argmax()]]

    def weakest(self) -> Dip | None:
        """Where its ridge is lowest, a line height or more from both ends."""
        bins = ((self._x - self._start) / maps.STRIDE).astype(int)
        ridge, skipped = np.full(bins.max() + 1, -np.inf), int(self.height / maps.STRIDE) + 2
        if len(ridge) <= 2 * skipped:
            return None
        np.maximum.at(ridge, bins, self._values[maps.CORE])
        lowest = skipped + ridge[skipped:-skipped].argmin()
        nearest = np.abs(bins - lowest).argmin()
        ahead = self._x - self._x[nearest]
        gap = max(self._inset, maps.STRIDE)
        sides = [ahead < -gap, ahead > gap]
        before, after = (self._values[maps.LOG_HEIGHT, side].mean() for side in sides)
        rest = self.cells[sides[0] | sides[1]]
        return Dip(self._points[nearest], ridge[lowest], abs(before - after), rest)

    def words(self, to_page: ToPage) -> list[Word]:
        """The stretches between gaps, within the outline that `line` has drawn."""
        mean, (nodes, highest, lowest) = self._binning(maps.STRIDE), self._outline
        gap = mean(self._values[maps.GAP])
        edges = np.flatnonzero(np.diff(gap > _GAP_LOGIT, prepend=gap[0] <= _GAP_LOGIT))
        inked = np.maximum.reduceat(gap, edges).repeat(np.diff(edges, append=len(gap))) < _SURE_GAP
        x = np.linspace(self._start, self._end, len(inked) + 1)
        x[0], x[-1] = nodes[0], nodes[-1]
        runs = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
        runs = runs[x[runs[:, 1]] - x[runs[:, 0]] > _NARROWEST_WORD * self.height].tolist()
        x = x.repeat(2)[1:-1]  # both edges of each bin
        top = mean(self._y + self._reach(maps.WORD_TOP)).repeat(2)
        bottom = mean(self._y - self._reach(maps.WORD_BOTTOM)).repeat(2)
        bottom = np.maximum(bottom, np.interp(x, nodes, lowest))
        top = np.maximum(np.minimum(top, np.interp(x, nodes, highest)), bottom + 1)
        top, bottom = (to_page(np.stack([x, y], axis=1) @ self.frame) for y in (top, bottom))
        tolerance = 0.06 * self.height * float(np.linalg.norm(top[-1] - top[0])) / (x[-1] - x[0])
        return [
            Word(polygon=outline_between(top[2 * a : 2 * b], bottom[2 * a : 2 * b], tolerance))
            for a, b in runs or [(0, len(inked))]
        ]

    def edges(self) -> Edges:
        reach, order = maps.PARAGRAPH_REACH * self.height / 2, self._x.argsort()
        return Edges(
            self._points[order[(2 * np.arange(PROBES) + 1) * len(order) // (2 * PROBES)]],
            self.frame[1] * self.height,
            self._values[maps.OPENS, self._x < self._start + reach + maps.STRIDE].mean(),
            self._values[maps.CLOSES, self._x > self._end - reach - maps.STRIDE].mean(),
        )

    def _reach(self, channel: int) -> NDArray[np.float64]:
        return self._values[channel] * self._unit

    def _binning(self, width: float) -> Callable[[NDArray[np.float64]], NDArray[np.float64]]:
        """From a value for each cell to its means in bins along the line. No bin is empty."""
        length = self._end - self._start
        bins = ((self._x - self._start) * (max(1, int(length / width)) / length)).astype(int)
        cells = np.bincount(bins)
        return lambda value: np.bincount(bins, value) / cells


def connected_cores(output: NDArray[np.float32], cells: NDArray[np.intp]) -> list[Core]:
    """A core for each group of the cells that hangs together."""
    if not len(cells):
        return []
    rows, columns = (place - place.min() for place in np.divmod(cells, output.shape[2]))
    marked = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    marked[rows, columns] = 1
    labels = cv2.connectedComponents(marked, connectivity=4)[1][rows, columns]
    groups = np.split(cells[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels)))
    return [Core(output, group) for group in groups if len(group) >= _FEWEST_CELLS]


def owners_of(
    cores: Sequence[Core], chosen: Iterable[bool], output: NDArray[np.float32]
) -> NDArray[np.int32]:
    """(H, W) the index of the chosen core that covers each cell, or else -1."""
    owners = np.full(output.shape[1:], -1, np.int32)
    for index, core in itertools.compress(enumerate(cores), chosen):
        owners.flat[core.cells] = index
    return owners


def _chord(points: Points, predicted: Points, height: float) -> Points:
    """A long core shows its axis itself, even where the network doubts which way up it stands."""
    x, y = (points - points.mean(axis=0)).T
    if (x @ x + y @ y) / len(points) > height**2:
        angle = math.atan2(2 * x @ y, x @ x - y @ y) / 2
    else:
        angle = math.atan2(predicted[1], predicted[0])
    axis = np.array([math.cos(angle), math.sin(angle)])
    return axis if axis @ predicted >= 0 else -axis


def _score(logits: NDArray[np.float64], height: float) -> float:
    """The probability along the core's ridge, whatever its thickness, and less for a speck."""
    ridge = np.sort(logits)[len(logits) * 3 // 4]
    area = len(logits) * (maps.STRIDE / height) ** 2
    return float(area / (area + _SPECK) / (1 + math.exp(-ridge)))
