"""From three maps to words in lines in paragraphs: each piece goes to the one that it lies in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage, special

from htrseg.imaging import Colour, Scan
from htrseg.models.hi_sam.decoders import LEVELS, LINE, PARAGRAPH, WORD
from htrseg.models.hi_sam.encoder import STRIDE
from htrseg.models.hi_sam.predictor import Logits, on_canvas
from htrseg.models.hi_sam.shapes import placed_line, shape_of
from htrseg.models.interfaces import Thresholds
from htrseg.models.lines.overlaps import Overlaps
from htrseg.models.mobile_sam.kernels import grown
from htrseg.models.mobile_sam.network import CELL, MultiScale
from htrseg.models.torch_bridge import Placed
from htrseg.page import Line, Points

type Mapper = Callable[[Colour], Logits]
"""An image (H, W, 3) to logits (3, H, W) by level."""
type Labels = NDArray[np.int32]

_LEAST_AREA = 16  # of a kernel, in the canvas's pixels


def mapper(placed: Placed[MultiScale]) -> Mapper:
    def maps(image: Colour) -> Logits:
        height, width = image.shape[:2]
        padded = np.pad(image, [(0, -height % STRIDE), (0, -width % STRIDE), (0, 0)], "edge")
        with placed.running() as network:
            cells = network(torch.from_numpy(padded[None]).to(placed.device))[0]
        fine = [cv2.resize(one, None, fx=CELL, fy=CELL) for one in cells.float().cpu().numpy()]
        return np.stack(fine)[:, :height, :width]

    return maps


@dataclass(frozen=True)
class _Piece:
    label: int
    outline: Points
    score: float
    owner: int
    """The label of the piece of the next level that holds most of it, or 0."""


class MapSegmenter:
    most_lines: int | None = None

    def __init__(self, maps: Mapper, settings: dict[str, Any]) -> None:
        self._maps, self._taught = maps, [level in settings["levels"] for level in LEVELS]
        self.thresholds = Thresholds(**settings["thresholds"])

    def candidates(self, scan: Scan) -> list[Line]:
        """The best first. A word in no line is dropped, and a line in no paragraph is its own."""
        canvas, page = on_canvas(scan.colour), np.array(scan.colour.shape[1::-1])
        logits = self._maps(canvas)
        labels = [
            ndimage.label((one > 0) & taught)[0]
            for one, taught in zip(logits, self._taught, strict=True)
        ]
        grey = cv2.cvtColor(canvas, cv2.COLOR_RGB2GRAY)
        ink = grey <= cv2.threshold(grey[labels[LINE] > 0], 0, 1, cv2.THRESH_OTSU)[0]
        words, lines = list(_pieces(logits[WORD], labels[WORD], labels[LINE])), []
        for piece in _pieces(logits[LINE], labels[LINE], labels[PARAGRAPH]):
            own = [word.outline for word in words if word.owner == piece.label]
            line = placed_line(piece.outline, own, ink, page)
            line.score = piece.score
            line.paragraph = (piece.owner or -piece.label) if self._taught[PARAGRAPH] else None
            if len(line.baseline):
                lines.append(line)
        return sorted(lines, key=lambda line: -(line.score or 0))

    def select(self, candidates: Sequence[Line], thresholds: Thresholds) -> list[Line]:
        sure = [line for line in candidates if (line.score or 0) >= thresholds.score]
        covered = Overlaps([line.polygon for line in sure]).covered(thresholds.nms) if sure else ()
        return [line for index, line in enumerate(sure) if index not in covered]


def _pieces(logits: Logits, labels: Labels, owners: Labels) -> Iterator[_Piece]:
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        inside = labels[box] == label
        if inside.sum() >= _LEAST_AREA:
            contours, _ = cv2.findContours(
                inside.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
            )
            kernel = shape_of([contours[0][:, 0] + (box[1].start + 0.5, box[0].start + 0.5)])
            votes = np.bincount(owners[box][inside])
            votes[0] = 0
            score = float(special.expit(logits[box][inside]).mean())
            yield _Piece(label, grown(kernel), score, int(votes.argmax()))
