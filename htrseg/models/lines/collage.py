"""Copies true pages' words into a training view, where their lines are then known."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.models.lines import targets
from htrseg.models.lines.sheets import Sheet
from htrseg.page import Points
from htrseg.raster import fill

_GRAIN = 0.05  # darkness that is still paper; copied along, it would give a pasted line away
_FAINTEST, _USUAL_INK = 0.15, 0.65  # darkness


@dataclass(frozen=True)
class Pen:
    """Writes in a page's hand."""

    sheet: Sheet
    size: float = 1
    """In line heights of the view."""
    stretch: float = 1
    ink: float = 1
    """Scales the darkness of its strokes."""
    looseness: float = 1
    """Scales the height of its outlines."""


@dataclass
class Collage:
    image: Grey
    cores: NDArray[np.float32]
    line_height: float
    random: np.random.Generator

    def write(
        self, pen: Pen, start: Points, length: float, angle: float, clearance: float = 0
    ) -> float:
        """Words of at most `length`. Returns their length, or 0 where there is no room for them.

        Lengths are in line heights, and the angle is in degrees, anticlockwise.
        """
        sheet, height = pen.sheet, pen.size * self.line_height
        wanted = length / pen.size / pen.stretch * sheet.line_height
        words = targets.some_words(sheet.cores, wanted, sheet.line_height, self.random)
        if len(words) < 2:
            return 0
        across, down = words[-1, :2] - words[0, :2]
        linear = turning(angle) * [pen.stretch, 1] @ turning(math.degrees(math.atan2(down, across)))
        linear *= height / sheet.line_height
        shift = start - linear @ words[0, :2]
        copy = targets.transformed(words, np.column_stack([linear, shift]))
        if clearance and self._distance(copy) < clearance * self.line_height:
            return 0

        outline = targets.outline(copy)
        left, top = np.floor(outline.min(axis=0) - 2).astype(int).clip(0)
        right, bottom = np.ceil(outline.max(axis=0) + 2).astype(int).clip(0)
        patch = self.image[top:bottom, left:right]
        if min(patch.shape) < 2:
            return 0
        inside = fill(np.zeros_like(patch), [outline - (left, top)])
        # Nothing is written on a dark surround, or over a picture.
        if not inside.any() or np.mean(patch[inside > 0] < 0.6 * self.image[::8, ::8].mean()) > 0.2:
            return 0
        ink = sheet.warped(linear, shift - (left, top), patch.shape[::-1], 255)
        darkness = (1 - _GRAIN - ink / paper_of(ink, height).clip(1)).clip(0) * (inside > 0)
        darkness *= _own_strokes(darkness, inside, copy[:, :2] - (left, top), height)
        darkest = max(darkness[::2, ::2].max(), _FAINTEST)
        patch[:] = patch * (1 - darkness * (pen.ink * _USUAL_INK / darkest)).clip(0)
        self.cores = targets.with_line(self.cores, copy, self.line_height, pen.looseness)
        return math.dist(copy[0, :2], copy[-1, :2]) / self.line_height

    def _distance(self, line: NDArray[np.float32]) -> float:
        offsets = line[::6, None, :2] - self.cores[None, ::4, :2]
        return math.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets).min(initial=np.inf))


def _own_strokes(
    darkness: NDArray[np.float64], inside: Grey, core: NDArray[np.floating], height: float
) -> NDArray[np.bool_]:
    """All but what the neighbouring lines poke into the outline, which would pass for glosses."""
    count, strokes = cv2.connectedComponents((darkness > _GRAIN).view(np.uint8))
    middle, foreign = np.zeros_like(inside), np.zeros(count, bool)
    cv2.polylines(middle, [np.rint(core).astype(np.int32)], False, [255], 1 + int(0.3 * height))
    foreign[strokes[inside > cv2.erode(inside, np.ones((3, 3)))]] = True
    foreign[strokes[middle > 0]] = foreign[0] = False
    return cv2.dilate(foreign[strokes].view(np.uint8), np.ones((3, 3))) == 0


def turning(angle: float) -> Points:
    return cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2].astype(float)


def paper_of(image: Grey, line_height: float) -> Grey:
    """The image without its strokes."""
    side = 2 * round(line_height / 5) + 3
    closed = cv2.morphologyEx(cv2.blur(image, (3, 3)), cv2.MORPH_CLOSE, np.ones((side, side)))
    return cv2.blur(closed, (side, side))
