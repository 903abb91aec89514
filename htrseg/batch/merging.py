"""The one HierText file of an output folder, which is a merge of a hidden file for each page."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from htrseg.batch.outputs import OutputFolder, refusal
from htrseg.formats import hiertext
from htrseg.formats.atomic import write_atomically
from htrseg.formats.digests import digest, file_digest
from htrseg.formats.folders import absolute
from htrseg.formats.hiertext_layout import MERGED_FILES, parts_folder
from htrseg.formats.journal import Written, latest_records, stamp, written_files
from htrseg.formats.reading import read_entries
from htrseg.formats.writing import FORMATS

_CHANGED = "was changed since htrseg wrote it"


class Merge:
    def __init__(self, folder: OutputFolder, format: str) -> None:
        self._folder, self._format = folder, format
        self.path = folder.path / MERGED_FILES[format]
        self._parts_folder = folder.path / parts_folder(format)

    def check(self) -> None:
        """Raises InputError if the file is not ours to replace, before the work is done."""
        if self._standing()[1]:
            raise refusal(self.path, _CHANGED)

    def write(self) -> bool:
        """False if someone has corrected the merge of these very pages, which is then kept."""
        merged: dict[str, str] = {}
        # Shards take no locks: whoever wrote last looks again, and so no page is left out.
        while (stamps := self._stamps()) != merged:
            merged, key = stamps, digest(json.dumps(stamps).encode())[:32]
            records, changed = self._standing()
            if not changed and any(record.key == key for record in records):
                continue
            data = hiertext.document(self._annotations(stamps), self._format == "hiertext-gz")
            record = self._record(stamps, digest(data), key)
            if changed and any(earlier.sha256 == record.sha256 for earlier in records):
                return False
            self.check()
            self._folder.journal.append(record)
            write_atomically(self.path, data)
        return True

    def others(self, names: Collection[str]) -> list[str]:
        """The pages in it besides these."""
        return sorted(self._stamps().keys() - names)

    def _standing(self) -> tuple[list[Written], bool]:
        """The records of the file as it is; or, if it was changed, all that there are."""
        if self._folder.overwrite or not os.path.lexists(self.path):
            return [], False
        if self._folder.is_input(self.path):
            raise refusal(self.path, "is an input")
        content = file_digest(self.path)  # First, since another shard records before it renames.
        records = [r for r in written_files(self._folder.path) if r.output == self.path.name]
        if not records:
            raise refusal(self.path, "was not written by htrseg")
        unchanged = [record for record in records if record.sha256 == content]
        return unchanged or records, not unchanged

    def _part(self, name: str) -> Path:
        return self._parts_folder / (name + FORMATS[self._format].suffix)

    def _stamps(self) -> dict[str, str]:
        suffix = FORMATS[self._format].suffix
        return {
            part.relative_to(self._parts_folder).as_posix().removesuffix(suffix): stamp(part)
            for part in sorted(self._parts_folder.rglob(f"*{suffix}"))
        }

    def _annotations(self, names: Collection[str]) -> Iterator[dict[str, Any]]:
        for name, image_id in zip(names, hiertext.image_ids([*names]), strict=True):
            yield read_entries(self._part(name))[0].unpacked() | {"image_id": image_id}

    def _record(self, names: Collection[str], sha256: str, key: str) -> Written:
        """It has its parts' models, and an XML if any has, for the warnings of scoring."""
        latest = latest_records(self._folder.path)
        parts = [latest[part] for part in map(self._part, names) if part in latest]
        xml = next((part.xml for part in parts if part.xml), None)
        models = sorted({model for part in parts for model in part.models})
        here = str(absolute(self._folder.path))
        return Written(self.path.name, sha256, key, None, xml, models, (), here)
