"""Files to pages, and pages to files."""

from htrseg.formats.fitting import fit_to_image
from htrseg.formats.reading import read, read_pages, sniff

__all__ = ["fit_to_image", "read", "read_pages", "sniff"]
