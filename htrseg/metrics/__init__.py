"""Pages to numbers. Every function is pure, and returns counts that add up over pages."""

from htrseg.metrics.ink import InkCounts, count_ink
from htrseg.metrics.lines import LineCounts, count_lines
from htrseg.metrics.matching import match_lines
from htrseg.metrics.panoptic import PanopticCounts, count_panoptic
from htrseg.metrics.text import Normalization, TextCounts, compare_texts, count_text, normalize

__all__ = [
    "InkCounts",
    "LineCounts",
    "Normalization",
    "PanopticCounts",
    "TextCounts",
    "compare_texts",
    "count_ink",
    "count_lines",
    "count_panoptic",
    "count_text",
    "match_lines",
    "normalize",
]
