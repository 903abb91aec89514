"""Where HierText files and their images lie: `gt/train.jsonl.gz` goes with `train/`."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from htrseg import formats
from htrseg.errors import InputError
from htrseg.formats.folders import IMAGE_FOLDER, PACKAGE_FILES, is_json, list_folder, subfolders
from htrseg.formats.journal import JOURNAL_FOLDER

MERGED_FILES = {"hiertext": "hiertext.json", "hiertext-gz": "hiertext.jsonl.gz", **PACKAGE_FILES}
"""The one file that a run writes in each of these formats."""
_TRUTH_FOLDER = "gt"


def parts_folder(format: str) -> str:
    """Where in an output folder the pages lie that its merged file is made of."""
    return f"{JOURNAL_FOLDER}/{format}"


def set_name(file: Path) -> str:
    return re.sub(r"\.jsonl?(\.gz)?$", "", file.name.lower())


def sets_in(folder: Path) -> dict[str, Path]:
    """The HierText files named for a split, in the folder or its `gt/`."""
    files = _files(folder)
    for child in subfolders(folder):
        files += _files(child) if child.name.lower() == _TRUTH_FOLDER else []
    named = (f for f in files if set_name(f) in ("train", "val", "validation", "test"))
    return {set_name(file): file for file in named if _is_hiertext(file)}


def truth_of(images: Path, exclude: Path | None) -> Path | None:
    """The HierText file for a folder of images."""
    folder = images.parent / _TRUTH_FOLDER
    named = (f for f in _files(folder) if set_name(f) == images.name.lower() and folder != exclude)
    return next(filter(_is_hiertext, named), None)


def image_folders(file: Path, children: Callable[[Path], list[Path]]) -> list[Path]:
    """The nearest first."""
    home, name = file.parent, set_name(file)
    bases = [home, home.parent] if home.name.lower() == _TRUTH_FOLDER else [home]
    named = [
        child
        for base in bases
        for folder in (base, base / IMAGE_FOLDER)
        for child in children(folder)
        if child.name.lower() == name
    ]
    return named + bases


def _files(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [*filter(is_json, list_folder(folder)[1])]
    return []


def _is_hiertext(file: Path) -> bool:
    try:
        return formats.sniff(file) == "hiertext"
    except InputError:
        return True  # So that it is reported, and not passed over.
