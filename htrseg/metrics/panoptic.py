"""Panoptic Quality of words, lines and paragraphs, as in HierText (Long et al., CVPR 2022)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from htrseg.formats.source import is_exhaustive
from htrseg.metrics.counts import Counts, rate
from htrseg.metrics.matching import FOUND_IOU, Match, outlined
from htrseg.metrics.overlaps import Overlaps, Runs, mask_overlaps, polygon_overlaps, runs_of
from htrseg.metrics.text import normalize
from htrseg.page import Element, Line, Page, TextElement

_EPSILON = 1e-5
_COVERED = 0.5
_UNKNOWN_SIDE = 2**20


@dataclass(frozen=True)
class Quality(Counts):
    """A rate is None if no page was scored. Else, as officially, 1 if it has no denominator."""

    pages: int = 0
    truth: int = 0
    predicted: int = 0
    found: int = 0
    iou_sum: float = 0.0

    @property
    def pq(self) -> float | None:
        return self._rate(2 * self.iou_sum, self.truth + self.predicted)

    @property
    def f1(self) -> float | None:
        return self._rate(2 * self.found, self.truth + self.predicted)

    @property
    def tightness(self) -> float | None:
        return self._rate(self.iou_sum, self.found)

    @property
    def precision(self) -> float | None:
        return self._rate(self.found, self.predicted)

    @property
    def recall(self) -> float | None:
        return self._rate(self.found, self.truth)

    def _rate(self, part: float, whole: int) -> float | None:
        return part / whole if whole else 1.0 if self.pages else None


@dataclass(frozen=True)
class TextQuality(Quality):
    end_to_end: Quality = Quality()
    """A match needs the same text too."""


@dataclass(frozen=True)
class PanopticCounts(Counts):
    """Add them with `+` or `PanopticCounts.total(...)`."""

    word: TextQuality = TextQuality()
    line: TextQuality = TextQuality()
    paragraph: Quality = Quality()
    pages: int = 0
    intersection: int = 0
    union: int = 0
    pages_without_lines: int = 0
    lines_without_outline: int = 0

    @property
    def mean_pq(self) -> float | None:
        """Of the levels that the truth has."""
        levels = [q.pq for q in (self.word, self.line, self.paragraph) if q.pq is not None]
        return fmean(levels) if levels else None

    @property
    def foreground_iou(self) -> float | None:
        """Of the pixels in any line's mask, legible or not, over all pages."""
        return rate(self.intersection, self.union)


@dataclass(frozen=True)
class _Item:
    parts: list[Element]
    """Its shape is the union of their outlines."""
    legible: bool
    text: str = ""


_Levels = tuple[list[_Item], list[_Item], list[_Item]]
"""Words, lines and paragraphs."""


def count_panoptic(truth: Page, predicted: Page) -> PanopticCounts:
    """Both pages are in the same coordinates. A region is a paragraph.

    HierText's truth is taken as it stands. Other truth may be half done: a page without lines is
    left out, and where it has no words, lines are compared by their own outlines on both sides.
    """
    exhaustive = is_exhaustive(truth)
    by_words = exhaustive or any(_outlined(line.words) for line in truth.lines)
    spelling = str if exhaustive else normalize
    true_words, true_lines, true_paragraphs = _levels(truth, by_words, spelling, True)
    words, lines, paragraphs = _levels(predicted, by_words, spelling, False)
    if not true_lines and not exhaustive:
        return PanopticCounts(pages_without_lines=1, lines_without_outline=len(truth.lines))

    size = round(truth.width or _UNKNOWN_SIDE), round(truth.height or _UNKNOWN_SIDE)
    drawn = {p for item in true_lines + true_paragraphs + lines for p in item.parts}
    runs = {part: runs_of(part.polygon, *size) for part in drawn}

    def masks(items: list[_Item]) -> list[list[Runs]]:
        return [[runs[part] for part in item.parts] for item in items]

    def with_text(true: list[_Item], found: list[_Item], overlaps: Overlaps) -> TextQuality:
        counts, matches = _match(true, found, overlaps)
        same = [match for match in matches if true[match[0]].text == found[match[1]].text]
        transcribed = exhaustive or any(item.text for item in true)
        end_to_end = Quality(**counts, **_sums(same)) if transcribed else Quality()
        return TextQuality(**counts, **_sums(matches), end_to_end=end_to_end)

    word = TextQuality()
    if by_words:
        outlines = ([item.parts[0].polygon for item in side] for side in (true_words, words))
        word = with_text(true_words, words, polygon_overlaps(*outlines))
    counts, matches = _match(
        true_paragraphs, paragraphs, mask_overlaps(masks(true_paragraphs), masks(paragraphs))
    )
    text = mask_overlaps(*([[r for m in masks(side) for r in m]] for side in (true_lines, lines)))
    both = int(text.shared.sum())
    return PanopticCounts(
        word=word,
        line=with_text(true_lines, lines, mask_overlaps(masks(true_lines), masks(lines))),
        paragraph=Quality(**counts, **_sums(matches)),
        pages=1,
        intersection=both,
        union=int(text.true_areas[0]) + int(text.predicted_areas[0]) - both,
        lines_without_outline=len(truth.lines + predicted.lines) - len(true_lines + lines),
    )


def _levels(page: Page, by_words: bool, spelling: Callable[[str], str], is_truth: bool) -> _Levels:
    official = is_truth and is_exhaustive(page)
    words, lines, paragraphs = [], [], []
    for region in page.regions:
        members: list[Element] = []
        for line in region.lines:
            parts: Sequence[TextElement] = (by_words and _outlined(line.words)) or outlined([line])
            if parts:
                lines.append(_Item([*parts], line.legible, spelling(line.text)))
            for part in parts:
                if official and part is line:
                    continue
                # Nobody has marked the words of this true line, so none there is wrong.
                undone = is_truth and isinstance(part, Line)
                words.append(_Item([part], part.legible and not undone, spelling(part.text)))
                members.append(part)
        if (is_truth and not region.legible) or (official and not members):
            members = [region] if len(region.polygon) >= 3 else members
        if members:
            paragraphs.append(_Item(members, region.legible))
    return words, lines, paragraphs


def _outlined(elements: Sequence[TextElement]) -> list[TextElement]:
    return [element for element in elements if len(element.polygon) >= 3]


def _match(
    true: list[_Item], predicted: list[_Item], overlaps: Overlaps
) -> tuple[dict[str, Any], list[Match]]:
    """How many count on each side, and the pairs that are each other's best."""
    rows, columns = overlaps.true, overlaps.predicted
    legible = np.array([item.legible for item in true], bool)
    covered = overlaps.shared / (overlaps.predicted_areas[columns] + _EPSILON) >= _COVERED
    kept = np.ones(len(predicted), bool)
    kept[columns[covered & ~legible[rows]]] = False
    iou = overlaps.shared / (overlaps.unions + _EPSILON)
    close = np.flatnonzero(legible[rows] & kept[columns] & (iou >= FOUND_IOU))
    close = close[np.lexsort((columns[close], rows[close], -iou[close]))]
    of_rows, of_columns = (close[np.unique(side[close], True)[1]] for side in (rows, columns))
    best = np.intersect1d(of_rows, of_columns)
    counts = {"pages": 1, "truth": int(legible.sum()), "predicted": int(kept.sum())}
    return counts, [(int(rows[n]), int(columns[n]), float(iou[n])) for n in best]


def _sums(matches: list[Match]) -> dict[str, Any]:
    return {"found": len(matches), "iou_sum": sum((iou for _, _, iou in matches), 0.0)}
