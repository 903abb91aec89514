"""From the network's maps to lines, with their words and paragraphs."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from htrseg.models.lines import maps
from htrseg.models.lines.columns import of_facing_page, supported
from htrseg.models.lines.core import ToPage, connected_cores, owners_of
from htrseg.models.lines.gutters import cut_at_gutters
from htrseg.models.lines.paragraphs import paragraphs_of
from htrseg.page import Line

_CORE_LOGIT = -0.4
_UPRIGHT, _DRIFT = 0.7, 1.0  # a cosine; pixels that the baseline moves for each pixel down
_LIKELY_LINE = 0.5
_SMALL, _NOTABLE_SHARE = 0.8, 0.005  # of the usual height; of all the writing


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
    output: NDArray[np.float32], levels: Collection[str] = (), to_page: ToPage = np.asarray
) -> list[Line]:
    """A line for each core in maps (C, H, W). `to_page` maps input pixels."""
    cores = cut_at_gutters(connected_cores(output, _core_cells(output)), output)
    if not cores:
        return []
    usual = float(np.median([core.height for core in cores]))
    own, ends = np.array([core.score for core in cores]), np.array([core.ends() for core in cores])
    stubs = of_facing_page(ends, usual, output.shape[2] * maps.STRIDE)
    scores = np.where(stubs, own / 2, supported(own, ends, usual))
    heights, sizes = zip(*((core.height, len(core.cells)) for core in cores), strict=True)
    main = float(np.quantile(heights, 0.5, weights=sizes, method="inverted_cdf"))
    lines = [core.line(main, to_page) for core in cores]
    for line, core, score in zip(lines, cores, scores.tolist(), strict=True):
        line.score = score
        if "word" in levels:
            line.words = core.words(to_page)
    if "paragraph" in levels:
        likely = owners_of(cores, scores > _LIKELY_LINE, output)
        numbers = paragraphs_of(likely, [core.edges() for core in cores])
        for line, number in zip(lines, numbers, strict=True):
            line.paragraph = None if line.in_row else number  # a table is grouped as it is read
    return lines


def _core_cells(output: NDArray[np.float32]) -> NDArray[np.intp]:
    """Less those in upright writing whose neighbours above and below point to two baselines."""
    cells = np.flatnonzero(output[maps.CORE] > _CORE_LOGIT)
    rows, columns = np.divmod(cells, output.shape[2])
    above, below = (
        output[maps.TO_BASELINE, (rows + step).clip(0, output.shape[1] - 1), columns]
        for step in (-1, 1)
    )
    along = output[maps.ALONG_X, rows, columns]
    drift = along + (below - above) * maps.UNIT / (2 * maps.STRIDE)
    return cells[(along < _UPRIGHT) | (drift <= _DRIFT)]
