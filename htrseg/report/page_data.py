"""What the report's scripts are told of one page, and what its index is told."""

import base64
import io
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image

from htrseg.direction import runs_leftwards
from htrseg.errors import InputError
from htrseg.formats.questions import Sample, Size, parse_boxes, parse_points, parse_question
from htrseg.geometry import band_around, bounds, box_outline, writing_by_quarter
from htrseg.imaging import Colour
from htrseg.page import Line, Page, Points, TextElement
from htrseg.report.comparison import Comparison

Data = dict[str, Any]

SCAN_PIXELS = 4_000_000
_LONGEST_SIDE = 16_000  # for scrolls, which browsers would not draw
_JPEG_QUALITY = 70


def describe(
    page: Page, scan: Colour | None, comparison: Comparison | None, samples: Sequence[Sample]
) -> Data:
    """Shapes are lists of [x, y] in the page's pixels, whatever the size of the scan's copy."""
    faults = comparison.faults if comparison else []
    differences = comparison.differences if comparison else {}
    size = _size(page, [line for fault in faults for line in fault.true])
    numbers = {line: number for number, line in enumerate(page.lines)}
    return {
        "width": size[0],
        "height": size[1],
        "turn": 90 * int(writing_by_quarter(page.lines).argmax()),
        "regions": [
            {
                "kind": region.kind,
                "polygon": _shape(region.polygon),
                "lines": [
                    _line(line, size) | {"differences": differences.get(line)}
                    for line in region.lines
                ],
            }
            for region in page.regions
        ],
        "faults": [
            {
                "kind": fault.kind,
                "truth": [_text(line) for line in fault.true],
                "lines": [numbers[line] for line in fault.predicted],
            }
            for fault in faults
        ],
        "questions": [_question(sample, size) for sample in samples],
        "names": character_names(page.text),
        "scan": None if scan is None else _embedded(scan),
    }


def summarize(page: Page, comparison: Comparison | None) -> Data:
    confidences = [
        line.score if line.confidence is None else line.confidence for line in page.lines
    ]
    known = [value for value in confidences if value is not None]
    return {
        "lines": len(page.lines),
        "confidence": fmean(known) if known else None,
        "text": page.text,
        "truth": comparison
        and {
            "edits": comparison.counts.edits,
            "characters": comparison.counts.characters,
            "faults": Counter(fault.kind for fault in comparison.faults),
        },
        "confusions": sorted(comparison.confusions.items()) if comparison else [],
    }


def character_names(characters: Iterable[str]) -> dict[str, str]:
    """Browsers do not know them."""
    return {character: unicodedata.name(character, "") for character in sorted(set(characters))}


def _size(page: Page, true_lines: list[Line]) -> Size:
    if page.width and page.height:
        return page.width, page.height
    shapes = [element.polygon for element in (*page.regions, *page.lines, *true_lines)]
    return bounds(np.vstack([[[1, 1]], *shapes, *(line.baseline for line in page.lines)]))[2:]


def _shape(points: Points) -> list[list[float]]:
    return np.asarray(points, float).round(1).tolist()


def _text(element: TextElement) -> Data:
    return {
        "text": element.text,
        "confidence": element.confidence and round(float(element.confidence), 3),
        "polygon": _shape(element.polygon),
    }


def _line(line: Line, size: Size) -> Data:
    return _text(line) | {
        "rightToLeft": runs_leftwards(line.text),
        "polygon": _shape(_outline(line, size)),
        "baseline": _shape(line.baseline),
        "words": [_text(word) | {"glyphs": [*map(_text, word.glyphs)]} for word in line.words],
    }


def _outline(line: Line, size: Size) -> Points:
    """Something to point at, also where the file has only words or a baseline."""
    if len(line.polygon) >= 3:
        return line.polygon
    if corners := [word.polygon for word in line.words if len(word.polygon)]:
        return box_outline(*bounds(np.vstack(corners)))
    if len(line.baseline) >= 2:
        return band_around(line.baseline, max(size) / 60, 0.75)
    return line.polygon[:0]


def _question(sample: Sample, size: Size) -> Data:
    question = parse_question(sample.question)
    boxes, points = np.empty((0, 4, 2)), np.empty((0, 2))
    with suppress(InputError):  # A malformed answer is shown as it is, with no marks.
        if question.kind == "detect":
            boxes = parse_boxes(sample.answer or "", size)
        elif question.kind == "points out":
            points = parse_points(sample.answer or "", size)
        else:
            points = question.point(size)[None]
    return {
        "kind": question.kind,
        "subject": question.subject,
        "answer": sample.answer,
        "boxes": _shape(boxes),
        "points": _shape(points),
    }


def _embedded(scan: Colour) -> str:
    """Inside the page's script, so that no command ever takes the copy for a scan."""
    image = Image.fromarray(scan)
    scale = min(
        1, (SCAN_PIXELS / image.width / image.height) ** 0.5, _LONGEST_SIDE / max(image.size)
    )
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    reduced = image.resize(size, Image.Resampling.HAMMING, reducing_gap=1.5)
    reduced.save(jpeg := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY, optimize=True)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
