"""Lines from a detector's raw output, so that no cap or time limit of its own applies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torchvision.ops import box_convert, nms

from htrseg.geometry import box_outline
from htrseg.imaging import Colour, Scan
from htrseg.models.interfaces import Thresholds
from htrseg.models.torch_bridge import Placed
from htrseg.models.yolo.checkpoints import kind_of
from htrseg.page import Line, Points

Floats = NDArray[np.float32]

_LEAST_SCORE = 0.02
_MULTIPLE = 32
_PADDING = (114, 114, 114)
_MASK_STRIDE = 4


@dataclass(eq=False, kw_only=True)
class _Candidate(Line):
    box: list[float]
    """As the network gave it, which NMS compares."""


class BoxSegmenter:
    def __init__(self, placed: Placed[Any], settings: dict[str, Any]) -> None:
        self._placed, self._head = placed, placed.network.model[-1]
        self._kind, self._size = kind_of(settings["layout"]), settings["size"]
        self._classes = settings["classes"]
        self.thresholds = Thresholds(**settings["thresholds"])
        self.most_lines = self._head.num_queries if self._kind == "rt-detr" else None
        if self._kind != "rt-detr":
            self._head.max_det = self._size**2  # It bounds a head that needs no NMS.

    def candidates(self, scan: Scan) -> list[Line]:
        page = np.array(scan.colour.shape[1::-1])
        # RT-DETR is trained on pages stretched to a square, and YOLO on padded ones.
        size = page * self._size / (page if self._kind == "rt-detr" else page.max())
        size = size.round().clip(1).astype(int)
        extra = (0, -size[1] % _MULTIPLE, 0, -size[0] % _MULTIPLE)
        image = cv2.copyMakeBorder(resized(scan.colour, size), *extra, 0, value=_PADDING)
        rows, prototypes = self._detect(image)
        lines: list[Line] = []
        for row in rows[np.argsort(-rows[:, 4], kind="stable")]:
            box = row[:4].clip(0, np.tile(size, 2))
            outline = (
                box_outline(*box) if prototypes is None else _outline(box, row[5:], prototypes)
            )
            outline = (outline * page / size).clip(0, page - 1)
            if np.ptp(outline, axis=0).min() >= 2:
                lines.append(_Candidate(polygon=outline, score=float(row[4]), box=row[:4].tolist()))
        return lines

    def select(self, candidates: Sequence[Line], thresholds: Thresholds) -> list[Line]:
        sure = [line for line in candidates if (line.score or 0) >= thresholds.score]
        boxes = torch.tensor([cast(_Candidate, line).box for line in sure]).reshape(-1, 4)
        scores = torch.tensor([line.score for line in sure])
        return [sure[index] for index in nms(boxes, scores, thresholds.nms).tolist()]

    def _detect(self, image: Colour) -> tuple[Floats, Floats | None]:
        """Rows of two corners, a score and a mask's weights; and prototypes (H, W, K)."""
        pixels = torch.from_numpy(image).to(self._placed.device)
        with self._placed.running() as network:
            output = network(pixels.permute(2, 0, 1)[None] / 255)[0]
        prototypes = None
        if self._kind == "segment":
            output, prototypes = output[0], output[1][0].permute(1, 2, 0).contiguous().cpu().numpy()
        rows = output[0].cpu()
        if self._kind == "rt-detr" or self._head.end2end:
            boxes, weights = rows[:, :4], rows[:, 6:]
            scores = rows[:, 4] * torch.isin(rows[:, 5], torch.tensor(self._classes))
            if self._kind == "rt-detr":
                boxes = box_convert(boxes, "cxcywh", "xyxy") * torch.tensor(image.shape[1::-1] * 2)
        else:
            boxes, scores, weights = rows.T.tensor_split([4, 4 + self._head.nc], 1)
            boxes, scores = box_convert(boxes, "cxcywh", "xyxy"), scores[:, self._classes].amax(1)
        rows = torch.cat([boxes, scores[:, None], weights], 1)
        return rows[scores >= _LEAST_SCORE].numpy(), prototypes


def resized(image: Colour, size: NDArray[np.int_]) -> Colour:
    shrinks = size.prod() < image.shape[0] * image.shape[1]
    return cv2.resize(image, size.tolist(), interpolation=cv2.INTER_AREA if shrinks else 1)


def _outline(box: Floats, weights: Floats, prototypes: Floats) -> Points:
    """Over and under the mask in each column of its box. With no mask it is the box."""
    start, end = (box[:2] // _MASK_STRIDE).astype(int), np.ceil(box[2:] / _MASK_STRIDE).astype(int)
    logits = prototypes[start[1] : end[1], start[0] : end[0]] @ weights
    if not (logits > 0).any():
        return box_outline(*box)
    mask = cv2.resize(logits, None, fx=_MASK_STRIDE, fy=_MASK_STRIDE) > 0
    x = np.flatnonzero(mask.any(0))
    top, bottom = mask.argmax(0)[x], len(mask) - mask[::-1].argmax(0)[x]
    ring = np.column_stack([np.append(x, x[::-1]) + 0.5, np.append(top, bottom[::-1])])
    corners = cv2.approxPolyDP(ring.astype(np.float32), 0.8, closed=True) if len(x) else None
    if corners is None or len(corners) < 3:
        return box_outline(*box)
    return (corners[:, 0] + start * _MASK_STRIDE).clip(box[:2], box[2:])
