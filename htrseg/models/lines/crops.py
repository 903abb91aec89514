"""Random views of training pages, with their targets."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.models.learning import log_uniform
from htrseg.models.lines import targets
from htrseg.page import Points
from htrseg.ribbon import upward

Crop: TypeAlias = tuple[Grey, NDArray[np.float16]]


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


@dataclass(frozen=True)
class Crops:
    sheets: list[Sheet]
    chances: NDArray[np.float64]
    line_height: float
    strength: float

    def draw(self, random: np.random.Generator, side: int) -> Crop:
        """One view of a page, or two side by side, as a margin in another hand or direction is."""
        if random.random() > 0.2 * self.strength:
            return self._view(random, side, side, 0.06)
        strip, axis = 2 * int(random.integers(side // 16, side // 4)), int(random.choice([-1, -2]))
        views = [
            self._view(random, *((size, side) if axis == -1 else (side, size)), turned)
            for size, turned in ((strip, 0.5), (side - strip, 0.06))
        ]
        images, wanted = zip(*views[:: random.choice([-1, 1])], strict=True)
        return np.concatenate(images, axis), np.concatenate(wanted, axis)

    def _view(self, random: np.random.Generator, width: int, height: int, turned: float) -> Crop:
        sheet = self.sheets[random.choice(len(self.sheets), p=self.chances)]
        # Far scales teach the height of the writing, from which the segmenter picks its scale.
        far = random.random() < 0.18
        zoom = log_uniform(random, 0.15, 3.5) if far else math.exp(random.normal(0, 0.24))
        scale = zoom * self.line_height / sheet.line_height
        linear = scale * _distortion(random, self.strength, turned)
        centre = random.random(2) * sheet.pyramid[0].shape[::-1]
        if random.random() < 0.6:
            centre = (centre + 2 * sheet.cores[random.integers(len(sheet.cores)), :2]) / 3
        shift = np.array([width, height]) / 2 - linear @ centre

        beyond = float(random.choice([0, 255, random.uniform(0, 255)]))
        image = sheet.warped(linear, shift, (width, height), beyond)
        cores = targets.transformed(sheet.cores, np.column_stack([linear, shift]))
        cores = cores[((cores[:, :2] >= 0) & (cores[:, :2] < (width, height))).all(axis=1)]
        if len(cores) and zoom > 0.85 and random.random() < 0.15 * self.strength:
            hosts = cores[random.integers(len(cores), size=random.integers(2, 14))]
            cores = _glossed(random, image, cores, hosts, sheet, linear)
        return image, targets.draw(cores, width, height)


def _glossed(
    random: np.random.Generator,
    image: Grey,
    cores: NDArray[np.float32],
    hosts: NDArray[np.float32],
    sheet: Sheet,
    linear: Points,
) -> NDArray[np.float32]:
    """Write small copies of the page's words between its lines, which few true pages have."""
    height = sheet.line_height * math.sqrt(np.linalg.det(linear))
    size = random.uniform(0.42, 0.65)
    for host in hosts:
        length = sheet.line_height * log_uniform(random, 1.5, 12)
        words = targets.piece(sheet.cores, int(random.integers(len(sheet.cores))), length)
        place = host[:2] + upward(host[2:4]) * height * random.uniform(0.45, 0.62)
        shift = place - size * linear @ words[len(words) // 2, :2]
        gloss = targets.transformed(words, np.column_stack([size * linear, shift]))
        gloss = targets.numbered_after(gloss, cores)
        near = cores[np.abs(cores[:, :2] - place).max(axis=1) < size * 7 * height, :2]
        gaps = np.linalg.norm(gloss[::8, None, :2] - near[None, ::3], axis=2)
        corner = np.floor(gloss[:, :2].min(axis=0) - size * height / 2).astype(int).clip(0)
        far_corner = np.ceil(gloss[:, :2].max(axis=0) + size * height / 2).astype(int).clip(0)
        patch = image[corner[1] : far_corner[1], corner[0] : far_corner[0]]
        if gaps.min(initial=height) < 0.42 * height or min(patch.shape) < 2:
            continue
        ink = sheet.warped(size * linear, shift - corner, patch.shape[::-1], 255)
        band = np.zeros(patch.shape, np.uint8)
        path = np.rint(gloss[:, :2] - corner).astype(np.int32)
        cv2.polylines(band, [path], False, [255], max(1, round(0.7 * size * height)))
        darkness = (1 - ink / (np.percentile(ink, 70) + 1)).clip(0) * cv2.blur(band, (3, 3)) / 255
        patch[:] = patch * (1 - darkness)
        cores = np.vstack([cores, gloss])
    return cores


def _distortion(random: np.random.Generator, strength: float, turned: float) -> Points:
    angle = random.normal(0, 2 if random.random() > 0.15 else 20) * strength
    if random.random() < turned * strength:
        angle += random.choice([90, -90, 180, random.uniform(-90, 90)], p=[0.35, 0.35, 0.1, 0.2])
    stretch, slant = math.exp(random.normal(0, 0.14 * strength)), random.normal(0, 0.06 * strength)
    return cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2] @ np.array([[stretch, slant], [0, 1]])
