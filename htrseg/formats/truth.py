"""Finds true pages, and pairs each with its prediction."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from htrseg.errors import InputError
from htrseg.formats.folders import absolute
from htrseg.formats.inputs import PageSource, find_pages, find_splits


@dataclass(frozen=True)
class Pair:
    truth: PageSource
    predicted: PageSource | None = None

    @property
    def image(self) -> Path | None:
        return self.truth.image or (self.predicted.image if self.predicted else None)


def find_truth(
    truth: Sequence[Path], *, images: Path | None = None, exclude: Path | None = None
) -> list[PageSource]:
    refuse_splits(truth)
    pages = find_pages(truth, images=images, exclude=exclude)
    if not any(page.xml for page in pages):
        where = ", ".join(map(str, truth))
        raise InputError(f"no PAGE or ALTO files in {where}; masks are scored with --metric ink")
    return pages


def find_predictions(place: Path, images: Path | None, exclude: Path) -> list[PageSource]:
    """PAGE, ALTO or JSON files, or where there are none, box files."""
    try:
        found = find_pages([place], images=images, exclude=exclude)
    except InputError:
        if boxes := _box_files(place):
            return boxes
        raise
    return [source for source in found if source.xml] or _box_files(place)


def _box_files(place: Path) -> list[PageSource]:
    boxes = sorted(place.rglob("[!.]*.[tT][xX][tT]")) if place.is_dir() else [place]
    boxes = [path for path in boxes if path.suffix.lower() == ".txt" and path.is_file()]
    root = place if place.is_dir() else place.parent
    names = (path.relative_to(root).with_suffix("").as_posix() for path in boxes)
    return [
        PageSource(name=name, xml=absolute(path)) for name, path in zip(names, boxes, strict=True)
    ]


def refuse_splits(truth: Sequence[Path]) -> None:
    """A score over training and test pages together would mean nothing."""
    for folder in truth:
        if len(splits := find_splits(folder)) > 1:
            choices = ", ".join(map(str, splits.values()))
            raise InputError(f"{folder} holds several splits. Which is to be scored? {choices}")


def _stem(source: PageSource) -> str:
    return PurePosixPath(source.name).name


_KEYS: tuple[Callable[[PageSource], Hashable], ...] = (
    lambda source: source.image,
    lambda source: (source.collection, _stem(source)),
    _stem,
    lambda source: source.xml and not source.entry and (source.xml.stem, source.number),
)


def pair_pages(truth: Sequence[PageSource], predicted: Sequence[PageSource]) -> list[Pair]:
    """By image, by relative path, then by stem; each only where it is unique on both sides."""
    partners: dict[PageSource, PageSource] = {}
    for key in _KEYS:
        taken = set(partners.values())
        candidates = _unique(predicted, key)
        for value, source in _unique(truth, key).items():
            if value in candidates and candidates[value] not in taken:
                partners.setdefault(source, candidates[value])
    return [Pair(source, partners.get(source)) for source in truth]


def _unique(
    sources: Sequence[PageSource], key: Callable[[PageSource], Hashable]
) -> dict[Hashable, PageSource]:
    uses = Counter(map(key, sources))
    return {value: source for source in sources if (value := key(source)) and uses[value] == 1}
