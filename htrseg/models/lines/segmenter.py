"""Finds the scale and the turn that suit a page's writing, then its lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.geometry import turned_clockwise, writing_by_quarter
from htrseg.imaging import Grey, Scan
from htrseg.models.engine import Engine
from htrseg.models.interfaces import Thresholds
from htrseg.models.lines import maps
from htrseg.models.lines.decoding import decode, has_small_writing, writing_height
from htrseg.models.lines.overlaps import Overlaps
from htrseg.page import Line, Points

_PREVIEW_PIXELS = 150_000
_SMALLEST_PREVIEW = 1 / 8  # or small writing on a large sheet would vanish
_CLOSE_UP_SIDE, _CLOSE_UP_SCALE, _DENSE_LINES = 600, 0.75, 8
_USUAL_PIXELS = 1_000_000
_MOST_PIXELS = 12_000_000
_MOST_ENLARGEMENT = 4.0
_SCALE_TOLERANCE = 1.25
_MOST_PASSES = 3
_WIDER, _CLOSER = 0.72, 1.35  # of the best scale
_DOUBT_OF_TURN = 0.25  # writing in another direction, beside the upright writing

type _Look = tuple[NDArray[np.float32], tuple[int, int]]
"""Maps (C, H, W) of a scaled image, and that image's width and height."""


@dataclass(eq=False, kw_only=True)
class _Candidate(Line):
    rank: int
    overlaps: Overlaps


class LineSegmenter:
    most_lines: int | None = None

    def __init__(self, engine: Engine, settings: dict[str, Any], words: bool = True) -> None:
        self._engine = engine
        self._line_height = settings["line_height"]
        self._levels = [level for level in settings.get("levels", ()) if words or level != "word"]
        self.thresholds = Thresholds(**settings["thresholds"])

    def candidates(self, scan: Scan) -> list[Line]:
        lines = self._lines(scan.grey, 0)
        amounts = self._amounts(lines)
        turn = int(amounts[1:].argmax()) + 1
        if amounts[turn] > _DOUBT_OF_TURN * amounts[0]:  # It sees upright writing best.
            again = self._lines(scan.grey, turn)
            lines = again if self._amounts(again)[turn] > amounts[0] else lines
        lines.sort(key=lambda line: -(line.score or 0))
        overlaps = Overlaps([line.polygon for line in lines])
        return [_Candidate(**vars(line), rank=n, overlaps=overlaps) for n, line in enumerate(lines)]

    def select(self, candidates: Sequence[Line], thresholds: Thresholds) -> list[Line]:
        found = cast(Sequence[_Candidate], candidates)
        covered = found[0].overlaps.covered(thresholds.nms) if found else set()
        return [c for c in found if (c.score or 0) >= thresholds.score and c.rank not in covered]

    def _lines(self, image: Grey, turn: int) -> list[Line]:
        """Of a page that lies so many quarter turns clockwise."""
        upright = np.ascontiguousarray(np.rot90(image, turn))
        output, size = self._look_twice(upright)
        height, width = upright.shape
        scale, corner = np.divide((width, height), size), np.array(image.shape[::-1]) - 1

        def to_page(points: Points) -> Points:
            return turned_clockwise(points * scale, (width, height), turn).clip(0, corner)

        lines = decode(output, self._levels, to_page)
        return [line for line in lines if np.ptp(line.polygon, axis=0).min() >= 2]

    def _amounts(self, lines: Sequence[Line]) -> NDArray[np.float64]:
        return writing_by_quarter(n for n in lines if (n.score or 0) >= self.thresholds.score)

    def _look_twice(self, image: Grey) -> _Look:
        """What passes for a line, or for a gap, at only one scale is mostly neither."""
        output, size = self._look_at_best_scale(image)
        scale, say = size[0] / image.shape[1], np.float32(0.5)
        if _CLOSER * scale <= _scale_for(image, _MOST_PIXELS) and has_small_writing(output):
            wider, (output, size) = output, self._look(image, _CLOSER * scale)
            # The wider look has no say in writing that is too small for it.
            heights = maps.UNIT * np.exp(output[maps.LOG_HEIGHT]) / (_CLOSER * self._line_height)
            say = say * (2 * heights - 1).clip(0, 1)
        else:
            wider, _ = self._look(image, _WIDER * scale)
        core = output[maps.CORE]
        core += say * (cv2.resize(wider[maps.CORE], core.shape[::-1]) - core)
        return output, size

    def _look_at_best_scale(self, image: Grey) -> _Look:
        """Each look tells the height of the writing, and so the scale for the next."""
        largest = _scale_for(image, _MOST_PIXELS)
        preview = min(max(_scale_for(image, _PREVIEW_PIXELS), _SMALLEST_PREVIEW), largest)
        in_doubt = max(_scale_for(image, _USUAL_PIXELS), 2 * preview)

        def next_scale(look: _Look, scale: float) -> float:
            height = writing_height(look[0])
            return min(scale * self._line_height / height if height else in_doubt, largest)

        scale = next_scale(self._look(image, preview), preview)
        if scale < _CLOSE_UP_SCALE / 2:
            # Tiny writing blurs into shapes that pass for huge writing, so check from close by.
            top, left = (max(0, (side - _CLOSE_UP_SIDE) // 2) for side in image.shape)
            middle = image[top : top + _CLOSE_UP_SIDE, left : left + _CLOSE_UP_SIDE]
            close_up = self._look(middle, _CLOSE_UP_SCALE)
            if sum((line.score or 0) > 0.8 for line in decode(close_up[0])) > _DENSE_LINES:
                scale = next_scale(close_up, _CLOSE_UP_SCALE)
        for _ in range(_MOST_PASSES):
            look = self._look(image, scale)
            previous, scale = scale, next_scale(look, scale)
            if abs(math.log(scale / previous)) < math.log(_SCALE_TOLERANCE):
                break
        return look

    def _look(self, image: Grey, scale: float) -> _Look:
        height, width = (max(maps.STRIDE, round(side * scale)) for side in image.shape)
        scaled = _resized(image, width, height)
        extra = (0, -height % maps.INPUT_MULTIPLE, 0, -width % maps.INPUT_MULTIPLE)
        output = self._engine(cv2.copyMakeBorder(scaled, *extra, cv2.BORDER_REPLICATE)[None])[0]
        return output[:, : height // maps.STRIDE, : width // maps.STRIDE], (width, height)


def _scale_for(image: Grey, pixels: int) -> float:
    thin = pixels / (maps.INPUT_MULTIPLE * max(image.shape))  # a strip is padded to that height
    return min(math.sqrt(pixels / image.size), thin, _MOST_ENLARGEMENT)


def _resized(image: Grey, width: int, height: int) -> Grey:
    # Halving is many times faster than averaging areas of any other size.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
