"""A searchable PDF: the scan, under text that is there but is not painted."""

import ctypes
import io
import re
from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from htrseg.errors import InputError
from htrseg.formats.digests import digest
from htrseg.formats.fitting import fit_to_image
from htrseg.formats.text_layer import Placed, placed_words
from htrseg.geometry import writing_by_quarter
from htrseg.imaging import image_size, portable_image
from htrseg.page import Page
from htrseg.pdf_pages import PDFIUM

POINTS_A_PIXEL = 72 / 300
"""What a scan says of its own resolution is too often wrong."""

_FONT = Path(__file__).with_name("blank.ttf")
_GLYPH_WIDTH = 0.5
_FILE_ID = re.compile(rb"(?<=/ID\[<)[0-9A-F]{32}><[0-9A-F]{32}(?=>\]>>\s+startxref)")


def to_pdf(page: Page) -> bytes:
    if page.image_path is None:
        raise InputError("a PDF needs the scan, which was not found; say where with --images")
    width, height = image_size(page.image_path)
    jpeg = portable_image(page.image_path, ".jpg")
    lines = list(placed_words(fit_to_image(page, width, height)))
    stream = io.BytesIO()
    with PDFIUM:
        raw.FPDF_SetSandBoxPolicy(raw.FPDF_POLICY_MACHINETIME_ACCESS, False)  # so no date
        with closing(pdfium.PdfDocument.new()) as document:
            size = width * POINTS_A_PIXEL, height * POINTS_A_PIXEL
            sheet, scan = document.new_page(*size), pdfium.PdfImage.new(document)
            scan.load_jpeg(io.BytesIO(jpeg), inline=True)
            scan.set_matrix(pdfium.PdfMatrix().scale(*size))
            sheet.insert_obj(scan)
            _add_text(document, sheet, lines, height)
            sheet.gen_content()
            sheet.set_rotation(-90 * int(writing_by_quarter(page.lines).argmax()) % 360)
            document.save(stream)
    # PDFium draws the ID at random, and the same page should give the same bytes.
    name = digest(_FILE_ID.sub(b"", stream.getvalue()))[:32].upper().encode()
    return _FILE_ID.sub(name + b"><" + name, stream.getvalue())


def _add_text(
    document: pdfium.PdfDocument, sheet: pdfium.PdfPage, lines: list[list[Placed]], height: int
) -> None:
    alphabet = sorted({" ", *(character for word in chain(*lines) for character in word.text)})
    codes = {character: code for code, character in enumerate(alphabet, 1)}
    font = _load_font(document, alphabet)
    for line in lines:
        for word in line:
            text = word.text if word is line[-1] else f"{word.text} "
            numbers = (ctypes.c_uint32 * len(text))(*map(codes.__getitem__, text))
            item = raw.FPDFPageObj_CreateTextObj(document, font, 1)
            raw.FPDFText_SetCharcodes(item, numbers, len(text))
            raw.FPDFTextObj_SetTextRenderMode(item, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
            axes = word.along / (len(word.text) * _GLYPH_WIDTH), word.up, word.start - (0, height)
            matrix = chain(*(axis * (POINTS_A_PIXEL, -POINTS_A_PIXEL) for axis in axes))
            raw.FPDFPageObj_Transform(item, *matrix)
            raw.FPDFPage_InsertObject(sheet, item)
    raw.FPDFFont_Close(font)


def _load_font(document: pdfium.PdfDocument, alphabet: Sequence[str]) -> object:
    """Every code shows the same empty glyph, and a table says which character it stands for."""
    table = "".join(
        f"1 beginbfchar <{code:04X}> <{character.encode('utf-16-be').hex()}> endbfchar\n"
        for code, character in enumerate(alphabet, 1)
    )
    to_unicode = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        f"1 begincodespacerange <0000> <FFFF> endcodespacerange\n{table}"
        "endcmap CMapName currentdict /CMap defineresource pop end end\n"
    )
    font, glyphs = (
        (ctypes.c_uint8 * len(data)).from_buffer_copy(data)
        for data in (_FONT.read_bytes(), b"\0\1" * (len(alphabet) + 1))
    )
    return raw.FPDFText_LoadCidType2Font(
        document, font, len(font), to_unicode.encode(), glyphs, len(glyphs)
    )
