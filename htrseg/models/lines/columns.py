"""What its column says of a line: a table vouches for a faint cell, a cut-off page for none."""

import numpy as np
from numpy.typing import NDArray

from htrseg.page import Points

_SURE, _BEYOND_DOUBT = 0.7, 0.9
_REACH, _SLACK = 8, 0.6  # in line heights: up and down, and sideways
_AT_EDGE, _STUB, _FEWEST_STUBS = 0.3, 0.35, 4  # line heights; usual lengths; lines
_AFTER_A_SPACE = 0.7  # line heights from the edge, where that has cut a stub between two words
_DOUBT_LEFT, _MOST_WITNESSES = 0.75, 3


def supported(scores: NDArray[np.float64], ends: Points, height: float) -> NDArray[np.float64]:
    """Each sure line that starts and ends in line with another lessens the doubt about that.

    `ends` are (N, 2, 2), on the upright page.
    """
    x, y, raised = ends[..., 0] / height, ends[:, 0, 1] / height, scores.copy()
    sure = np.flatnonzero(scores > _SURE)
    sure = sure[y[sure].argsort()]
    rows = y[sure]
    for line in np.flatnonzero(scores < _BEYOND_DOUBT):
        near = sure[slice(*rows.searchsorted([y[line] - _REACH, y[line] + _REACH]))]
        agree = (np.abs(x[near] - x[line]) < _SLACK).all(axis=1) & (np.abs(y[near] - y[line]) > 0.5)
        left = _DOUBT_LEFT ** min(int(agree.sum()), _MOST_WITNESSES)
        raised[line] = min(1 - (1 - scores[line]) * left, _BEYOND_DOUBT)
    return raised


def of_facing_page(ends: Points, height: float, width: float) -> NDArray[np.bool_]:
    """Stubs that run off one side of an image whose own lines stay clear of that side."""
    x = ends[..., 0]
    lengths = np.abs(x[:, 1] - x[:, 0]) + 1
    short = lengths < _STUB * (lengths @ lengths) / lengths.sum()
    stubs = np.zeros(len(ends), bool)
    for gaps in (x[:, 0], width - x[:, 1]):
        cut = gaps < _AT_EDGE * height
        if cut.sum() >= _FEWEST_STUBS and short[cut].all():
            stubs |= short & (gaps < _AFTER_A_SPACE * height)
    return stubs
