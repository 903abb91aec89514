"""From masks to outlines and baselines, in the canvas's pixels. Each works on its own box alone."""

import cv2
import numpy as np
import shapely

from htrseg.geometry import upward
from htrseg.imaging import Mask
from htrseg.models.hi_sam.encoder import SIDE
from htrseg.models.hi_sam.predictor import Logits
from htrseg.page import Line, Points, Word, no_points
from htrseg.ribbon import ribbons

_LEAST_PIECE = 0.05
_WORD_GROWTH = 2
_LEAST_WORD_AREA = 32  # in the page's pixels


def line_outline(logits: Logits, size: tuple[int, ...], in_line_only: bool) -> Points:
    """Around a mask's pieces, without its specks. `size` is the page's on the canvas."""
    pieces = sorted(_contours(logits, size, cv2.RETR_EXTERNAL), key=_area, reverse=True)
    pieces = [piece for piece in pieces if _area(piece) >= _LEAST_PIECE * _area(pieces[0])]
    if not pieces:
        return no_points()
    if in_line_only:
        pieces = [pieces[0], *(piece for piece in pieces[1:] if _continues(pieces[0], piece))]
    return ring(shape_of(pieces).simplify(0.7))


def shape_of(pieces: list[Points]) -> shapely.Geometry:
    """What contours enclose, as one shape."""
    if len(pieces) == 1 and len(pieces[0]) > 3:
        shape = shapely.make_valid(shapely.Polygon(pieces[0]))
    else:
        shape = shapely.concave_hull(shapely.multipoints(np.vstack(pieces)), 0.3)
    # Contours run through the middles of the outermost pixels.
    return shape.buffer(0.5, cap_style="square", join_style="mitre")


def word_outlines(logits: Logits, size: tuple[int, ...], page_scale: float) -> list[Points]:
    """The mask holds each word shrunk to a kernel, which is grown back."""
    outlines = []
    for contour in _contours(logits, size, cv2.RETR_LIST):
        contour = contour.astype(np.float32)
        corners = cv2.approxPolyDP(contour, 0.002 * cv2.arcLength(contour, True), True)[:, 0]
        if len(corners) >= 4:
            kernel = shapely.Polygon(corners)
            word = kernel.buffer(_WORD_GROWTH * kernel.area / kernel.length, quad_segs=2)
            if word.geom_type == "Polygon" and word.area * page_scale**2 >= _LEAST_WORD_AREA:
                outlines.append(ring(word))
    return outlines


def baseline_of(outline: Points, ink: Mask) -> Points:
    """It follows the outline, at the height where the ink thins out most sharply."""
    (ribbon,) = ribbons([Line(polygon=outline)])
    if ribbon is None:
        return no_points()
    rises = np.linspace(0.1, -0.5, 19) * ribbon.height
    distances = np.linspace(0, ribbon.length, int(ribbon.length) + 2)
    x, y = np.moveaxis(ribbon.grid(distances, rises).astype(int), 2, 0)
    density = ink[y.clip(0, ink.shape[0] - 1), x.clip(0, ink.shape[1] - 1)].mean(1)
    fall = density[:-4] - density[4:]
    rise = rises[2 + fall.argmax()] + ribbon.middle if fall.max() > 0 else 0
    path = (ribbon.points + upward(ribbon.along) * rise).astype(np.float32)
    return cv2.approxPolyDP(path, 0.08 * ribbon.height, closed=False)[:, 0].astype(float)


def placed_line(outline: Points, words: list[Points], ink: Mask, page: Points) -> Line:
    """On a page of that width and height, with a baseline, and its words in their order."""

    def on_page(points: Points) -> Points:
        return (points * page / ink.shape[::-1]).clip(0, page - 1)

    baseline = baseline_of(outline, ink)
    direction = baseline[-1] - baseline[0] if len(baseline) else np.zeros(2)
    words = sorted(words, key=lambda word: word.mean(0) @ direction)
    located = [Word(polygon=on_page(word)) for word in words]
    return Line(polygon=on_page(outline), baseline=on_page(baseline), words=located)


def _contours(logits: Logits, size: tuple[int, ...], mode: int) -> list[Points]:
    step = SIDE / len(logits)
    box = np.array(cv2.boundingRect((logits > 0).view(np.uint8)))
    start = np.maximum((box[:2] - 1) * step, 0).astype(int)
    end = np.minimum((box[:2] + box[2:] + 1) * step, size).astype(int)
    if not box[2] or (end <= start).any():
        return []
    matrix = np.column_stack([np.eye(2) / step, (start + 0.5) / step - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(logits, matrix, (end - start).tolist(), None, flags, cv2.BORDER_REPLICATE)
    contours, _ = cv2.findContours((fine > 0).view(np.uint8), mode, cv2.CHAIN_APPROX_NONE)
    return [contour[:, 0] + start + 0.5 for contour in contours]


def _area(contour: Points) -> float:
    """In pixels, by Pick's theorem."""
    return cv2.contourArea(contour.astype(np.float32)) + len(contour) / 2 + 1


def _continues(main: Points, piece: Points) -> bool:
    """Whether a piece lies in the main one's line, and not far beyond its ends."""
    (ribbon,) = ribbons([Line(polygon=main)])
    if ribbon is None:
        return False
    gaps = np.linalg.norm(ribbon.points[:, None] - piece[::4], axis=2).min(1)
    near = gaps.argmin()
    across = (piece.mean(0) - ribbon.points[near]) @ upward(ribbon.along[near]) - ribbon.middle
    return bool(abs(across) < 0.7 * ribbon.height and gaps[near] < 3 * ribbon.height)


def ring(shape: shapely.Geometry) -> Points:
    whole = shape if shape.geom_type == "Polygon" else shape.convex_hull
    return shapely.get_coordinates(whole.exterior)[:-1]


def within(words: list[Points], outline: Points) -> list[Points]:
    """Those whose middle lies in the line."""
    line = outline.astype(np.float32)
    return [word for word in words if cv2.pointPolygonTest(line, word.mean(0).tolist(), False) >= 0]
