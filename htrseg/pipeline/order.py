"""Puts any segmenter's lines in reading order, and groups them into regions."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import quarters_of, upward
from htrseg.page import Line, Points, Region
from htrseg.pipeline.blocks import Group, Layout, blocks_in_order
from htrseg.ribbon import Ribbon, ribbons

_SAME_DIRECTION = np.cos(np.radians(50))
_COLUMN = 5  # lines
_REGION_GAP = 2.5  # in line spacings


def arrange(lines: Sequence[Line], leftwards: bool = False) -> list[Region]:
    """Writing in the page's main direction comes first, and lines without geometry last.

    With `leftwards`, columns and the cells of a row go from right to left.
    """
    shapes = dict(zip(lines, ribbons(lines), strict=True))
    waiting = [(line, ribbon) for line, ribbon in shapes.items() if ribbon]
    regions = []
    while waiting:
        chords = np.array([ribbon.points[-1] - ribbon.points[0] for _, ribbon in waiting])
        direction, alike = _main_direction(chords)
        members, bands = zip(*itertools.compress(waiting, alike), strict=True)
        layout = _levelled(members, bands, direction)
        layout = layout.mirrored() if leftwards else layout
        for group in _regions(layout, blocks_in_order(layout)):
            regions.append(region_around([members[index] for index in group]))
        waiting = list(itertools.compress(waiting, ~alike))
    if unplaced := [line for line, ribbon in shapes.items() if not ribbon]:
        regions.append(Region(lines=unplaced))
    return _as_paragraphs(regions) if any(line.paragraph is not None for line in lines) else regions


def _as_paragraphs(regions: list[Region]) -> list[Region]:
    """The given groups, each in the place of its first line.

    None reaches from one column into another, which would upset the order of both.
    """
    groups: dict[tuple[int, int] | Region, list[Line]] = defaultdict(list)
    columns = itertools.accumulate(int(len(region.lines) >= _COLUMN) for region in regions)
    for column, region in zip(columns, regions, strict=True):
        for line in region.lines:
            key = region if line.paragraph is None else (line.paragraph, max(column, 1))
            groups[key].append(line)
    return [region_around(lines) for lines in groups.values()]


def _main_direction(chords: Points) -> tuple[Points, NDArray[np.bool_]]:
    """The direction that most of the writing has, and which lines share it."""
    lengths, quarters = np.hypot(*chords.T), quarters_of(chords)
    total = chords[quarters == np.bincount(quarters, lengths).argmax()].sum(axis=0)
    direction = total / np.hypot(*total)
    return direction, chords @ direction >= _SAME_DIRECTION * lengths


def _levelled(lines: Sequence[Line], bands: Sequence[Ribbon], direction: Points) -> Layout:
    height = np.median([band.height for band in bands])
    marks = np.array([band.points[[0, -1, len(band.points) // 2]] for band in bands])
    x, y = marks @ direction / height, -marks @ upward(direction) / height
    in_row = np.array([line.in_row for line in lines])
    return Layout(x[:, 0], x[:, 1], y[:, 0], y[:, 1], y[:, 2], in_row)


def _regions(layout: Layout, blocks: list[Group]) -> list[Group]:
    """Blocks part at wide gaps, and join where one goes straight on below another as wide."""
    regions: list[Group] = []
    for block in blocks:
        steps = np.diff(layout.y[block])
        wide = steps[steps > 0.5]
        spacing = float(np.median(wide).clip(1, 2)) if len(wide) > 2 else 1
        first, *others = np.split(block, np.flatnonzero(steps > _REGION_GAP * spacing) + 1)
        if regions and _goes_on(layout, regions[-1], first, _REGION_GAP * spacing):
            first = np.concatenate([regions.pop(), first])
        regions += [first, *others]
    return regions


def _goes_on(layout: Layout, upper: Group, lower: Group, widest_gap: float) -> bool:
    lefts = layout.left[upper].min(), layout.left[lower].min()
    rights = layout.right[upper].max(), layout.right[lower].max()
    aligned = min(rights) - max(lefts) > 0.7 * (max(rights) - min(lefts))
    return bool(aligned and 0 < layout.y[lower[0]] - layout.y[upper[-1]] < widest_gap)


def region_around(lines: list[Line]) -> Region:
    points = np.vstack([part for line in lines for part in (line.polygon, line.baseline)])
    hull = cv2.convexHull(points.astype(np.float32), returnPoints=False).ravel()
    return Region(polygon=points[hull], lines=lines)
