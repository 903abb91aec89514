"""Which XML file belongs to which image."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from htrseg import formats, zips
from htrseg.errors import InputError
from htrseg.formats.digests import file_digest
from htrseg.formats.folders import (
    IMAGE_FOLDER,
    LAYOUT_FOLDERS,
    MARKUP_FOLDERS,
    absolute,
    gather,
    is_image,
    is_json,
    is_markup,
    list_folder,
    without,
)
from htrseg.formats.hiertext import image_ids
from htrseg.formats.hiertext_layout import MERGED_FILES, image_folders, parts_folder
from htrseg.formats.journal import Written, journalled_above, latest_records
from htrseg.formats.xml_tree import root_name
from htrseg.imaging import is_pdf, pages_of
from htrseg.places import is_there

Index = dict[str, list[Path]]
"""Files by name and by stem, in lower case: `a.xml` and `a.jpg.xml` both go with `a.jpg`."""

_PREFERENCE = ("page", "alto", "json", "hiertext", "unreadable")


def _index(paths: Iterable[Path], with_folders: bool = False) -> Index:
    index = defaultdict(list)
    for path in paths:
        for tail in _tails(path) if with_folders else [""]:
            index[tail + path.stem.lower()].append(path)
            index[tail + path.name.lower()].append(path)
    return dict(index)


def _entries(folder: Path) -> tuple[list[Path], list[Path]]:
    try:
        return list_folder(folder)
    except OSError:
        return [], []


def _rank(path: Path) -> int | None:
    try:
        kind = formats.sniff(path)
        if kind is None and not zips.size_of(path):
            kind = "unreadable"
        elif kind is None and path.suffix.lower() == ".xml":
            with zips.open_file(path) as file:
                kind = None if root_name(file) else "unreadable"
    except InputError, OSError:
        # Still a page, so that it is reported and not passed over.
        kind = "hiertext" if path.suffix.lower() == ".gz" else "unreadable"
    return _PREFERENCE.index(kind) if kind else None


def _tails(path: Path) -> list[str]:
    """For `/x/page/y/a.xml` these are `/x/y/`, `x/y/`, `y/` and the empty string."""
    parts = [part.lower() for part in without(LAYOUT_FOLDERS, path.parent).parts]
    return ["".join(f"{part}/" for part in parts[n:]) for n in range(len(parts) + 1)]


def _names_for(xml: Path) -> Iterator[str]:
    """Its stem. Only if that is not enough is it parsed for the name that it declares."""
    yield xml.stem.lower()
    with suppress(InputError, OSError):
        yield PureWindowsPath(formats.read(xml).image_name).name.lower()


class Pairing:
    """Looks around files for their partners, and lists each folder only once."""

    def __init__(self, images: Path | None = None) -> None:
        elsewhere = (given.path for given in gather([images] if images else []))
        self._elsewhere = _index(filter(is_image, elsewhere), with_folders=True)
        self._entries = cache(_entries)
        self._near = cache(self._index_near)
        self._journals = cache(journalled_above)
        self._journal = cache(latest_records)
        self.rank = cache(_rank)
        """Lower for the format that wins; None for other XML, such as METS."""

    def is_hiertext(self, file: Path) -> bool:
        return is_json(file) and self.rank(file) == _PREFERENCE.index("hiertext")

    def markup_of(self, image: Path, exclude: Path | None) -> Path | None:
        own = [xml for xml in self._markup_near(image) if self.image_of(xml) == image]
        if exclude and not image.is_relative_to(exclude):
            own = [xml for xml in own if not xml.is_relative_to(exclude)]
        return self.preferred(own, image) if own else None

    def preferred(self, files: list[Path], image: Path | None) -> Path:
        """Of one page's files: that near its image, then one that was corrected, then PAGE."""

        def order(xml: Path) -> tuple[bool, bool, bool, int]:
            far, rank = image is not None and xml not in self._markup_near(image), self.rank(xml)
            corrected = any(r.sha256 != file_digest(xml) for _, r in self._records(xml))
            return far, rank is None, not corrected, rank or 0

        return files[0] if len(files) == 1 else min(files, key=order)

    def _markup_near(self, image: Path) -> list[Path]:
        near = self._near(image.parent, MARKUP_FOLDERS)
        named = near.get(image.stem.lower(), []) + near.get(image.name.lower(), [])
        return [path for path in named if self.rank(path) is not None]

    def image_of(self, xml: Path) -> Path | None:
        return self._image_near(xml) or self._recorded(xml) or self._given_elsewhere(xml)

    def images_of(self, file: Path, pages: Sequence[Path]) -> list[Path | None]:
        """For a HierText file. Each page is the relative path that a file of its own would have."""
        folders = image_folders(file, lambda folder: self._entries(folder)[0])
        parts = self._parts_of(file)

        def candidates(page: Path) -> Iterator[Path | None]:
            if part := parts.get(page.with_suffix("").as_posix()):
                yield self._recorded(part)
            yield from (self._image_near(folder / page) for folder in folders)
            yield self._given_elsewhere(folders[0] / page)

        return [next(filter(None, candidates(page)), None) for page in pages]

    def _parts_of(self, file: Path) -> dict[str, Path]:
        """By image ID, the hidden files that a run has merged into this one."""
        for format in (format for format, name in MERGED_FILES.items() if name == file.name):
            folder = file.parent / parts_folder(format)
            parts = [part for part in self._journal(file.parent) if part.is_relative_to(folder)]
            names = [part.relative_to(folder).with_suffix("").as_posix() for part in parts]
            return dict(zip(image_ids(names), parts, strict=True))
        return {}

    def _image_near(self, xml: Path) -> Path | None:
        near = self._near(xml.parent, frozenset({IMAGE_FOLDER}))
        found: list[Path] = []
        for name in _names_for(xml) if near else ():
            found = near.get(name, found)
            if len(found) == 1:
                break
        # Beside it is nearer than in Images/, and the same letter case nearer than another.
        return max(
            found,
            key=lambda p: (not is_pdf(p), p.parent == xml.parent, p.stem == xml.stem),
            default=None,
        )

    def _given_elsewhere(self, xml: Path) -> Path | None:
        """Of several images with one name, that whose folders are named most like the XML's."""
        for name in _names_for(xml) if self._elsewhere else ():
            for tail in _tails(xml):
                if len(found := self._elsewhere.get(tail + name, [])) == 1:
                    return found[0]
        return None

    def _recorded(self, xml: Path) -> Path | None:
        for folder, record in self._records(xml):
            if record.image and is_there(Path(record.image)):
                return Path(record.image)
            with suppress(ValueError):  # no path leads from one Windows drive to another
                moved = absolute(folder / os.path.relpath(record.image or "", record.folder))
                if is_there(moved):
                    return moved
        return None

    def _records(self, xml: Path) -> Iterator[tuple[Path, Written]]:
        for folder in self._journals(xml.parent):
            if record := self._journal(folder).get(xml):
                yield folder, record

    def _index_near(self, folder: Path, subfolders: frozenset[str]) -> Index:
        places = dict.fromkeys(self._places(folder, subfolders))
        files = (file for place in places for file in self._entries(place)[1])
        if IMAGE_FOLDER not in subfolders:
            return _index(filter(is_markup, files))
        # A PDF that we made is no scan while its own scan is there.
        scans = (f for f in filter(is_image, files) if not (is_pdf(f) and self._recorded(f)))
        return _index(page for file in scans for page in pages_of(file))

    def _places(self, folder: Path, subfolders: frozenset[str]) -> Iterator[Path]:
        """`x/gt_xml/y` is near itself, `x/y` and `x/Images/y`; `x` is near `x/page`."""
        layout = next(
            (f for f in (folder, *folder.parents) if f.name.lower() in LAYOUT_FOLDERS), None
        )
        bases = [(folder, Path())]
        if layout:
            bases.append((layout.parent, folder.relative_to(layout)))
        for base, below in bases:
            yield base / below
            yield from (f / below for f in self._entries(base)[0] if f.name.lower() in subfolders)
