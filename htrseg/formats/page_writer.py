"""Writes PAGE XML so that both eScriptorium and Transkribus import it."""

from datetime import UTC, datetime
from typing import ClassVar

from htrseg.formats import page_custom as custom
from htrseg.formats.page_reader import PageReader, main_reading
from htrseg.formats.page_versions import empty_document, upgraded
from htrseg.formats.source import Source
from htrseg.formats.xml_geometry import pairs
from htrseg.formats.xml_reader import Layout
from htrseg.formats.xml_tree import (
    Node,
    add,
    child,
    ensure,
    fraction,
    name_of,
    parse,
    remove,
    remove_children,
    set_attribute,
    sort_siblings,
    storable,
)
from htrseg.formats.xml_writer import XmlWriter
from htrseg.page import Glyph, Line, Page, Region, TextElement, Word

_REGION_TYPES = (
    *("paragraph", "heading", "caption", "header", "footer", "page-number", "drop-capital"),
    *("credit", "floating", "signature-mark", "catch-word", "marginalia", "footnote"),
    *("footnote-continued", "endnote", "TOC-entry", "other"),
)
_BEFORE_PARTS = ("AlternativeImage", "Coords", "Baseline", "Graphemes", "Word", "Glyph")
_BEFORE_ORDER = ("AlternativeImage", "Border", "PrintSpace")
_AFTER_LINES = ("TextEquiv", "TextStyle", "CornerPts")
_GROUPS = ("OrderedGroup", "UnorderedGroup", "OrderedGroupIndexed", "UnorderedGroupIndexed")


def to_page_xml(page: Page, source: Source, upgrade: bool, year: int) -> bytes:
    root = parse(source.xml) if source.xml else empty_document(year)
    document = PageReader(root)
    if source.xml and (upgrade or document.year < 2013):  # 2010 has no place for a baseline
        document = PageReader(upgraded(document, year))
    return PageWriter(page, document, source).to_bytes()


class PageWriter(XmlWriter):
    document: PageReader
    id_attribute = "id"
    names: ClassVar = {Region: "TextRegion", Line: "TextLine", Word: "Word", Glyph: "Glyph"}

    def set_image_name(self, name: str) -> None:
        self.document.page_node.set("imageFilename", name)

    def set_unit(self, unit: str) -> None:
        custom.put(self.document.page_node, "htrseg", "unit", None if unit == "pixel" else unit)

    def set_size(self, width: int, height: int) -> None:
        self.document.page_node.attrib.update(
            {"imageWidth": f"{width}", "imageHeight": f"{height}"}
        )

    def region_parent(self) -> Node:
        return self.document.page_node

    def set_outline(self, node: Node, numbers: list[int]) -> None:
        coords = ensure(node, "Coords", ["AlternativeImage"]) if len(node) else add(node, "Coords")
        coords.set("points", pairs(numbers or [0] * 6))

    def set_baseline(self, node: Node, numbers: list[int]) -> None:
        if numbers:
            ensure(node, "Baseline", ["Coords"]).set("points", pairs(numbers))
        else:
            remove_children(node, "Baseline")

    def set_kind(self, node: Node, kind: str) -> None:
        custom.put(node, "structure", "type", kind)
        if name_of(node) == "TextRegion":
            set_attribute(node, "type", kind if kind in _REGION_TYPES else None)

    def set_score(self, node: Node, score: float | None) -> None:
        coords = child(node, "Coords")
        has_attribute = coords is not None and self.document.year >= 2018
        custom.put(node, "htrseg", "score", None if has_attribute else fraction(score))
        if has_attribute:
            set_attribute(coords, "conf", fraction(score))

    def set_text(self, node: Node, element: TextElement, parts: list[Node], retyped: bool) -> None:
        if parts and parts != list(node.iterchildren(parts[0].tag)):
            node.extend(parts)
        if retyped:
            remove_children(node, "TextEquiv", "Graphemes")
            custom.drop_spans(node)
        if parts:
            for late in list(node.iterchildren("{*}*")):
                if name_of(late) not in _BEFORE_PARTS:
                    node.append(late)
        reading = None if retyped else main_reading(node)
        if reading is None:
            if not element.text and element.confidence is None:
                return
            reading = add(node, "TextEquiv", _BEFORE_PARTS)
            add(reading, "Unicode")
        unicode = ensure(reading, "Unicode")
        if not (unicode.text or "").strip():  # it was new, or only its words had text
            unicode.text = storable(element.text)
        set_attribute(reading, "conf", fraction(element.confidence))

    def set_lines(self, region: Node, lines: list[Node]) -> None:
        region.extend(lines)
        region.extend([node for node in region if name_of(node) in _AFTER_LINES])
        _number(lines)

    def refresh_region_text(self, region: Node, text: str) -> None:
        custom.drop_spans(region)
        if child(region, "TextEquiv") is not None:
            remove_children(region, "TextEquiv")
            reading = add(region, "TextEquiv", _before_text(region))
            add(reading, "Unicode").text = text

    def arrange(self, layout: Layout) -> None:
        regions = [node for node, _ in layout]
        known = set(self.document.nodes.values())
        if known.issuperset(regions) and regions == [node for node, _ in self.document.layout()]:
            return
        page_node = self.document.page_node
        sort_siblings(regions)
        _number(regions)
        # Pictures, tables and the like stay listed, behind the text.
        present = set(page_node.xpath(".//@id"))
        others = [name for name in self.document.listed_regions() if name in present]
        order = ensure(page_node, "ReadingOrder", _BEFORE_ORDER)
        order.clear(keep_tail=True)
        group = add(order, "OrderedGroup", id=self.new_id("order"))
        for index, name in enumerate(dict.fromkeys([*map(self.id_of, regions), *others])):
            add(group, "RegionRefIndexed", index=str(index), regionRef=name)

    def drop_references(self, ids: set[str]) -> None:
        page_node = self.document.page_node
        for node in page_node.xpath(".//*[@regionRef]"):
            if node.get("regionRef") in ids:
                if name_of(node) in _GROUPS:
                    del node.attrib["regionRef"]
                elif name_of(node.getparent()) == "Relation":
                    remove([node.getparent()])
                else:
                    remove([node])
        containers = (*_GROUPS, "ReadingOrder", "Layer", "Layers", "Relations")
        for node in reversed(list(page_node.iter(*("{*}" + name for name in containers)))):
            if not node.xpath("*/descendant-or-self::*/@regionRef"):  # none may be empty
                remove([node])

    def finish(self) -> None:
        self.write_directions(of_lines=self.document.year >= 2018)
        if not self.source.xml:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            for name in ("Created", "LastChange"):
                child(child(self.root, "Metadata"), name).text = now


def _before_text(region: Node) -> list[str]:
    return [name for node in region if (name := name_of(node)) not in _AFTER_LINES]


def _number(nodes: list[Node]) -> None:
    for index, node in enumerate(nodes):
        custom.put(node, "readingOrder", "index", str(index))
        if node.get("index"):
            node.set("index", str(index))
