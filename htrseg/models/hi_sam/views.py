"""What one training step sees of a page: a turned and scaled square, prompts, and their targets."""

from collections.abc import Callable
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
from htrseg.models.hi_sam.encoder import SIDE, STRIDE
from htrseg.models.hi_sam.network import CANVAS, Crop
from htrseg.models.hi_sam.predictor import on_canvas
from htrseg.models.learning import Batch, Section, shrink
from htrseg.page import Page, Points
from htrseg.raster import fill

_FILL = 128
_MARGIN = 16
_SQUARE = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], float)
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
    """As large as the crop, with soft edges."""
    matrix: NDArray[np.float64]
    """(2, 3), from the page's pixels."""
    crop: Crop = CANVAS

    def draw(self, canvas: Grey, outlines: list[Points]) -> None:
        """Outlines are in the page's pixels."""
        fill(canvas, [_moved(outline, self.matrix) - 0.5 for outline in outlines])


def _word_kernel(word: Points) -> Points:
    """Shrunk, so that neighbours stay apart; whole if that would split it or leave nothing."""
    shape = shapely.Polygon(word)
    kernel = shape.buffer(-_WORD_SHRINKAGE * shape.area / shape.length)
    whole = kernel.is_empty or kernel.geom_type != "Polygon"
    return word if whole else shapely.get_coordinates(kernel.exterior)


def with_word_kernels(lines: list[Outlines]) -> list[Outlines]:
    return [
        line | {WORD: [_word_kernel(word) for word in line[WORD]]} if WORD in line else line
        for line in lines
    ]


class Sheet:
    def __init__(
        self,
        page: Page,
        image: Colour,
        ink: Mask | None,
        largest: float,
        targets: Callable[[list[Outlines]], list[Outlines]] = with_word_kernels,
    ) -> None:
        """`targets` makes the shapes that are taught from the true ones."""
        self._scale = min(1, SIDE * max(largest, 1) / max(image.shape[:2]))
        self._image = shrink(image, self._scale)
        self._ink = None if ink is None else shrink(ink * np.uint8(255), self._scale)
        self.lines = targets(_outlines(page))

    def plain(self) -> View:
        """As the segmenter will see it."""
        image = on_canvas(self._image)
        scales = np.divide(image.shape[1::-1], self._image.shape[1::-1])
        return self._view(image, np.eye(2, 3) * scales[:, None])

    def augmented(self, how: Augmentation, random: np.random.Generator, side: int = SIDE) -> View:
        """With a smaller side, a part of the canvas at one of the lines."""
        matrix = cv2.getRotationMatrix2D((0, 0), random.uniform(-how.degrees, how.degrees), 1)
        corners = _SQUARE * self._image.shape[1::-1] @ matrix[:, :2].T
        scale = SIDE * random.uniform(*how.scales) / np.ptp(corners, axis=0).max()
        spare = (np.ptp(corners, axis=0) * scale - SIDE).clip(0)
        matrix[:, 2] = -corners.min(0) - random.uniform(0, 1, 2) * spare / scale
        matrix *= scale
        crop = CANVAS if side == SIDE else self._crop(matrix, side, random)
        matrix[:, 2] -= crop[:2]
        part, moved = _seen_part(self._image, matrix, side)
        return self._view(_warped(_jittered(part, how, random), moved, side, _FILL), matrix, crop)

    def prompts(
        self, view: View, most_lines: int | None, points: int, random: np.random.Generator
    ) -> Batch:
        """Random pixels of ink in lines, and for each the targets of its line.

        `targets` is (lines, 3, side, side), `known` (lines, 3), `points` (N, 2) and `owners` (N,).
        """
        targets, known, prompts = [], [], []
        ink = (view.ink > 127).view(np.uint8)
        for index in random.permutation(len(self.lines)):
            target = np.zeros((3, *ink.shape), np.uint8)
            for level, outlines in self.lines[index].items():
                view.draw(target[level], outlines)
            inked = cv2.findNonZero(target[LINE] & ink)
            if inked is not None:
                targets.append(target)
                known.append([level in self.lines[index] for level in range(3)])
                prompts.append(random.choice(inked.reshape(-1, 2), min(points, len(inked)), False))
            if len(targets) == most_lines:
                break
        if not targets:  # a point on bare paper marks nothing
            targets, known = [np.zeros((3, *ink.shape), np.uint8)], [[False, True, False]]
            prompts = [np.full((1, 2), view.crop.side // 2)]
        return {
            "targets": np.stack(targets),
            "known": np.array(known),
            "points": np.vstack(prompts).astype(np.float32),
            "owners": np.repeat(np.arange(len(prompts)), [len(some) for some in prompts]),
        }

    def _crop(self, matrix: NDArray[np.float64], side: int, random: np.random.Generator) -> Crop:
        outline = self.lines[random.integers(len(self.lines))][LINE][0]
        point = _moved(random.choice(outline) * self._scale, matrix)
        corner = (point - random.uniform(0, side, 2)).clip(0, SIDE - side)
        left, top = (corner // STRIDE * STRIDE).astype(int).tolist()
        return Crop(left, top, side)

    def _view(self, image: Colour, matrix: NDArray[np.float64], crop: Crop = CANVAS) -> View:
        ink = np.zeros((crop.side, crop.side), np.uint8)
        if self._ink is not None:
            ink = _warped(*_seen_part(self._ink, matrix, crop.side), crop.side, 0)
        return View(image, ink, matrix * [self._scale, self._scale, 1], crop)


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
                levels[WORD] = [word.polygon for word in words]
            found.append(levels)
    return found


def _moved(outline: Points, matrix: NDArray[np.float64]) -> Points:
    return outline @ matrix[:, :2].T + matrix[:, 2]


def _seen_part(
    image: Grey, matrix: NDArray[np.float64], side: int
) -> tuple[Grey, NDArray[np.float64]]:
    """The part of an image that a view needs, and the matrix for that part."""
    corners = _moved(_SQUARE * side, cv2.invertAffineTransform(matrix))
    start = (corners.min(0) - _MARGIN).clip(0, np.subtract(image.shape[1::-1], _MARGIN).clip(0))
    end = np.maximum(corners.max(0), start) + _MARGIN
    (left, top), (right, bottom) = start.astype(int), end.astype(int)
    moved = np.column_stack([matrix[:, :2], matrix @ (left, top, 1)])
    return image[top:bottom, left:right], moved


def _warped(image: Grey, matrix: NDArray[np.float64], side: int, outside: int) -> Grey:
    """The matrix moves the corners of pixels, whereas OpenCV's would move their middles."""
    scale = min(1, float(np.hypot(*matrix[0, :2])))
    linear = matrix[:, :2] / scale
    centred = np.column_stack([linear, matrix[:, 2] + linear.sum(1) / 2 - 0.5])
    return cv2.warpAffine(shrink(image, scale), centred, (side, side), borderValue=(outside,) * 3)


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
