"""Puts a page that was read from a file into the pixels of its image."""

from copy import deepcopy

from htrseg.errors import InputError
from htrseg.formats.source import Source
from htrseg.page import Page

_ASPECT_TOLERANCE = 0.01


def fit_to_image(page: Page, width: int, height: int) -> Page:
    """The page itself where it fits already, else a scaled copy."""
    if (page.width, page.height, page.unit) == (width, height, "pixel"):
        return page
    x, y = scale = _scale(page, width, height)
    page = deepcopy(page)
    page.width, page.height, page.unit = width, height, "pixel"
    words = [word for line in page.lines for word in line.words]
    glyphs = [glyph for word in words for glyph in word.glyphs]
    for element in (*page.regions, *page.lines, *words, *glyphs):
        element.polygon = element.polygon * scale
    for line in page.lines:
        line.baseline = line.baseline * scale
    if isinstance(page.source, Source):
        page.source.scale = (page.source.scale[0] * x, page.source.scale[1] * y)
    return page


def _scale(page: Page, width: int, height: int) -> tuple[float, float]:
    if not page.width or not page.height:
        if page.unit == "pixel":
            return 1.0, 1.0
        raise InputError(
            f"the XML measures in {page.unit} but gives no page size, so it cannot be scaled to "
            "the image; add WIDTH and HEIGHT to its Page"
        )
    if _same_shape(page.width, page.height, width, height):
        return width / page.width, height / page.height
    if _same_shape(page.height, page.width, width, height):
        cause = "it seems to have been made without the image's EXIF rotation, or on a turned copy"
    else:
        cause = "it was made for another image, or another crop of it"
    raise InputError(
        f"the XML is {page.width:g} x {page.height:g} ({page.unit}) but the image is "
        f"{width} x {height}: {cause}"
    )


def _same_shape(page_width: float, page_height: float, width: int, height: int) -> bool:
    # A shrunken copy's sides were rounded, which shows in a small or narrow one.
    rounding = 1 / min(page_width, page_height, width, height)
    return abs(page_width / page_height * height / width - 1) <= _ASPECT_TOLERANCE + rounding
