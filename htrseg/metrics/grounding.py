"""How well questions about the place of text were answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.formats.questions import (
    NONE,
    Annotation,
    Question,
    Size,
    is_near_miss,
    parse_boxes,
    parse_points,
)
from htrseg.metrics.counts import Counts, rate
from htrseg.metrics.matching import FOUND_IOU, assign
from htrseg.metrics.overlaps import polygon_overlaps
from htrseg.metrics.text import normalize
from htrseg.page import Points

_KINDS = {"detect": "detect", "points out": "points_out", "what text on point": "what_text"}


@dataclass(frozen=True)
class Answers(Counts):
    questions: int = 0
    correct: int = 0

    @property
    def accuracy(self) -> float | None:
        return rate(self.correct, self.questions)


@dataclass(frozen=True)
class Refusals(Answers):
    """To questions whose true answer is `None`."""

    @property
    def false_alarms(self) -> float | None:
        return rate(self.questions - self.correct, self.questions)


@dataclass(frozen=True)
class GroundingCounts(Counts):
    """Each question is in one of the three kinds, and in one of the four groups after them."""

    detect: Answers = Answers()
    points_out: Answers = Answers()
    what_text: Answers = Answers()
    present: Answers = Answers()
    absent: Refusals = Refusals()
    near_miss: Refusals = Refusals()
    off_text: Refusals = Refusals()
    pages: int = 0
    missing_answers: int = 0
    malformed_answers: int = 0

    @property
    def accuracy(self) -> float | None:
        return (self.detect + self.points_out + self.what_text).accuracy


def count_grounding(
    truth: Sequence[tuple[Question, str]],
    answers: Mapping[Question, str],
    annotation: Annotation,
    size: Size,
) -> GroundingCounts:
    """For one image. An answer is right or wrong as a whole, and a missing one is wrong."""
    present = {located.text for located in annotation.substrings}
    glyphs = [located.box for located in annotation.substrings if len(located.centres) == 1]
    boxes = np.array(glyphs).reshape(-1, 4, 2)
    parts = [GroundingCounts(pages=1)]
    for question, true_answer in truth:
        expected, correct = _parsed(question, true_answer, size), False
        if question not in answers:
            parts.append(GroundingCounts(missing_answers=1))
        else:
            try:
                given = _parsed(question, answers[question], size)
            except InputError:
                parts.append(GroundingCounts(malformed_answers=1))
            else:
                correct = _agree(expected, given, boxes)
        group = _group(question, true_answer, present)
        outcome: dict[str, Any] = dict.fromkeys(
            (_KINDS[question.kind], group), Refusals(1, int(correct))
        )
        parts.append(GroundingCounts(**outcome))
    return GroundingCounts.total(parts)


def _group(question: Question, true_answer: str, present: set[str]) -> str:
    if true_answer.strip() != NONE:
        return "present"
    if question.kind == "what text on point":
        return "off_text"
    return "near_miss" if is_near_miss(question.subject, present) else "absent"


def _parsed(question: Question, answer: str, size: Size) -> Points | str:
    if question.kind == "what text on point":
        return normalize(answer)
    return (parse_boxes if question.kind == "detect" else parse_points)(answer, size)


def _agree(expected: Points | str, given: Points | str, glyphs: Points) -> bool:
    """Characters; or boxes (N, 4, 2) or points (N, 2), which must pair one to one."""
    if isinstance(expected, str) or isinstance(given, str):
        return bool(expected == given)
    if len(expected) != len(given) or not len(expected):
        return len(expected) == len(given)
    # The true answer itself is right, even where a glyph is thinner than a bin.
    fits = (expected[:, None] == given).reshape(len(given), len(given), -1).all(2)
    fits |= _overlap(expected, given) if given.ndim == 3 else _inside(expected, given, glyphs)
    return all(fit for _, _, fit in assign(fits.astype(float)))


def _overlap(expected: Points, given: Points) -> NDArray[np.bool_]:
    pairs = polygon_overlaps([*expected], [*given])
    fits = np.zeros((len(expected), len(given)), bool)
    fits[pairs.true, pairs.predicted] = pairs.shared / pairs.unions.clip(1e-9) >= FOUND_IOU
    return fits


def _inside(centres: Points, points: Points, glyphs: Points) -> NDArray[np.bool_]:
    """Whether each point is in the glyph that has each true centre."""
    if not len(glyphs):
        raise InputError("its annotation has no single characters among the substrings")
    own = np.linalg.norm(centres[:, None] - glyphs.mean(1), axis=2).argmin(1)
    return shapely.intersects_xy(shapely.polygons(glyphs[own])[:, None], *points.T)
