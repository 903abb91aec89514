"""The journals in an output folder: what was written there, from what, and what failed."""

import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from htrseg.formats.digests import file_digest

JOURNAL_FOLDER = ".htrseg"


@dataclass(frozen=True, slots=True)
class Written:
    output: str
    """Relative to the output folder."""
    sha256: str
    key: str
    """A digest of the input's size and time, the command, the models and the settings."""
    image: str | None
    xml: str | None
    models: Sequence[str] = ()
    stamps: Sequence[str] = ()
    """Each input file's size and time, by which it is known after a move."""
    folder: str = ""
    """Where the output folder was, so that inputs which moved along with it are found."""
    confidence: float | None = None
    """In the page as a whole, from 0 to 1, where models found or read its lines."""


@dataclass(frozen=True, slots=True)
class Failure:
    file: str
    cause: str

    def __str__(self) -> str:
        return self.cause if self.cause.startswith(self.file) else f"{self.file}: {self.cause}"


@dataclass(frozen=True, slots=True)
class Setback:
    """A page's failure, which stands until the page is `Mended`."""

    page: str
    file: str
    cause: str


@dataclass(frozen=True, slots=True)
class Mended:
    page: str


Record = Written | Setback | Mended


@dataclass(frozen=True)
class Outcomes:
    confidences: dict[Path, float]
    """By output file, for those that have one."""
    failures: list[Failure]
    """Those that no later run has made good, in the order of the pages' names."""


def outcomes(folder: Path) -> Outcomes:
    """How the pages of an output folder stand, after all its runs and shards."""
    latest = latest_records(folder).items()
    return Outcomes(
        {file: record.confidence for file, record in latest if record.confidence is not None},
        [failure for _, failure in sorted(standing_failures(folder).items())],
    )


def standing_failures(folder: Path) -> dict[str, Failure]:
    """By the page's name."""
    failures = {}
    for record in _records(folder, b'{"page"', Setback, Mended):
        if isinstance(record, Setback):
            failures[record.page] = Failure(record.file, record.cause)
        else:
            failures.pop(record.page, None)
    return failures


def written_files(folder: Path) -> Iterator[Written]:
    """What all runs wrote or were about to write, the oldest run first."""
    return _records(folder, b'{"output"', Written)


def _records(folder: Path, start: bytes, *kinds: type[Any]) -> Iterator[Any]:
    for path in sorted((folder / JOURNAL_FOLDER).glob("*.jsonl")):
        with path.open("rb") as lines:
            for line in (line for line in lines if line.startswith(start)):
                for kind in kinds:
                    # It is of another kind, or was cut off when a run was killed.
                    with suppress(ValueError, TypeError):
                        yield kind(**json.loads(line))


def journalled_above(folder: Path) -> list[Path]:
    """The output folders that this one is, or lies in."""
    return [above for above in (folder, *folder.parents) if (above / JOURNAL_FOLDER).is_dir()]


def latest_records(folder: Path) -> dict[Path, Written]:
    return {folder / record.output: record for record in written_files(folder)}


def stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}@{status.st_mtime_ns}"


def models_behind(files: Sequence[Path]) -> set[Path]:
    """The models that made these files, as far as journals tell."""
    return {Path(model) for record in _records_of(files).values() for model in record.models}


def uncorrected(files: Sequence[Path]) -> set[Path]:
    """Those files that models made from an image alone, and that nobody has changed since."""
    return {
        file
        for file, record in _records_of(files).items()
        if record.models and not record.xml and record.sha256 == file_digest(file)
    }


def sources_of(files: Sequence[Path]) -> dict[Path, Path]:
    """For those files that htrseg made from an image, that image."""
    return {file: Path(record.image) for file, record in _records_of(files).items() if record.image}


def _records_of(files: Sequence[Path]) -> dict[Path, Written]:
    folders = {above for folder in {f.parent for f in files} for above in journalled_above(folder)}
    latest = {file: record for f in folders for file, record in latest_records(f).items()}
    return {file: latest[file] for file in files if file in latest and file.is_file()}


class Journal:
    """One run's journal. No two runs share one, so shards need no locks."""

    def __init__(self, folder: Path) -> None:
        started = datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
        self.path = folder / JOURNAL_FOLDER / f"{started}-{secrets.token_hex(4)}.jsonl"
        self._file: BinaryIO | None = None

    def append(self, *records: Record) -> None:
        """The records are on the disk when this returns."""
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("ab")
        self._file.writelines(json.dumps(asdict(record)).encode() + b"\n" for record in records)
        self._file.flush()
        os.fsync(self._file.fileno())

    def is_lost(self) -> bool:
        return self._file is not None and not self.path.exists()

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):  # It would try once more what `append` could not write.
                self._file.close()
