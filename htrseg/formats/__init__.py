"""Files to pages, and pages to files."""

from htrseg.formats.fitting import fit_to_image
from htrseg.formats.reading import read, read_pages, sniff
from htrseg.formats.writing import FORMATS, format_of, serialize, write

__all__ = [
    "FORMATS",
    "fit_to_image",
    "format_of",
    "read",
    "read_pages",
    "serialize",
    "sniff",
    "write",
]
