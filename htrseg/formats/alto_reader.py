"""Reads ALTO 1 to 4."""

import math
import re
from statistics import fmean

import numpy as np

from htrseg.formats.xml_reader import Layout, XmlReader
from htrseg.formats.xml_tree import Node, child, number, points
from htrseg.page import Glyph, Line, Page, Points, Region, Word, no_points

BOX = ("HPOS", "VPOS", "WIDTH", "HEIGHT")
NOTES = "{*}Description/{*}OCRProcessing[@ID='htrseg_scores']"
"""A line has no attribute for its score or its confidence, so they are listed here."""

_NUMBER = r"(\d+(?:\.\d+)?(?:e-\d+)?|-)"
_NOTE = re.compile(rf"(\S+) {_NUMBER} {_NUMBER};")


class AltoReader(XmlReader):
    region_names = ("TextBlock",)
    direction_attribute = "BASEDIRECTION"
    right_to_left, left_to_right = "rtl", "ltr"

    def __init__(self, root: Node) -> None:
        super().__init__(root)
        self.labels = {
            tag.get("ID"): tag.get("LABEL", "")
            for tag in root.iterfind("{*}Tags/*")
            if tag.get("TYPE") not in ("language", "split")
        }
        notes = root.findtext(NOTES + "//{*}processingStepSettings", "")
        self.notes: dict[str, list[float | None]] = {
            line: [None if value == "-" else float(value) for value in values]
            for line, *values in _NOTE.findall(notes)
        }
        """By line ID: its score and its confidence."""

    @property
    def format(self) -> str:
        return "alto"

    def header(self) -> Page:
        unit = self.root.findtext("{*}Description/{*}MeasurementUnit", "").strip().lower()
        name = self.root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName", "")
        return Page(
            width=number(self.page_node, "WIDTH") or None,
            height=number(self.page_node, "HEIGHT") or None,
            unit=unit or "pixel",
            image_name=name.strip(),
        )

    def layout(self) -> Layout:
        """Where a ReadingOrder first names a node or a part of it; else the document's order."""
        layout = list(self.unordered_layout().items())
        references = self.root.iterfind("{*}ReadingOrder//{*}ElementRef")
        names = dict.fromkeys(name for ref in references for name in ref.get("REF", "").split())
        if not names:
            return layout
        listed = {name: rank for rank, name in enumerate(names)}

        def rank(node: Node) -> float:
            for relatives in (node.iter("{*}*"), node.iterancestors()):
                if ranks := [listed[r.get("ID")] for r in relatives if r.get("ID") in listed]:
                    return min(ranks)
            return math.inf

        layout.sort(key=lambda entry: rank(entry[0]))
        return [(block, sorted(lines, key=rank)) for block, lines in layout]

    def region(self, node: Node) -> Region:
        return Region(id=node.get("ID", ""), polygon=_outline(node), kind=self._kind(node))

    def line(self, node: Node) -> Line:
        strings = list(node.iterchildren("{*}String"))
        hyphen = "".join(mark.get("CONTENT", "") for mark in node.iterchildren("{*}HYP"))
        polygon = _outline(node)
        score, confidence = self.notes.get(node.get("ID"), (None, None))
        line = Line(
            id=node.get("ID", ""),
            polygon=polygon,
            baseline=_baseline(node, polygon),
            text=(" ".join(string.get("CONTENT", "") for string in strings) + hyphen).strip(),
            confidence=mean_confidence(node) if confidence is None else confidence,
            score=score,
            kind=self._kind(node),
        )
        if strings and whole_line_string(node) is None:
            line.words = [self.noted(self._word(string), string) for string in strings]
            line.words[-1].text += hyphen
        return line

    def kind_tag(self, node: Node) -> str | None:
        return next((name for name in node.get("TAGREFS", "").split() if name in self.labels), None)

    def _kind(self, node: Node) -> str:
        return self.labels.get(self.kind_tag(node), "")

    def _word(self, node: Node) -> Word:
        word = Word(
            id=node.get("ID", ""),
            polygon=_outline(node),
            text=node.get("CONTENT", "").strip(),
            confidence=number(node, "WC"),
        )
        if len(node):
            word.glyphs = [self.noted(_glyph(g), g) for g in node.iterchildren("{*}Glyph")]
        return word


def whole_line_string(line: Node) -> Node:
    """The one String that stands for the whole line instead of a word, or None."""
    strings = list(line.iterchildren("{*}String"))
    if len(strings) != 1 or strings[0].get("ID") or len(strings[0]):
        return None
    string = strings[0]
    has_own_box = any(string.get(side) not in (None, line.get(side)) for side in BOX)
    return string if " " in string.get("CONTENT", "") or not has_own_box else None


def mean_confidence(line: Node) -> float | None:
    values = [number(string, "WC") for string in line.iterchildren("{*}String")]
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _glyph(node: Node) -> Glyph:
    return Glyph(
        id=node.get("ID", ""),
        polygon=_outline(node),
        text=node.get("CONTENT", ""),
        confidence=number(node, "GC"),
    )


def _outline(node: Node) -> Points:
    shape = child(node, "Shape") if len(node) else None
    polygon = None if shape is None else child(shape, "Polygon")
    if polygon is not None and len(outline := points(polygon, "POINTS")):
        return outline
    x, y, width, height = [number(node, side) for side in BOX]
    if x is None or y is None or width is None or height is None or not (width or height):
        return no_points()
    return np.array([x, y, x + width, y, x + width, y + height, x, y + height]).reshape(4, 2)


def _baseline(node: Node, polygon: Points) -> Points:
    if len(node.get("BASELINE", "").replace(",", " ").split()) != 1:
        return points(node, "BASELINE")
    y = number(node, "BASELINE")  # before ALTO 4.2 it is one height
    if y is None or not len(polygon):
        return no_points()
    return np.array([[polygon[:, 0].min(), y], [polygon[:, 0].max(), y]])
