"""Runs one command over pages and writes the results. A rerun does only what is left."""

import errno
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from htrseg.batch.merging import Merge
from htrseg.batch.options import Options
from htrseg.batch.outputs import OutputFolder, State
from htrseg.batch.pool import Failed, Task, cause_of, map_items
from htrseg.errors import InputError
from htrseg.formats.digests import digest
from htrseg.formats.hiertext_layout import MERGED_FILES, parts_folder
from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import Failure, Setback, stamp

_STOPS_THE_RUN = {errno.ENOSPC, errno.EDQUOT, errno.EROFS}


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
    with closing(folder.journal):
        jobs = [job for source in options.share(sources) if (job := coordinator.plan(source))]
        for format in {kind for job in jobs for kind in job.outputs.values()} & MERGED_FILES.keys():
            Merge(folder, format).check()
        if jobs:
            devices = workers(len(jobs))
            options.progress.begin(len(jobs))
            with closing(map_items(command.task, jobs, devices)) as outcomes:
                for job, outcome in outcomes:
                    coordinator.finish(job, outcome)
                    options.progress.advance()
        coordinator.merge(sources)
    return coordinator.report


class _Coordinator:
    def __init__(self, command: Command, folder: OutputFolder, options: Options) -> None:
        self.command, self.folder, self.progress = command, folder, options.progress
        self.report = Report()
        self._kinds: set[str] = set()

    def plan(self, source: PageSource) -> Job | None:
        try:
            outputs = self.command.outputs(source)
            self._kinds.update(outputs.values())
            keys = {path: _key(source, self.command, kind) for path, kind in outputs.items()}
            states = {path: self.folder.state(path, source, key) for path, key in keys.items()}
        except (InputError, OSError) as error:
            self._fail(source, cause_of(error))
            return None
        if State.CORRECTED in states.values():
            self.report.corrected.append(source.name)
        due = {path: kind for path, kind in outputs.items() if states[path] is State.DUE}
        if not due:
            self.report.skipped.append(source.name)
            return None
        return Job(source, due, keys)

    def finish(self, job: Job, outcome: Product | Failed) -> None:
        if isinstance(outcome, Failed):
            self._fail(job.source, outcome.cause)
            return
        replaces = any((self.folder.path / output).exists() for output in outcome.files)
        try:
            self.folder.write(outcome.files, job.source, job.keys, self.command.models)
        except (InputError, OSError) as error:
            if isinstance(error, OSError) and error.errno in _STOPS_THE_RUN:
                raise self._cannot_write(error) from error
            self._fail(job.source, cause_of(error))
            return
        self.report.done.append(job.source.name)
        self.report.tallies.update(
            {**outcome.tallies, "Pages whose files were replaced": int(replaces)}
        )
        for warning in outcome.warnings:
            self.report.warnings.append(f"{job.source.name}: {warning}")
            self.progress.tell(self.report.warnings[-1])

    def merge(self, sources: Sequence[PageSource]) -> None:
        """Also when no page was due, as a run may have been stopped just before this."""
        for format in sorted(self._kinds & MERGED_FILES.keys()):
            merge = Merge(self.folder, format)
            try:
                if not merge.write():
                    self.progress.tell(f"Kept the corrections to {merge.path}")
            except OSError as error:
                raise self._cannot_write(error) from error
            if others := merge.others({source.name for source in sources}):
                self.progress.tell(
                    f"Pages of earlier runs in {merge.path}: {len(others)}, such as {others[0]}; "
                    f"to drop them, delete them in {self.folder.path / parts_folder(format)}"
                )

    def _fail(self, source: PageSource, cause: str) -> None:
        failure = failure_of(source.files, cause)
        self.report.failures.append(failure)
        self.progress.tell(str(failure))
        try:
            self.folder.journal.append(Setback(source.name, failure.file, failure.cause))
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


def _key(source: PageSource, command: Command, kind: str) -> str:
    stamps = [stamp(path) for path in source.files]
    return digest(json.dumps([stamps, command.settings, kind], sort_keys=True).encode())[:32]
