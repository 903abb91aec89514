"""The ways to cut a line's image from its page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import bounds
from htrseg.imaging import Grey
from htrseg.page import Line, Points
from htrseg.raster import fill
from htrseg.ribbon import CELL, Ribbon, ribbons, straighten

CropKind = Literal["straightened", "masked", "box"]

MARGIN = 1.2
"""The height of a straightened cut, in line heights."""
_END_MARGIN = 0.1  # in heights of the cut
_WIDEST = 16_000
_TALLEST = 256
_LEAST_WIDTH_OF_A_CHARACTER = 3 / 40  # in heights of the cut


@dataclass(frozen=True)
class Band:
    """Where a line lies in an image: the page, or a box whose corner on the page is `origin`."""

    image: Grey
    ribbon: Ribbon
    origin: Points


def cut_lines(image: Grey, lines: Sequence[Line], kind: CropKind) -> list[Grey | None]:
    """At the page's own resolution. None where a line marks no part of the image."""
    crops: list[Grey | None] = []
    for band in bands(image, lines, kind, MARGIN):
        if band and kind == "straightened":
            height = min(math.ceil(band.ribbon.height * MARGIN / CELL) * CELL, _TALLEST)
            crops.append(straighten(image, band.ribbon.grid(*layout(band.ribbon, height, MARGIN))))
        else:
            crops.append(band.image if band else None)
    return crops


def bands(
    image: Grey, lines: Sequence[Line], kind: CropKind, margin: float, scale: float = 1.0
) -> list[Band | None]:
    """`scale` is that of the image to the lines' coordinates."""
    found: list[Band | None] = []
    for line, ribbon in zip(lines, ribbons(lines, scale), strict=True):
        if ribbon is None or not touches(ribbon, image.shape):
            found.append(None)
        elif kind == "straightened":
            found.append(Band(image, ribbon, np.zeros(2)))
        else:
            outline = line.polygon * scale if len(line.polygon) > 2 else ribbon.outline()
            found.append(_boxed(image, outline, kind == "masked", margin))
    return found


def layout(
    ribbon: Ribbon, height: int, margin: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Where a strip's grid nodes lie: distances along the ribbon, and rises above its middle."""
    band = ribbon.height * margin
    length = ribbon.length + 2 * _END_MARGIN * band
    cells = min(math.ceil(length / band * height / CELL), _WIDEST // CELL)
    distances = np.arange(cells + 1) * (length / cells) - _END_MARGIN * band
    return distances, band * (0.5 - np.arange(0, height + 1, CELL) / height)


def touches(ribbon: Ribbon, shape: tuple[int, ...]) -> bool:
    reach = ribbon.height / 2
    near = (ribbon.points > -reach) & (ribbon.points < np.array(shape[::-1]) + reach)
    return bool(near.all(axis=1).any())


def has_room(ribbon: Ribbon, characters: int) -> bool:
    """Whether a line is long enough for a recognizer to fit so many characters into it."""
    width = ribbon.length / (ribbon.height * MARGIN) + 2 * _END_MARGIN
    return width >= _LEAST_WIDTH_OF_A_CHARACTER * characters


def _boxed(image: Grey, outline: Points, masked: bool, margin: float) -> Band | None:
    left, top, right, bottom = (max(0, round(edge)) for edge in bounds(outline))
    box, origin = image[top:bottom, left:right].copy(), np.array([left, top], float)
    if not box.size:
        return None
    if masked and (inside := fill(np.zeros_like(box), [outline - origin]).view(bool)).any():
        box[~inside] = np.percentile(box[inside], 70)  # the shade of the paper
    # A level ribbon whose strip is exactly the box.
    height, width = box.shape
    start = _END_MARGIN * height
    ribbon = level_ribbon((start, height / 2), max(width - 2 * start, 1), height / margin)
    half = np.full(2, height / 2)
    return Band(box, replace(ribbon, above=half, below=half), origin)


def level_ribbon(start: tuple[float, float], length: float, height: float) -> Ribbon:
    """Its baseline is its middle."""
    points, half = np.add(start, [[0.0, 0], [length, 0]]), np.full(2, height / 2)
    return Ribbon(points, np.array([[1.0, 0], [1, 0]]), half, half, length, height, 0)
