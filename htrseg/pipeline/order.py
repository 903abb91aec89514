"""Puts any segmenter's lines in reading order, and groups them into regions.

The page is cut again and again: into columns where a gutter runs through, else into the bands
between the lines that span a gutter. What cannot be cut is read row by row.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.page import Line, Region
from htrseg.ribbon import Ribbon, ribbons, upward

Group: TypeAlias = NDArray[np.intp]

_DEEPEST_CUT = 12
_SAME_DIRECTION = np.cos(np.radians(50))
_MOST_SPANNING = 0.5
_REGION_GAP = 2.5


@dataclass(frozen=True)
class _Layout:
    """Lines of one direction, turned level, in units of their usual height."""

    left: NDArray[np.float64]
    right: NDArray[np.float64]
    y_left: NDArray[np.float64]
    y_right: NDArray[np.float64]
    y: NDArray[np.float64]

    def inner(self, group: Group) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Extents without the ends, which stray into gutters."""
        left, right = self.left[group], self.right[group]
        trim = np.minimum(0.3 * (right - left), 0.4 + 0.06 * (right - left))
        return left + trim, right - trim


def arrange(lines: Sequence[Line]) -> list[Region]:
    """Writing in the page's main direction comes first, and lines without geometry last."""
    shapes = dict(zip(lines, ribbons(lines), strict=True))
    waiting = [(line, ribbon) for line, ribbon in shapes.items() if ribbon]
    regions = []
    while waiting:
        chords = np.array([ribbon.points[-1] - ribbon.points[0] for _, ribbon in waiting])
        direction, alike = _main_direction(chords)
        members, bands = zip(*itertools.compress(waiting, alike), strict=True)
        layout = _levelled(bands, direction)
        for group in _regions(layout, _cut(layout, np.arange(len(members)), _DEEPEST_CUT)):
            regions.append(_region([members[i] for i in group]))
        waiting = list(itertools.compress(waiting, ~alike))
    if unplaced := [line for line, ribbon in shapes.items() if not ribbon]:
        regions.append(Region(lines=unplaced))
    return regions


def _main_direction(chords: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    lengths, angles = np.hypot(*chords.T), np.arctan2(chords[:, 1], chords[:, 0])
    quarters = np.rint(angles / (np.pi / 2)).astype(int) % 4
    total = chords[quarters == np.bincount(quarters, lengths).argmax()].sum(axis=0)
    direction = total / np.hypot(*total)
    return direction, chords @ direction >= _SAME_DIRECTION * lengths


def _levelled(bands: Sequence[Ribbon], direction: NDArray[np.float64]) -> _Layout:
    height = np.median([band.height for band in bands])
    marks = np.array([band.points[[0, -1, len(band.points) // 2]] for band in bands])
    x, y = marks @ direction / height, -marks @ upward(direction) / height
    return _Layout(x[:, 0], x[:, 1], y[:, 0], y[:, 1], y[:, 2])


def _cut(layout: _Layout, group: Group, depth: int) -> list[Group]:
    parts = None
    if depth and len(group) > 3:
        parts = _columns(layout, group) or _bands(layout, group)
    if not parts:
        return [_by_rows(layout, group)]
    return [block for part in parts for block in _cut(layout, part, depth - 1)]


def _columns(layout: _Layout, group: Group) -> list[Group] | None:
    left, right = layout.inner(group)
    order = np.argsort(left, kind="stable")
    gaps = np.flatnonzero(left[order][1:] > np.maximum.accumulate(right[order])[:-1])
    if not len(gaps) or np.ptp(layout.y[group]) < 1.5:
        return None
    columns = np.split(group[order], gaps + 1)
    # What lies wholly above or below the main column, a page number or a signature, is not beside it.
    main = max(columns, key=lambda column: (layout.right[column] - layout.left[column]).sum())
    top, bottom = layout.y[main].min() - 0.5, layout.y[main].max() + 0.5
    return sorted(
        columns, key=lambda c: int(layout.y[c].min() > bottom) - int(layout.y[c].max() < top)
    )


def _bands(layout: _Layout, group: Group) -> list[Group] | None:
    """Cut at the gutter that the fewest lines span, for the lines that stand beside it."""
    left, right = layout.inner(group)
    places = np.sort(right)
    on_left = np.arange(1, len(group) + 1)
    on_right = len(group) - np.searchsorted(np.sort(left), places, side="right")
    fewer = np.minimum(on_left, on_right)
    spanning = (len(group) - on_left - on_right + 0.5) / np.maximum(fewer - 1, 1e-9)
    for candidate in np.argsort(spanning, kind="stable")[:1]:
        if spanning[candidate] > _MOST_SPANNING:
            break
        gutter = places[candidate]
        before, after = right <= gutter, left > gutter
        # A line that only overruns the gutter stays in its column.
        reach_left, reach_right = (
            np.median((left + right)[before]) / 2,
            np.median((left + right)[after]) / 2,
        )
        spans = ~before & ~after & (left < reach_left) & (right > reach_right)
        before |= ~after & ~spans & (gutter - left > right - gutter)
        order = np.argsort(layout.y[group], kind="stable")
        parts = []
        for run in np.split(order, np.flatnonzero(np.diff(spans[order])) + 1):
            sides = [run[before[run]], run[~before[run]]]
            beside = min(map(len, sides)) >= 2
            parts += sides if beside else [run]
        merged = [group[part] for part in parts]
        return merged if len(merged) > 1 else None
    return None


def _by_rows(layout: _Layout, group: Group) -> Group:
    """Top to bottom, with the pieces of one row from left to right."""
    left, right = layout.inner(np.arange(len(layout.y))) if False else (layout.left, layout.right)
    rows: list[list[int]] = []
    for line in group[np.argsort(layout.y[group], kind="stable")].tolist():
        if rows and _continues(layout, rows[-1][-1], line):
            rows[-1].append(line)
        else:
            rows.append([line])
    return np.array([line for row in rows for line in sorted(row, key=left.__getitem__)])


def _continues(layout: _Layout, a: int, b: int) -> bool:
    if layout.left[a] > layout.left[b]:
        a, b = b, a
    apart = layout.left[b] > layout.right[a] - 1
    return bool(apart and abs(layout.y_right[a] - layout.y_left[b]) < 0.5)


def _regions(layout: _Layout, blocks: list[Group]) -> list[list[int]]:
    """Blocks part at wide gaps, and join where one goes straight on below another."""
    regions: list[list[int]] = []
    for block in blocks:
        steps = np.diff(layout.y[block])
        spacing = max(1.0, np.median(steps[steps > 0.5])) if (steps > 0.5).sum() > 2 else 1.0
        for position, line in enumerate(block.tolist()):
            joins = False
            if regions:
                last = regions[-1][-1]
                step = layout.y[line] - layout.y[last]
                stacked = (
                    layout.left[line] < layout.right[last]
                    and layout.left[last] < layout.right[line]
                )
                joins = step < _REGION_GAP * spacing and (position > 0 or (step > 0 and stacked))
            if joins:
                regions[-1].append(line)
            else:
                regions.append([line])
    return regions


def _region(lines: list[Line]) -> Region:
    points = np.vstack([part for line in lines for part in (line.polygon, line.baseline)])
    return Region(
        polygon=cv2.convexHull(points.astype(np.float32))[:, 0].astype(float), lines=lines
    )
