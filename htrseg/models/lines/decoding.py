"""From the network's maps to lines, with their words and paragraphs."""

import itertools
import math
from collections.abc import Callable, Collection

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import outline_between, upward
from htrseg.models.lines import maps
from htrseg.models.lines.columns import of_facing_page, supported
from htrseg.models.lines.paragraphs import PROBES, Edges, paragraphs_of
from htrseg.page import Line, Points, Word
from htrseg.ribbon import smooth

_CORE_LOGIT = -0.4
_FEWEST_CELLS = 4
_SPECK = 0.04  # the area of a core, in square line heights, that halves its score
_LIKELY_LINE = 0.5
_SMALL, _NOTABLE_SHARE = 0.8, 0.005  # of the usual height; of all the writing
_GAP_LOGIT, _SURE_GAP = 0.0, 1.2  # a gap reaches as far as the first, if it rises to the second
_NARROWEST_WORD, _SHORT, _LOOSENESS = 0.25, 4, 0.07  # in line heights


def writing_height(output: NDArray[np.float32]) -> float | None:
    """The median line height in input pixels, or None if maps (C, H, W) show no writing."""
    # Writing too small to be told into lines still leaves a faint haze of core.
    sparse = output[:, :, ::2]
    haze = sparse[maps.CORE] > -1.5
    if np.count_nonzero(haze) < 10:
        return None
    return maps.UNIT * math.exp(np.median(sparse[maps.LOG_HEIGHT][haze]))


def has_small_writing(output: NDArray[np.float32]) -> bool:
    """Whether maps (C, H, W) show glosses, notes or small print beside the usual writing."""
    sparse = output[:, :, ::2]
    heights = sparse[maps.LOG_HEIGHT][sparse[maps.CORE] > 0]
    if not len(heights):
        return False
    return bool(np.mean(heights < np.median(heights) + math.log(_SMALL)) > _NOTABLE_SHARE)


def decode(
    output: NDArray[np.float32],
    levels: Collection[str] = (),
    to_page: Callable[[Points], Points] = np.asarray,
) -> list[Line]:
    """A line for each connected piece of core in maps (C, H, W). `to_page` maps input pixels."""
    core = output[maps.CORE] > _CORE_LOGIT
    _, labels = cv2.connectedComponents(core.view(np.uint8), connectivity=4)
    cells = np.flatnonzero(core)
    owners = labels.ravel()[cells]
    cells = cells[np.argsort(owners, kind="stable")]
    rows, columns = np.divmod(cells, core.shape[1])
    values = np.array([channel[rows, columns] for channel in output], float)
    points = (np.stack([columns, rows], axis=1) + 0.5) * maps.STRIDE
    ends = np.cumsum(np.bincount(owners)).tolist()
    spans = [slice(a, b) for a, b in itertools.pairwise(ends) if b - a >= _FEWEST_CELLS]
    cores = [_Core(points[span], values[:, span], to_page) for span in spans]
    lines = [core.line() for core in cores]
    if cores:
        own, tips = np.array([line.score for line in lines]), np.array([c.ends() for c in cores])
        height = float(np.median([core.height for core in cores]))
        stubs = of_facing_page(tips, height, core.shape[1] * maps.STRIDE)
        scores = np.where(stubs, own / 2, supported(own, tips, height))
        for line, score in zip(lines, scores.tolist(), strict=True):
            line.score = score
    if "word" in levels:
        for line, core in zip(lines, cores, strict=True):
            line.words = core.words()
    if "paragraph" in levels and lines:
        likely = np.full(labels.shape, -1, np.int32)
        for index, (line, span) in enumerate(zip(lines, spans, strict=True)):
            likely.flat[cells[span]] = index if (line.score or 0) > _LIKELY_LINE else -1
        numbers = paragraphs_of(likely, [core.edges() for core in cores])
        for line, number in zip(lines, numbers, strict=True):
            line.paragraph = None if line.in_row else number  # a table is grouped as it is read
    return lines


class _Core:
    """A core's cells (N, 2) and their values (C, N), seen along the line."""

    def __init__(
        self, points: Points, values: NDArray[np.float64], to_page: Callable[[Points], Points]
    ) -> None:
        self._points, self._values, self._to_page = points, values, to_page
        self._means = means = values.mean(axis=1)
        self.height = maps.UNIT * math.exp(means[maps.LOG_HEIGHT])
        along = _chord(points, means[[maps.ALONG_X, maps.ALONG_Y]], self.height)
        self._frame = np.array([along, upward(along)])
        self._x, self._y = self._frame @ points.T
        self._start, self._end = self._x.min() - maps.STRIDE / 2, self._x.max() + maps.STRIDE / 2
        self._inset = maps.CORE_INSET * self.height
        # Distances are measured across the writing, which on a curve is not across the chord.
        directions = values[[maps.ALONG_X, maps.ALONG_Y]]
        cosine = (np.abs(along @ directions) / (np.hypot(*directions) + 1e-6)).clip(0.5, 1)
        self._unit = maps.UNIT / cosine

    def line(self) -> Line:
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
        if x[-1] - x[0] < _SHORT * self.height:  # People draw these more loosely.
            top, bottom = top + _LOOSENESS * self.height, bottom - _LOOSENESS * self.height

        def curve(heights: NDArray[np.float64]) -> Points:
            path = np.stack([x, heights], axis=1).astype(np.float32)
            return cv2.approxPolyDP(path, 0.04 * self.height, closed=False)[:, 0] @ self._frame

        return Line(
            polygon=self._to_page(np.vstack([curve(top), curve(bottom)[::-1]])),
            baseline=self._to_page(curve(base)),
            score=_score(self._values[maps.CORE], self.height),
            in_row=bool(self._means[maps.ROW] > 0),
        )

    def ends(self) -> Points:
        return self._points[[self._x.argmin(), self._x.argmax()]]

    def words(self) -> list[Word]:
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
        top, bottom = (self._to_page(np.stack([x, y], axis=1) @ self._frame) for y in (top, bottom))
        tolerance = 0.06 * self.height * math.dist(top[0], top[-1]) / (x[-1] - x[0])
        return [
            Word(polygon=outline_between(top[2 * a : 2 * b], bottom[2 * a : 2 * b], tolerance))
            for a, b in runs or [(0, len(inked))]
        ]

    def edges(self) -> Edges:
        reach, order = maps.PARAGRAPH_REACH * self.height / 2, self._x.argsort()
        return Edges(
            self._points[order[(2 * np.arange(PROBES) + 1) * len(order) // (2 * PROBES)]],
            self._frame[1] * self.height,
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
