"""Gives each page of lines an ink mask: the user's, or else a fused one that is made once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch

from htrseg.errors import InputError
from htrseg.formats.atomic import write_atomically
from htrseg.formats.digests import digest, file_digest
from htrseg.formats.inputs import PageSource, load_page
from htrseg.formats.masks import find_masks, masks_beside, serialize_mask
from htrseg.formats.truth import pair_pages
from htrseg.models.files import model_path
from htrseg.models.interfaces import InkModel, Use
from htrseg.models.registry import load_binarizer
from htrseg.pipeline.binarize import binarize, line_outlines
from htrseg.training.observer import Observer
from htrseg.training.ranks import Ranks
from htrseg.training.recipe import Recipe


def with_masks(
    sources: Sequence[PageSource], recipe: Recipe, folder: Path, ranks: Ranks, observer: Observer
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
    file, use = (
        model_path(recipe.ink_model),
        Use(str(ranks.device), torch.get_num_threads(), recipe.base),
    )
    model, maker = cache(lambda: load_binarizer(file, use)), file_digest(file)
    made, share = {}, ranks.share(due)
    for done, source in enumerate(share, 1):
        if path := _fused(source, folder.absolute(), maker, model):
            made[source] = path
        observer.progress("Making masks", done / len(share))
    made = {source: path for part in ranks.gather(made) for source, path in part.items()}
    return [replace(source, mask=made.get(source, source.mask)) for source in sources]


def _fused(
    source: PageSource, folder: Path, maker: str, model: Callable[[], InkModel]
) -> Path | None:
    """Its name holds a digest of all that it is made from, so a stale one is never taken."""
    try:
        key = digest(" ".join([maker, *map(file_digest, source.paths)]).encode())[:16]
        if (path := folder / f"{Path(source.name).name[:100]}.{key}.png").exists():
            return path
        page, scan = load_page(source)
        _ = scan.colour  # A damaged image must fail here, and a damaged model below.
    except InputError, OSError:
        return None  # It is named when the pages are read.
    mask = binarize(scan, "fused", model(), line_outlines(page.lines))
    write_atomically(path, serialize_mask(mask))
    return path
