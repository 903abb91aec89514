"""From what a user names (files, folders, zips, lists) to the files that may be pages."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from htrseg import zips
from htrseg.errors import InputError
from htrseg.formats.journal import JOURNAL_FOLDER
from htrseg.formats.plain_text import read_plain_text
from htrseg.imaging import IMAGE_SUFFIXES, pages_of
from htrseg.places import PAGE_MARK, is_there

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
PACKAGE_FILES = {"escriptorium": "escriptorium.zip", "escriptorium-alto": "escriptorium-alto.zip"}
"""The zips that a run writes. They repeat the pages that lie beside them."""


@dataclass(frozen=True, slots=True)
class Given:
    path: Path
    root: Path | None
    """The input folder that it was found in, or None if it was named itself."""


def absolute(path: Path) -> Path:
    """Links stay links: a linked image belongs to the XML beside the link."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def is_image(path: Path) -> bool:
    return path.suffix.lower().removesuffix(PAGE_MARK) in IMAGE_SUFFIXES


def is_markup(path: Path) -> bool:
    return path.name.lower().endswith(XML_SUFFIXES + JSON_SUFFIXES)


def is_json(path: Path) -> bool:
    return path.name.lower().endswith(JSON_SUFFIXES)


def without[AnyPath: PurePath](names: frozenset[str], folder: AnyPath) -> AnyPath:
    return type(folder)(*(part for part in folder.parts if part.lower() not in names))


def list_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """Subfolders and files, sorted, without what operating systems and tools hide there."""
    folders: list[Path] = []
    files: list[Path] = []
    for name, is_folder in sorted(zips.children(folder).items()):
        if not name.startswith(".") and name != "__MACOSX":
            (folders if is_folder else files).append(folder / name)
    return folders, files


def subfolders(folder: Path) -> list[Path]:
    """None in a file, or in what cannot be read."""
    try:
        return list_folder(folder)[0]
    except OSError:
        return []


def gather(
    inputs: Iterable[Path], exclude: Path | None = None, with_masks: bool = False
) -> list[Given]:
    """Each file or page once. The folder `exclude` is searched only if it is an input itself."""
    found: dict[Path, Given] = {}
    for named in _with_lists_opened(inputs):
        if zips.is_folder(named):
            seen = {named.resolve()} | ({exclude.resolve()} if exclude else set())
            for path in _walk(named, seen, () if with_masks else MASK_FOLDERS):
                found.setdefault(path, Given(path, named))
        else:
            for path in pages_of(named):
                found.setdefault(path, Given(path, None))
    return list(found.values())


def _with_lists_opened(inputs: Iterable[Path]) -> Iterator[Path]:
    for path in inputs:
        if path.exists() or zips.is_folder(path) or is_there(path):
            yield absolute(path)
        elif str(path).startswith("@"):
            yield from _listed(Path(str(path)[1:]))
        else:
            raise InputError(f"{path}: no such file or folder")


def _listed(listing: Path) -> Iterator[Path]:
    """A missing entry is passed on, so that it costs one page and not the run."""
    if not listing.exists():
        raise InputError(f"{listing}: no such list of files")
    text = read_plain_text(listing)
    if "\0" in text:
        raise InputError(f"{listing}: not a list of files, with one path a line")
    for line in filter(None, (line.strip().strip('"') for line in text.splitlines())):
        yield absolute(Path(line) if os.path.exists(line) else listing.parent / line)  # noqa: PTH110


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
            yield from pages_of(path)
    folders += _zips_to_open(folders, files)
    beside_images = any(child.name.lower() == IMAGE_FOLDER for child in folders)
    # Real folders first, so that pages keep their own names and not those of a link to them.
    for child in sorted(folders, key=Path.is_symlink):
        if zips.is_zip(child) and zips.zip_of(folder):
            yield child  # It fails by name.
        elif (real := child.resolve()) not in seen:
            seen.add(real)
            holds_masks = masks or (beside_images and child.name.lower() in mask_folders)
            yield from _walk(child, seen, mask_folders, holds_masks)


def _zips_to_open(folders: list[Path], files: list[Path]) -> list[Path]:
    """Not one that lies beside its unpacked copy, whose pages would count twice."""
    unpacked, ours = {folder.name for folder in folders}, PACKAGE_FILES.values()
    return [
        file
        for file in filter(zips.is_zip, files)
        if file.stem not in unpacked and not (file.name in ours and _is_output(file.parent))
    ]


def _is_output(folder: Path) -> bool:
    return (folder / JOURNAL_FOLDER).is_dir()
