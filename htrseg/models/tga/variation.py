"""Other pages that a training page might have been."""

import cv2
import numpy as np

from htrseg.models.learning import log_uniform
from htrseg.models.tga.sheet import NODES, SIDE, Array, Sheet, xy


def varied(
    sheet: Sheet, groups: Array, random: np.random.Generator, strength: float, most: int
) -> tuple[Sheet, Array]:
    """At most `most` of its lines, with their groups (N,).

    The image and the geometry change apart, since only the spots tie a line to its pixels.
    """
    kept = _chosen(sheet, groups, random, strength, most)
    image, spots = _rescanned(sheet.image, sheet.spots[kept], random, strength)
    spines, heights = _reset(
        sheet.spines[kept], sheet.heights[kept], groups[kept], random, strength
    )
    return Sheet(image, spots, spines, heights), groups[kept]


def _chosen(
    sheet: Sheet, groups: Array, random: np.random.Generator, strength: float, most: int
) -> Array:
    """Paragraphs are left out, a segmenter misses lines, and pages end sooner."""
    middles, centre = sheet.spines[:, NODES // 2], random.integers(len(groups))
    kept = random.random(groups.max() + 1)[groups] >= 0.06 * strength
    kept &= random.random(len(groups)) >= 0.005 * strength
    kept[centre] = True
    if random.random() < 0.25 * strength:
        most = min(most, int(random.integers(len(groups) // 3, len(groups))) + 1)
    order = np.argsort(abs(middles - middles[centre]))
    return np.sort(order[kept[order]][:most])


def _rescanned(
    image: Array, spots: Array, random: np.random.Generator, strength: float
) -> tuple[Array, Array]:
    change = np.eye(2) + strength * random.normal(0, [[0.12, 0.02], [0.02, 0.12]])
    shift = (np.eye(2) - change).sum(1) * SIDE / 2 + strength * random.normal(0, 0.04 * SIDE, 2)
    matrix = np.column_stack([change, shift])
    image = cv2.warpAffine(image, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    tones = 255 * np.linspace(0, 1, 256) ** (log_uniform(random, 0.5, 2) ** strength)
    if random.random() < 0.3 * strength:  # or it would know its few pages by their looks
        tones[:] = 0
    return cv2.LUT(image, tones.astype(np.uint8)), (xy(spots) @ change.T + shift) @ [1, 1j]


def _reset(
    spines: Array, heights: Array, groups: Array, random: np.random.Generator, strength: float
) -> tuple[Array, Array]:
    """Set with another measure and leading, and outlined by another segmenter."""
    count, unit, shares = len(spines), np.median(heights[:, 0]), np.linspace(0, 1, NODES)

    def noise(spread: float, *shape: int) -> Array:
        return random.normal(0, spread * strength, shape)

    is_last = np.r_[groups[1:] != groups[:-1], True] & np.r_[False, groups[1:] == groups[:-1]]
    lengths = np.where(is_last & (random.random(count) < 0.3 * strength), random.random(count), 1)
    spines = spines - (1 - lengths.clip(0.2))[:, None] * (spines - spines[:, :1])

    rough = random.random()
    ends = unit * rough * noise(0.2, count, 2) @ [1 - shares, shares]
    moves = noise(0.08, groups.max() + 1, 2)[groups] @ [1, 1j] + rough * noise(0.07, count) * 1j
    spines = spines + ends + unit * moves[:, None]
    spines = (spines.real * np.exp(noise(0.2)) + 1j * spines.imag) * np.exp(1j * noise(0.02))
    heights = heights * np.exp(noise(0.18) + rough * noise(0.1, count, 1))
    heights[:, 1] = heights[:, 0] * (heights[:, 1] / heights[:, 0]) ** np.exp(noise(0.4))
    return spines, heights
