"""The pages of an output folder that have failed, whichever run or shard met them."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from htrseg.batch.outputs import OutputFolder, despite_sweeps
from htrseg.formats.atomic import write_atomically
from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import JOURNAL_FOLDER, Failure, Mended, Setback, standing_failures


class Setbacks:
    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder
        self._earlier = standing_failures(folder.path)

    def add(self, source: PageSource, failure: Failure) -> None:
        self._folder.record(Setback(source.name, failure.file, failure.cause))

    def mend(self, source: PageSource) -> None:
        """Unless what failed was another input of the same name."""
        if (failure := self._earlier.get(source.name)) and _is_past(failure, source.files):
            self._folder.record(Mended(source.name))

    def drop_former_pages(self, sources: Sequence[PageSource]) -> None:
        """Their files were deleted, or give other pages now, as a PDF does once it is unlocked."""
        if former := self._earlier.keys() - {source.name for source in sources}:
            files = {file for source in sources for file in source.files}
            if past := [name for name in former if _is_past(self._earlier[name], files)]:
                self._folder.record(*map(Mended, past))

    def publish(self) -> Path | None:
        """The list of them, if there are any. Whichever shard wrote last looks again."""
        path, listed = self._folder.path / JOURNAL_FOLDER / "failed.txt", None
        while (standing := standing_failures(self._folder.path)) != listed:
            listed = standing
            rows = (" ".join(str(failure).splitlines()) for _, failure in sorted(listed.items()))
            if text := "".join(f"{row}\n" for row in rows):
                despite_sweeps(write_atomically, path, text.encode(errors="backslashreplace"))
            else:
                path.unlink(missing_ok=True)
        return path if listed else None


def _is_past(failure: Failure, files: Collection[Path]) -> bool:
    return Path(failure.file) in files or not os.path.lexists(failure.file)
