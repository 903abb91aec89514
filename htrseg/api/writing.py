"""Which files a page is written to, and in which formats."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from htrseg import formats
from htrseg.errors import InputError
from htrseg.formats.hiertext_layout import MERGED_FILES, parts_folder
from htrseg.formats.inputs import PageSource
from htrseg.page import Page

OWN_FORMAT = "own"
"""That of the page's XML, which is known only once it is read."""


@dataclass(frozen=True)
class Formats:
    names: tuple[str, ...]

    @classmethod
    def of(cls, names: str | Iterable[str], package: str | None = None) -> Self:
        names = tuple(dict.fromkeys([names] if isinstance(names, str) else names))
        for name in names:
            if name not in formats.FORMATS:
                raise InputError(f"no format {name!r}; choose from {', '.join(formats.FORMATS)}")
        return cls(names)

    def outputs(self, source: PageSource) -> dict[str, str]:
        """The format of each path. Formats with one suffix get a subfolder each."""
        if not self.names and source.xml and not source.entry:
            suffix = ".json" if source.xml.suffix.lower() == ".json" else ".xml"
            return {source.name + suffix: OWN_FORMAT}
        names = self.names or ["hiertext" if source.entry else "page"]
        suffixes = {name: formats.FORMATS[name].suffix for name in names}
        visible = [suffix for name, suffix in suffixes.items() if name not in MERGED_FILES]
        outputs = {}
        for name, suffix in suffixes.items():
            folder = f"{name}/" if visible.count(suffix) > 1 else ""
            if name in MERGED_FILES:
                folder = f"{parts_folder(name)}/"
            outputs[folder + source.name + suffix] = name
        return outputs


def serialize_all(page: Page, outputs: Mapping[str, str]) -> dict[str, bytes]:
    return {
        path: formats.serialize(page, None if name == OWN_FORMAT else name)
        for path, name in outputs.items()
    }
