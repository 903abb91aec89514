"""How straightened lines are padded for the network, in training as in use."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.ribbon import CELL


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
