"""The line study's own F1 and CER. They flatter, and serve only to compare with its tables."""

from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from htrseg.metrics.lines import LineCounts, count_lines
from htrseg.metrics.matching import FOUND_IOU, assign, line_iou, outlined, without_illegible
from htrseg.metrics.text import TextCounts, count_text, paired_texts
from htrseg.page import Page


@dataclass(frozen=True)
class PublishedLineCounts(LineCounts):
    page_f1s: tuple[float, ...] = field(default=(), repr=False)

    @property
    def f1(self) -> float | None:
        """The unweighted mean over pages."""
        return fmean(self.page_f1s) if self.page_f1s else None


def count_lines_as_published(truth: Page, predicted: Page) -> PublishedLineCounts:
    """Pairs are made greedily, the best IoU first. A page with no lines on either side scores 0."""
    iou = line_iou(*without_illegible(outlined(truth.lines), outlined(predicted.lines)))
    found = 0
    while iou.size and iou.max() >= FOUND_IOU:
        row, column = np.unravel_index(iou.argmax(), iou.shape)
        iou[row], iou[:, column], found = 0, 0, found + 1
    f1 = 2 * found / sum(iou.shape) if found else 0.0
    counts = replace(count_lines(truth, predicted), found=found, pages=1, pages_without_lines=0)
    return PublishedLineCounts(**vars(counts), page_f1s=(f1,))


def count_text_as_published(truth: Page, predicted: Page) -> TextCounts:
    """Boxes pair even if apart, extra lines join the denominator, and a missed page is free."""
    true_lines, lines = outlined(truth.lines), outlined(predicted.lines)
    usual = count_text(truth, predicted, "none")
    if not usual.pages or not lines:
        return replace(usual, edits=0, characters=0, word_edits=0, words=0)
    pairs = list(paired_texts(true_lines, lines, assign(line_iou(true_lines, lines))))
    parts = []
    for true, read in (pair for pair in pairs if pair[0] is None or pair[0].strip()):
        first, second = ((text or "").strip().replace("  ", " ") for text in (true, read))
        counted = second if true is None else first
        edits = Levenshtein.distance(first, second)
        word_edits = Levenshtein.distance(first.split(), second.split())
        parts.append(TextCounts(edits, len(counted), word_edits, len(counted.split())))
    total = TextCounts.total(parts)
    return replace(
        usual,
        edits=total.edits,
        characters=total.characters,
        word_edits=total.word_edits,
        words=total.words,
        missed_lines=sum(read is None for _, read in pairs),
        extra_lines=sum(true is None for true, _ in pairs),
    )
