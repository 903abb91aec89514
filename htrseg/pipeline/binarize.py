"""From a scan to its ink: by a model, by Otsu's threshold, or by both."""

from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np

from htrseg.imaging import Grey, Mask, Scan
from htrseg.metrics.matching import outlined
from htrseg.models.interfaces import InkModel
from htrseg.page import Line, Points
from htrseg.raster import fill
from htrseg.ribbon import ribbons

InkMethod = Literal["fused", "model", "otsu"]


def binarize(
    scan: Scan, method: InkMethod, model: InkModel | None, outlines: Sequence[Points] | None
) -> Mask:
    """With `outlines`, only the ink inside them."""
    if method == "otsu":
        # Turned to grey from the colours, as benchmarks do; a JPEG's own grey differs by a level.
        ink = otsu(Scan(scan.colour).grey)
    else:
        assert model is not None
        ink = model.ink(scan)
    if method == "fused":
        ink |= otsu(cv2.extractChannel(scan.colour, 1))  # green shows bleed-through least
    if outlines is not None:
        ink &= fill(np.zeros(ink.shape, np.uint8), outlines).view(bool)
    return ink


def otsu(image: Grey) -> Mask:
    return cv2.threshold(image, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].view(bool)


def line_outlines(lines: Sequence[Line]) -> list[Points]:
    """A line that has only a baseline gets the band that it would be read from."""
    drawn = set(outlined(lines))
    if len(drawn) == len(lines):
        return [line.polygon for line in lines]
    return [
        line.polygon if line in drawn else band.outline()
        for line, band in zip(lines, ribbons(lines), strict=True)
        if band
    ]
