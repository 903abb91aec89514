"""The published way from a line's image to the network's input, and its augmentation."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.transform import resize

from htrseg.imaging import Grey, Scan

Ink = NDArray[np.float32]
"""(H, W): 1 is black."""

SIDE_PADDING = 64
_LUMINANCE = np.array([[0.2125, 0.7154, 0.0721]])


def grey_of(scan: Scan) -> Grey:
    return cv2.transform(scan.colour, _LUMINANCE)


def fitted_size(height: float, width: float, size: list[int]) -> tuple[int, int]:
    """Each side is bounded on its own: a long line is squeezed, and a small one is not enlarged."""
    return int(np.clip(height, 4, size[0] - 16)), int(np.clip(width, 8, size[1] - 32))


def on_canvas(line: Grey, size: list[int], stretch: tuple[float, float] = (1, 1)) -> Ink:
    """(H, W + 128) for a `size` of H and W."""
    height, width = fitted_size(len(line) * stretch[0], line.shape[1] * stretch[1], size)
    canvas = np.zeros((size[0], size[1] + 2 * SIDE_PADDING), np.float32)
    top, left = (size[0] - height) // 2, (size[1] - width) // 2 + SIDE_PADDING
    ink = 1 - line.astype(np.float32) / 255
    canvas[top : top + height, left : left + width] = resize(ink, (height, width), order=1)
    return canvas


def augmented(line: Grey, size: list[int], strength: float, random: np.random.Generator) -> Ink:
    """`strength` scales the chance of each change."""

    def happens(chance: float = 0.5) -> bool:
        return random.random() < chance * strength

    wider = random.uniform(0.75, 1.25) if happens(1) else 1
    canvas = on_canvas(line, size, (wider * random.uniform(0.9, 1.1) if happens(1) else 1, wider))
    if happens():
        canvas = _sheared(canvas, random)
    if happens():
        canvas = _rippled(canvas, random)
    if happens():
        canvas = (cv2.dilate if random.random() < 0.5 else cv2.erode)(canvas, None)
    if happens():
        canvas = (canvas * random.uniform(0.8, 1.2) + random.uniform(-0.2, 0.2)).clip(0, 1)
    if happens():
        canvas = canvas ** random.uniform(0.8, 1.2)
    if happens(0.33):
        canvas = canvas + random.random(canvas.shape, np.float32)
    return canvas


def _sheared(canvas: Ink, random: np.random.Generator) -> Ink:
    size = np.array(canvas.shape[::-1])
    matrix = cv2.getRotationMatrix2D((0, 0), random.uniform(-1, 1), random.uniform(0.6, 1.2))
    across, up = (math.tan(math.radians(random.uniform(-most, most))) for most in (30, 5))
    linear = matrix[:, :2] @ [[1, across], [up, 1]]
    shift = size / 2 - linear @ size / 2 + size * random.uniform(-0.02, 0.02, 2)
    return cv2.warpAffine(canvas, np.column_stack([linear, shift]), size.tolist())


def _rippled(canvas: Ink, random: np.random.Generator) -> Ink:
    """Either five cells a side that each stretch by up to a tenth, or an elastic field."""
    if random.random() < 0.5:
        edges = np.cumsum(np.insert(random.uniform(0.9, 1.1, (2, 5)), 0, 0, axis=1), axis=1)
        y, x = (
            np.interp(np.linspace(0, 5, side), range(6), edge / edge[-1] * (side - 1))
            for side, edge in zip(canvas.shape, edges, strict=True)
        )
        grid = np.dstack(np.meshgrid(x, y))
    else:
        # White noise, blurred with a sigma of 20 and scaled by 60, has a spread of half a pixel.
        coarse = random.normal(0, 0.5, (len(canvas) // 40 + 2, canvas.shape[1] // 40 + 2, 2))
        field = cv2.resize(coarse, canvas.shape[::-1], interpolation=cv2.INTER_CUBIC)
        grid = np.moveaxis(np.indices(canvas.shape)[::-1], 0, 2) + field
    return cv2.remap(canvas, grid.astype(np.float32), None, cv2.INTER_LINEAR)
