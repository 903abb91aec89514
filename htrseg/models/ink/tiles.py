"""Runs the network over a page of any size in bounded memory."""

import itertools
import math

import cv2
import numpy as np

from htrseg.imaging import Colour, Mask, Scan
from htrseg.models.engine import Engine

INPUT_MULTIPLE = 16
_TILE = 1024
_MARGIN = 64
"""What a tile sees of its neighbours."""


class TiledInk:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def ink(self, scan: Scan) -> Mask:
        image = scan.colour
        mask = np.empty(image.shape[:2], bool)
        for rows, columns in itertools.product(*map(_spans, mask.shape)):
            top, left = max(0, rows.start - _MARGIN), max(0, columns.start - _MARGIN)
            seen = self._look(image[top : rows.stop + _MARGIN, left : columns.stop + _MARGIN])
            mask[rows, columns] = seen[
                rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
            ]
        return mask

    def _look(self, tile: Colour) -> Mask:
        extra = (0, -tile.shape[0] % INPUT_MULTIPLE, 0, -tile.shape[1] % INPUT_MULTIPLE)
        return self._engine(cv2.copyMakeBorder(tile, *extra, cv2.BORDER_REFLECT)[None])[0] > 0


def _spans(length: int) -> list[slice]:
    """Of like size, and all on the network's own grid."""
    count = math.ceil(length / _TILE)
    step = math.ceil(length / count / INPUT_MULTIPLE) * INPUT_MULTIPLE
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
