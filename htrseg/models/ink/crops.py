"""Cuts squares from pages and their masks, at any scale."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Colour, Mask
from htrseg.models.learning import shrink

Floats = NDArray[np.float32]

_PAPER_CELL = 8


@dataclass(frozen=True)
class Crop:
    image: Floats
    """(S, S, 3), from 0 to 1."""
    paper: Floats
    """(S, S, 3): the image as it would be without its ink, smoothed."""
    ink: Mask
    contrast: float
    """The share of the paper's light that the page's ink takes."""


class Sheet:
    def __init__(self, image: Colour, ink: Mask) -> None:
        self._pyramid = [np.dstack([image, ink.view(np.uint8) * 255])]
        while len(self._pyramid) < 3 and min(self._pyramid[-1].shape[:2]) >= 4:
            self._pyramid.append(shrink(self._pyramid[-1], 0.5))
        self._paper = _paper(image, ink)
        rows, columns = np.nonzero(ink)
        under = self._paper[rows // _PAPER_CELL, columns // _PAPER_CELL].mean(1) * 255 + 1
        self._contrast = float(np.median(1 - image[ink].mean(1) / under)) if len(rows) else 0.5
        self.size = np.array(ink.shape[::-1])

    def crop(self, random: np.random.Generator, side: int, scale: float, angle: float) -> Crop:
        """Beyond its edges the page repeats."""
        reach = np.minimum(side / scale, self.size) / 2
        centre = random.uniform(reach, self.size - reach + 1e-6)
        cosine, sine = math.cos(angle) / scale, math.sin(angle) / scale
        turn = np.array([[cosine, -sine], [sine, cosine]])
        origin = np.rint(centre - turn.sum(1) * side / 2)

        def sampled(level: NDArray[Any], step: int) -> NDArray[Any]:
            matrix = np.column_stack([turn, origin + 0.5]) / step - [0, 0, 0.5]
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(level, matrix, (side, side), None, flags, cv2.BORDER_WRAP)

        level = int(np.clip(0.35 - math.log2(scale), 0, len(self._pyramid) - 1))
        pixels = sampled(self._pyramid[level], 2**level)
        image = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB).astype(np.float32) / 255
        cover = np.ascontiguousarray(pixels[..., 3])
        # People mark even a hairline that covers only a part of its pixels.
        ink = cover > (0.7 * cv2.dilate(cover, None)).clip(45, 127)
        return Crop(image, sampled(self._paper, _PAPER_CELL), ink, max(self._contrast, 0.05))


def _paper(image: Colour, ink: Mask) -> Floats:
    """The mean of the bare pixels nearby, for each cell."""
    bare = 1 - cv2.dilate(ink.view(np.uint8), np.ones((5, 5), np.uint8))
    layers = np.dstack([image * bare[..., None], bare * 255])
    size = [math.ceil(side / _PAPER_CELL) for side in ink.shape[::-1]]
    cells = cv2.resize(layers, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    sums = cv2.GaussianBlur(cells, (0, 0), 1.5) + 0.02 * cv2.GaussianBlur(cells, (0, 0), 12)
    return sums[..., :3] / (sums[..., 3:] + 1e-3)
