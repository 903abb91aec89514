"""An output folder's HierText file or eScriptorium zip: a merge of a hidden file for each page."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

from htrseg.batch.outputs import OutputFolder, refusal
from htrseg.formats import hiertext, packages
from htrseg.formats.atomic import draft_of
from htrseg.formats.digests import digest, file_digest
from htrseg.formats.folders import PACKAGE_FILES, absolute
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
        self._suffix = ".zip" if format in PACKAGE_FILES else FORMATS[format].suffix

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
            with draft_of(self.path) as draft:  # A zip of scans may not fit in memory.
                with draft.open("wb") as stream:
                    self._merge(stamps, stream)
                record = self._record(stamps, file_digest(draft), key)
                if changed and any(earlier.sha256 == record.sha256 for earlier in records):
                    return False
                self.check()
                self._folder.journal.append(record)
                draft.replace(self.path)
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
        return self._parts_folder / (name + self._suffix)

    def _stamps(self) -> dict[str, str]:
        suffix = self._suffix
        return {
            part.relative_to(self._parts_folder).as_posix().removesuffix(suffix): stamp(part)
            for part in sorted(self._parts_folder.rglob(f"*{suffix}"))
            if part.is_file()
        }

    def _merge(self, names: Collection[str], stream: IO[bytes]) -> None:
        if self._format in PACKAGE_FILES:
            packages.merge_parts({name: self._part(name) for name in names}, stream)
        else:
            stream.write(hiertext.document(self._annotations(names), self._format == "hiertext-gz"))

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
