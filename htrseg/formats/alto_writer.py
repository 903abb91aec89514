"""Writes ALTO so that eScriptorium imports it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar

from htrseg.formats.alto_reader import BOX, NOTES, AltoReader, mean_confidence, whole_line_string
from htrseg.formats.source import Source
from htrseg.formats.xml_reader import Layout
from htrseg.formats.xml_tree import (
    SCHEMA_LOCATION,
    XSI,
    Node,
    add,
    child,
    ensure,
    fraction,
    name_of,
    namespace_of,
    parse,
    remove,
    remove_children,
    set_attribute,
    sort_siblings,
    storable,
    with_namespace,
)
from htrseg.formats.xml_writer import XmlWriter
from htrseg.page import Glyph, Line, Page, Region, TextElement, Word

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-2.xsd"
_EMPTY = (
    f'<alto xmlns="{_NAMESPACE}" xmlns:xsi="{XSI}" xsi:schemaLocation="{_NAMESPACE} {_SCHEMA}">'
    '<Layout><Page ID="page" PHYSICAL_IMG_NR="1"><PrintSpace/></Page></Layout></alto>'
).encode()
_ORDER_ID = "htrseg_order"


def to_alto(page: Page, source: Source, upgrade: bool) -> bytes:
    writer = AltoWriter(page, AltoReader(parse(source.xml or _EMPTY)), source)
    writer.needs_version_4 = upgrade
    return writer.to_bytes()


class AltoWriter(XmlWriter):
    document: AltoReader
    id_attribute = "ID"
    names: ClassVar = {Region: "TextBlock", Line: "TextLine", Word: "String", Glyph: "Glyph"}
    needs_version_4 = False
    """Older versions have no place for a line's polygon, baseline or type, nor for glyphs."""
    has_new_baselines = False

    def set_image_name(self, name: str) -> None:
        image = ensure(self._description(), "sourceImageInformation", ["MeasurementUnit"])
        ensure(image, "fileName", []).text = name

    def set_unit(self, unit: str) -> None:
        child(self._description(), "MeasurementUnit").text = unit

    def set_size(self, width: int, height: int) -> None:
        self.document.page_node.attrib.update({"WIDTH": f"{width}", "HEIGHT": f"{height}"})
        if not self.source.xml:
            _set_box(self.region_parent(), [0, 0, width, height])

    def region_parent(self) -> Node:
        return ensure(self.document.page_node, "PrintSpace")

    def set_outline(self, node: Node, numbers: list[int]) -> None:
        name = name_of(node)
        if name == "TextLine" and (string := whole_line_string(node)) is not None:
            _set_box(string, numbers)
        corners = _set_box(node, numbers)
        if len(node):
            remove_children(node, "Shape")
        if name in ("String", "Glyph") and (numbers == corners or not self._is_version_4()):
            return
        if numbers:
            add(add(node, "Shape", []), "Polygon", POINTS=" ".join(map(str, numbers)))
            self.needs_version_4 |= name == "TextLine"

    def set_baseline(self, node: Node, numbers: list[int]) -> None:
        set_attribute(node, "BASELINE", " ".join(map(str, numbers)) or None)
        self.needs_version_4 = self.has_new_baselines = True

    def set_kind(self, node: Node, kind: str) -> None:
        old = self.document.kind_tag(node)
        names = [name for name in node.get("TAGREFS", "").split() if name != old]
        if kind := storable(kind):
            labels = self.document.labels
            name = next((name for name, label in labels.items() if name and label == kind), None)
            if name is None:
                labels[name := self.new_id("tag")] = kind
                tags = ensure(self.root, "Tags", ["Description", "Styles"])
                add(tags, "OtherTag", ID=name, LABEL=kind)
                self.needs_version_4 = True
            names.insert(0, name)
        set_attribute(node, "TAGREFS", " ".join(names) or None)

    def set_score(self, node: Node, score: float | None) -> None:
        """Scores go into one list, in `finish`."""

    def parts(self, element: TextElement) -> Sequence[TextElement]:
        parts = super().parts(element)
        if isinstance(element, Word):  # the schema allows one code point in a Glyph
            return [
                glyph if len(glyph.text) == 1 else replace(glyph, id="", text=code)
                for glyph in parts
                for code in storable(glyph.text)
            ]
        # An empty String would come back as a second space.
        return [word for word in parts if storable(word.text).strip() or not element.text]

    def set_text(self, node: Node, element: TextElement, parts: list[Node], retyped: bool) -> None:
        if isinstance(element, Line):
            self._set_strings(node, element, parts, retyped)
            return
        is_glyph = isinstance(element, Glyph)
        self.needs_version_4 |= is_glyph
        if retyped and node.get("CONTENT") is not None:
            for stale in ("CC", "SUBS_TYPE", "SUBS_CONTENT"):
                node.attrib.pop(stale, None)
            remove_children(node, "ALTERNATIVE", "Variant")
            remove(
                node.xpath("following-sibling::*[local-name() != 'SP'][1][local-name() = 'HYP']")
            )
        if retyped:
            text = storable(element.text)
            node.set("CONTENT", text if is_glyph else text.strip())
        set_attribute(node, "GC" if is_glyph else "WC", fraction(element.confidence))
        node.extend(parts)

    def _set_strings(self, node: Node, line: Line, words: list[Node], retyped: bool) -> None:
        strings = list(node.iterchildren("{*}String"))
        if not words:
            if retyped or not strings:
                remove_children(node, "String", "SP", "HYP")
                box = {side: node.get(side, "0") for side in BOX}
                strings = [add(node, "String", CONTENT=storable(line.text), **box)]
            set_attribute(strings[0], "WC", fraction(line.confidence))
        elif retyped or strings != words or len(node.findall("{*}SP")) < len(words) - 1:
            self._join_hyphen(node)
            remove(string for string in strings if string not in words)
            remove_children(node, "SP")
            node.extend(words)
            for word, _ in pairwise(words):
                word.addnext(add(node, "SP"))

    def _join_hyphen(self, line: Node) -> None:
        """A HYP may only end a line. In the page model it is part of the word before it."""
        if (hyphen := child(line, "HYP")) is not None:
            word = next(hyphen.itersiblings("{*}String", preceding=True), None)
            model = next((e for e, node in self.written.items() if node is word), None)
            if word is not None and isinstance(model, Word):
                word.set("CONTENT", storable(model.text))
            line.remove(hyphen)

    def set_lines(self, region: Node, lines: list[Node]) -> None:
        region.extend(lines)

    def refresh_region_text(self, region: Node, text: str) -> None:
        """A block has no text of its own."""

    def arrange(self, layout: Layout) -> None:
        if layout == self.document.layout():
            return
        blocks = [block for block, _ in layout]
        known = set(self.document.nodes.values())
        for earlier, block in pairwise(blocks):
            if block not in known:  # beside its neighbour, so that no block must leave its table
                earlier.addnext(block)
        sort_siblings(blocks)
        if (order := child(self.root, "ReadingOrder")) is not None:
            # The first order counts; the file's own stay behind it.
            remove(order.findall(f"*[@ID='{_ORDER_ID}']"))
            group = add(order, "OrderedGroup", [], ID=_ORDER_ID)
            for node in (node for block, lines in layout for node in lines or [block]):
                add(group, "ElementRef", ID=self.new_id("ref"), REF=self.id_of(node))
        elif layout != self.document.layout():
            self.region_parent().extend(blocks)

    def drop_references(self, ids: set[str]) -> None:
        for node in self.root.xpath("//*[@IDNEXT or @REF]"):
            for attribute in ("IDNEXT", "REF"):
                kept = [name for name in node.get(attribute, "").split() if name not in ids]
                set_attribute(node, attribute, " ".join(kept) or None)
        groups = ("{*}ElementRef", "{*}OrderedGroup", "{*}UnorderedGroup", "{*}ReadingOrder")
        for node in reversed(list(self.root.iter(*groups))):
            if not any(reference.get("REF") for reference in node.iter("{*}ElementRef")):
                remove([node])

    def finish(self) -> None:
        self._write_notes()
        # A direction came with 4.3, and a file of the user's keeps its version.
        has_room = re.search(r"alto-4-[3-9]", self.root.get(SCHEMA_LOCATION, ""))
        if (has_room or not self.source.xml) and self.write_directions(of_lines=True):
            self.root.set(SCHEMA_LOCATION, self.root.get(SCHEMA_LOCATION).replace("-4-2", "-4-3"))
        if self.needs_version_4 and not self._is_version_4():
            self._description()
            self.root.attrib.pop("SCHEMAVERSION", None)
            self.root = with_namespace(self.root, _NAMESPACE, _SCHEMA)
        elif self.has_new_baselines:  # a baseline with points came with 4.2
            for attribute in (SCHEMA_LOCATION, "SCHEMAVERSION"):
                if value := self.root.get(attribute):
                    self.root.set(attribute, re.sub(r"\b(4[-.])[01]\b", r"\g<1>2", value))

    def _write_notes(self) -> None:
        """Keeps the lines' scores, and the confidences that are not the mean of their words'."""
        notes = {name: list(map(fraction, values)) for name, values in self.document.notes.items()}
        before = dict(notes)
        for line in self.before.lines:
            notes.pop(line.id, None)
        for line in self.page.lines:
            node, score = self.written[line], fraction(line.score)
            confidence = fraction(line.confidence)
            if confidence and confidence == fraction(mean_confidence(node)):
                confidence = None
            if score or confidence:
                notes[self.id_of(node)] = [score, confidence]
        if notes == before:
            return
        remove(self.root.findall(NOTES))
        if notes:
            earlier = ["MeasurementUnit", "sourceImageInformation", "OCRProcessing"]
            processing = add(self._description(), "OCRProcessing", earlier, ID="htrseg_scores")
            step = add(processing, "ocrProcessingStep")
            add(step, "processingStepDescription").text = "Line ID, score and confidence"
            add(step, "processingStepSettings").text = " ".join(
                f"{name} {score or '-'} {confidence or '-'};"
                for name, (score, confidence) in notes.items()
            )

    def _description(self) -> Node:
        description = ensure(self.root, "Description", [])
        if child(description, "MeasurementUnit") is None:
            add(description, "MeasurementUnit", []).text = self.before.unit
        return description

    def _is_version_4(self) -> bool:
        return namespace_of(self.root) == _NAMESPACE


def _set_box(node: Node, numbers: list[int]) -> list[int]:
    """Returns the corners of the box."""
    xs, ys = numbers[::2] or [0], numbers[1::2] or [0]
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    for side, value in zip(BOX, (left, top, right - left, bottom - top), strict=True):
        node.set(side, str(value))
    return [left, top, right, top, right, bottom, left, bottom]
