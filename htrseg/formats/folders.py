"""From what a user names (files, folders, lists) to the files that may be pages."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TypeVar

from htrseg.errors import InputError
from htrseg.imaging import IMAGE_SUFFIXES

XML_SUFFIXES = (".xml", ".alto")
JSON_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")
MARKUP_FOLDERS = frozenset({"page", "page2019", "alto", "gt_xml"})
IMAGE_FOLDER = "images"
LAYOUT_FOLDERS = MARKUP_FOLDERS | {IMAGE_FOLDER}
"""These sort a collection's files by type, and are no collections themselves."""
MASK_FOLDERS = ("gt", "bin_masks_otsu_hi-sam", "bin_masks_otsu_hi-sam2", "masks", "labels")
"""Beside a folder of images these hold its ink masks, the most trusted first."""
MASK_MARK = re.compile(r"[_-](gt|estgt|mask)$", re.IGNORECASE)
"""How the stem of a mask ends that lies beside its image."""

AnyPath = TypeVar("AnyPath", bound=PurePath)


@dataclass(frozen=True, slots=True)
class Given:
    path: Path
    root: Path | None
    """The input folder that it was found in, or None if it was named itself."""


def absolute(path: Path) -> Path:
    """Links stay links: a linked image belongs to the XML beside the link."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def is_markup(path: Path) -> bool:
    return path.name.lower().endswith(XML_SUFFIXES + JSON_SUFFIXES)


def is_json(path: Path) -> bool:
    return path.name.lower().endswith(JSON_SUFFIXES)


def without(names: frozenset[str], folder: AnyPath) -> AnyPath:
    return type(folder)(*(part for part in folder.parts if part.lower() not in names))


def list_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """Subfolders and files, sorted, without what operating systems and tools hide there."""
    folders: list[Path] = []
    files: list[Path] = []
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if not entry.name.startswith(".") and entry.name != "__MACOSX":
                (folders if entry.is_dir() else files).append(folder / entry.name)
    return folders, files


def gather(
    inputs: Iterable[Path], exclude: Path | None = None, with_masks: bool = False
) -> list[Given]:
    """Each file once. The folder `exclude` is searched only if it is an input itself."""
    found: dict[Path, Given] = {}
    for named in _with_lists_opened(inputs):
        if named.is_dir():
            seen = {named.resolve()} | ({exclude.resolve()} if exclude else set())
            for path in _walk(named, seen, () if with_masks else MASK_FOLDERS):
                found.setdefault(path, Given(path, named))
        else:
            found.setdefault(named, Given(named, None))
    return list(found.values())


def _with_lists_opened(inputs: Iterable[Path]) -> Iterator[Path]:
    for path in inputs:
        if path.exists():
            yield absolute(path)
        elif str(path).startswith("@"):
            yield from _listed(Path(str(path)[1:]))
        else:
            raise InputError(f"{path}: no such file or folder")


def _listed(listing: Path) -> Iterator[Path]:
    """A missing entry is passed on, so that it costs one page and not the run."""
    try:
        lines = listing.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{listing}: not a readable UTF-8 list of files ({error})") from error
    for line in filter(None, (line.strip().strip('"') for line in lines)):
        yield absolute(Path(line) if Path(line).exists() else listing.parent / line)


def _walk(
    folder: Path, seen: set[Path], mask_folders: tuple[str, ...], masks: bool = False
) -> Iterator[Path]:
    try:
        folders, files = list_folder(folder)
    except OSError:
        yield folder  # It fails as a page would, by name, and the rest goes on.
        return
    stems = {path.stem.lower() for path in files if is_image(path)} if mask_folders else set()
    for path in files:
        marked = MASK_MARK.search(path.stem) and MASK_MARK.sub("", path.stem).lower() in stems
        if is_markup(path) or (is_image(path) and not masks and not marked):
            yield path
    beside_images = any(child.name.lower() == IMAGE_FOLDER for child in folders)
    # Real folders first, so that pages keep their own names and not those of a link to them.
    for child in sorted(folders, key=Path.is_symlink):
        if (real := child.resolve()) not in seen:
            seen.add(real)
            holds_masks = masks or (beside_images and child.name.lower() in mask_folders)
            yield from _walk(child, seen, mask_folders, holds_masks)
