"""A training line, cut from its page a little differently each time."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from htrseg.crops import layout
from htrseg.geometry import upward
from htrseg.imaging import Grey
from htrseg.models.text.splicing import Hand
from htrseg.ribbon import CELL, Ribbon, straighten


@dataclass(frozen=True, eq=False)
class Sample:
    image: Grey
    cuts: list[Ribbon]
    text: str
    width: int
    """Of its strip, undistorted."""
    extents: list[NDArray[np.float64] | None]
    """For each cut those of the text's characters, if the truth has glyphs."""
    hand: Hand | None = None
    """The letters of its page."""


def distorted(
    sample: Sample,
    settings: dict[str, Any],
    strength: float,
    stretch: float,
    width: int,
    random: np.random.Generator,
) -> tuple[Grey, NDArray[np.float32]]:
    """A strip about `stretch` times as wide as usual, and narrower than `width`.

    With it come its characters' extents (N, 4): pixels from its left edge, and above its middle.
    """
    cut = random.integers(len(sample.cuts))
    ribbon, extents = sample.cuts[cut], sample.extents[cut]
    zoom, lift, tilt, slant, wobble, squeeze, *ends = (
        random.standard_normal(8).clip(-2, 2) * strength
    ).tolist()
    wanted = round(sample.width * stretch * math.exp(0.04 * squeeze) / CELL)
    cells = min(max(1, wanted), width // CELL - 1)
    usual, rises = layout(ribbon, settings["height"], settings["margin"])
    start = usual[0] - (0.08 * ends[0] + 0.03) * ribbon.height
    end = usual[-1] + (0.08 * ends[1] + 0.03) * ribbon.height
    # The pen's pace, size and slant vary, and the line wanders about its baseline.
    noise = random.standard_normal((1, cells // 5 + 2, 4)) * strength
    pace, wander, swell, sway = cv2.resize(noise, (cells + 1, 1))[0].T
    travelled = np.cumsum(np.exp(0.15 * pace))
    share = (travelled - travelled[0]) / (travelled[-1] - travelled[0])
    distances = start + share * (end - start)
    points, along = ribbon.at(distances)
    drift = ribbon.height * (0.05 * lift + 0.06 * tilt * (share - 0.5) + 0.025 * wander)
    # Hands differ in how tall their ascenders are beside their small letters.
    rises += random.normal(0, 0.03 * strength, len(rises)) * ribbon.height
    size, shear = np.exp(0.1 * zoom + 0.05 * swell), 0.22 * slant + 0.07 * sway
    if random.random() < 0.15 * strength:  # Widely spaced lines get loose outlines.
        size *= random.uniform(1.1, 1.45)
    rise = (rises[:, None] * size)[..., None]
    grid = points + upward(along) * (rise + ribbon.middle + drift[:, None])
    grid += along * rise * shear[:, None]
    grid += random.standard_normal(grid.shape) * (0.014 * abs(wobble) * ribbon.height)
    in_strip = np.full((len(sample.text), 4), np.nan, np.float32)
    if extents is not None:
        middles = extents[:, :2].mean(axis=1, keepdims=True)
        drift, size, shear = (np.interp(middles, distances, v) for v in (drift, size, shear))
        heights = extents[:, 2:] - ribbon.middle - drift
        edges = extents[:, :2] - shear * heights.mean(axis=1, keepdims=True)
        in_strip[:, :2] = np.interp(edges, distances, np.arange(cells + 1) * CELL)
        rows = np.arange(len(rises)) * CELL - settings["height"] / 2
        in_strip[:, 2:] = np.interp(heights / size, np.sort(rises), rows)
    return straighten(sample.image, grid), in_strip


def blotted(images: Tensor, chance: float) -> Tensor:
    """Hide narrow slices of lines (B, H, W), so that letters are read from their context too."""
    images = images.float()
    hidden = torch.rand(len(images), 1, images.shape[2] // CELL, device=images.device) < chance
    return torch.where(hidden.repeat_interleave(CELL, 2), images.mean((1, 2), keepdim=True), images)
