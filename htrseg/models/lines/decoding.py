"""From the network's maps to lines."""

import itertools
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import upward
from htrseg.models.lines import maps
from htrseg.page import Line, Points
from htrseg.ribbon import smooth

_CORE_LOGIT = -0.4
_FEWEST_CELLS = 4
_SPECK = 0.04  # the area of a core, in square line heights, that halves its score


def writing_height(output: NDArray[np.float32]) -> float | None:
    """The median line height in input pixels, or None if maps (C, H, W) show no writing."""
    # Writing too small to be told into lines still leaves a faint haze of core.
    sparse = output[:, :, ::2]
    haze = sparse[maps.CORE] > -1.5
    if np.count_nonzero(haze) < 10:
        return None
    return maps.UNIT * math.exp(np.median(sparse[maps.LOG_HEIGHT][haze]))


def decode(output: NDArray[np.float32]) -> list[Line]:
    """A line, in input pixels, for each connected piece of core in maps (C, H, W)."""
    core = output[maps.CORE] > _CORE_LOGIT
    _, labels = cv2.connectedComponents(core.view(np.uint8), connectivity=4)
    cells = np.flatnonzero(core)
    owners = labels.ravel()[cells]
    cells = cells[np.argsort(owners, kind="stable")]
    values = output.reshape(len(output), -1)[:, cells].astype(float)
    points = (np.stack(np.divmod(cells, core.shape[1])[::-1], axis=1) + 0.5) * maps.STRIDE
    ends = np.cumsum(np.bincount(owners)).tolist()
    return [
        _line(points[start:end], values[:, start:end])
        for start, end in itertools.pairwise(ends)
        if end - start >= _FEWEST_CELLS
    ]


def _line(points: Points, values: NDArray[np.float64]) -> Line:
    """From a core's cells (N, 2) and their values (C, N)."""
    means = values.mean(axis=1)
    height = maps.UNIT * math.exp(means[maps.LOG_HEIGHT])
    along = _chord(points, means[[maps.ALONG_X, maps.ALONG_Y]], height)
    frame = np.array([along, upward(along)])
    x, y = frame @ points.T

    start, end = x.min() - maps.STRIDE / 2, x.max() + maps.STRIDE / 2
    count = max(1, int((end - start) / max(height / 2, 2 * maps.STRIDE)))
    bins = ((x - start) * (count / (end - start))).astype(int)
    cells = np.bincount(bins)

    def binned(value: NDArray[np.float64]) -> NDArray[np.float64]:
        mean = np.bincount(bins, value) / cells
        return np.concatenate([mean[:1], mean, mean[-1:]])

    # Distances are measured across the writing, which on a curve is not across the chord.
    directions = values[[maps.ALONG_X, maps.ALONG_Y]]
    cosine = (np.abs(along @ directions) / (np.hypot(*directions) + 1e-6)).clip(0.5, 1)
    reach = values * (maps.UNIT / cosine)
    x = binned(x)
    x[0], x[-1] = start - maps.CORE_INSET * height, end + maps.CORE_INSET * height
    base = binned(y - reach[maps.TO_BASELINE])
    trend = np.interp(x, x[[1, -2]], base[[1, -2]])
    base = smooth(base - trend, 1.5) + trend
    top = np.maximum(binned(y + reach[maps.TO_TOP]), base + 1)
    bottom = np.minimum(binned(y - reach[maps.TO_BOTTOM]), base - 1)

    def curve(heights: NDArray[np.float64]) -> Points:
        path = np.stack([x, heights], axis=1).astype(np.float32)
        return cv2.approxPolyDP(path, 0.04 * height, closed=False)[:, 0] @ frame

    return Line(
        polygon=np.vstack([curve(top), curve(bottom)[::-1]]),
        baseline=curve(base),
        score=_score(values[maps.CORE], height),
        in_row=bool(means[maps.ROW] > 0),
    )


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
