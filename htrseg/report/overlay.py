"""Draws a page's layout on its scan."""

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.imaging import Grey
from htrseg.page import Page, Points

_TINTS = ((70, 130, 220), (240, 160, 40))
_REGION, _BASELINE, _ORDER = (20, 140, 70), (210, 30, 40), (150, 40, 190)
_SUBPIXEL_BITS = 4


def draw_overlay(page: Page, image: Grey, longest_side: int = 1600) -> NDArray[np.uint8]:
    """An RGB picture (H, W, 3) of regions, lines, baselines and each line's place in the order."""
    scale = min(1, longest_side / max(image.shape))
    size = [max(1, round(side * scale)) for side in image.shape[::-1]]
    scan = cv2.cvtColor(cv2.resize(image, size, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)

    def path(points: Points) -> list[NDArray[np.int32]]:
        return [np.rint(points * scale * 2**_SUBPIXEL_BITS).astype(np.int32)] if len(points) else []

    tinted = scan.copy()
    for index, line in enumerate(page.lines):
        cv2.fillPoly(tinted, path(line.polygon), _TINTS[index % 2], cv2.LINE_AA, _SUBPIXEL_BITS)
    picture = cv2.addWeighted(scan, 0.75, tinted, 0.25, 0)
    for region in page.regions:
        cv2.polylines(picture, path(region.polygon), True, _REGION, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    for number, line in enumerate(page.lines, 1):
        cv2.polylines(
            picture, path(line.baseline), False, _BASELINE, 1, cv2.LINE_AA, _SUBPIXEL_BITS
        )
        for x, y in np.vstack([line.baseline, line.polygon])[:1] * scale:
            corner = (int(x) - 9 * len(str(number)) - 2, int(y))
            cv2.putText(picture, str(number), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, _ORDER, 1)
    return np.asarray(picture, np.uint8)
