"""Outlines as pixels."""

from collections.abc import Iterable

import cv2
import numpy as np

from htrseg.imaging import Grey
from htrseg.page import Points

_FAR = 2**20  # beyond any image, and within OpenCV's integers


def fill(canvas: Grey, outlines: Iterable[Points]) -> Grey:
    """Sets their pixels to 1, borders included."""
    for outline in outlines:  # one at a time, or OpenCV would leave their overlaps empty
        cv2.fillPoly(canvas, [np.rint(outline).clip(-_FAR, _FAR).astype(np.int32)], 1)
    return canvas
