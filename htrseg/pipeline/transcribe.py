"""From an image to ordered lines, and from lines to text."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from htrseg.imaging import Scan
from htrseg.models.interfaces import Grouper, Locator, Recognizer, Segmenter, Thresholds
from htrseg.models.slots import Reading, reading
from htrseg.page import Line, Page, Region
from htrseg.pipeline.grouping import numbered
from htrseg.pipeline.order import arrange


def segment(
    scan: Scan,
    segmenter: Segmenter,
    thresholds: Thresholds | None = None,
    grouper: Grouper | None = None,
) -> list[Region]:
    chosen = segmenter.select(candidates(scan, segmenter), thresholds or segmenter.thresholds)
    # As plain lines, without what the method noted on its candidates.
    lines = [Line(**{f.name: getattr(c, f.name) for f in fields(Line)}) for c in chosen]
    return arrange(numbered(lines, scan, grouper))


def doubtful_too(segmenter: Segmenter) -> Thresholds:
    """For when a known text will tell which lines are real."""
    return replace(segmenter.thresholds, score=segmenter.thresholds.score / 2)


def candidates(scan: Scan, segmenter: Segmenter) -> list[Line]:
    lines = segmenter.candidates(scan)
    for line in lines:  # as XML stores them, so that reading them later gives the same text
        line.polygon, line.baseline = line.polygon.round(), line.baseline.round()
    return lines


def recognize(page: Page, scan: Scan, recognizer: Recognizer, replace_text: bool = False) -> int:
    """Fill in the page's lines. Returns how many mark no part of the image, and were left alone."""
    lines = [line for line in page.lines if replace_text or not line.text.strip()]
    readings = recognizer.read(scan, lines)
    for line, read in zip(lines, readings, strict=True):
        if read:
            line.text, line.confidence, line.words = read.text, read.confidence, read.words
    return readings.count(None)


@dataclass(frozen=True)
class WithGlyphs:
    """A recognizer whose words hold their glyphs."""

    reader: Locator

    def read(self, scan: Scan, lines: Sequence[Line]) -> list[Reading | None]:
        found = self.reader.locate(scan, lines)
        return [None if slots is None else reading(slots, glyphs=True) for slots in found]
