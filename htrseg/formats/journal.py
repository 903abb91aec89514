"""The journals in an output folder: what was written there, from what, and what failed."""

import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO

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


@dataclass(frozen=True, slots=True)
class Failure:
    page: str
    cause: str


def written_files(folder: Path) -> Iterator[Written]:
    """What all runs wrote or were about to write, the oldest run first."""
    for path in sorted((folder / JOURNAL_FOLDER).glob("*.jsonl")):
        with path.open("rb") as lines:
            for line in lines:
                # Other lines are failures, or were cut off when a run was killed.
                with suppress(ValueError, TypeError):
                    yield Written(**json.loads(line))


class Journal:
    """One run's journal. No two runs share one, so shards need no locks."""

    def __init__(self, folder: Path) -> None:
        started = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        self.path = folder / JOURNAL_FOLDER / f"{started}-{secrets.token_hex(4)}.jsonl"
        self._file: BinaryIO | None = None

    def append(self, *records: Written | Failure) -> None:
        """The records are on the disk when this returns."""
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("ab")
        self._file.writelines(json.dumps(asdict(record)).encode() + b"\n" for record in records)
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
