"""Files that hold several pages."""

import re
from copy import deepcopy
from functools import lru_cache
from pathlib import Path

from htrseg import formats, zips
from htrseg.errors import InputError
from htrseg.formats.plain_text import MAX_BYTES
from htrseg.page import Page
from htrseg.places import real_file

_PAGE_TAG = re.compile(rb"<(?:\w+:)?Page[\s/>]")


def count_pages(xml: Path) -> int:
    """A file that cannot be read counts as one page, which fails when its turn comes."""
    try:
        if formats.sniff(xml) != "alto" or zips.size_of(xml) > MAX_BYTES:
            return 1
        # Nearly every file has one, and searching its bytes is far quicker than parsing it.
        return len(_pages(xml)) if len(_PAGE_TAG.findall(zips.read_bytes(xml))) > 1 else 1
    except InputError, OSError:
        return 1


def read_numbered(xml: Path, number: int) -> Page:
    return deepcopy(_pages(xml)[number - 1])


def _pages(xml: Path) -> list[Page]:
    return _parsed(xml, real_file(xml).stat().st_mtime_ns)


@lru_cache(maxsize=2)  # a true and a predicted volume
def _parsed(xml: Path, _modified: int) -> list[Page]:
    return formats.read_pages(xml)
