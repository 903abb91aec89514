"""Which pages train and which validate."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from htrseg import zips
from htrseg.errors import InputError
from htrseg.formats.folders import absolute
from htrseg.formats.inputs import PageSource, find_pages, find_splits, read_markup
from htrseg.formats.line_database import database_pages, is_database
from htrseg.formats.masks import find_masks
from htrseg.formats.status import with_status
from htrseg.training.observer import Observer
from htrseg.training.questions import question_pages
from htrseg.training.recipe import Recipe


@dataclass(frozen=True)
class Split:
    train: list[PageSource]
    val: list[PageSource]
    """Empty where they are still to be held out."""
    unused: list[PageSource] = field(default_factory=list)

    @property
    def pages(self) -> list[PageSource]:
        """In an order that does not depend on which part a page is in."""
        pages = dict.fromkeys(self.train + self.val + self.unused)
        return sorted(pages, key=lambda page: (page.name, page.paths[0]))


def find_split(
    data: Sequence[Path],
    val: Sequence[Path],
    run: Path,
    needs: frozenset[str],
    recipe: Recipe,
    observer: Observer,
) -> Split:
    named = [find_splits(path) for path in data]
    train = [splits.get("train", path) for path, splits in zip(data, named, strict=True)]
    val = [find_splits(path).get("val", path) for path in val] or [
        splits["val"] for splits in named if {"train", "val"} <= splits.keys()
    ]
    train_pages, val_pages = (
        with_status(_with_truth(paths, run, needs), recipe.status, observer.say) if paths else []
        for paths in (train, val)
    )
    split = Split([replace(page, dataset=_dataset(page, train)) for page in train_pages], val_pages)
    return _few(split, needs, recipe) if recipe.shots else split


def hold_out(pages: list[PageSource], recipe: Recipe) -> Split:
    """Evenly spaced in the sorted pages, so that each folder gives its share."""
    if len(pages) < 2:
        raise InputError("one page cannot both train and validate: add pages, or give --val")
    count = min(max(1, round(recipe.held_out * len(pages))), len(pages) - 1)
    offset = np.random.default_rng(recipe.seed).random()
    val = [pages[int((index + offset) * len(pages) / count)] for index in range(count)]
    return Split(sorted(set(pages) - set(val), key=lambda page: page.name), val)


def page_weights(
    pages: Sequence[PageSource], balance: float, shares: Mapping[str, float] | None = None
) -> dict[PageSource, float]:
    """Data sets are drawn by their `shares`, and `balance` evens out the folders within one."""
    sizes = Counter((page.dataset, page.collection) for page in pages)
    weights = {page: sizes[page.dataset, page.collection] ** -balance for page in pages}
    totals: dict[str, float] = defaultdict(float)
    for page, weight in weights.items():
        totals[page.dataset] += weight
    parts = dict.fromkeys(totals, 1.0)
    for ending, share in (shares or {}).items():
        if not (named := [dataset for dataset in totals if Path(dataset).match(ending)]):
            raise InputError(f"shares: no --data folder ends in {ending}")
        parts |= dict.fromkeys(named, share)
    whole = sum(parts.values())
    return {
        p: weight / totals[p.dataset] * parts[p.dataset] / whole for p, weight in weights.items()
    }


def _with_truth(paths: Sequence[Path], run: Path, needs: frozenset[str]) -> list[PageSource]:
    if "questions" in needs:
        return question_pages(paths)
    where = ", ".join(map(str, paths))
    if "lines" not in needs:
        if pages := [page for page in find_masks(paths, exclude=run) if page.image]:
            return pages
        raise InputError(f"no images/ with masks in gt/ beside it in {where}")
    databases = [path for path in paths if is_database(path)]
    if databases and "text" not in needs:
        raise InputError(f"{databases[0]} holds cut lines, which only train a recognizer")
    pages = [page for path in databases for page in database_pages(absolute(path))]
    if others := [path for path in paths if path not in databases]:
        pages += [page for page in find_pages(others, exclude=run) if page.xml]
    if not pages:
        raise InputError(f"no PAGE or ALTO files in {where}")
    return pages


def _dataset(page: PageSource, folders: Sequence[Path]) -> str:
    """Files that were named one by one are one data set together, but a HierText file is one."""
    if page.dataset:
        return page.dataset
    if page.entry and page.xml in [*map(absolute, folders)]:
        return str(page.xml)
    within = (f for f in map(absolute, folders) for p in page.paths if p.is_relative_to(f))
    return next((str(folder) for folder in within if zips.is_folder(folder)), "")


def _few(split: Split, needs: frozenset[str], recipe: Recipe) -> Split:
    """From each folder in turn. With one seed, a larger choice contains every smaller one."""
    split = split if split.val else hold_out(split.train, recipe)
    folders = defaultdict(list)
    for index in np.random.default_rng(recipe.seed).permutation(len(split.train)):
        page = split.train[index]
        folders[page.dataset, page.collection].append(page)
    in_turn = filter(None, itertools.chain(*itertools.zip_longest(*folders.values())))
    shots = list(itertools.islice((p for p in in_turn if _teaches(p, needs)), recipe.shots))
    if len(shots) != recipe.shots:
        raise InputError(f"--shots {recipe.shots}: only {len(shots)} pages can train")
    return Split(sorted(shots, key=lambda page: page.name), split.val)


def _teaches(source: PageSource, needs: frozenset[str]) -> bool:
    if "questions" in needs:
        return source.image is not None
    with suppress(InputError):
        page = read_markup(source)
        return not source.xml or bool(page.text.strip() if "text" in needs else page.lines)
    return False
