"""The pages of a PDF as pixels. This loads PDFium, so it is imported only when needed."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from htrseg import zips
from htrseg.errors import InputError

PDFIUM = threading.RLock()
"""It is not thread-safe."""
RENDERED_DPI = 300
MOST_RENDERED_PIXELS = 50_000_000

_BACKDROP_PIXELS = 500_000
"""So small an image behind text or drawings is no scan."""
_INSET = 0.1
"""PDFium rounds an image's edges outwards, and would blur a scan over one more pixel."""


def count_pages(path: Path) -> int:
    with _document(path) as document:
        return len(document)


@contextmanager
def open_page(path: Path, number: int | None) -> Iterator[PdfPage]:
    with _document(path) as document:
        if number is None and len(document) > 1:
            raise InputError(f"this PDF has {len(document)} pages, where one image is needed")
        if (number or 1) > len(document):
            raise InputError(f"the PDF has only {len(document)} pages")
        with closing(document[(number or 1) - 1]) as page:
            yield PdfPage(page)


class PdfPage:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        parts = [part for part in page.get_objects() if part.type != raw.FPDF_PAGEOBJ_FORM]
        self._images = [
            (math.prod(part.get_px_size()), _area(part))
            for part in parts
            if part.type == raw.FPDF_PAGEOBJ_IMAGE
        ]
        """The pixels of each, and the square points that it covers."""
        scale = self._scale(only_images=len(parts) == len(self._images))
        self.width, self.height = (max(1, round(side * scale)) for side in page.get_size())
        self.most_pixels = max([self.width * self.height, *(n for n, _ in self._images)])

    def render(self) -> Image.Image:
        width, height, points = self.width, self.height, self._page.get_size()
        bitmap = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)
        with closing(bitmap):
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            x, y = (width - 2 * _INSET) / points[0], (height - 2 * _INSET) / points[1]
            matrix, clip = (
                raw.FS_MATRIX(x, 0, 0, y, _INSET, _INSET),
                raw.FS_RECTF(0, 0, width, height),
            )
            raw.FPDF_RenderPageBitmapWithMatrix(bitmap, self._page, matrix, clip, 0)
            return bitmap.to_pil()

    def _scale(self, only_images: bool) -> float:
        """Pixels a point. A scan may be in strips, or in layers of which the finest counts."""
        area = max(math.prod(self._page.get_size()), 1)
        large = [(pixels, covered) for pixels, covered in self._images if covered > area / 50]
        is_scan = only_images or sum(pixels for pixels, _ in large) > _BACKDROP_PIXELS
        if is_scan and sum(covered for _, covered in large) > area / 3:
            return math.sqrt(max(pixels / covered for pixels, covered in large))
        return min(RENDERED_DPI / 72, math.sqrt(MOST_RENDERED_PIXELS / area))


def _area(part: pdfium.PdfObject) -> float:
    """An image is a unit square, scaled by its own matrix and those of the forms around it."""
    matrix = part.get_matrix()
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c)
    return scale * _area(part.container) if part.container else scale


@contextmanager
def _document(path: Path) -> Iterator[pdfium.PdfDocument]:
    if not zips.size_of(path):
        raise InputError("the file is empty")
    packed = zips.zip_of(path)
    try:
        with PDFIUM, zips.open_file(path) as file:
            data = _unpacked(path, packed.stat().st_mtime_ns) if packed else file
            with closing(pdfium.PdfDocument(data)) as document:
                yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is locked with a password; save a copy without") from None
        raise InputError("not a PDF, or damaged or cut off") from error


@lru_cache(maxsize=1)
def _unpacked(path: Path, _modified: int) -> bytes:
    """PDFium jumps about in a file, and a packed one can only be read from its start."""
    return zips.read_bytes(path)
