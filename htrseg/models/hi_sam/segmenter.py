"""Hi-SAM as a segmenter: a line for each prompt, matrix NMS, and paragraphs by their masks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import logit

from htrseg.imaging import Mask, Scan
from htrseg.models.hi_sam import prompting, shapes
from htrseg.models.hi_sam.predictor import Answer, Predictor
from htrseg.models.interfaces import Procedure, Thresholds
from htrseg.page import Line, Points

type Values = NDArray[np.float64]

_SAME_PARAGRAPH = 0.5


@dataclass(eq=False, kw_only=True)
class _Candidate(Line):
    number: int
    predicted_iou: float
    """Its score, which the network does not keep between 0 and 1."""
    line_ious: Values = field(default_factory=lambda: np.empty(0))
    """Those of its mask with each candidate's, by number."""
    paragraph_ious: Values = field(default_factory=lambda: np.empty(0))


class HiSamSegmenter:
    most_lines: int | None = None

    def __init__(self, predictor: Predictor, settings: dict[str, Any], protocol: Procedure) -> None:
        self._predictor, self._as_published = predictor, protocol == "paper"
        self._words, self._paragraphs = (n in settings["levels"] for n in ("word", "paragraph"))
        self._paper_points = settings["paper_points"]
        self._least_ink = logit(settings.get("ink_threshold", 0.5))
        self.thresholds = Thresholds(**settings["thresholds"])

    def candidates(self, scan: Scan) -> list[Line]:
        """One for each prompt. That of an empty mask has no outline, and is never selected."""
        embedding, logits = self._predictor.look(scan.colour)
        ink = logits > self._least_ink

        def ask(point: Points) -> Answer:
            return self._predictor.ask(embedding, point, self._words)

        if self._as_published:
            answers = prompting.at_random(ink, ask, self._paper_points)
        else:
            answers = prompting.where_uncovered(ink, ask)
        found, lines, paragraphs = [], [], []
        for number, answer in enumerate(answers):
            found.append(self._candidate(number, answer, ink, np.array(scan.colour.shape[1::-1])))
            lines.append(np.packbits(answer.line > 0))
            paragraphs.append(np.packbits(answer.paragraph))
        for candidate, *ious in zip(found, _ious(lines), _ious(paragraphs), strict=True):
            candidate.line_ious, candidate.paragraph_ious = ious
        return list(found)

    def select(self, candidates: Sequence[Line], thresholds: Thresholds) -> list[Line]:
        sure = [
            candidate
            for candidate in cast(Sequence[_Candidate], candidates)
            if candidate.predicted_iou > thresholds.score and len(candidate.baseline)
        ]
        if not self._as_published:
            sure.sort(key=lambda candidate: -candidate.predicted_iou)
        scores = np.array([candidate.predicted_iou for candidate in sure])
        scores = matrix_nms(scores, _among(sure, [candidate.line_ious for candidate in sure]))
        kept = [line for line, score in zip(sure, scores, strict=True) if score > thresholds.nms]
        if self._as_published and self._words:
            kept = [line for line in kept if line.words]
        alike = _among(kept, [line.paragraph_ious for line in kept]) > _SAME_PARAGRAPH
        return [
            Line(
                polygon=line.polygon,
                baseline=line.baseline,
                words=list(line.words),
                score=line.score,
                paragraph=int(group) if self._paragraphs else None,
            )
            for line, group in zip(kept, connected_components(alike, False)[1], strict=True)
        ]

    def _candidate(self, number: int, answer: Answer, ink: Mask, page: Points) -> _Candidate:
        size = ink.shape[::-1]
        outline, words = shapes.line_outline(answer.line, size, not self._as_published), []
        if answer.words is not None and len(outline):
            words = shapes.word_outlines(answer.words, size, (page / size).mean())
        if not self._as_published:
            words = shapes.within(words, outline)
        line = shapes.placed_line(outline, words, ink, page)
        line.score = min(max(answer.score, 0), 1)
        return _Candidate(number=number, predicted_iou=answer.score, **vars(line))


def matrix_nms(scores: Values, ious: Values) -> Values:
    """Lowers each score by its overlap with earlier masks, unless those are overlapped too."""
    earlier = np.triu(ious, 1)
    overlapped = earlier.max(0, initial=0)
    return scores * np.exp(-2 * (earlier**2 - overlapped[:, None] ** 2)).min(0, initial=1)


def _among(candidates: list[_Candidate], rows: list[Values]) -> Values:
    numbers = [candidate.number for candidate in candidates]
    return np.array([row[numbers] for row in rows]).reshape(len(rows), len(rows))


def _ious(packed: list[NDArray[np.uint8]]) -> Values:
    """Of masks as bits. That of two empty masks is 0."""
    masks = np.array([mask.view(np.uint64) for mask in packed])
    both = np.array([np.bitwise_count(mask & masks).sum(1) for mask in masks], float)
    both = both.reshape(len(masks), len(masks))
    areas = both.diagonal()
    return both / np.maximum(areas[:, None] + areas - both, 1)
