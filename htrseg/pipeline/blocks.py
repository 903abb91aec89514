"""Cuts level lines into blocks, in the order in which they are read.

A group is cut again and again: into the rows of a table that is read across; else into columns,
where a gutter runs through; else at the lines that span a gutter. The rest is read row by row.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Group = NDArray[np.intp]
type Values = NDArray[np.float64]

_DEEPEST_CUT = 12  # which bounds the time on a page of noise
_MOST_SPANNING = 0.5  # lines across a gutter, for each line on its emptier side
_HEAD_GAP = 1.8
_LEAST_IN_ROWS = 0.35
_MOST_IN_MARGIN = 0.15  # of the main column's writing


@dataclass(frozen=True)
class Layout:
    """Baselines of one direction, turned level, in units of the lines' usual height."""

    left: Values
    right: Values
    y_left: Values
    y_right: Values
    y: Values
    in_row: NDArray[np.bool_]

    def mirrored(self) -> Layout:
        return Layout(-self.right, -self.left, self.y_right, self.y_left, self.y, self.in_row)

    def inner(self, group: Group) -> tuple[Values, Values]:
        """Extents without the ends, which stray into gutters."""
        left, right = self.left[group], self.right[group]
        trim = np.minimum(0.3 * (right - left), 0.4 + 0.06 * (right - left))
        return left + trim, right - trim

    def is_beside(self, line: int, other: int) -> bool:
        first, second = sorted((line, other), key=lambda index: self.left[index])
        apart = self.left[second] > self.right[first] - 1
        return bool(apart and abs(self.y_right[first] - self.y_left[second]) < 0.5)


def blocks_in_order(layout: Layout) -> list[Group]:
    parts = _head_body_foot(layout, np.argsort(layout.y, kind="stable"))
    return [block for part in parts for block in _cut(layout, part, _DEEPEST_CUT)]


def _head_body_foot(layout: Layout, page: Group) -> list[Group]:
    """A running title or a catchword belongs to the page, not to the column that it is nearest."""
    bands = np.split(page, np.flatnonzero(np.diff(layout.y[page]) > _HEAD_GAP) + 1)
    if len(bands) == 1:
        return bands
    head, foot = (len(band) if np.ptp(layout.y[band]) < 1 else 0 for band in (bands[0], bands[-1]))
    if head + foot > len(page) / 5:  # widely spaced writing, not a head and a foot
        return [page]
    return [part for part in np.split(page, [head, len(page) - foot]) if len(part)]


def _cut(layout: Layout, group: Group, depth: int) -> list[Group]:
    """Every group is sorted from top to bottom."""
    if depth and len(group) > 1:
        for cut in (_table_rows, _columns, _bands):
            if len(parts := cut(layout, group)) > 1:
                return [block for part in parts for block in _cut(layout, part, depth - 1)]
    return [_row_by_row(layout, group)]


def _table_rows(layout: Layout, group: Group) -> list[Group]:
    cells = layout.y[group[layout.in_row[group]]]
    if len(cells) < max(4, _LEAST_IN_ROWS * len(group)):
        return []
    rows = np.split(cells, np.flatnonzero(np.diff(cells) > 0.7) + 1)
    tops = [row[0] - 0.6 for row in rows if len(row) > 1]
    return [row for row in np.split(group, np.searchsorted(layout.y[group], tops)) if len(row)]


def _columns(layout: Layout, group: Group) -> list[Group]:
    left, right = layout.inner(group)
    order = np.argsort(left, kind="stable")
    gutters = np.flatnonzero(left[order][1:] > np.maximum.accumulate(right[order])[:-1])
    if not len(gutters) or np.ptp(layout.y[group]) < 0.5:
        return []
    columns = [group[np.sort(column)] for column in np.split(order, gutters + 1)]
    amounts = np.array([(layout.right[c] - layout.left[c]).sum() for c in columns])
    main, minor = columns[amounts.argmax()], amounts < _MOST_IN_MARGIN * amounts.max()
    if minor[0] and not minor[1] and len(main) > 5 and not layout.in_row[columns[0]].any():
        columns.append(columns.pop(0))  # notes in the left margin follow the text
    # A page number above the main column, or a signature below it, is not a column beside it.
    top, bottom = layout.y[main[0]] - 0.8, layout.y[main[-1]] + 0.8
    return sorted(columns, key=lambda c: int(layout.y[c[0]] > bottom) - int(layout.y[c[-1]] < top))


def _bands(layout: Layout, group: Group) -> list[Group]:
    """Find the gutter that the fewest lines span; between those lines, part its two sides."""
    left, right = layout.inner(group)
    places, on_left = np.sort(right), np.arange(1, len(group) + 1)
    on_right = len(group) - np.searchsorted(np.sort(left), places, side="right")
    fewer = np.minimum(on_left, on_right)
    crossing = (len(group) - on_left - on_right + 0.5) / np.maximum(fewer - 1, 1e-9)
    if crossing.min() > _MOST_SPANNING:
        return []
    gutter, middle = places[crossing.argmin()], (left + right) / 2
    # A line that only overruns the gutter stays in its column.
    spans = (left < np.median(middle[right <= gutter])) & (right > np.median(middle[left > gutter]))
    parts: list[Group] = []
    for band in np.split(np.arange(len(group)), np.flatnonzero(np.diff(spans)) + 1):
        sides = [band[middle[band] <= gutter], band[middle[band] > gutter]]
        parts += sides if not spans[band[0]] and min(map(len, sides)) > 1 else [band]
    return [group[part] for part in parts]


def _row_by_row(layout: Layout, group: Group) -> Group:
    rows: list[list[int]] = []
    for line in group.tolist():
        if not rows or not layout.is_beside(line, rows[-1][-1]):
            rows.append([])
        rows[-1].append(line)
    return np.array([line for row in rows for line in sorted(row, key=lambda i: layout.left[i])])
