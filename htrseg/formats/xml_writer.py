"""Writing is patching: a page is compared with what a document says, and only differences are
written. A fresh file is the patch of an empty document."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any, ClassVar

import numpy as np
from lxml import etree

from htrseg.direction import mostly_right_to_left, runs_leftwards
from htrseg.formats import xml_geometry
from htrseg.formats.source import Source
from htrseg.formats.xml_reader import Layout, XmlReader
from htrseg.formats.xml_tree import Node, add, name_of, remove, storable
from htrseg.page import Element, Glyph, Line, Page, Points, Region, TextElement, Word

_VALID_ID = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,127}")
_NOT_IN_ID = re.compile(r"[^A-Za-z0-9_.-]")
_ID_PREFIXES = {Region: "r", Line: "l", Word: "w", Glyph: "g"}


class XmlWriter(ABC):
    """Finds what changed. Subclasses know how their format says it."""

    id_attribute: ClassVar[str]
    names: ClassVar[dict[type, str]]

    def __init__(self, page: Page, document: XmlReader, source: Source) -> None:
        self.page, self.document, self.source = page, document, source
        self.root = document.root
        self.before = document.read()
        originals = list(document.nodes)
        # Identity comes first because files have elements with no ID, or the same one twice.
        self._by_identity = dict(zip(source.elements, originals, strict=True))
        self._by_id = {(type(old), old.id): old for old in reversed(originals) if old.id}
        self._unclaimed = dict(document.nodes)
        self._ids_before = self._ids_in_document()
        self._taken = set(self._ids_before)
        self._reserved = {element.id for element in (*page.regions, *page.lines)}
        self._counts: Counter[str] = Counter()
        self._untidy: list[Node] = []
        self.written: dict[Element, Node] = {}

    def to_bytes(self) -> bytes:
        self._write_header()
        layout = [self._write_region(region) for region in self.page.regions]
        self._remove_unclaimed()
        old_regions = [self.document.nodes.get(region) for region in self.before.regions]
        if [node for node, _ in layout] != old_regions:
            self._untidy = [self.document.page_node]
        self.arrange(layout)
        if self._unclaimed:
            self.drop_references(self._ids_before - self._ids_in_document())
        self.finish()
        for node in self._untidy if self.source.xml else [self.root]:
            etree.indent(node, level=len(list(node.iterancestors())))
        tree = self.root.getroottree()
        return etree.tostring(tree, encoding="UTF-8", xml_declaration=True) + b"\n"

    def new_id(self, prefix: str, wish: str = "") -> str:
        """The wish, mended where it is not a valid ID, unless it is taken."""
        if wish and not _VALID_ID.fullmatch(wish):
            wish = f"{prefix}_{_NOT_IN_ID.sub('_', wish)[:100]}"
        if not wish or wish in self._taken:
            wish = ""
            while not wish or wish in self._taken or wish in self._reserved:
                self._counts[prefix] += 1
                wish = f"{prefix}{self._counts[prefix]}"
        self._taken.add(wish)
        return wish

    def id_of(self, node: Node) -> str:
        """For a node that something is about to refer to."""
        if not node.get(self.id_attribute):
            node.set(self.id_attribute, self.new_id("e"))
        return node.get(self.id_attribute)

    def numbers(self, points: Points) -> list[int]:
        """In the file's own coordinates."""
        scale = self.source.scale
        return xml_geometry.whole_numbers(points if scale == (1, 1) else points / scale)

    def parts(self, element: TextElement) -> Sequence[TextElement]:
        """Its words or glyphs, if they spell its text: importers prefer them to that text."""
        parts = _all_parts(element)
        texts = [storable(part.text).strip() for part in parts]
        spelt = (" " if isinstance(element, Line) else "").join(filter(None, texts))
        return parts if spelt.split() == storable(element.text).split() else []

    def write_directions(self, of_lines: bool) -> bool:
        """Where the text is new, and runs otherwise than is declared. Says whether any does."""
        document, wrote = self.document, False
        old = {document.nodes[line]: line.text for line in self.before.lines}
        for region in self.page.regions:
            if not (new := [n for n in region.lines if n.text != old.get(self.written[n], "")]):
                continue
            wanted: dict[Element, bool] = {}
            if name_of(self.written[region]) == self.names[Region]:  # a table cell has no place
                wanted[region] = mostly_right_to_left(line.text for line in region.lines)
            wanted |= {line: runs_leftwards(line.text) for line in new if of_lines}
            for element, leftwards in wanted.items():
                node = self.written[element]
                lines = [element] if isinstance(element, Line) else region.lines
                has_letters = any(code.isalpha() for line in lines for code in line.text)
                if has_letters and leftwards != document.is_right_to_left(node):
                    value = document.right_to_left if leftwards else document.left_to_right
                    node.set(document.direction_attribute, value)
                    wrote = True
        return wrote

    def _write_header(self) -> None:
        page, before = self.page, self.before
        name = page.image_name or (page.image_path.name if page.image_path else "")
        if not self.source.xml:
            self.set_image_name(storable(PureWindowsPath(name).name or self.source.stem))
            self.set_unit(page.unit)
        elif name != before.image_name:
            self.set_image_name(storable(name))
        size = np.array([page.width or 0, page.height or 0])
        if not self._same(size, np.array([before.width or 0, before.height or 0])):
            self.set_size(*self.numbers(size))

    def _write_region(self, region: Region) -> tuple[Node, list[Node]]:
        node, old = self._node_for(region, None)
        if region.kind != old.kind:
            self.set_kind(node, region.kind)
        lines = [self._write_line(line, node) for line in region.lines]
        if lines != [self.document.nodes[line] for line in old.lines]:
            self.set_lines(node, lines)
            self._untidy.append(node)
        if [line.text for line in region.lines] != [line.text for line in old.lines]:
            self.refresh_region_text(node, storable("\n".join(line.text for line in region.lines)))
        return node, lines

    def _write_line(self, line: Line, region: Node) -> Node:
        node, old = self._node_for(line, region)
        is_new = old not in self.document.nodes
        if is_new or not self._same(line.baseline, old.baseline):
            self.set_baseline(node, self.numbers(xml_geometry.baseline(line, self.page)))
        if line.score != old.score:
            self.set_score(node, line.score)
        if line.kind != old.kind:
            self.set_kind(node, line.kind)
        if self._write_text(line, node, old):
            self._untidy.append(node)
        return node

    def _write_text(self, element: TextElement, node: Node, old: TextElement) -> bool:
        """Says whether there was anything to write."""
        retyped = old not in self.document.nodes or element.text != old.text
        parts, old_parts = _all_parts(element), _all_parts(old)
        if parts and (retyped or [p.text for p in parts] != [p.text for p in old_parts]):
            parts = self.parts(element)
        nodes = []
        for part in parts:
            part_node, old_part = self._node_for(part, node)
            self._write_text(part, part_node, old_part)
            nodes.append(part_node)
        old_nodes = [self.document.nodes[part] for part in old_parts]
        if not retyped and nodes == old_nodes and element.confidence == old.confidence:
            return False
        remove(part for part in old_nodes if part not in nodes and part.getparent() is node)
        self.set_text(node, element, nodes, retyped)
        return True

    def _node_for(self, element: Element, parent: Node) -> tuple[Node, Any]:
        """Its node, with the outline up to date, and what that node said before."""
        kind = type(element)
        old = self._by_identity.get(element) or self._by_id.get((kind, element.id))
        if old is not None and old in self._unclaimed:
            node = self._unclaimed.pop(old)
            moved = not self._same(element.polygon, old.polygon)
            if element.id and element.id != old.id:
                self._rename(node, old.id, self.new_id(_ID_PREFIXES[kind], element.id))
        else:
            old, moved = kind(), True
            node = add(self.region_parent() if parent is None else parent, self.names[kind])
            node.set(self.id_attribute, self.new_id(_ID_PREFIXES[kind], element.id))
        if moved:
            self.set_outline(node, self.numbers(xml_geometry.outline(element, self.page)))
        self.written[element] = node
        return node, old

    def _rename(self, node: Node, old: str, new: str) -> None:
        node.set(self.id_attribute, new)
        for reference in self.root.xpath("//@regionRef | //@REF | //@IDNEXT"):
            names = [new if name == old else name for name in reference.split()]
            reference.getparent().set(reference.attrname, " ".join(names))

    def _remove_unclaimed(self) -> None:
        gone = set(self._unclaimed.values())
        for old, node in self._unclaimed.items():
            if isinstance(old, Region):  # regions within it have a fate of their own
                for inner in reversed(node):
                    if inner not in gone and name_of(inner).endswith("Region"):
                        node.addnext(inner)
        remove(gone)

    def _same(self, points: Points, in_file: Points) -> bool:
        if np.shape(points) != in_file.shape:
            return False
        if self.source.scale == (1, 1):
            return bool((points == in_file).all())
        return bool((abs(points - in_file * self.source.scale) < 1e-6).all())

    def _ids_in_document(self) -> set[str]:
        return set(self.root.xpath(f"//@{self.id_attribute} | @pcGtsId", smart_strings=False))

    @abstractmethod
    def set_image_name(self, name: str) -> None: ...

    @abstractmethod
    def set_unit(self, unit: str) -> None: ...

    @abstractmethod
    def set_size(self, width: int, height: int) -> None: ...

    @abstractmethod
    def region_parent(self) -> Node: ...

    @abstractmethod
    def set_outline(self, node: Node, numbers: list[int]) -> None: ...

    @abstractmethod
    def set_baseline(self, node: Node, numbers: list[int]) -> None: ...

    @abstractmethod
    def set_kind(self, node: Node, kind: str) -> None: ...

    @abstractmethod
    def set_score(self, node: Node, score: float | None) -> None: ...

    @abstractmethod
    def set_text(self, node: Node, element: TextElement, parts: list[Node], retyped: bool) -> None:
        """Writes text and confidence, and puts the nodes of its words or glyphs in place."""

    @abstractmethod
    def set_lines(self, region: Node, lines: list[Node]) -> None: ...

    @abstractmethod
    def refresh_region_text(self, region: Node, text: str) -> None: ...

    @abstractmethod
    def arrange(self, layout: Layout) -> None:
        """Makes the document read in this order."""

    @abstractmethod
    def drop_references(self, ids: set[str]) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...


def _all_parts(element: TextElement) -> Sequence[TextElement]:
    if isinstance(element, Line):
        return element.words
    return element.glyphs if isinstance(element, Word) else []
