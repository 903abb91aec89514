"""From true lines to the maps that the network should give."""

import math
from bisect import bisect
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from htrseg.geometry import upward
from htrseg.models.lines import maps
from htrseg.models.lines.levels import Levels
from htrseg.ribbon import Ribbon

CORE_WEIGHT, SHAPE_WEIGHT = maps.CLOSES + 1, maps.CLOSES + 2
CHANNELS = maps.CLOSES + 3

_POINT, _ALONG = slice(0, 2), slice(2, 4)
_RISE, _TOP, _BOTTOM, _HEIGHT, _BAND, _FROM_END, _WORD_TOP, _WORD_BOTTOM = range(4, 12)
_GAP, _OPENS, _CLOSES, _ROW, _WEIGHT, _LINE = range(12, 18)
_LENGTHS = slice(_RISE, _WORD_BOTTOM + 1)
_POINTS_PER_HEIGHT = 12
_THINNEST_BAND = 0.5  # of the page's line height


def core_points(
    ribbons: Sequence[Ribbon], page_height: float, rows: Sequence[bool], levels: Sequence[Levels]
) -> NDArray[np.float32]:
    """A table of close points along the middle of each line's core, with the line's shape there."""
    tables = []
    for index, ribbon in enumerate(ribbons):
        # Outlines are loosely drawn, so a line's own height has only a bounded say.
        band = float(np.clip(ribbon.height, _THINNEST_BAND * page_height, 1.3 * page_height))
        count = int(_POINTS_PER_HEIGHT * ribbon.length / page_height) + 2
        distances = np.linspace(0, ribbon.length, count)
        points, along = ribbon.at(distances)
        nodes = np.linspace(0, ribbon.length, len(ribbon.points))
        above, below = (
            np.interp(distances, nodes, cv2.dilate(reach[:, None], np.ones((3, 1))).ravel())
            for reach in (ribbon.above, ribbon.below)
        )
        rise = maps.CORE_RISE * band
        inset = min(maps.CORE_INSET * band, ribbon.length / 4)
        table = np.empty((len(points), _LINE + 1), np.float32)
        table[:, _POINT], table[:, _ALONG] = points + upward(along) * rise, along
        table[:, _RISE], table[:, _TOP], table[:, _BOTTOM] = rise, above - rise, below + rise
        table[:, _HEIGHT], table[:, _BAND] = ribbon.height, band
        table[:, _FROM_END] = np.minimum(distances, ribbon.length - distances) - inset
        table[:, _WEIGHT] = _weight(ribbon.length, page_height)
        table[:, _ROW], table[:, _LINE] = rows[index], index + 1
        gap, top, bottom, opens, closes = levels[index].along(distances, ribbon.height)
        table[:, _WORD_TOP], table[:, _WORD_BOTTOM] = top - rise, rise - bottom
        table[:, _GAP], table[:, _OPENS], table[:, _CLOSES] = gap, opens, closes
        tables.append(table)
    return np.vstack(tables)


def transformed(table: NDArray[np.float32], matrix: NDArray[np.float64]) -> NDArray[np.float32]:
    """The same points after an affine map (2, 3)."""
    linear, moved = matrix[:, :2].T.astype(np.float32), table.copy()
    moved[:, _POINT] = table[:, _POINT] @ linear + matrix[:, 2].astype(np.float32)
    along = table[:, _ALONG] @ linear
    stretch = np.hypot(along[:, :1], along[:, 1:])
    moved[:, _ALONG] = along / stretch
    moved[:, _LENGTHS] *= np.float32(np.linalg.det(linear)) / stretch
    return moved


