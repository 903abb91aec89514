"""An output folder: what may be written there, and writing it so that a rerun can tell."""

import errno
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import Any

from htrseg.errors import InputError
from htrseg.formats.atomic import write_atomically
from htrseg.formats.digests import digest, file_digest
from htrseg.formats.folders import absolute
from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import JOURNAL_FOLDER, Journal, Record, Written, stamp, written_files
from htrseg.places import real_file

_DRAFTS = f".{'[0-9a-f]' * 16}.tmp"
_TRIES = 3


class State(Enum):
    DUE = auto()
    """Missing, or ours and out of date."""
    CURRENT = auto()
    CORRECTED = auto()
    """This very work was done, and someone has changed the file since."""


class OutputFolder:
    def __init__(self, path: Path, inputs: Iterable[Path], overwrite: bool) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path}: cannot be the output folder ({error.strerror})") from error
        self.path = path
        self._place = _identity(path)
        self.journal = Journal(path)
        self.overwrite = overwrite
        self._inputs = {_identity(file) for file in inputs} - {None}
        # All records count: a run that was killed before a rename leaves the older file.
        self._history: dict[str, list[Written]] = defaultdict(list)
        for record in written_files(path):
            self._history[record.output].append(record)

    def is_input(self, path: Path) -> bool:
        return _identity(path) in self._inputs

    def sweep(self) -> None:
        """Removes the temporary files of runs that were killed, in the folders that they used."""
        if (self.path / JOURNAL_FOLDER).is_dir():
            for folder in {"", JOURNAL_FOLDER, *(out.rpartition("/")[0] for out in self._history)}:
                with suppress(OSError):
                    for draft in (self.path / folder).glob(_DRAFTS):
                        draft.unlink(missing_ok=True)

    def record(self, *records: Record) -> None:
        """Once a disk is unmounted, writing would go on in the bare folder beneath it."""
        if _identity(self.path) != self._place or self.journal.is_lost():
            raise OSError(errno.ENODEV, "the folder is gone; was it unmounted?")
        self.journal.append(*records)

    def state(self, output: str, source: PageSource, key: str) -> State:
        """Raises InputError if the work is due, but the file is not ours to replace."""
        path = self.path / output
        there = _identity(path)
        if source.image and there and there == _identity(real_file(source.image)):
            raise InputError(f"{path} is the scan itself, so it is kept; choose another -o")
        if self.overwrite or not (there or os.path.lexists(path)):
            return State.DUE
        if there in self._inputs:
            raise refusal(path, "is an input")
        history = self._history.get(output)
        if not history:
            raise refusal(path, "was not written by htrseg")
        content = file_digest(path)
        unchanged = [record for record in history if record.sha256 == content]
        others = [_other_page(record, source) for record in unchanged or history]
        if all(others):
            raise refusal(path, f"is the result for {others[-1]}")
        if any(record.key == key for record in unchanged or history):
            return State.CURRENT if unchanged else State.CORRECTED
        if not unchanged:
            raise refusal(path, "was changed since htrseg wrote it")
        return State.DUE

    def write(
        self,
        files: Mapping[str, bytes],
        source: PageSource,
        keys: Mapping[str, str],
        models: Sequence[str],
        confidence: float | None = None,
    ) -> None:
        """The journal comes first, so that no file of ours is ever there without its record."""
        image, xml = (str(path) if path else None for path in (source.image, source.xml))
        stamps, here = [stamp(path) for path in source.files], str(absolute(self.path))
        origin = image, xml, models, stamps, here
        records = [
            Written(output, digest(data), keys[output], *origin, confidence)
            for output, data in files.items()
            # Asked again, because days may have passed since the run was planned.
            if self.state(output, source, keys[output]) is State.DUE
        ]
        self.record(*records)
        for record in records:
            despite_sweeps(write_atomically, self.path / record.output, files[record.output])


def despite_sweeps[Result](write: Callable[..., Result], *arguments: Any) -> Result:
    """A shard that starts at this moment may sweep the temporary file away."""
    for _ in range(_TRIES - 1):
        with suppress(FileNotFoundError):
            return write(*arguments)
    return write(*arguments)


def refusal(path: Path, reason: str) -> InputError:
    return InputError(
        f"{path} {reason}, so it is kept; choose another -o (--overwrite would replace it for good)"
    )


def _identity(path: Path) -> tuple[int, int] | None:
    """The same through links, and whatever the letter case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _other_page(record: Written, source: PageSource) -> str | None:
    """The input of the record, unless it is this page's: in the same place, or moved unchanged."""
    if (record.image or record.xml) == str(source.image or source.xml):
        return None
    files = [real_file(Path(path)) for path in (record.image, record.xml) if path]
    theirs = set(map(_identity, files)) - {None}
    if theirs:
        same = not theirs.isdisjoint(map(_identity, source.files))
    else:
        same = not set(record.stamps).isdisjoint(map(stamp, source.files))
    return None if same else record.image or record.xml
