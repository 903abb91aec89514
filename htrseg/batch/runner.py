"""Runs one command over pages and writes the results. A rerun does only what is left."""

import errno
import json
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from htrseg.batch.cluster import map_on_cluster
from htrseg.batch.machine import BYTES_PER_PIXEL, USUAL_PIXELS
from htrseg.batch.merging import Merge
from htrseg.batch.options import Options
from htrseg.batch.outputs import OutputFolder, State, despite_sweeps
from htrseg.batch.pool import map_items
from htrseg.batch.setbacks import Setbacks
from htrseg.batch.worker import Failed, Task, attempt, cause_of
from htrseg.errors import InputError
from htrseg.formats.digests import digest
from htrseg.formats.hiertext_layout import MERGED_FILES, parts_folder
from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import Failure, stamp
from htrseg.imaging import image_size
from htrseg.places import label

MOST_UNREACHABLE = 20
"""When so many pages in a row have lost their files, it is the disk that is lost."""

_FULL = {errno.ENOSPC, errno.EDQUOT, errno.EROFS}
_LOST = {errno.ENODEV, errno.EIO, errno.ESTALE, errno.ENOTCONN, errno.EHOSTDOWN, errno.ETIMEDOUT}


@dataclass(frozen=True)
class Job:
    source: PageSource
    outputs: Mapping[str, str]
    """The kind of each file to make, such as a format, by its path in the output folder."""
    keys: Mapping[str, str]
    """What each file is made from, as a digest."""


@dataclass(frozen=True)
class Product:
    files: Mapping[str, bytes]
    """By the paths of the job."""
    warnings: Sequence[str] = ()
    tallies: Mapping[str, int] = field(default_factory=dict)
    confidence: float | None = None


class _Unreachable(Failed):
    """A file of the page was there when the run began, and cannot be read now."""


@dataclass(frozen=True, kw_only=True)
class Command:
    task: Task[Job, Product]
    outputs: Callable[[PageSource], Mapping[str, str]]
    settings: Mapping[str, object]
    """All but the input that decides the result. Pages are done again when it changes."""
    models: Sequence[str] = ()
    """Their files, for the journal."""


@dataclass
class Report:
    """What became of each page, by name."""

    done: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """An earlier run did them."""
    corrected: list[str] = field(default_factory=list)
    """Those among `done` and `skipped` of which a file was changed by someone, and was kept."""
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tallies: Counter[str] = field(default_factory=Counter)
    """Sums over the pages that were done, by what they count."""
    failure_list: Path | None = None
    """A text file of the output folder's pages that still fail, of all runs and shards."""


def run(
    command: Command,
    sources: Sequence[PageSource],
    output: Path,
    options: Options,
    workers: Callable[[int], Sequence[str]],
) -> Report:
    """`workers` gives a device for each worker, once it is known how many pages are due."""
    folder = OutputFolder(output, (file for s in sources for file in s.files), options.overwrite)
    coordinator = _Coordinator(command, folder, options)
    with closing(folder.journal), coordinator.listing_failures():
        folder.sweep()
        jobs = [job for source in options.share(sources) if (job := coordinator.plan(source))]
        for format in {kind for job in jobs for kind in job.outputs.values()} & MERGED_FILES.keys():
            Merge(folder, format).check()
        if jobs:
            devices = workers(len(jobs))
            options.progress.begin(len(jobs))
            with closing(_outcomes(command, jobs, devices, options)) as outcomes:
                for job, outcome in outcomes:
                    coordinator.finish(job, outcome)
                    options.progress.advance()
            places = {job.source.name: place for place, job in enumerate(jobs)}
            coordinator.report.done.sort(key=places.__getitem__)  # Workers finish in any order.
        coordinator.conclude(sources)
    return coordinator.report


def _outcomes(
    command: Command, jobs: Sequence[Job], devices: Sequence[str], options: Options
) -> Generator[tuple[Job, Product | Failed]]:
    task = partial(_start, command.task)
    if options.scheduler:
        return map_on_cluster(task, jobs, devices[0], options.scheduler, options.progress.tell)
    return map_items(task, jobs, devices, extra_bytes=_extra_bytes)


def _start(task: Task[Job, Product], device: str) -> Callable[[Job], Product | Failed]:
    work = task(device)

    def checked(job: Job) -> Product | Failed:
        # The worker looks, since on a cluster it may be its machine alone that lacks the disk.
        if isinstance(outcome := attempt(work, job), Failed):
            try:
                for file in job.source.files:
                    with file.open("rb") as stream:
                        stream.read(1)
            except OSError as error:
                if error.errno in {errno.ENOENT, *_LOST}:
                    return _Unreachable(cause_of(error))
        return outcome

    return checked


def _extra_bytes(job: Job) -> int:
    with suppress(Exception):  # What is wrong with the image is for its worker to find.
        if job.source.image:
            width, height = image_size(job.source.image)
            return BYTES_PER_PIXEL * max(0, width * height - USUAL_PIXELS)
    return 0


