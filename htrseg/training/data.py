"""Finds the pages to learn from and to validate on, and streams batches."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from htrseg.errors import InputError
from htrseg.formats.inputs import PageSource, find_pages, find_splits, load_page
from htrseg.formats.journal import uncorrected
from htrseg.formats.masks import Ink, find_masks, load_mask, polarity
from htrseg.formats.model_file import fingerprint
from htrseg.models.learning import Batch, Example, Prepared, Task
from htrseg.training.observer import Observer
from htrseg.training.recipe import Recipe


@dataclass(frozen=True)
class Split:
    train: list[PageSource]
    val: list[PageSource]
    unused: list[PageSource] = field(default_factory=list)


@dataclass(frozen=True)
class Examples:
    """Pages that are read when their turn comes."""

    sources: Sequence[PageSource]
    inks: Mapping[Path, Ink]
    """The colour of the ink in each mask."""

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: int) -> Example:
        source = self.sources[index]
        page, scan = load_page(source)
        if source.mask is None:
            return Example(page, scan)
        ink = load_mask(source.mask, self.inks[source.mask], (page.width, page.height))
        return Example(page, scan, ink)

    def __iter__(self) -> Iterator[Example]:
        return (self[index] for index in range(len(self)))


@dataclass(frozen=True)
class Corpus:
    split: Split
    validation: Examples
    prepared: list[Prepared]
    """One for each training page."""
    failed: int
    train_fingerprints: set[str]
    val_fingerprints: set[str]


def find_split(data: Sequence[Path], val: Sequence[Path], run: Path, task: Task) -> Split:
    """The validation pages are empty where they are still to be held out."""
    named = [find_splits(path) for path in data]
    train = [splits.get("train", path) for path, splits in zip(data, named, strict=True)]
    val = [find_splits(path).get("val", path) for path in val] or [
        splits["val"] for splits in named if {"train", "val"} <= splits.keys()
    ]
    return Split(_with_truth(train, run, task), _with_truth(val, run, task) if val else [])


def load_corpus(
    split: Split, task: Task, recipe: Recipe, loaders: int, observer: Observer
) -> Corpus:
    sources, usable, failed = list(dict.fromkeys(split.train + split.val)), {}, 0
    machine_made = uncorrected([source.xml for source in sources if source.xml])
    unused = [source for source in sources if source.xml in machine_made]
    if unused:
        observer.say(f"Pages left out, as our own output that nobody corrected: {len(unused)}")
        sources = [source for source in sources if source.xml not in machine_made]
    inks = _inks(sources)
    pages = DataLoader(
        _Pages(task, Examples(sources, inks)), None, num_workers=loaders, collate_fn=_unchanged
    )
    for done, (source, page) in enumerate(zip(sources, pages, strict=True), 1):
        observer.progress("Reading pages", done / len(sources))
        if isinstance(page, str):
            observer.say(f"Failed {source.name}: {page}")
            failed += 1
        elif page.samples is not None:
            usable[source] = page
    if empty := len(sources) - len(usable) - failed:
        observer.say(f"Pages left out, as they have no lines to learn from: {empty}")

    train, val = ([s for s in part if s in usable] for part in (split.train, split.val))
    if not train or (split.val and not val):
        raise InputError(f"no {'validation' if train else 'training'} page can be used")
    if not val:
        val = _held_out(train, recipe.held_out, recipe.seed)
        train = sorted(set(train) - set(val), key=lambda source: source.name)
    learned, checked = _fingerprints(train), _fingerprints(val)
    if split.val and (both := [page.name for key, page in checked.items() if key in learned]):
        raise InputError(f"{len(both)} validation pages are training pages too, such as {both[0]}")
    for title, part in (("Training", train), ("Validation", val)):
        lines, left_out = (sum(getattr(usable[s], n) for s in part) for n in ("lines", "left_out"))
        unusable = f", and {left_out} that are empty, off the page or too short" if left_out else ""
        counted = f", with {lines} lines{unusable}" if lines else ""
        observer.say(f"{title} pages: {len(part)}{counted}")
    if not split.val:
        observer.say("\n".join(["Held out:", *(f"  {source.name}" for source in val)]))
    unused += split.unused + [source for source in sources if source not in usable]
    prepared = [usable[source] for source in train]
    return Corpus(
        Split(train, val, unused), Examples(val, inks), prepared, failed, set(learned), set(checked)
    )


def page_weights(pages: Sequence[PageSource], balance: float) -> list[float]:
    sizes = Counter(page.collection for page in pages)
    return [sizes[page.collection] ** -balance for page in pages]


def batches(
    task: Task, seed: int, first_step: int, loaders: int, pinned: bool
) -> Iterator[dict[str, Tensor]]:
    """Each depends only on the seed and its step, whichever process makes it and when."""
    steps: Any = itertools.count(first_step)
    dataset = _Steps(task, seed)
    return iter(DataLoader(dataset, None, sampler=steps, num_workers=loaders, pin_memory=pinned))


def _inks(pages: Sequence[PageSource]) -> dict[Path, Ink]:
    """Each folder of masks is one set, as users mix contests' truth with masks of their own."""
    folders = defaultdict(list)
    for mask in filter(None, (page.mask for page in pages)):
        folders[mask.parent].append(mask)
    inks = {folder: polarity(masks) for folder, masks in folders.items()}
    return {mask: inks[folder] for folder, masks in folders.items() for mask in masks}


def _fingerprints(pages: Sequence[PageSource]) -> dict[str, PageSource]:
    return {fingerprint(page.image): page for page in pages if page.image}


@dataclass
class _Pages(Dataset[Prepared | str]):
    task: Task
    examples: Examples

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Prepared | str:
        try:
            return self.task.prepare(self.examples[index])
        except (InputError, OSError) as error:
            return str(error)


@dataclass
class _Steps(Dataset[Batch]):
    task: Task
    seed: int

    def __getitem__(self, step: int) -> Batch:
        return self.task.batch(np.random.default_rng([self.seed, step]))


def _unchanged(item: Any) -> Any:
    return item


def _with_truth(paths: Sequence[Path], run: Path, task: Task) -> list[PageSource]:
    if "lines" not in task.needs:
        if pages := [page for page in find_masks(paths, exclude=run) if page.image]:
            return pages
        raise InputError(f"no images/ with masks in gt/ beside it in {', '.join(map(str, paths))}")
    pages = [page for page in find_pages(paths, exclude=run) if page.xml]
    if not pages:
        raise InputError(f"no PAGE or ALTO files in {', '.join(map(str, paths))}")
    return pages


def _held_out(pages: list[PageSource], share: float, seed: int) -> list[PageSource]:
    """Evenly spaced in the sorted pages, so that each folder gives its share."""
    if len(pages) < 2:
        raise InputError("one page cannot both train and validate: add pages, or give --val")
    count = min(max(1, round(share * len(pages))), len(pages) - 1)
    offset = np.random.default_rng(seed).random()
    return [pages[int((index + offset) * len(pages) / count)] for index in range(count)]
