"""Finds the pages in what a user names, and loads them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from htrseg import formats
from htrseg.errors import InputError
from htrseg.formats.boxes import read_boxes
from htrseg.formats.folders import (
    LAYOUT_FOLDERS,
    MARKUP_FOLDERS,
    Given,
    absolute,
    gather,
    is_markup,
    list_folder,
    without,
)
from htrseg.formats.journal import sources_of
from htrseg.formats.names import plan_names
from htrseg.formats.pairing import Pairing
from htrseg.formats.volumes import count_pages, read_numbered
from htrseg.imaging import Scan, image_size
from htrseg.page import Page

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, kw_only=True)
class PageSource:
    """Where a page is. It has at least one of its files."""

    name: str
    """Relative, with slashes and without a suffix. No two pages of a search share one."""
    image: Path | None = None
    xml: Path | None = None
    """PAGE, ALTO or htrseg's JSON; of a prediction, also a box file."""
    mask: Path | None = None
    """Its ink, where that was looked for."""
    database: Path | None = None
    """Where its lines lie, cut out."""
    dataset: str = field(default="", compare=False)
    """Which of a run's data sets it is from."""
    number: int | None = None
    """From 1, in a file that holds several pages."""

    @property
    def collection(self) -> str:
        """Its folder without page/, alto/, Images/ and gt_xml/; "." at the top."""
        return without(LAYOUT_FOLDERS, PurePosixPath(self.name).parent).as_posix()

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.image, self.xml, self.mask, self.database) if path]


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
    pairing, given = Pairing(images), _without_own_masks(gather(inputs, exclude))
    files = _pair_files(given, pairing, exclude and absolute(exclude), afresh)
    if not files:
        raise InputError(f"no images, PAGE or ALTO files in {', '.join(map(str, inputs))}")
    pages: list[tuple[Given, Path | None, Path | None, int | None]] = []
    for found, image, xml in sorted(files, key=lambda file: file[0].path):
        if xml and (count := count_pages(xml)) > 1:
            # Which of them the one image shows is not known.
            pages += [(found, None, xml, number) for number in range(1, count + 1)]
        else:
            pages.append((found, image, xml, None))
    names = plan_names([(g, image or g.path, number) for g, image, _, number in pages])
    sources = (
        PageSource(name=name, image=image, xml=xml, number=number)
        for name, (_, image, xml, number) in zip(names, pages, strict=True)
    )
    return sorted(sources, key=lambda source: source.name)


def _without_own_masks(given: list[Given]) -> list[Given]:
    """What we made from a scan is no page beside that scan."""
    made = sources_of([g.path for g in given if g.root and g.path.suffix == ".png"])
    paths = {g.path for g in given}
    return [g for g in given if made.get(g.path) not in paths or made[g.path] == g.path]


def _pair_files(
    given: Sequence[Given], pairing: Pairing, exclude: Path | None, afresh: bool
) -> list[tuple[Given, Path | None, Path | None]]:
    """For each page the input that stands for it, its image, and its XML."""
    scans = {g.path: g for g in given if not is_markup(g.path)}
    # Other XML, such as METS, is passed over in a folder. Named by itself it fails as a page.
    markup = [
        (g, pairing.image_of(g.path))
        for g in given
        if is_markup(g.path) and (g.root is None or pairing.rank(g.path) is not None)
    ]
    rivals: dict[tuple[Path | None, Hashable], dict[Path, Given]] = defaultdict(dict)
    for g, image in markup:
        home = without(MARKUP_FOLDERS, g.path.parent)
        place = None if image in scans else home if image else (home, g.path.stem)
        rivals[image, place][g.path] = g
    pages: list[tuple[Given, Path | None, Path | None]] = []
    for (image, _), files in rivals.items():
        xml = pairing.preferred(list(files), image)
        if image and image in scans:
            pages.append((scans[image], image, None if afresh else xml))
        else:
            pages.append((files[xml], image, xml))
    for image, g in scans.items():
        if (image, None) not in rivals:
            pages.append((g, image, None if afresh else pairing.markup_of(image, exclude)))
    return pages


def find_splits(folder: Path) -> dict[str, Path]:
    """Those of train/, val/ and test/ that a folder has, in any letter case."""
    children = list_folder(folder)[0] if folder.is_dir() else []
    by_name = {child.name.lower(): child for child in children}
    return {split: by_name[split] for split in SPLITS if split in by_name}


def load_page(source: PageSource) -> tuple[Page, Scan]:
    """The page, in its image's pixels and empty if there is no XML, and the image."""
    page = read_markup(source)
    if source.image is None and source.number:
        raise InputError(f"{source.xml}: it holds several pages; split it with `htrseg convert`")
    if source.image is None:
        raise InputError(f"{source.xml}: its image was not found; say where it is with --images")
    return fit_page(page, source.image), Scan(source.image)


def read_page(source: PageSource) -> Page:
    """The page alone, which can do without an image."""
    return fit_page(read_markup(source), source.image)


def fit_page(page: Page, image: Path | None) -> Page:
    if image:
        page = formats.fit_to_image(page, *image_size(image))
        page.image_path = image
        page.image_name = page.image_name or image.name
    return page


def read_markup(source: PageSource) -> Page:
    """The page as its XML has it, in the XML's own size and unit."""
    if source.xml is None:
        return Page()
    if source.xml.suffix.lower() == ".txt":
        return read_boxes(source.xml)
    return read_numbered(source.xml, source.number) if source.number else formats.read(source.xml)
