"""Gives each page of lines an ink mask: the user's, or else a fused one that is made once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from htrseg.batch.machine import usable_cores
from htrseg.errors import InputError
from htrseg.formats.atomic import write_atomically
from htrseg.formats.digests import digest, file_digest
from htrseg.formats.inputs import PageSource, load_page
from htrseg.formats.masks import find_masks, masks_beside, serialize_mask
from htrseg.formats.truth import pair_pages
from htrseg.models.files import model_path
from htrseg.models.interfaces import Use
from htrseg.models.registry import load_binarizer
from htrseg.pipeline.binarize import binarize, line_outlines
from htrseg.training.observer import Observer
from htrseg.training.recipe import Recipe


def with_masks(
    sources: Sequence[PageSource], recipe: Recipe, folder: Path, device: str, observer: Observer
) -> list[PageSource]:
    """Masks that are made go to `folder`. A page that cannot be read comes back without one."""
    if recipe.masks:
        pairs = pair_pages(sources, find_masks([Path(recipe.masks)]))
        if lacking := [pair.truth.name for pair in pairs if not pair.predicted]:
            raise InputError(f"{recipe.masks} has no mask for {len(lacking)} pages: {lacking[0]}")
        return [replace(p.truth, mask=p.predicted.mask) for p in pairs if p.predicted]
    beside = masks_beside([source.image for source in sources if source.image])
    sources = [
        replace(source, mask=source.image and beside.get(source.image)) for source in sources
    ]
    due = [source for source in sources if source.mask is None]
    observer.say(
        f"Ink masks: {len(sources) - len(due)} found beside the images, "
        f"{len(due)} fused with the model {recipe.ink_model}"
    )
    file = model_path(recipe.ink_model)
    model = cache(lambda: load_binarizer(file, Use(device, usable_cores(), recipe.base)))
    made, maker = {}, file_digest(file)
    for done, source in enumerate(due, 1):
        try:
            key = digest(" ".join([maker, *map(file_digest, source.files)]).encode())[:16]
            page, scan = load_page(source)
            path = folder.absolute() / f"{Path(source.name).name}.{key}.png"
            if not path.exists():
                scan.colour  # noqa: B018 - a bad page must fail here, and a bad model below
        except (InputError, OSError):
            continue  # It is named when the pages are read.
        if not path.exists():
            mask = binarize(scan, "fused", model(), line_outlines(page.lines))
            write_atomically(path, serialize_mask(mask))
        made[source] = path
        observer.progress("Making masks", done / len(due))
    return [replace(source, mask=made.get(source, source.mask)) for source in sources]
