"""A map holds each instance shrunk to half its thickness, so that neighbours stay apart."""

import cv2
import numpy as np
import shapely

from htrseg.models.hi_sam.decoders import LINE, PARAGRAPH, WORD
from htrseg.models.hi_sam.shapes import ring
from htrseg.models.hi_sam.views import Outlines
from htrseg.page import Line, Points
from htrseg.ribbon import ribbons

_MARGIN = 0.25  # of the thickness, on each side
WHOLE_LINE = -1
"""The key of a line's own outline, within which a level that it lacks is not taught."""


def as_kernels(lines: list[Outlines]) -> list[Outlines]:
    """A paragraph loses only a line's margin, so that it still holds its lines' kernels."""
    usual = float(np.median([_thickness(_valid(line[LINE][0])) for line in lines] or 0))
    paragraphs = {id(outline): outline for line in lines for outline in line.get(PARAGRAPH, [])}
    shrunk = {key: _shrunk(outline, usual) for key, outline in paragraphs.items()}
    found = []
    for line in lines:
        kernels = {WHOLE_LINE: line[LINE], LINE: [_core(line[LINE][0])]}
        if WORD in line:
            kernels[WORD] = [_shrunk(word) for word in line[WORD]]
        if PARAGRAPH in line:
            kernels[PARAGRAPH] = [shrunk[id(outline)] for outline in line[PARAGRAPH]]
        found.append(kernels)
    return found


def grown(kernel: shapely.Geometry) -> Points:
    """The outline of the word or line that has this kernel."""
    margin = _thickness(kernel) * _MARGIN / (1 - 2 * _MARGIN)
    return ring(kernel.simplify(1).buffer(margin, join_style="mitre", mitre_limit=1.5))


def _core(line: Points) -> Points:
    """A band along its middle. Shrinking would cut a line where it has only small letters."""
    (ribbon,) = ribbons([Line(polygon=line)])
    if ribbon is None:
        return line
    margin = _MARGIN * min(ribbon.height, ribbon.length)
    distances = np.linspace(margin, ribbon.length - margin, len(ribbon.points))
    top, bottom = ribbon.grid(distances, np.array([1, -1]) * (ribbon.height / 2 - margin))
    return np.vstack([top, bottom[::-1]])


def _shrunk(outline: Points, most_thickness: float = np.inf) -> Points:
    shape = _valid(outline)
    kernel = shape.buffer(-_MARGIN * min(_thickness(shape), most_thickness))
    return outline if kernel.is_empty else ring(kernel)


def _valid(outline: Points) -> shapely.Geometry:
    return shapely.make_valid(shapely.Polygon(outline))


def _thickness(shape: shapely.Geometry) -> float:
    """Its area over its length."""
    _, sides, _ = cv2.minAreaRect(shapely.get_coordinates(shape).astype(np.float32))
    return shape.area / max(*sides, 1)