def some_words(
    table: NDArray[np.float32], length: float, page_height: float, random: np.random.Generator
) -> NDArray[np.float32]:
    """A stretch of a usual line, as a line of its own. It is cut at gaps, if they are known."""
    numbers = table[random.integers(len(table), size=3), _LINE]
    spans = [
        [bisect(table, n + end, key=lambda row: row[_LINE]) for end in (-1, 0)] for n in numbers
    ]
    lines = [table[start:end] for start, end in spans]
    usual = [line for line in lines if 0.65 < line[0, _HEIGHT] / page_height < 1.5] or lines
    count = max(2, round(length / page_height * _POINTS_PER_HEIGHT))
    line = usual[0] if len(usual[0]) >= count else max(usual, key=len)
    gaps = np.flatnonzero(np.diff(line[:, _GAP] == 1, prepend=True, append=True))
    starts, ends = gaps.reshape(-1, 2).T if len(gaps) > 2 else (np.arange(len(line)), gaps[:0])
    start = random.choice(starts[: max(1, starts.searchsorted(len(line) - count))])
    end = ends[(ends > start + count / 2) & (ends <= start + count)].max(initial=0)
    words = line[max(0, start - 1) : (end or start + count) + 1].copy()
    words[:, _FROM_END] = _from_ends(words)
    words[:, _ROW], words[:, [_OPENS, _CLOSES]] = 0, np.nan
    return words


def _from_ends(line: NDArray[np.float32]) -> NDArray[np.float32]:
    ahead: NDArray[np.float32] = np.linalg.norm(line[:, _POINT] - line[0, _POINT], axis=1)
    inset = min(maps.CORE_INSET * line[0, _BAND], ahead[-1] / 4)
    return np.minimum(ahead, ahead[-1] - ahead) - inset


def last_points(table: NDArray[np.float32]) -> NDArray[np.float32]:
    return table[np.diff(table[:, _LINE], append=0) != 0]


def bridged(table: NDArray[np.float32], start: int, page_height: float) -> NDArray[np.float32]:
    """With the lines from that row on made into one, which runs on across the gaps between them."""
    first, *rest = np.split(table[start:], np.flatnonzero(np.diff(table[start:, _LINE])) + 1)
    if not rest:
        return table
    line = first.copy()
    for piece in rest:
        steps = math.dist(line[-1, _POINT], piece[0, _POINT]) * _POINTS_PER_HEIGHT / page_height
        bridge = np.linspace(line[-1], piece[0], int(steps) + 2, dtype=np.float32)
        bridge[:, _GAP] = 1
        line = np.vstack([line, bridge, piece])
    line[:, _LINE], line[:, _FROM_END] = first[0, _LINE], _from_ends(line)
    line[:, _WEIGHT] = _weight(math.dist(line[0, _POINT], line[-1, _POINT]), page_height)
    return np.vstack([table[:start], line])


def outline(line: NDArray[np.float32]) -> NDArray[np.float64]:
    points, up = line[:, _POINT], upward(line[:, _ALONG].astype(float))
    return np.vstack([points + up * line[:, [_TOP]], (points - up * line[:, [_BOTTOM]])[::-1]])


def _weight(length: float, page_height: float) -> float:
    """A short line counts as much in the score as a long one."""
    return min(max((10 * page_height / (length + 1e-3)) ** 0.6, 1), 4)


def line_count(table: NDArray[np.float32]) -> int:
    return int(table[-1, _LINE]) if len(table) else 0


def on_short_line(table: NDArray[np.float32], random: np.random.Generator) -> NDArray[np.float64]:
    """A point of a core. A line's chance falls with its length."""
    lines = table[:, _LINE].astype(int)
    weights = np.bincount(lines)[lines] ** -2.0
    return table[random.choice(len(table), p=weights / weights.sum()), _POINT].astype(float)


def with_line(
    table: NDArray[np.float32], line: NDArray[np.float32], page_height: float, looseness: float
) -> NDArray[np.float32]:
    """With a copied line, which gets the core and the weight that it would have on that page."""
    joined = np.vstack([table, line])
    added = joined[len(table) :]
    added[:, _LINE] = line_count(table) + 1
    added[:, [_TOP, _BOTTOM, _HEIGHT]] *= looseness
    added[:, _BAND] = np.maximum(line[:, _BAND] * looseness, _THINNEST_BAND * page_height)
    added[:, _WEIGHT] = _weight(math.dist(line[0, _POINT], line[-1, _POINT]), page_height)
    return joined


