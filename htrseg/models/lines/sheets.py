"""A training page, ready to be seen at any scale and angle."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.page import Points


@dataclass(frozen=True)
class Sheet:
    pyramid: list[Grey]
    cores: NDArray[np.float32]
    line_height: float

    def warped(self, linear: Points, shift: Points, size: tuple[int, int], beyond: float) -> Grey:
        scale = math.sqrt(np.linalg.det(linear))
        level = int(np.clip(-math.log2(scale), 0, len(self.pyramid) - 1))
        coarse = linear * 2**level
        matrix = np.column_stack([coarse, shift + coarse @ [0.5, 0.5] - 0.5])  # in pixel centres
        return cv2.warpAffine(self.pyramid[level], matrix, size, borderValue=[beyond])
