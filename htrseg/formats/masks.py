"""Ink masks: finding them, telling which colour their ink has, reading and writing them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from htrseg.errors import InputError
from htrseg.formats.folders import (
    IMAGE_FOLDER,
    MASK_FOLDERS,
    MASK_MARK,
    Given,
    gather,
    is_image,
)
from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import sources_of
from htrseg.formats.names import plan_names
from htrseg.imaging import Mask, is_pdf, load_image

Ink = Literal["white", "black"]

_UNFINISHED = "labels"  # where the line study keeps masks that are not yet fused
_POLLED_MASKS = 40
_MOST_GREY = 0.1


def find_masks(
    inputs: Sequence[Path], exclude: Path | None = None, predicted: bool = False
) -> list[PageSource]:
    """Masks under their pages' names, each with its scan where that is known.

    They are what lies in `gt/` or its like beside `images/`, or is named `NAME_gt`. Where nothing
    is set apart like this, or `binarize` wrote them all, every image is taken for a mask.
    """
    files = [g for g in gather(inputs, exclude, with_masks=True) if is_image(g.path)]
    files = [
        g for g in files if not is_pdf(g.path) or IMAGE_FOLDER in map(str.lower, _below_root(g))
    ]
    scans: dict[Path, Path] = {}
    masks: dict[Path, Given] = {}
    for given in sorted(files, key=_trust):
        if _mask_folder(given) == _UNFINISHED:
            continue
        if _mask_folder(given) or MASK_MARK.search(given.path.stem):
            masks.setdefault(_place(given), given)
        else:
            scans.setdefault(_place(given), given.path)
    recorded = sources_of([given.path for given in files])
    # Among predictions, NAME_gt beside NAME is a copy of the truth, which must not be scored.
    copies = predicted and any(
        g.path.parent == scans.get(p, Path()).parent for p, g in masks.items()
    )
    if not masks or copies or len(recorded) == len(files):
        pages = [(g, g.path, recorded.get(g.path)) for g in files]
    else:
        pages = [(Given(_plain(g), g.root), g.path, scans.get(p)) for p, g in masks.items()]
    names = plan_names([(namesake, namesake.path, None) for namesake, _, _ in pages])
    sources = (
        PageSource(name=name, image=image, mask=mask)
        for name, (_, mask, image) in zip(names, pages, strict=True)
    )
    return sorted(sources, key=lambda source: source.name)


def masks_beside(images: Sequence[Path]) -> dict[Path, Path]:
    """The masks of those images that lie in `images/`, with a folder of masks beside it."""
    folders = {parent for image in images for parent in image.parents}
    homes = sorted({folder.parent for folder in folders if folder.name.lower() == IMAGE_FOLDER})
    return {page.image: page.mask for page in find_masks(homes) if page.image and page.mask}


def polarity(masks: Sequence[Path]) -> Ink:
    """The rarer colour in a set. One page may well be mostly ink, but a set is not."""
    polled, excess_of_white = list(masks[:: len(masks) // _POLLED_MASKS + 1]), 0.0
    while polled and abs(excess_of_white) <= len(polled) / 2:  # The rest could still outvote it.
        with suppress(InputError):  # It is named when its turn comes.
            white = load_mask(polled.pop(), "white")
            excess_of_white += np.count_nonzero(white) / white.size - 0.5
    return "white" if excess_of_white <= 0 else "black"


def load_mask(path: Path, ink: Ink, size: tuple[float | None, float | None] | None = None) -> Mask:
    """`size` is the width and height that it must have."""
    grey = load_image(path)
    if size and grey.shape[::-1] != size:
        sizes = "{} x {} pixels, but its page has {} x {}".format(*grey.shape[::-1], *size)
        raise InputError(f"{path}: the mask has {sizes}")
    darkest, lightest = int(grey.min()), int(grey.max())
    # Labelling tools save 0 and 1, or two colours, of which the lighter counts as white.
    two_tones = darkest < lightest and not ((grey > darkest) & (grey < lightest)).any()
    if not two_tones and np.count_nonzero((grey > 31) & (grey < 224)) > _MOST_GREY * grey.size:
        raise InputError(f"{path}: this is no mask, as it is not black and white")
    white = grey > (darkest if two_tones else 127)
    return white if ink == "white" else ~white


def serialize_mask(mask: Mask, ink: Ink = "white") -> bytes:
    """An 8-bit PNG, which every tool reads as 0 and 255."""
    grey = (mask if ink == "white" else ~mask).view(np.uint8) * np.uint8(255)
    return cv2.imencode(".png", grey)[1].tobytes()


def _below_root(given: Given) -> tuple[str, ...]:
    return given.path.parent.relative_to(given.root).parts if given.root else ()


def _mask_folder(given: Given) -> str | None:
    return next((p.lower() for p in _below_root(given) if p.lower() in MASK_FOLDERS), None)


def _trust(given: Given) -> int:
    return MASK_FOLDERS.index(folder) if (folder := _mask_folder(given)) else 0


def _plain(given: Given) -> Path:
    """Its path without what tells a mask from a scan."""
    kept = (p for p in _below_root(given) if p.lower() not in (IMAGE_FOLDER, *MASK_FOLDERS))
    name = MASK_MARK.sub("", given.path.stem) + given.path.suffix
    return Path(given.root or given.path.parent, *kept, name)


def _place(given: Given) -> Path:
    """The same for a scan and its mask."""
    plain = _plain(given)
    return plain.parent / plain.stem.lower()
