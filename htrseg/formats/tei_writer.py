"""TEI P5: the text with its line breaks, each pointing at its zone in a facsimile."""

import re
from pathlib import PureWindowsPath
from urllib.parse import quote

from lxml import etree

from htrseg.formats import xml_geometry
from htrseg.formats.xml_tree import Node, add, storable
from htrseg.page import Element, Page, Points

_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_ID = "{http://www.w3.org/XML/1998/namespace}id"


def to_tei(page: Page, stem: str) -> bytes:
    root = etree.Element(f"{{{_NAMESPACE}}}TEI", nsmap={None: _NAMESPACE})
    image = storable(PureWindowsPath(page.image_name or page.image_path or stem).name)
    _add_header(root, image)
    surface = add(add(root, "facsimile"), "surface", **{_ID: "page"})
    if page.width and page.height:
        surface.attrib.update(
            {"ulx": "0", "uly": "0", "lrx": f"{page.width:.0f}", "lry": f"{page.height:.0f}"}
        )
    add(surface, "graphic", url=quote(image))
    division = add(add(add(root, "text"), "body"), "div")
    add(division, "pb", facs="#page")
    breaks = []
    for number, region in enumerate(page.regions, 1):
        zone = _add_zone(surface, region, f"r{number}", region.kind, page)
        block = add(division, "ab", facs=f"#r{number}")
        for row, line in enumerate(region.lines, 1):
            name = f"r{number}l{row}"
            inner = _add_zone(zone, line, name, line.kind, page)
            if len(line.baseline) > 1:
                add(inner, "path", type="baseline", points=_pairs(line.baseline))
            breaks.append((add(block, "lb", facs=f"#{name}", n=str(row)), line.text))
    etree.indent(root)
    for node, text in breaks:  # after indenting, which must not touch the text
        node.tail = " ".join(storable(text).splitlines()) + node.tail
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"


def _add_header(root: Node, image: str) -> None:
    description = add(add(root, "teiHeader"), "fileDesc")
    add(add(description, "titleStmt"), "title").text = PureWindowsPath(image).stem
    add(add(description, "publicationStmt"), "p").text = "Written by htrseg."
    add(add(description, "sourceDesc"), "p").text = image


def _add_zone(parent: Node, element: Element, name: str, kind: str, page: Page) -> Node:
    zone = add(parent, "zone", **{_ID: name}, type=type(element).__name__.lower())
    if word := re.sub(r"[^\w:.-]+", "_", kind):  # TEI allows no space in it
        zone.set("subtype", word)
    if element.id:
        zone.set("n", storable(element.id))
    if len(outline := xml_geometry.outline(element, page)):
        zone.set("points", _pairs(outline))
    return zone


def _pairs(points: Points) -> str:
    return xml_geometry.pairs(xml_geometry.whole_numbers(points))