def draw(table: NDArray[np.float32], width: int, height: int) -> NDArray[np.float16]:
    """Targets and loss weights (CHANNELS, height / 2, width / 2) for an input of that size.

    A target is NaN where the page does not have its level.
    """
    rows, columns = height // maps.STRIDE, width // maps.STRIDE
    target = np.zeros((CHANNELS, rows * columns), np.float32)
    target[CORE_WEIGHT] = 1
    x, y = np.floor(table[:, _POINT].T / maps.STRIDE).astype(np.intp)
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    if inside.any():
        _fill(target, table[inside], y[inside] * columns + x[inside], columns)
    return torch.from_numpy(target).half().numpy().reshape(CHANNELS, rows, columns)


def _fill(
    target: NDArray[np.float32], table: NDArray[np.float32], seeds: NDArray[np.intp], columns: int
) -> None:
    """Each cell near a line takes its values from the nearest point of a core."""
    seeds, first = np.unique(seeds, return_index=True)
    empty = np.ones(target.shape[1], np.uint8)
    empty[seeds] = 0
    distance, labels = cv2.distanceTransformWithLabels(
        empty.reshape(-1, columns), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    point_of = np.zeros(len(seeds) + 1, np.intp)
    point_of[labels.ravel()[seeds]] = first
    reach = 0.3 * table[:, _BAND].max() / maps.STRIDE + 1
    cells = np.flatnonzero(distance.ravel() <= reach)
    near = np.ascontiguousarray(table.T).take(point_of[labels.ravel()[cells]], axis=1)

    row, column = np.divmod(cells.astype(np.int32), columns)
    dx = (column.astype(np.float32) + 0.5) * maps.STRIDE - near[0]
    dy = (row.astype(np.float32) + 0.5) * maps.STRIDE - near[1]
    up, ahead = dx * near[3] - dy * near[2], dx * near[2] + dy * near[3]
    from_end = np.where(near[_FROM_END] < 0, near[_FROM_END] - np.abs(ahead), near[_FROM_END])
    half_width = maps.CORE_HALF_WIDTH * near[_BAND]
    core = ((half_width - np.abs(up)) / maps.STRIDE + 0.5).clip(0, 1) * (from_end >= 0)

    # Where two cores would touch, both give way, and those cells count most.
    owner = np.zeros(distance.shape, np.float32)
    owner[row, column] = near[_LINE] * (core > 0.3)
    highest = cv2.dilate(owner, np.ones((3, 3)))
    lowest = cv2.erode(np.where(owner > 0, owner, np.float32(np.inf)), np.ones((3, 3)))
    contested = (highest > lowest).ravel()[cells] & (near[_BAND] > 5 * maps.STRIDE)

    # A short line's baseline is loosely drawn. Doubt about its place must not become doubt of it.
    weight = 1 + (near[_WEIGHT] - 1) * core
    values = {
        maps.CORE: core * ~contested,
        maps.ALONG_X: near[2],
        maps.ALONG_Y: near[3],
        maps.TO_BASELINE: (near[_RISE] + up) / maps.UNIT,
        maps.TO_TOP: (near[_TOP] - up) / maps.UNIT,
        maps.TO_BOTTOM: (near[_BOTTOM] + up) / maps.UNIT,
        maps.LOG_HEIGHT: np.log(near[_HEIGHT] / maps.UNIT),
        maps.ROW: near[_ROW],
        maps.GAP: near[_GAP],
        maps.WORD_TOP: (near[_WORD_TOP] - up) / maps.UNIT,
        maps.WORD_BOTTOM: (near[_WORD_BOTTOM] + up) / maps.UNIT,
        maps.OPENS: near[_OPENS],
        maps.CLOSES: near[_CLOSES],
        CORE_WEIGHT: np.maximum(weight, np.float32(3) * (contested | (from_end < 0))),
        SHAPE_WEIGHT: near[_WEIGHT] * (np.abs(up) < 1.3 * half_width + 1) * (from_end > -2),
    }
    for channel, value in values.items():
        target[channel, cells] = value
