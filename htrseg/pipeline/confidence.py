"""How far a page's result can be trusted: its lines' confidence, less the ink that they miss."""

import math

import cv2
import numpy as np

from htrseg.imaging import Grey, Mask
from htrseg.page import Line, Page
from htrseg.raster import fill

_PIXELS = 200_000
"""Of the small copy that is looked at. The sizes below are in its pixels."""
_STROKE = np.ones((5, 5), np.uint8)
_REACH = np.ones((3, 5), np.uint8)  # Ascenders and flourishes stray from their line.
_RULES = np.ones((1, 31), np.uint8), np.ones((21, 1), np.uint8)
_LEAST_CONTRAST = 24
_NEIGHBOURHOOD, _LEAST_DENSITY = (21, 7), 0.15
_WORD = np.ones((3, 27), np.uint8)  # Wider than a blot, or the shadow of a fold.
_EDGE = 0.03
_STRAY_INK = 600
"""A line or two, so that a speck on a blank page does not count as all its writing."""


def page_confidence(page: Page, image: Grey) -> float | None:
    """From 0 to 1; near 1 for a blank page, and None if no model had a say in any line."""
    sureness = _mean_confidence(page.lines) if page.lines else 1.0
    if sureness is None:
        return None
    return round(sureness * ink_share(page.lines, image), 4)


def ink_share(lines: list[Line], image: Grey) -> float:
    """The share of what looks like writing that lies in the lines."""
    small = _reduced(image)
    scale = np.divide(small.shape, image.shape)[::-1]
    outlines = (line.polygon * scale for line in lines if len(line.polygon) >= 3)
    covered = cv2.dilate(fill(np.zeros_like(small), outlines), _REACH).view(bool)
    writing = _writing(small, covered)
    missed = np.count_nonzero(writing & ~covered)
    return float(1 - missed / (np.count_nonzero(writing) + _STRAY_INK))


def _mean_confidence(lines: list[Line]) -> float | None:
    """In the text, or in being a line where none was read. Long lines count for more."""
    values = [line.score if line.confidence is None else line.confidence for line in lines]
    known = [
        (v, len(line.text) + 1) for v, line in zip(values, lines, strict=True) if v is not None
    ]
    return float(sum(v * n for v, n in known) / sum(n for _, n in known)) if known else None


def _reduced(image: Grey) -> Grey:
    """From four samples a pixel, so that the time does not grow with the scan."""
    scale = math.sqrt(_PIXELS / image.size)
    width, height = (max(1, round(side * min(scale, 1))) for side in image.shape[::-1])
    twice = cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(twice, (width, height), interpolation=cv2.INTER_AREA)


def _writing(small: Grey, covered: Mask) -> Mask:
    """Thin dark marks close together. Stains are not thin, and rules and borders are straight."""
    contrast = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, _STROKE)
    # Far fainter than the writing that was found, it shows through from the other side.
    found = contrast[::3, ::3][covered[::3, ::3]]
    least = max(_LEAST_CONTRAST, np.percentile(found, 90) / 2 if len(found) else 0)
    ink = (contrast > least).view(np.uint8)
    across, down = (cv2.morphologyEx(ink, cv2.MORPH_OPEN, rule) for rule in _RULES)
    ink = ink & ~cv2.dilate(across | down, None)
    crowded = cv2.blur(ink * 255, _NEIGHBOURHOOD) > 255 * _LEAST_DENSITY
    dense = cv2.morphologyEx(crowded.view(np.uint8), cv2.MORPH_OPEN, _WORD).view(bool)
    top, left = (int(_EDGE * side) for side in small.shape)
    inner = np.zeros_like(dense)
    inner[top : len(inner) - top, left : inner.shape[1] - left] = True
    return ink.view(bool) & dense & inner
