"""What reading PAGE and reading ALTO have in common."""

from abc import ABC, abstractmethod

from htrseg.errors import InputError
from htrseg.formats.leftward_baselines import turn_round
from htrseg.formats.xml_tree import Node, name_of
from htrseg.page import Element, Line, Page, Region

type Layout = list[tuple[Node, list[Node]]]
"""Nodes that are regions or hold lines, each with its lines, all in reading order."""


class XmlReader(ABC):
    """Reads a document's first page, and notes the node that each element came from."""

    region_names: tuple[str, ...]
    direction_attribute: str
    right_to_left: str
    left_to_right: str

    def __init__(self, root: Node) -> None:
        self.root = root
        self.page_nodes = root.findall("{*}Page") or root.findall("{*}Layout/{*}Page")
        if not self.page_nodes:
            raise InputError("the file has no Page element")
        self.page_node = self.page_nodes[0]
        self.nodes: dict[Element, Node] = {}

    def read(self) -> Page:
        page = self.header()
        for node, lines in self.layout():
            is_region = name_of(node) in self.region_names
            region = self.noted(self.region(node), node) if is_region else Region()
            region.lines = [self.noted(self.line(line), line) for line in lines]
            page.regions.append(region)
        turn_round(page.lines, lambda line: self.is_right_to_left(self.nodes[line]))
        return page

    def is_right_to_left(self, node: Node) -> bool:
        """By what it declares, or else the nearest node around it."""
        declared = (n.get(self.direction_attribute) for n in (node, *node.iterancestors()))
        return next(filter(None, declared), None) == self.right_to_left

    def noted[E: Element](self, element: E, node: Node) -> E:
        self.nodes[element] = node
        return element

    def unordered_layout(self) -> dict[Node, list[Node]]:
        """In the order of the document. A line outside any region is held by its parent."""
        holders: dict[Node, list[Node]] = {}
        for node in self.page_node.iter("{*}TextLine", *("{*}" + n for n in self.region_names)):
            if name_of(node) == "TextLine":
                holders.setdefault(node.getparent(), []).append(node)
            else:
                holders[node] = []
        return holders

    @property
    @abstractmethod
    def format(self) -> str: ...

    @abstractmethod
    def header(self) -> Page:
        """The page without its regions."""

    @abstractmethod
    def layout(self) -> Layout: ...

    @abstractmethod
    def region(self, node: Node) -> Region:
        """The region without its lines."""

    @abstractmethod
    def line(self, node: Node) -> Line: ...
