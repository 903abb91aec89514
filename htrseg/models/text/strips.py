"""How straightened lines are padded for the network, in training as in use."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.ribbon import CELL

_EASY_RATE = 4.0  # strokes in a square of the strip
_LEAST_STRETCH, _MOST_STRETCH = 0.85, 1.35
_SHORTEST = 3  # squares; fewer strokes tell too little


def easing_stretch(strip: Grey) -> float:
    """A cramped hand is read better when it is widened. Its strokes follow each other fast."""
    height, width = strip.shape
    if width < _SHORTEST * height:
        return 1
    middle = strip[height // 8 : -height // 8].astype(np.float32)
    ink = cv2.blur(middle, (15, 1)) - middle
    rows = height // 6 + 1
    top = int(np.convolve(np.einsum("ij,ij->i", ink, ink), np.ones(rows), "valid").argmax())
    small_letters = ink[top : top + rows]
    dark = small_letters > 0.3 * small_letters.std()
    rate = np.count_nonzero(dark[:, 1:] > dark[:, :-1]) / dark.size * height
    return min(max((rate / _EASY_RATE) ** 1.25, _LEAST_STRETCH), _MOST_STRETCH)


def padded_width(width: int, multiple: int) -> int:
    """Leaves some paper after the last letter."""
    return math.ceil((width + CELL) / multiple) * multiple


def stack(strips: Sequence[Grey], width: int) -> NDArray[np.uint8]:
    """Strips (H, any) as a batch (B, H, width), each continued with the shade of its paper."""
    batch = np.empty((len(strips), len(strips[0]), width), np.uint8)
    for row, strip in zip(batch, strips, strict=True):
        end = np.sort(strip[::2, -64::2], axis=None, kind="stable")
        row[:, strip.shape[1] :] = end[len(end) * 2 // 3]
        row[:, : strip.shape[1]] = strip
    return batch
