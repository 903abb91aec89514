"""Finds the pages in what a user names, and loads them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from htrseg import formats, zips
from htrseg.errors import InputError
from htrseg.formats.boxes import read_boxes
from htrseg.formats.folders import (
    LAYOUT_FOLDERS,
    MARKUP_FOLDERS,
    Given,
    absolute,
    gather,
    is_markup,
    subfolders,
    without,
)
from htrseg.formats.hiertext import Entry
from htrseg.formats.hiertext_layout import set_name, sets_in, truth_of
from htrseg.formats.journal import sources_of
from htrseg.formats.names import plan_names
from htrseg.formats.pairing import Pairing
from htrseg.formats.reading import read_entries, read_entry
from htrseg.formats.volumes import count_pages, read_numbered
from htrseg.imaging import Scan, image_size, is_pdf, portable_suffix
from htrseg.page import Page
from htrseg.places import is_there, label, real_file, split_page

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, kw_only=True)
class PageSource:
    """Where a page is. It has at least one of its files."""

    name: str
    """Relative, with slashes and without a suffix. No two pages of a search share one."""
    image: Path | None = None
    """It may lie in a zip, as the others may, or be a page of a file: see `htrseg.places`."""
    xml: Path | None = None
    """PAGE, ALTO, HierText or htrseg's JSON; of a prediction, also a box file."""
    mask: Path | None = None
    """Its ink, where that was looked for."""
    database: Path | None = None
    """Where its lines lie, cut out."""
    dataset: str = field(default="", compare=False)
    """Which of a run's data sets it is from."""
    number: int | None = None
    """From 1, in a file that holds several pages."""
    entry: Entry | None = None
    """Its part of a HierText file. It travels with the page, so that the file is parsed once."""

    @property
    def collection(self) -> str:
        """Its folder without page/, alto/, Images/ and gt_xml/; "." at the top."""
        return without(LAYOUT_FOLDERS, PurePosixPath(self.name).parent).as_posix()

    @property
    def place(self) -> str:
        """How a message names its markup, or else its first file."""
        file = label(self.xml or self.paths[0])
        return f"{file}: image {self.entry.image_id}" if self.entry else file

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.image, self.xml, self.mask, self.database) if path]

    @property
    def files(self) -> list[Path]:
        """Those on the disk that hold it, whose size and time tell whether it has changed."""
        return list(dict.fromkeys(map(real_file, self.paths)))


@dataclass(frozen=True)
class _Found:
    given: Given
    """The input that stands for the page."""
    image: Path | None
    xml: Path | None
    number: int | None = None
    entry: Entry | None = None


def find_pages(
    inputs: Sequence[Path],
    *,
    images: Path | None = None,
    exclude: Path | None = None,
    afresh: bool = False,
) -> list[PageSource]:
    """The pages in files, folders, zips and `@lists`, sorted by name.

    `images` is another place to look for the XML's images, and `exclude` a folder to stay out of.
    With `afresh`, an image that is among the inputs comes without its XML.
    """
    pairing, given = Pairing(images), _without_own_copies(gather(inputs, exclude))
    exclude = exclude and absolute(exclude)
    closed = [g for g in given if zips.is_zip(g.path)]
    given = [g for g in given if not zips.is_zip(g.path)]
    sets = [g for g in given if pairing.is_hiertext(g.path)]
    files = _pair_files(
        [g for g in given if not pairing.is_hiertext(g.path)], pairing, exclude, afresh
    )
    pages = _with_volumes_split(sorted(files, key=lambda file: file[0].path), afresh)
    if afresh and pages:  # Images are done anew, so the truth that lies among them is not read.
        sets = [g for g in sets if g.root is None]
    elif not sets and not any(page.xml for page in pages):
        roots = dict.fromkeys(g.root for g in given if g.root)
        sets = [Given(file, root) for root in roots if (file := truth_of(root, exclude))]
    pages = _with_entries(pages, [g for g in sets if not g.root or g.path != exclude], pairing)
    pages += [_Found(g, None, g.path) for g in closed]  # They fail when their turn comes.
    if not pages:
        raise InputError(f"no images, PAGE or ALTO files in {', '.join(map(str, inputs))}")
    names = plan_names([(page.given, *_namesake(page)) for page in pages])
    sources = (
        PageSource(name=name, image=p.image, xml=p.xml, number=p.number, entry=p.entry)
        for name, p in zip(names, pages, strict=True)
    )
    return sorted(sources, key=lambda source: source.name)


def _namesake(page: _Found) -> tuple[Path, int | None]:
    file, number = split_page(page.image or page.given.path)
    return file, number or page.number


def _with_volumes_split(
    files: Sequence[tuple[Given, Path | None, Path | None]], afresh: bool
) -> list[_Found]:
    """An ALTO file of several pages goes with the PDF or TIFF of its name that has as many."""
    pages = [_Found(*file) for file in files]
    leaves = defaultdict(list)
    for page in pages:
        file, number = split_page(page.given.path)
        if number and not page.xml:
            leaves[_home(file)].append(page)
    gone, added = set(), []
    for page in pages:
        if page.xml and (count := count_pages(page.xml)) > 1:
            scans = leaves.pop(_home(page.xml), [])
            if len(scans) != count:  # Which of them an image shows is not known.
                scans = [_Found(page.given, None, None)] * count
            elif afresh:
                gone.add(page)
                continue
            gone |= {page, *scans}
            added += [replace(scan, xml=page.xml, number=n) for n, scan in enumerate(scans, 1)]
    return [page for page in pages if page not in gone] + added if gone else pages


