"""What is wrong with a true page's lines."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import shapely

from htrseg.crops import has_room, touches
from htrseg.geometry import box_iou
from htrseg.metrics.matching import line_boxes
from htrseg.metrics.text import normalize
from htrseg.page import Line, Page
from htrseg.ribbon import Ribbon

_SAME_LINE = 0.9
_MOST_TANGLED = 0.1


def line_faults(page: Page, ribbons: list[Ribbon | None]) -> Iterator[tuple[str, str, str]]:
    """The kind of each fault, its line's ID, and what it is."""
    names = [line.id or f"number {number}" for number, line in enumerate(page.lines, 1)]
    for name, line, ribbon in zip(names, page.lines, ribbons, strict=True):
        text = normalize(line.text, "NFD")
        if flaw := _flaw(line, ribbon, page):
            yield "bad polygon", name, flaw
        elif ribbon and not has_room(ribbon, len(text)):
            yield "too short", name, f"{len(text)} characters in {ribbon.length:.0f} pixels"
        if not text and line.legible:
            yield "empty text", name, "the line has no text"
    for name, count in Counter(names).items():
        if count > 1:
            yield "duplicate", name, f"{count} lines have this ID"
    boxes = line_boxes(page.lines)
    shapes = shapely.box(*boxes.T)
    for later, earlier in shapely.STRtree(shapes).query(shapes).T.tolist():
        if earlier < later and _are_one(
            page.lines[earlier], page.lines[later], boxes[[earlier, later]]
        ):
            yield "duplicate", names[later], f"it lies on the line {names[earlier]}"


def _flaw(line: Line, ribbon: Ribbon | None, page: Page) -> str | None:
    if len(line.polygon) < 3:
        return f"its outline has {len(line.polygon)} points"
    shape = shapely.Polygon(line.polygon)
    area = shapely.make_valid(shape).area
    if ribbon is None or not area:
        return "its outline has no area"
    if page.width and page.height and not touches(ribbon, (int(page.height), int(page.width))):
        return "it lies off the page"
    # Outlines that cross themselves in a small loop are everywhere, and do no harm.
    return "its outline crosses itself" if abs(area - shape.area) > _MOST_TANGLED * area else None


def _are_one(first: Line, second: Line, boxes: np.ndarray) -> bool:
    if box_iou(boxes[:1], boxes[1:])[0, 0] < _SAME_LINE:
        return False
    a, b = (shapely.make_valid(shapely.Polygon(line.polygon)) for line in (first, second))
    return bool(a.intersection(b).area > _SAME_LINE * min(a.area, b.area))
