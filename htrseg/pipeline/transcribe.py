"""From an image to ordered lines, and from lines to text."""

from htrseg.imaging import Scan
from htrseg.models.interfaces import Recognizer, Segmenter, Thresholds
from htrseg.page import Page, Region
from htrseg.pipeline.order import arrange


def segment(scan: Scan, segmenter: Segmenter, thresholds: Thresholds | None = None) -> list[Region]:
    lines = segmenter.select(segmenter.candidates(scan), thresholds or segmenter.thresholds)
    for line in lines:  # as XML stores them, so that reading them later gives the same text
        line.polygon, line.baseline = line.polygon.round(), line.baseline.round()
    return arrange(lines)


def recognize(page: Page, scan: Scan, recognizer: Recognizer, replace_text: bool = False) -> int:
    """Fill in the page's lines. Returns how many mark no part of the image, and were left alone."""
    lines = [line for line in page.lines if replace_text or not line.text.strip()]
    readings = recognizer.read(scan.grey, lines)
    for line, reading in zip(lines, readings, strict=True):
        if reading:
            line.text, line.confidence, line.words = reading.text, reading.confidence, reading.words
    return readings.count(None)
