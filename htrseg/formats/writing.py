"""Pages to files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from htrseg.errors import InputError
from htrseg.formats.alto_writer import to_alto
from htrseg.formats.atomic import write_atomically
from htrseg.formats.boxes import to_boxes, to_yolo
from htrseg.formats.hiertext import to_hiertext
from htrseg.formats.json_format import to_json
from htrseg.formats.page_writer import to_page_xml
from htrseg.formats.source import Source
from htrseg.formats.tei_writer import to_tei
from htrseg.formats.xml_tree import storable
from htrseg.page import Page


@dataclass(frozen=True)
class Format:
    suffix: str
    serialize: Callable[[Page, Source, bool], bytes]
    """Takes the page, the file to patch (it may be empty), and whether to upgrade that file."""


def _to_text(page: Page) -> bytes:
    rows = (" ".join(storable(line.text).splitlines()) for line in page.lines)
    return "".join(f"{row}\n" for row in rows).encode()


def _to_pdf(page: Page) -> bytes:
    from htrseg.formats.pdf_writer import to_pdf  # which loads PDFium

    return to_pdf(page)


FORMATS = {
    "page": Format(".xml", partial(to_page_xml, year=2013)),
    "page2019": Format(".xml", partial(to_page_xml, year=2019)),
    "alto": Format(".xml", to_alto),
    "tei": Format(".xml", lambda page, source, _: to_tei(page, source.stem)),
    "pdf": Format(".pdf", lambda page, *_: _to_pdf(page)),
    "txt": Format(".txt", lambda page, *_: _to_text(page)),
    "json": Format(".json", lambda page, *_: to_json(page)),
    "hiertext": Format(".json", lambda page, source, _: to_hiertext(page, source)),
    "hiertext-gz": Format(".gz", lambda page, source, _: to_hiertext(page, source, packed=True)),
    "boxes": Format(".txt", lambda page, *_: to_boxes(page)),
    "yolo": Format(".txt", lambda page, *_: to_yolo(page)),
    "yolo-seg": Format(".txt", lambda page, *_: to_yolo(page, outlines=True)),
}


def format_of(page: Page) -> str | None:
    """The format that the page was read from, if it was."""
    return page.source.format if isinstance(page.source, Source) else None


def serialize(page: Page, format: str | None = None) -> bytes:
    """In the page's own format this is a patch of its file, else a fresh file.

    With no format it is the page's own, in the file's own version (ALTO 2, PAGE 2017...), or PAGE.
    """
    own = format_of(page)
    name = format or own or "page"
    if name not in FORMATS:
        raise InputError(f"no format {name!r}; choose from {', '.join(FORMATS)}")
    source = page.source if own else Source(format=name)
    if source.page_count > 1 and (name != source.format or not source.xml):
        raise InputError(
            f"this page is the first of {source.page_count} in its file, and {name} would "
            "lose the others; read the file with read_pages and write each page"
        )
    if name != source.format:
        source = Source(format=name, stem=source.stem)
    return FORMATS[name].serialize(page, source, format is not None)


def write(page: Page, path: str | Path, format: str | None = None) -> None:
    """Without a format the suffix decides; `.xml` is the page's own kind of XML, or PAGE."""
    path = Path(path)
    if format is None:
        fitting = [name for name, known in FORMATS.items() if known.suffix == path.suffix.lower()]
        if not fitting:
            raise InputError(f"{path}: name a format ({', '.join(FORMATS)}); the suffix tells none")
        format = None if format_of(page) in fitting else fitting[0]
    data = serialize(page, format)
    try:
        write_atomically(path, data)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