class _Coordinator:
    def __init__(self, command: Command, folder: OutputFolder, options: Options) -> None:
        self.command, self.folder, self.progress = command, folder, options.progress
        self.report = Report()
        self._kinds: set[str] = set()
        self._setbacks = Setbacks(folder)
        self._unreachable = 0

    @contextmanager
    def listing_failures(self) -> Iterator[None]:
        """Also when the run is stopped, if the folder still takes it."""
        try:
            yield
        finally:
            with suppress(OSError):
                self.report.failure_list = self._setbacks.publish()

    def plan(self, source: PageSource) -> Job | None:
        try:
            outputs = self.command.outputs(source)
            self._kinds.update(outputs.values())
            keys = {path: _key(source, self.command, kind) for path, kind in outputs.items()}
            states = {path: self.folder.state(path, source, key) for path, key in keys.items()}
        except (InputError, OSError) as error:
            # A link that leads nowhere was always so, and would stop every run.
            there = all(map(os.path.lexists, source.files))
            self._fail(source, (Failed if there else _Unreachable)(cause_of(error)))
            return None
        self._unreachable = 0
        if State.CORRECTED in states.values():
            self.report.corrected.append(source.name)
        due = {path: kind for path, kind in outputs.items() if states[path] is State.DUE}
        if not due:
            self.report.skipped.append(source.name)
            with self._writing():
                self._setbacks.mend(source)
            return None
        return Job(source, due, keys)

    def finish(self, job: Job, outcome: Product | Failed) -> None:
        if isinstance(outcome, Failed):
            self._fail(job.source, outcome)
            return
        source, models = job.source, self.command.models
        try:
            replaces = any((self.folder.path / output).exists() for output in outcome.files)
            self.folder.write(outcome.files, source, job.keys, models, outcome.confidence)
            self._setbacks.mend(source)
        except (InputError, OSError) as error:
            if not all(map(os.path.exists, source.files)):
                self._fail(source, _Unreachable(cause_of(error)))
            elif isinstance(error, OSError) and error.errno in _FULL | _LOST:
                raise self._cannot_write(error) from error
            else:
                self._fail(source, Failed(cause_of(error)))
            return
        self._unreachable = 0
        self.report.done.append(job.source.name)
        self.report.tallies.update(
            {**outcome.tallies, "Pages whose files were replaced": int(replaces)}
        )
        for warning in outcome.warnings:
            self.report.warnings.append(f"{job.source.name}: {warning}")
            self.progress.tell(self.report.warnings[-1])

    def conclude(self, sources: Sequence[PageSource]) -> None:
        """Also when no page was due, as a run may have been stopped just before this."""
        with self._writing():
            self._setbacks.drop_former_pages(sources)
        for format in sorted(self._kinds & MERGED_FILES.keys()):
            merge = Merge(self.folder, format)
            with self._writing():
                if not despite_sweeps(merge.write):
                    self.progress.tell(f"Kept the corrections to {merge.path}")
            if others := merge.others({source.name for source in sources}):
                self.progress.tell(
                    f"Pages of earlier runs in {merge.path}: {len(others)}, such as {others[0]}; "
                    f"to drop them, delete them in {self.folder.path / parts_folder(format)}"
                )

    def _fail(self, source: PageSource, outcome: Failed) -> None:
        failure = failure_of(source.files, _naming_the_page(source, outcome.cause))
        self.report.failures.append(failure)
        self.progress.tell(str(failure))
        with self._writing():
            self._setbacks.add(source, failure)
        self._unreachable = self._unreachable + 1 if isinstance(outcome, _Unreachable) else 0
        if self._unreachable >= MOST_UNREACHABLE:
            raise InputError(
                f"the files of {self._unreachable} pages in a row are gone, such as "
                f"{failure.file}; was a disk unmounted? Mend that, and the same command continues"
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._cannot_write(error) from error

    def _cannot_write(self, error: OSError) -> InputError:
        return InputError(
            f"{self.folder.path}: cannot write there ({error.strerror}); "
            "mend that, and the same command continues"
        )


def failure_of(files: Sequence[Path], cause: str) -> Failure:
    """Blames the file that the cause names, or else the first."""
    names = [str(file) for file in files]
    return Failure(next((name for name in names if cause.startswith(name)), names[0]), cause)


def _naming_the_page(source: PageSource, cause: str) -> str:
    """Where it is one of many in its file."""
    if source.image in (None, *source.files) or cause.startswith(tuple(map(str, source.files))):
        return cause
    return f"{label(source.paths[0])}: {cause}"


def _key(source: PageSource, command: Command, kind: str) -> str:
    stamps = [stamp(path) for path in source.files]
    return digest(json.dumps([stamps, command.settings, kind], sort_keys=True).encode())[:32]
