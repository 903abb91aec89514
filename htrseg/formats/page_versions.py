"""The versions of PAGE that are written, and the way there from older ones."""

from htrseg.formats.page_reader import PageReader
from htrseg.formats.xml_tree import XSI, Node, add, name_of, namespace_of, parse, with_namespace

_MOVED_TO_TEXT_STYLE = ("textColour", "bgColour", "reverseVideo", "fontSize", "kerning")


def empty_document(year: int) -> Node:
    namespace, schema = _addresses(year)
    return parse(
        f'<PcGts xmlns="{namespace}" xmlns:xsi="{XSI}" xsi:schemaLocation="{namespace} {schema}">'
        "<Metadata><Creator>htrseg</Creator><Created/><LastChange/></Metadata>"
        '<Page imageFilename="" imageWidth="0" imageHeight="0"/></PcGts>'.encode()
    )


def upgraded(document: PageReader, year: int) -> Node:
    namespace, schema = _addresses(year)
    if namespace_of(document.root) == namespace:
        return document.root
    if document.year < 2013:
        _restate_2010(document.root)
    return with_namespace(document.root, namespace, schema)


def _addresses(year: int) -> tuple[str, str]:
    namespace = f"http://schema.primaresearch.org/PAGE/gts/pagecontent/{year}-07-15"
    return namespace, f"{namespace}/pagecontent.xsd"


def _restate_2010(root: Node) -> None:
    for node in list(root.iter("{*}Coords", "{*}FrameRegion", "{*}TextRegion")):
        if name_of(node) == "FrameRegion":
            node.tag = node.tag.replace("FrameRegion", "GraphicRegion")
            node.attrib.pop("bgColour", None)
            node.attrib.pop("borderPresent", None)
            node.set("type", "frame")
        elif name_of(node) == "TextRegion":
            style = {key: node.attrib.pop(key) for key in _MOVED_TO_TEXT_STYLE if node.get(key)}
            if style:
                add(node, "TextStyle", **style)
        elif corners := node.findall("{*}Point"):
            node.clear(keep_tail=True)
            node.set("points", " ".join(f"{p.get('x', 0)},{p.get('y', 0)}" for p in corners))
