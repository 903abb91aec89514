"""Hi-SAM as an ink model, in the published patch mode."""

from collections import Counter

import cv2
import numpy as np

from htrseg.imaging import Mask, Scan
from htrseg.models.hi_sam.predictor import Predictor

_PATCH, _STRIDE = 512, 384


class PatchedInk:
    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    def ink(self, scan: Scan) -> Mask:
        image = scan.colour
        total = np.zeros(image.shape[:2], np.float32)
        for top, in_rows in _starts(image.shape[0]).items():
            for left, in_columns in _starts(image.shape[1]).items():
                window = np.s_[top : top + _PATCH, left : left + _PATCH]
                _, logits = self._predictor.look(image[window])
                total[window] += (
                    in_rows * in_columns * cv2.resize(logits, total[window].shape[::-1])
                )
        return total > 0


def _starts(length: int) -> Counter[int]:
    """A patch that would overrun is moved back. One that repeats counts twice but runs once."""
    return Counter(max(0, min(start, length - _PATCH)) for start in range(0, length, _STRIDE))
