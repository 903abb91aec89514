"""Files to pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lxml import etree

from htrseg import zips
from htrseg.errors import InputError
from htrseg.formats import hiertext, json_format, xml_tree
from htrseg.formats.alto_reader import AltoReader
from htrseg.formats.folders import is_json
from htrseg.formats.page_reader import PageReader
from htrseg.formats.plain_text import MAX_BYTES
from htrseg.formats.source import Source
from htrseg.formats.xml_reader import XmlReader
from htrseg.page import Page

_FAMILIES = {"PcGts": "page", "alto": "alto"}
_READERS: dict[str, type[XmlReader]] = {"page": PageReader, "alto": AltoReader}


def sniff(path: str | Path) -> str | None:
    """One of "page", "alto", "json" and "hiertext", or None. Reads only the start."""
    path = Path(path)
    with _naming(path), zips.open_file(path) as file:
        if is_json(path):
            if json_format.SIGNATURE.search(file.read(4096)):
                return "json"
            return "hiertext" if hiertext.is_hiertext(path) else None
        return _FAMILIES.get(xml_tree.root_name(file))


def read(path: str | Path) -> Page:
    """The file's page. Of a file with several it is the first: see `read_pages`."""
    path = Path(path)
    if _holds_entries(path):
        entries = read_entries(path)
        page = read_entry(path, entries[0])
        page.source.page_count = len(entries)
        return page
    with _naming(path):
        zips.refuse_zip(path)
        if zips.size_of(path) > MAX_BYTES:
            raise InputError(f"the file is larger than {MAX_BYTES // 10**6} MB")
        if is_json(path):
            page = json_format.from_json(zips.read_bytes(path))
            page.source = Source(format="json", stem=path.stem)
        else:
            page = _from_xml(zips.read_bytes(path), path.stem)
        if page.unit not in ("pixel", "mm10", "inch1200"):
            raise InputError(f"the unit is {page.unit!r}, not pixel, mm10 or inch1200")
        return page


def read_pages(path: str | Path) -> list[Page]:
    """Every page of the file, each as if the file held no other."""
    if _holds_entries(path := Path(path)):
        return [read_entry(path, entry) for entry in read_entries(path)]
    first = read(path)
    if first.source.page_count == 1:
        return [first]
    reader = open_xml(first.source.xml)
    parent = reader.page_node.getparent()
    xml_tree.remove(reader.page_nodes)
    pages = []
    for number, node in enumerate(reader.page_nodes, 1):
        parent.append(node)
        xml = etree.tostring(reader.root.getroottree(), encoding="UTF-8")
        parent.remove(node)
        with _naming(path):
            pages.append(_from_xml(xml, f"{first.source.stem}_{number:04}"))
    return pages


def read_entries(path: Path) -> list[hiertext.Entry]:
    with _naming(path):
        return hiertext.read_entries(path)


def read_entry(path: Path, entry: hiertext.Entry) -> Page:
    with _naming(path):
        return entry.page()


def open_xml(data: bytes) -> XmlReader:
    root = xml_tree.parse(data)
    if (name := xml_tree.name_of(root)) not in _FAMILIES:
        raise InputError(f"not PAGE or ALTO: the root element is <{name}>")
    return _READERS[_FAMILIES[name]](root)


def _from_xml(data: bytes, stem: str) -> Page:
    reader = open_xml(data)
    page = reader.read()
    page.source = Source(
        format=reader.format,
        stem=stem,
        xml=data,
        page_count=len(reader.page_nodes),
        elements=list(reader.nodes),
    )
    return page


def _holds_entries(path: Path) -> bool:
    """Our own JSON is only ever named `.json`."""
    return is_json(path) and (path.suffix.lower() != ".json" or sniff(path) == "hiertext")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
