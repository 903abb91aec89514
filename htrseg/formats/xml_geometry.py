"""Geometry as XML files want it: whole, not negative, and never missing."""

from statistics import median

import numpy as np

from htrseg.geometry import band_around, bounds
from htrseg.page import Element, Line, Page, Points, Region, no_points

_BASELINE_DEPTH = 0.8
"""Where in a line's box the writing usually stands."""


def whole_numbers(points: Points) -> list[int]:
    """x, y, x, y..., with what lies left of or above the page moved onto its edge."""
    return [int(value + 0.5) if value > 0 else 0 for value in points.ravel().tolist()]


def pairs(numbers: list[int]) -> str:
    return ("%d,%d " * (len(numbers) // 2) % tuple(numbers))[:-1]


def outline(element: Element, page: Page) -> Points:
    """Its polygon; else one around its parts; empty where nothing locates it."""
    polygon = _finite(element.polygon)
    if len(polygon) >= 3:
        return polygon
    if isinstance(element, Region):
        return _box_around(polygon, *(outline(line, page) for line in element.lines))
    if not isinstance(element, Line):
        return _box_around(polygon)
    box = _box_around(polygon, *(_finite(word.polygon) for word in element.words))
    drawn = _finite(element.baseline)
    if len(box) or len(drawn) < 2:
        return box
    return band_around(drawn, _usual_line_height(page), _BASELINE_DEPTH)


def baseline(line: Line, page: Page) -> Points:
    """Its own; else a guess, because eScriptorium cannot use a line without one."""
    drawn = _finite(line.baseline)
    if len(drawn) >= 2:
        return drawn
    polygon = outline(line, page)
    if not len(polygon):
        return no_points()
    left, top, right, bottom = bounds(polygon)
    y = top + _BASELINE_DEPTH * (bottom - top)
    return np.array([[left, y], [right, y]])


def _finite(points: Points) -> Points:
    points = np.asarray(points, float).reshape(-1, 2)
    finite = np.isfinite(points)
    return points if finite.all() else points[finite.all(1)]


def _box_around(*shapes: Points) -> Points:
    points = np.concatenate(shapes)
    if not len(points):
        return points
    left, top, right, bottom = bounds(points)
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])


def _usual_line_height(page: Page) -> float:
    polygons = (_finite(line.polygon) for line in page.lines)
    heights = [np.ptp(polygon, axis=0).min() for polygon in polygons if len(polygon) >= 3]
    return float(median(heights)) if heights else (page.height or 1000) / 50
