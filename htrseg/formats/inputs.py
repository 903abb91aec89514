"""Finds the pages in what a user names, and loads them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from htrseg import formats
from htrseg.errors import InputError
from htrseg.formats.folders import (
    LAYOUT_FOLDERS,
    MARKUP_FOLDERS,
    Given,
    gather,
    is_markup,
    list_folder,
    without,
)
from htrseg.formats.names import plan_names
from htrseg.formats.pairing import Pairing
from htrseg.imaging import Grey, image_size, load_image
from htrseg.page import Page

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, kw_only=True)
class PageSource:
    """Where a page is. It has an image, an XML file, or both."""

    name: str
    """Relative, with slashes and without a suffix. No two pages of a search share one."""
    image: Path | None = None
    xml: Path | None = None
    """PAGE, ALTO or htrseg's JSON."""

    @property
    def collection(self) -> str:
        """Its folder without page/, alto/, Images/ and gt_xml/; "." at the top."""
        return without(LAYOUT_FOLDERS, PurePosixPath(self.name).parent).as_posix()

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.image, self.xml) if path]


def find_pages(
    inputs: Sequence[Path],
    *,
    images: Path | None = None,
    exclude: Path | None = None,
    afresh: bool = False,
) -> list[PageSource]:
    """The pages in files, folders and `@lists`, sorted by name.

    `images` is another place to look for the XML's images, and `exclude` a folder to stay out of.
    With `afresh`, an image that is among the inputs comes without its XML.
    """
    pairing = Pairing(images)
    given = gather(inputs, exclude)
    scans = {g.path: g for g in given if not is_markup(g.path)}
    markup = [
        g for g in given if is_markup(g.path) and (not g.root or pairing.rank(g.path) is not None)
    ]
    image_of = {g.path: pairing.image_of(g.path) for g in markup}

    def preference(xml: Path, image: Path | None) -> tuple[bool, bool, int]:
        """Of an image's files, first those near it and named after it, then PAGE before ALTO."""
        rank = pairing.rank(xml)
        return bool(image) and xml not in pairing.markup_near(image or xml), rank is None, rank or 0

    pages: dict[Hashable, tuple[Given, Path | None, Path | None]] = {}
    for g in sorted(markup, key=lambda g: preference(g.path, image_of[g.path])):
        image = image_of[g.path]
        if image and image in scans:
            pages.setdefault(image, (scans[image], image, None if afresh else g.path))
        else:
            home = without(MARKUP_FOLDERS, g.path.parent)
            pages.setdefault((home, image or g.path.stem), (g, image, g.path))
    for image, g in scans.items():
        if image not in pages:
            near = [] if afresh else pairing.markup_near(image)
            own = [xml for xml in near if pairing.image_of(xml) == image]
            pages[image] = g, image, min(own, key=lambda x: preference(x, image), default=None)
    if not pages:
        raise InputError(f"no images, PAGE or ALTO files in {', '.join(map(str, inputs))}")

    found = sorted(pages.values(), key=lambda page: page[0].path)
    names = plan_names([(g, image or g.path) for g, image, _ in found])
    sources = (
        PageSource(name=name, image=image, xml=xml)
        for name, (_, image, xml) in zip(names, found, strict=True)
    )
    return sorted(sources, key=lambda source: source.name)


def find_splits(folder: Path) -> dict[str, Path]:
    """Those of train/, val/ and test/ that a folder has, in any letter case."""
    children = list_folder(folder)[0] if folder.is_dir() else []
    by_name = {child.name.lower(): child for child in children}
    return {split: by_name[split] for split in SPLITS if split in by_name}


def load_page(source: PageSource) -> tuple[Page, Grey]:
    """The page, in its image's pixels and empty if there is no XML, and the image."""
    if source.image is None:
        read_page(source)  # A file that is broken is better told so than asked for its image.
        raise InputError(f"{source.xml}: its image was not found; say where it is with --images")
    image = load_image(source.image)
    height, width = image.shape
    return _page_for(source.xml, source.image, width, height), image


def read_page(source: PageSource) -> Page:
    """The page alone: fitted to its image if it has one, of which only the header is read."""
    if source.image:
        return _page_for(source.xml, source.image, *image_size(source.image))
    assert source.xml
    return formats.read(source.xml)


def _page_for(xml: Path | None, image: Path, width: int, height: int) -> Page:
    if xml is None:
        page = Page(width=width, height=height)
    else:
        page = formats.fit_to_image(formats.read(xml), width, height)
    page.image_path = image
    page.image_name = page.image_name or image.name
    return page
