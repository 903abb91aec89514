"""Lines as rows of numbers: the line study's box files, and YOLO's labels."""

from pathlib import Path

import numpy as np

from htrseg.errors import InputError
from htrseg.formats.plain_text import read_plain_text
from htrseg.geometry import bounds, box_outline
from htrseg.page import Line, Page, Points, Region


def read_boxes(path: Path) -> Page:
    """Each row is `x1 y1 x2 y2` in pixels, and perhaps a score."""
    lines = []
    rows = [row.split() for row in read_plain_text(path).splitlines()]
    try:
        for values in (np.array(row, float) for row in rows if row):
            if len(values) not in (4, 5) or not np.isfinite(values).all():
                raise ValueError(f"a row has {len(values)} values")
            if (values[2:4] < values[:2]).any() or 0 < values[:4].max() <= 1:
                raise ValueError("a row is not two corners in pixels; YOLO's labels are not")
            score = float(values[4]) if len(values) == 5 else None
            lines.append(Line(polygon=box_outline(*values[:4]), score=score))
    except ValueError as error:
        raise InputError(f"{path}: not rows of `x1 y1 x2 y2 score` ({error})") from error
    return Page(regions=[Region(lines=lines)])


def to_boxes(page: Page) -> bytes:
    if page.unit != "pixel":
        raise InputError(f"the page is in {page.unit}, and its image was not found")
    rows = []
    for line in (line for line in page.lines if len(line.polygon) > 2):
        score = "" if line.score is None else f" {line.score:.4f}"
        rows.append(" ".join(str(round(edge)) for edge in bounds(line.polygon)) + score + "\n")
    return "".join(rows).encode()


def to_yolo(page: Page, outlines: bool = False) -> bytes:
    """Class 0, then the box's middle and size, or the outline, as shares of the page."""
    if not page.width or not page.height:
        raise InputError("YOLO's labels need the page's size, and its image was not found")
    rows = []
    for line in (line for line in page.lines if len(line.polygon) > 2):
        points: Points = (line.polygon / (page.width, page.height)).clip(0, 1)
        low, high = points.min(0), points.max(0)
        if (high > low).all():
            values = points.ravel() if outlines else [*(low + high) / 2, *high - low]
            rows.append("0 " + " ".join(f"{value:.6f}" for value in values) + "\n")
    return "".join(rows).encode()
