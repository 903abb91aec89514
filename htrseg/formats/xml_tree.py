"""Safe parsing and small tree edits, for PAGE and ALTO alike."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

import numpy as np
from lxml import etree

from htrseg.errors import InputError
from htrseg.page import Points, no_points

type Node = Any  # lxml ships no types

XSI = "http://www.w3.org/2001/XMLSchema-instance"
SCHEMA_LOCATION = f"{{{XSI}}}schemaLocation"

_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SEPARATORS = str.maketrans(",()", "   ")


def parse(data: bytes) -> Node:
    try:
        root = etree.fromstring(data, etree.XMLParser(**_SAFE))
    except etree.XMLSyntaxError as error:
        raise InputError(f"not well-formed XML: {error.msg}") from error
    # An entity that stays unresolved would silently leave a hole in the text.
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and (dtd.entities() or list(root.iter(etree.Entity))):
        raise InputError("XML entities are not loaded; write the characters themselves")
    return root


def root_name(file: IO[bytes]) -> str:
    """Reads only as far as the root. A damaged file still tells what it was meant to be."""
    parser = etree.XMLPullParser(["start"], recover=True, **_SAFE)
    for _ in range(64):
        parser.feed(file.read(1024))
        for _, root in parser.read_events():
            return name_of(root)
    return ""


def name_of(node: Node) -> str:
    """The local name; empty for a comment."""
    tag = node.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def namespace_of(node: Node) -> str:
    return etree.QName(node).namespace or ""


def child(node: Node, name: str) -> Node:
    """The first child of that local name, or None. Several times faster than `find`."""
    return next(node.iterchildren("{*}" + name), None)


def number(node: Node, attribute: str) -> float | None:
    text = node.get(attribute)
    if not text or text == "None":  # as templates print a missing value
        return None
    try:
        value = float(text)
    except ValueError:
        raise _unreadable(node, attribute, "a number") from None
    return value if math.isfinite(value) else None


def points(node: Node, attribute: str) -> Points:
    """All zeros is how files say that they have no geometry."""
    text = node.get(attribute, "").translate(_SEPARATORS)
    if not text.strip("0. ") or text == "None":
        return no_points()
    try:
        if "n" in text.lower():  # nan and inf
            raise ValueError(text)
        return np.array(text.split(), float).reshape(-1, 2)
    except ValueError:
        raise _unreadable(node, attribute, "a list of x and y pairs") from None


def _unreadable(node: Node, attribute: str, expected: str) -> InputError:
    found = f'{name_of(node)} {attribute}="{node.get(attribute)[:60]}"'
    return InputError(f"line {node.sourceline}: {found} is not {expected}")


def storable(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return _NOT_XML.sub("", text)


def set_attribute(node: Node, name: str, value: str | None) -> None:
    if value is None:
        node.attrib.pop(name, None)
    else:
        node.set(name, value)


def fraction(value: float | None) -> str | None:
    """A confidence, as both schemas allow it."""
    if value is None or math.isnan(value):
        return None
    return f"{min(max(value, 0), 1):.6g}"


def add(parent: Node, name: str, /, after: Sequence[str] | None = None, **attributes: str) -> Node:
    """A new child: the last, or the next behind the children that are named in `after`."""
    tag = parent.tag
    node = etree.SubElement(parent, tag[: tag.rfind("}") + 1] + name, attributes)
    if after is not None:
        place(parent, node, after)
    return node


def ensure(parent: Node, name: str, after: Sequence[str] | None = None) -> Node:
    node = child(parent, name)
    return add(parent, name, after) if node is None else node


def place(parent: Node, node: Node, after: Sequence[str]) -> None:
    """Moves a node to where the schema's sequence wants it."""
    for sibling in reversed(parent):
        if sibling is not node and name_of(sibling) in after:
            if sibling.getnext() is not node:
                sibling.addnext(node)
            return
    if node.getparent() is not parent or node.getprevious() is not None:
        parent.insert(0, node)


def remove(nodes: Iterable[Node]) -> None:
    for node in list(nodes):
        if (parent := node.getparent()) is not None:
            parent.remove(node)


def remove_children(node: Node, *names: str) -> None:
    remove(node.iterchildren(*("{*}" + name for name in names)))


def sort_siblings(nodes: Sequence[Node]) -> None:
    """Within each parent, gives the nodes this order. Other children keep their places."""
    families: dict[Node, list[Node]] = {}
    for node in nodes:
        families.setdefault(node.getparent(), []).append(node)
    for parent, family in families.items():
        members, ordered, children = set(family), iter(family), list(parent)
        wanted = [next(ordered) if node in members else node for node in children]
        if wanted != children:
            parent[:] = wanted


def with_namespace(root: Node, namespace: str, schema: str) -> Node:
    """The same document as another version of its format."""
    old = namespace_of(root)
    others = {key: uri for key, uri in root.nsmap.items() if key and uri != old}
    kept = {k: v for k, v in root.attrib.items() if not k.lower().endswith("schemalocation")}
    new = etree.Element(
        f"{{{namespace}}}{name_of(root)}", kept, {None: namespace, **others, "xsi": XSI}
    )
    new.set(SCHEMA_LOCATION, f"{namespace} {schema}")
    new.text = root.text
    new.extend(root)
    for node in new.iterdescendants(f"{{{old}}}*"):
        node.tag = f"{{{namespace}}}{name_of(node)}"
    for comment in reversed(list(root.itersiblings(preceding=True))):
        new.addprevious(comment)
    etree.cleanup_namespaces(new, keep_ns_prefixes=list(others))
    return new
