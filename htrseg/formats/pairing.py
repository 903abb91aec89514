"""Which XML file belongs to which image."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath

from htrseg import formats
from htrseg.errors import InputError
from htrseg.formats.folders import (
    IMAGE_FOLDER,
    LAYOUT_FOLDERS,
    MARKUP_FOLDERS,
    gather,
    is_image,
    is_markup,
    list_folder,
)
from htrseg.formats.journal import JOURNAL_FOLDER, written_files

Index = dict[str, list[Path]]
"""Files by name and by stem, in lower case: `a.xml` and `a.jpg.xml` both go with `a.jpg`."""

_PREFERENCE = ("page", "alto", "json", "unreadable")


def _index(paths: Iterable[Path]) -> Index:
    index = defaultdict(list)
    for path in paths:
        index[path.stem.lower()].append(path)
        index[path.name.lower()].append(path)
    return dict(index)


def _entries(folder: Path) -> tuple[list[Path], list[Path]]:
    try:
        return list_folder(folder)
    except OSError:
        return [], []


def _rank(path: Path) -> int | None:
    try:
        kind = formats.sniff(path)
    except (InputError, OSError):
        kind = "unreadable"  # Still a page, so that it is reported and not passed over.
    return _PREFERENCE.index(kind) if kind else None


def _journalled_images(folder: Path) -> dict[Path, Path]:
    return {folder / w.output: Path(w.image) for w in written_files(folder) if w.image}


def _declared_image(xml: Path) -> str:
    try:
        return PureWindowsPath(formats.read(xml).image_name).name.lower()
    except (InputError, OSError):
        return ""


def shared_tail(a: Sequence[str], b: Sequence[str]) -> int:
    """How many last parts two paths have in common."""
    pairs = zip(reversed(a), reversed(b), strict=False)
    return next((n for n, (x, y) in enumerate(pairs) if x != y), min(len(a), len(b)))


class Pairing:
    """Looks around files for their partners, and lists each folder only once."""

    def __init__(self, images: Path | None = None) -> None:
        self._elsewhere = _index(g.path for g in gather([images] if images else []))
        self._entries = cache(_entries)
        self._near = cache(self._index_near)
        self._journals = cache(self._journals_above)
        self._journal = cache(_journalled_images)
        self.rank = cache(_rank)
        """Lower for the format that wins; None for other XML, such as METS."""

    def markup_near(self, image: Path) -> list[Path]:
        near = self._near(image.parent, MARKUP_FOLDERS)
        named = near.get(image.stem.lower(), []) + near.get(image.name.lower(), [])
        return [path for path in named if is_markup(path) and self.rank(path) is not None]

    def image_of(self, xml: Path) -> Path | None:
        near = self._near(xml.parent, frozenset({IMAGE_FOLDER}))
        return self._named_in(near, xml) or self._recorded(xml) or self._given_elsewhere(xml)

    def _named_in(self, index: Index, xml: Path) -> Path | None:
        found = self._candidates(index, xml)
        # Beside it is nearer than in Images/, and the same letter case nearer than another.
        return max(found, key=lambda p: (p.parent == xml.parent, p.stem == xml.stem), default=None)

    def _given_elsewhere(self, xml: Path) -> Path | None:
        """Of several images with one name, that whose folders are named like the XML's."""
        found = self._candidates(self._elsewhere, xml)
        if len(found) <= 1:
            return next(iter(found), None)
        folders = _collection_parts(xml)
        likeness = [shared_tail(_collection_parts(path), folders) for path in found]
        best = max(likeness)
        return found[likeness.index(best)] if likeness.count(best) == 1 else None

    def _candidates(self, index: Index, xml: Path) -> list[Path]:
        """By stem. The file is parsed for the name that it declares only if that is not enough."""
        found = [path for path in index.get(xml.stem.lower(), []) if is_image(path)]
        if len(found) == 1 or not index:
            return found
        return [path for path in index.get(_declared_image(xml), []) if is_image(path)] or found

    def _recorded(self, xml: Path) -> Path | None:
        images = (journal.get(xml) for journal in self._journals(xml.parent))
        return next((image for image in images if image and image.is_file()), None)

    def _journals_above(self, folder: Path) -> list[dict[Path, Path]]:
        above = (folder, *folder.parents)
        return [self._journal(f) for f in above if (f / JOURNAL_FOLDER).is_dir()]

    def _index_near(self, folder: Path, subfolders: frozenset[str]) -> Index:
        wanted = is_image if IMAGE_FOLDER in subfolders else is_markup
        places = dict.fromkeys(self._places(folder, subfolders))
        return _index(p for place in places for p in self._entries(place)[1] if wanted(p))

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


def _collection_parts(path: Path) -> list[str]:
    return [part for part in path.parent.parts if part.lower() not in LAYOUT_FOLDERS]
