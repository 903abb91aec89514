"""Finds the scale that suits a page's writing, then its lines."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import drop_covered
from htrseg.imaging import Grey
from htrseg.models.engine import Engine
from htrseg.models.interfaces import ThresholdRange, Thresholds
from htrseg.models.lines import maps
from htrseg.models.lines.decoding import decode, writing_height
from htrseg.page import Line

_PREVIEW_PIXELS = 150_000
_USUAL_PIXELS = 1_000_000
_MOST_PIXELS = 12_000_000
_MOST_ENLARGEMENT = 4.0
_SCALE_TOLERANCE = 1.25
_MOST_PASSES = 3


class LineSegmenter:
    score_range = ThresholdRange("how sure the network is of a line", 0.3, 0.95)
    nms_range = ThresholdRange("the share of a line that a better line may cover", 0.3, 0.95)

    def __init__(self, engine: Engine, settings: dict[str, Any]) -> None:
        self._engine = engine
        self._line_height = settings["line_height"]
        self.thresholds = Thresholds(**settings["thresholds"])

    def candidates(self, image: Grey) -> list[Line]:
        def scale_for(pixels: int) -> float:
            return min(math.sqrt(pixels / image.size), _MOST_ENLARGEMENT)

        def better_scale(output: NDArray[np.float32], scale: float) -> float | None:
            height = writing_height(output)
            return height and min(scale * self._line_height / height, scale_for(_MOST_PIXELS))

        preview = scale_for(_PREVIEW_PIXELS)
        scale = better_scale(self._look(image, preview)[0], preview) or scale_for(_USUAL_PIXELS)
        for _ in range(_MOST_PASSES):
            output, size = self._look(image, scale)
            better = better_scale(output, scale) or scale
            if abs(math.log(better / scale)) < math.log(_SCALE_TOLERANCE):
                break
            scale = better

        lines, page_size = decode(output), np.array(image.shape[::-1])
        for line in lines:
            line.polygon = (line.polygon * page_size / size).clip(0, page_size - 1)
            line.baseline = (line.baseline * page_size / size).clip(0, page_size - 1)
        return [line for line in lines if np.ptp(line.polygon, axis=0).min() >= 2]

    def select(self, candidates: Sequence[Line], thresholds: Thresholds) -> list[Line]:
        sure = [line for line in candidates if (line.score or 0) >= thresholds.score]
        return drop_covered(sorted(sure, key=lambda line: -(line.score or 0)), thresholds.nms)

    def _look(self, image: Grey, scale: float) -> tuple[NDArray[np.float32], tuple[int, int]]:
        """Maps (C, H, W) of the image at a scale, and the width and height that it had there."""
        height, width = (max(maps.STRIDE, round(side * scale)) for side in image.shape)
        scaled = resized(image, width, height)
        extra = (0, -height % maps.INPUT_MULTIPLE, 0, -width % maps.INPUT_MULTIPLE)
        output = self._engine(cv2.copyMakeBorder(scaled, *extra, cv2.BORDER_REPLICATE)[None])[0]
        return output[:, : height // maps.STRIDE, : width // maps.STRIDE], (width, height)


def resized(image: Grey, width: int, height: int) -> Grey:
    # Halving is many times faster than averaging areas of any other size.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
