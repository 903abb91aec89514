"""Reads the pages of a run, each rank its share, and streams batches."""

import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from htrseg.errors import InputError
from htrseg.formats.inputs import PageSource, load_page
from htrseg.formats.journal import uncorrected
from htrseg.formats.line_database import fingerprint_of, load_lines
from htrseg.formats.masks import Ink, load_mask, polarity
from htrseg.formats.model_file import fingerprint
from htrseg.models.learning import Batch, Draw, Example, Learner, Prepared
from htrseg.training.hardware import Hardware
from htrseg.training.observer import Observer
from htrseg.training.questions import QuestionSets, load_asked, read_sets
from htrseg.training.recipe import Recipe
from htrseg.training.split import Split, hold_out


@dataclass(frozen=True)
class Examples:
    """Pages that are read when their turn comes."""

    sources: Sequence[PageSource]
    inks: Mapping[Path, Ink]
    """The colour of the ink in each mask."""
    questions: QuestionSets

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: int) -> Example:
        source = self.sources[index]
        if source.xml in self.questions:
            return load_asked(source, self.questions)
        if source.database:
            return Example(*load_lines(source), precut=True)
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
    prepared: dict[PageSource, Prepared]
    """Every usable page. Only those that this rank read have their samples."""
    validation: Examples
    """This rank's share."""
    failed: int

    def fingerprints(self, pages: Sequence[PageSource]) -> set[str]:
        return {self.prepared[page].fingerprint for page in pages}


def load_corpus(
    split: Split, task: Learner, recipe: Recipe, hardware: Hardware, observer: Observer
) -> Corpus:
    ranks, sources = hardware.ranks, set(split.train + split.val)
    machine_made = uncorrected([source.xml for source in sources if source.xml])
    if own_output := {source for source in sources if source.xml in machine_made}:
        observer.say(f"Pages left out, as our own output that nobody corrected: {len(own_output)}")
    sources -= own_output
    share = [source for source in ranks.share(split.pages) if source in sources]
    inks = _inks(split.pages)
    questions = read_sets(split.pages) if "questions" in task.needs else {}
    unit = "questions" if questions else "lines"
    pages = _Pages(task, Examples(share, inks, questions))
    loader = _loader(pages, hardware, collate_fn=_unchanged)
    mine = {}
    for done, (source, outcome) in enumerate(zip(share, loader, strict=True), 1):
        observer.progress("Reading pages", done / len(share))
        mine[source] = outcome
    facts = {source: _without_samples(outcome) for source, outcome in mine.items()}
    outcomes = {s: outcome for part in ranks.gather(facts) for s, outcome in part.items()} | mine

    failures = {source: cause for source, cause in outcomes.items() if isinstance(cause, str)}
    for source, cause in failures.items():
        observer.say(f"Failed {source.name}: {cause}")
    usable = {s: page for s, page in outcomes.items() if not isinstance(page, str) and page.batches}
    if empty := len(outcomes) - len(usable) - len(failures):
        observer.say(f"Pages left out, as they have no {unit} to learn from: {empty}")
    chosen = _usable_split(split, usable, unit, recipe, observer)
    learned, checked = ({usable[s].fingerprint: s for s in p} for p in (chosen.train, chosen.val))
    if split.val and (both := [page.name for key, page in checked.items() if key in learned]):
        raise InputError(f"{len(both)} validation pages are training pages too, such as {both[0]}")
    validation = Examples(ranks.share(chosen.val), inks, questions)
    return Corpus(chosen, usable, validation, len(failures))


def batches(
    draws: Mapping[int, Draw], seed: int, first_step: int, hardware: Hardware
) -> Iterator[list[dict[str, Tensor]]]:
    """For each step a batch of each part, which depends only on the seed, the step and the part."""
    steps: Any = itertools.count(first_step)
    pinned = hardware.device.type == "cuda"
    return iter(_loader(_Steps(draws, seed), hardware, sampler=steps, pin_memory=pinned))


def _loader(dataset: Dataset[Any], hardware: Hardware, **options: Any) -> DataLoader[Any]:
    """Forked processes share the pages. Those that Python starts by default each get a copy."""
    start = "fork" if hardware.loaders and sys.platform == "linux" else None
    return DataLoader(
        dataset, None, num_workers=hardware.loaders, multiprocessing_context=start, **options
    )


def _usable_split(
    split: Split,
    usable: Mapping[PageSource, Prepared],
    unit: str,
    recipe: Recipe,
    observer: Observer,
) -> Split:
    train, val = ([s for s in part if s in usable] for part in (split.train, split.val))
    if not train or (split.val and not val):
        raise InputError(f"no {'validation' if train else 'training'} page can be used")
    chosen = Split(train, val) if val else hold_out(train, recipe)
    fault = "empty, off the page or too short" if unit == "lines" else "too long to use"
    for title, part in (("Training", chosen.train), ("Validation", chosen.val)):
        lines, left_out = (sum(getattr(usable[s], n) for s in part) for n in ("lines", "left_out"))
        unusable = f", and {left_out} that are {fault}" if left_out else ""
        counted = f", with {lines} {unit}{unusable}" if lines else ""
        observer.say(f"{title} pages: {len(part)}{counted}")
    if not val:
        observer.say("\n".join(["Held out:", *(f"  {source.name}" for source in chosen.val)]))
    return replace(chosen, unused=[source for source in split.pages if source not in usable])


def _inks(pages: Sequence[PageSource]) -> dict[Path, Ink]:
    """Each folder of masks is one set, as users mix contests' truth with masks of their own."""
    folders = defaultdict(list)
    for mask in filter(None, (page.mask for page in pages)):
        folders[mask.parent].append(mask)
    inks = {folder: polarity(masks) for folder, masks in folders.items()}
    return {mask: inks[folder] for folder, masks in folders.items() for mask in masks}


def _without_samples(outcome: Prepared | str) -> Prepared | str:
    return outcome if isinstance(outcome, str) else replace(outcome, samples=None)


@dataclass
class _Pages(Dataset[Prepared | str]):
    task: Learner
    examples: Examples

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Prepared | str:
        source = self.examples.sources[index]
        try:
            prepared = self.task.prepare(self.examples[index])
            known_by = fingerprint(source.image) if source.image else fingerprint_of(source)
            return replace(prepared, fingerprint=known_by)
        except (InputError, OSError) as error:
            return str(error)


@dataclass
class _Steps(Dataset[list[Batch]]):
    draws: Mapping[int, Draw]
    seed: int

    def __getitem__(self, step: int) -> list[Batch]:
        return [
            draw(np.random.default_rng([self.seed, step, part]))
            for part, draw in self.draws.items()
        ]


def _unchanged(item: Any) -> Any:
    return item
