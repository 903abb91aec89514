"""Paths for the pages of a PDF or a TIFF: the third of `book.pdf` is `book_0003.pdf#page`.

So a page has a stem and a folder to be named and paired by, and a journal can hold it as a string.
"""

import re
from pathlib import Path

from htrseg import zips

PAGE_MARK = "#page"
_PAGE = re.compile(rf"(.+)_(\d{{4,}})(\.\w+){PAGE_MARK}", re.DOTALL)


def page_path(file: Path, number: int) -> Path:
    return file.with_name(f"{file.stem}_{number:04}{file.suffix}{PAGE_MARK}")


def split_page(path: Path) -> tuple[Path, int | None]:
    """The file, and the page's number from 1 if the path is that of a page."""
    parts = path.name.endswith(PAGE_MARK) and _PAGE.fullmatch(path.name)
    return (path.with_name(parts[1] + parts[3]), int(parts[2])) if parts else (path, None)


def real_file(path: Path) -> Path:
    """What is on the disk: the PDF for its page, the zip for its member, else the path itself."""
    return zips.zip_of(path) or split_page(path)[0]


def is_there(path: Path) -> bool:
    return zips.is_file(split_page(path)[0])


def label(path: Path) -> str:
    """How a message names it."""
    file, number = split_page(path)
    return f"{file}: page {number}" if number else str(file)
