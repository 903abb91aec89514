"""Reads PAGE XML of 2010 to 2019, with what Transkribus and eScriptorium add."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from htrseg.formats import page_custom as custom
from htrseg.formats.xml_reader import Layout, XmlReader
from htrseg.formats.xml_tree import Node, child, name_of, namespace_of, number, points
from htrseg.page import Glyph, Line, Page, Points, Region, Word, no_points


class PageReader(XmlReader):
    region_names = ("TextRegion", "TableCell")
    direction_attribute = "readingDirection"
    right_to_left, left_to_right = "right-to-left", "left-to-right"

    @property
    def year(self) -> int:
        date = re.search(r"(\d{4})-\d\d-\d\d", namespace_of(self.root))
        return int(date[1]) if date else 2013

    @property
    def format(self) -> str:
        return "page" if self.year <= 2013 else "page2019"

    def header(self) -> Page:
        return Page(
            width=number(self.page_node, "imageWidth") or None,
            height=number(self.page_node, "imageHeight") or None,
            unit=custom.get(self.page_node, "htrseg", "unit") or "pixel",
            image_name=self.page_node.get("imageFilename", "").strip(),
        )

    def layout(self) -> Layout:
        """ReadingOrder decides; then the indices in `custom`; then the order of the document."""
        holders = self.unordered_layout()
        listed = {name: rank for rank, name in enumerate(dict.fromkeys(self.listed_regions()))}
        ranks: dict[Node, float] = {}
        relevant = {node for holder in holders for node in (holder, *holder.iterancestors())}

        def visit(node: Node, inherited: float) -> None:
            rank = listed.get(node.get("id"), inherited)
            if node in holders:
                ranks[node] = rank
            for inner in _by_index([inner for inner in node if inner in relevant]):
                visit(inner, rank)

        visit(self.page_node, math.inf)
        return [(node, _by_index(holders[node])) for node in sorted(ranks, key=ranks.__getitem__)]

    def listed_regions(self) -> list[str]:
        order = child(self.page_node, "ReadingOrder")
        return [] if order is None else list(_references(order))

    def region(self, node: Node) -> Region:
        return Region(id=node.get("id", ""), polygon=_points(node, "Coords"), kind=_kind(node))

    def line(self, node: Node) -> Line:
        line = Line(
            **_fields(node),
            baseline=_points(node, "Baseline"),
            score=_score(node),
            kind=_kind(node),
            words=[self.noted(self._word(word), word) for word in node.iterchildren("{*}Word")],
        )
        line.text = line.text or " ".join(word.text for word in line.words if word.text)
        return line

    def _word(self, node: Node) -> Word:
        glyphs = [self.noted(Glyph(**_fields(g)), g) for g in node.iterchildren("{*}Glyph")]
        return Word(**_fields(node), glyphs=glyphs)


def main_reading(node: Node) -> Node:
    """The TextEquiv with the lowest index, or None."""
    readings = list(node.iterchildren("{*}TextEquiv"))
    if len(readings) > 1:
        readings.sort(key=_index)
    return readings[0] if readings else None


def _fields(node: Node) -> dict[str, Any]:
    fields = {"id": node.get("id", ""), "polygon": _points(node, "Coords")}
    if (reading := main_reading(node)) is not None:
        fields["confidence"] = number(reading, "conf")
        if (unicode := child(reading, "Unicode")) is not None:
            text = "".join(unicode.itertext()) if len(unicode) else unicode.text or ""
            fields["text"] = text.strip()
    return fields


def _points(node: Node, name: str) -> Points:
    holder = child(node, name)
    if holder is None:
        return no_points()
    if not len(holder):
        return points(holder, "points")
    pairs = [(number(p, "x") or 0, number(p, "y") or 0) for p in holder.iterchildren("{*}Point")]
    return np.array(pairs, float) if pairs else points(holder, "points")


def _kind(node: Node) -> str:
    return custom.get(node, "structure", "type") or node.get("type", "")


def _score(node: Node) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?(e-\d+)?", score := custom.get(node, "htrseg", "score")):
        return float(score)
    coords = child(node, "Coords")
    return None if coords is None else number(coords, "conf")


def _references(group: Node) -> Iterator[str]:
    for member in sorted((member for member in group if name_of(member)), key=_index):
        if member.get("regionRef"):
            yield member.get("regionRef")
        yield from _references(member)


def _index(node: Node) -> float:
    index = custom.get(node, "readingOrder", "index") or node.get("index", "").strip()
    return int(index) if index.isdecimal() else math.inf


def _by_index(siblings: list[Node]) -> list[Node]:
    """Indices that only some siblings have are left over from before an edit."""
    indices = {node: _index(node) for node in siblings}
    return siblings if math.inf in indices.values() else sorted(siblings, key=indices.__getitem__)