def _home(file: Path) -> tuple[Path, str]:
    return without(LAYOUT_FOLDERS, file.parent), file.stem.lower()


def _with_entries(pages: list[_Found], sets: list[Given], pairing: Pairing) -> list[_Found]:
    """Adds the images of HierText files. One that has PAGE or ALTO too keeps that."""
    if not sets:
        return pages
    known = {_identity(page): number for number, page in enumerate(pages)}
    stems = Counter(page.image.stem for page in pages if page.image)
    scans = {p.image.stem: p.image for p in pages if p.image and stems[p.image.stem] == 1}
    pages = list(pages)
    files: dict[Hashable, Path] = {}
    # A file that lies there both packed and unpacked is read once.
    for given in {(g.path.parent, set_name(g.path)): g for g in sets}.values():
        try:
            found = list(_entries_of(given, pairing, scans))
        except InputError:
            if len(sets) == 1 and not any(page.xml for page in pages):
                raise
            found = [_Found(given, None, given.path)]  # It fails when its turn comes.
        for page in found:
            if (rival := files.setdefault(_identity(page), given.path)) != given.path:
                raise InputError(
                    f"{page.given.path.stem} is in both {rival} and {given.path}; "
                    "name the file that you mean"
                )
            if (number := known.get(_identity(page))) is None:
                pages.append(page)
            elif pages[number].xml in (None, given.path):
                pages[number] = replace(page, given=pages[number].given)
    return pages


def _identity(page: _Found) -> Hashable:
    path = page.given.path
    return page.image or (without(MARKUP_FOLDERS, path.parent), path.stem, page.number)


def _entries_of(given: Given, pairing: Pairing, scans: Mapping[str, Path]) -> Iterator[_Found]:
    """Each is named as if it were a file beside the HierText file."""
    entries = read_entries(given.path)
    paths = [_path_for(entry.image_id) for entry in entries]
    root = given.root if given.root and given.path.is_relative_to(given.root) else None
    images = pairing.images_of(given.path, paths)
    for entry, path, image in zip(entries, paths, images, strict=True):
        place = Given(given.path.parent / path, root)
        yield _Found(place, image or scans.get(entry.image_id), given.path, entry=entry)


def _path_for(image_id: str) -> Path:
    """An ID may have folders, but cannot lead out of the output folder."""
    path = PureWindowsPath(image_id.replace("\0", "_"))
    steps = (step for step in path.parts if step not in (path.anchor, ".."))
    return Path(f"{'/'.join(steps) or '_'}.json")


def _without_own_copies(given: list[Given]) -> list[Given]:
    """A mask or PDF that we made from a scan is no page beside that scan, nor a PDF beside XML."""
    made = sources_of([g.path for g in given if g.root and g.path.suffix in (".png", ".pdf")])
    paths = {g.path for g in given}
    copies = {copy for copy, scan in made.items() if scan in paths and scan != copy}
    if pdfs := {copy: scan for copy, scan in made.items() if is_pdf(copy) and is_there(scan)}:
        marked = set(sources_of([*filter(is_markup, paths)]).values())
        copies |= {pdf for pdf, scan in pdfs.items() if scan in marked}
    return [g for g in given if g.path not in copies]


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
    """Those of train/, val/ and test/ that a folder has, in any letter case.

    In HierText's layout they are files, such as `gt/validation.jsonl.gz`.
    """
    children = subfolders(folder)
    by_name = {child.name.lower(): child for child in children}
    by_name |= {name.replace("validation", "val"): file for name, file in sets_in(folder).items()}
    return {split: by_name[split] for split in SPLITS if split in by_name}


def load_page(source: PageSource) -> tuple[Page, Scan]:
    """The page, in its image's pixels and empty if there is no XML, and the image."""
    page = read_markup(source)
    if source.image is None and source.number:
        raise InputError(f"{source.xml}: it holds several pages; split it with `htrseg convert`")
    if source.image is None:
        raise InputError(f"{source.place}: its image was not found; say where it is with --images")
    return fit_page(page, source.image), Scan(source.image)


def read_page(source: PageSource) -> Page:
    """The page alone, which can do without an image."""
    return fit_page(read_markup(source), source.image)


def fit_page(page: Page, image: Path | None) -> Page:
    if image:
        page = formats.fit_to_image(page, *image_size(image))
        page.image_path = image
        page.image_name = page.image_name or _file_name(image)
    return page


def _file_name(image: Path) -> str:
    """A page of a PDF or TIFF is named as a package holds it."""
    is_page = is_pdf(image) or split_page(image)[1]
    return image.stem + portable_suffix(image) if is_page else image.name


def read_markup(source: PageSource) -> Page:
    """The page as its XML has it, in the XML's own size and unit."""
    if source.xml is None:
        return Page()
    if source.entry:
        return read_entry(source.xml, source.entry)
    if source.xml.suffix.lower() == ".txt":
        return read_boxes(source.xml)
    return read_numbered(source.xml, source.number) if source.number else formats.read(source.xml)
