"""Puts ink on paper, and ages it. Nothing here moves the ink, so the truth holds."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Colour
from htrseg.page import Points
from htrseg.synth.chance import Random, sometimes

_Floats = NDArray[np.float32]
_YELLOWING = np.array([0.5, 0.85, 1.6], np.float32)
"""How much red, green and blue age takes."""
_COARSE = 4
"""What is smooth is drawn so many times smaller."""


def on_white(ink: NDArray[np.uint8]) -> Colour:
    """`ink` is (H, W, 4), as `paint` gives it."""
    return _blend(ink, np.full((*ink.shape[:2], 3), 255, np.uint8), _cover(ink))


def on_paper(
    ink: NDArray[np.uint8],
    rules: Sequence[Points],
    figures: Sequence[Points],
    damage: float,
    random: Random,
) -> Colour:
    def strength(chance: float, low: float, high: float) -> float:
        return sometimes(chance * damage, low, high, random)

    height, width = shape = ink.shape[:2]
    cover = _cover(ink)
    small = (height // _COARSE, width // _COARSE)
    age = random.uniform(0.02, 0.22) * (1 + 0.2 * _clouds(small, 70, random))
    age += strength(0.7, 0.005, 0.02) * _clouds(small, 2, random)
    if stains := strength(0.4, 0.05, 0.22):
        blots = _clouds(small, random.uniform(15, 90), random) + 0.12 * _clouds(small, 5, random)
        age += stains * ((blots - random.uniform(0.7, 1.5)) * random.uniform(1, 12)).clip(0, 1)
    shade = random.uniform(0.82, 1) - strength(0.4, 0.1, 0.35) * _edge(small, random)
    tint = (1 - age[..., None] * _YELLOWING) * shade[..., None]
    paper = cv2.resize((tint.clip(0, 1) * 255).astype(np.uint8), (width, height))

    marks = np.zeros(shape, np.uint8)
    if bleed := strength(0.45, 0.06, 0.32):
        behind = np.roll(ink[:, ::-1, 3], random.integers(-25, 25, 2).tolist(), (0, 1))
        marks = cv2.convertScaleAbs(
            cv2.GaussianBlur(behind, (0, 0), random.uniform(0.8, 2)), alpha=bleed
        )
    for strokes, shade_of, pen in (
        (rules, (60, 200), 1),
        (figures, (150, 240), random.choice([1, 2])),
    ):
        paths = [np.rint(stroke * 16).astype(np.int32) for stroke in strokes]
        cv2.polylines(marks, paths, False, random.uniform(*shade_of), int(pen), cv2.LINE_AA, 4)
    if strip := int(strength(0.3, 0.01, 0.035) * width):  # the speckled or marbled edge of the book
        speckles = (
            _clouds(shape, random.uniform(1.5, 7), random) - random.uniform(-0.5, 0.8)
        ) * 400
        for edge in (np.s_[:, -strip:], np.s_[:, :strip], np.s_[:strip], np.s_[-strip:]):
            if random.random() < 0.5:
                marks[edge] = speckles[edge].clip(20, 220)
    for x, y in random.random((int(strength(0.4, 5, 80)), 2)) * (width, height):
        radius = int(random.exponential(1.2))
        cv2.circle(marks, (int(x), int(y)), radius, random.uniform(30, 150), -1, cv2.LINE_AA)
    paper = cv2.multiply(paper, cv2.cvtColor(~marks, cv2.COLOR_GRAY2RGB), scale=1 / 255)

    for fading, size in ((strength(0.6, 0.1, 0.4), 60), (strength(0.5, 0.1, 0.35), 2.5)):
        if fading:
            cover *= 1 - fading * (0.5 + 0.4 * _clouds(shape, size, random)).clip(0, 1)
    image = _blend(ink, paper, cover)
    image = cv2.GaussianBlur(image, (0, 0), 0.4 + strength(0.5, 0.1, 0.7))
    if noise := strength(0.6, 1, 6):
        grain = (random.standard_normal(shape, np.float32) * noise).astype(np.int8)
        image = cv2.add(image, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    if strength(0.15, 1, 1):
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return image


def _cover(ink: NDArray[np.uint8]) -> _Floats:
    return ink[..., 3].astype(np.float32) / np.float32(255)


def _blend(ink: NDArray[np.uint8], paper: Colour, cover: _Floats) -> Colour:
    return cv2.blendLinear(cv2.cvtColor(ink, cv2.COLOR_RGBA2RGB), paper, cover, 1 - cover)


def _clouds(shape: tuple[int, ...], size: float, random: Random) -> _Floats:
    """Smooth noise of about unit spread, with features of this size."""
    coarse = random.standard_normal([int(side / size) + 2 for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _edge(shape: tuple[int, ...], random: Random) -> _Floats:
    """(1, W): the shadow of the binding, at one side."""
    shadow = np.exp(-np.linspace(0, random.uniform(5, 30), shape[1], dtype=np.float32))
    return shadow[None, :: random.choice([1, -1])]
