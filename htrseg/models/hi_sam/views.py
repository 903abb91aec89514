"""What one training step sees of a page: a turned and scaled square, prompts, and their targets."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageEnhance
from pydantic import Field

from htrseg.imaging import Colour, Grey, Mask
from htrseg.metrics.matching import outlined
from htrseg.models.hi_sam.decoders import LINE, PARAGRAPH, WORD
from htrseg.models.hi_sam.encoder import SIDE
from htrseg.models.hi_sam.predictor import on_canvas
from htrseg.models.learning import Batch, Section, shrink
from htrseg.page import Page, Points
from htrseg.raster import fill

_FILL = 128
_WORD_SHRINKAGE = 0.84

Outlines = dict[int, list[Points]]
"""A line's truth by level. A level that is not known is missing."""


class Augmentation(Section):
    colour: float = Field(ge=0, le=1)
    hue: float = Field(ge=0, le=0.5)
    degrees: float = Field(ge=0, le=180)
    scales: tuple[float, float]


@dataclass(frozen=True)
class View:
    image: Colour
    ink: Grey
    """(1024, 1024), with soft edges."""
    matrix: NDArray[np.float64]
    """(2, 3), from the page's pixels."""


class Sheet:
    def __init__(self, page: Page, image: Colour, ink: Mask, largest: float) -> None:
        self._scale = min(1, SIDE * max(largest, 1) / max(ink.shape))
        self._image = shrink(image, self._scale)
        self._ink = shrink(ink.view(np.uint8) * np.uint8(255), self._scale)
        self.lines = _outlines(page)

    def plain(self) -> View:
        """As the segmenter will see it."""
        image = on_canvas(self._image)
        scales = np.divide(image.shape[1::-1], self._image.shape[1::-1])
        return self._view(image, np.eye(2, 3) * scales[:, None])

    def augmented(self, how: Augmentation, random: np.random.Generator) -> View:
        matrix = cv2.getRotationMatrix2D((0, 0), random.uniform(-how.degrees, how.degrees), 1)
        corners = (
            np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * self._ink.shape[::-1] @ matrix[:, :2].T
        )
        scale = SIDE * random.uniform(*how.scales) / np.ptp(corners, axis=0).max()
        spare = (np.ptp(corners, axis=0) * scale - SIDE).clip(0)
        matrix[:, 2] = -corners.min(0) - random.uniform(0, 1, 2) * spare / scale
        matrix *= scale
        image = _warped(_jittered(self._image, how, random), matrix, _FILL)
        return self._view(image, matrix)

    def prompts(
        self, view: View, most_lines: int | None, points: int, random: np.random.Generator
    ) -> Batch:
        """Random pixels of ink in lines, and for each the targets of its line.

        `targets` is (lines, 3, 1024, 1024), `known` (lines, 3), `points` (N, 2) and `owners` (N,).
        """
        targets, known, prompts = [], [], []
        ink = (view.ink > 127).view(np.uint8)
        for index in random.permutation(len(self.lines)):
            target = np.zeros((3, SIDE, SIDE), np.uint8)
            for level, outlines in self.lines[index].items():
                fill(target[level], [_moved(outline, view.matrix) for outline in outlines])
            inked = cv2.findNonZero(target[LINE] & ink)
            if inked is not None:
                targets.append(target)
                known.append([level in self.lines[index] for level in range(3)])
                prompts.append(random.choice(inked.reshape(-1, 2), min(points, len(inked)), False))
            if len(targets) == most_lines:
                break
        if not targets:  # a point on bare paper marks nothing
            targets, known = [np.zeros((3, SIDE, SIDE), np.uint8)], [[False, True, False]]
            prompts = [np.full((1, 2), SIDE // 2)]
        return {
            "targets": np.stack(targets),
            "known": np.array(known),
            "points": np.vstack(prompts).astype(np.float32),
            "owners": np.repeat(np.arange(len(prompts)), [len(some) for some in prompts]),
        }

    def _view(self, image: Colour, matrix: NDArray[np.float64]) -> View:
        return View(image, _warped(self._ink, matrix, 0), matrix * [self._scale, self._scale, 1])


def _outlines(page: Page) -> list[Outlines]:
    # Some tools write each line as one word, so only a page with several in a line has words.
    has_words = any(len(outlined(line.words)) > 1 for line in page.lines)
    found = []
    for region in page.regions:
        for line in outlined(region.lines):
            levels = {LINE: [line.polygon]}
            if outlined([region]):
                levels[PARAGRAPH] = [region.polygon]
            if has_words and (words := outlined(line.words)):
                levels[WORD] = [_kernel(word.polygon) for word in words]
            found.append(levels)
    return found


def _kernel(word: Points) -> Points:
    """Shrunk, so that neighbours stay apart; whole if that would split it or leave nothing."""
    shape = shapely.Polygon(word)
    kernel = shape.buffer(-_WORD_SHRINKAGE * shape.area / shape.length)
    whole = kernel.is_empty or kernel.geom_type != "Polygon"
    return word if whole else shapely.get_coordinates(kernel.exterior)


def _moved(outline: Points, matrix: NDArray[np.float64]) -> Points:
    return outline @ matrix[:, :2].T + matrix[:, 2] - 0.5


def _warped(image: Grey, matrix: NDArray[np.float64], outside: int) -> Grey:
    """The matrix moves the corners of pixels, whereas OpenCV's would move their middles."""
    scale = min(1, float(np.hypot(*matrix[0, :2])))
    linear = matrix[:, :2] / scale
    centred = np.column_stack([linear, matrix[:, 2] + linear.sum(1) / 2 - 0.5])
    return cv2.warpAffine(shrink(image, scale), centred, (SIDE, SIDE), borderValue=(outside,) * 3)


def _jittered(image: Colour, how: Augmentation, random: np.random.Generator) -> Colour:
    enhancers = (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color)
    for change in random.permutation(4):
        if change < len(enhancers):
            factor = 1 + random.uniform(-how.colour, how.colour)
            image = np.array(enhancers[change](Image.fromarray(image)).enhance(factor))
        else:
            hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
            hsv[..., 0] += np.uint8(round(256 * random.uniform(-how.hue, how.hue)) % 256)
            image = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)
    return image
