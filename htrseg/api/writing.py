"""Which files a page is written to, and in which formats."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from htrseg import formats
from htrseg.errors import InputError
from htrseg.formats import packages
from htrseg.formats.hiertext_layout import MERGED_FILES, parts_folder
from htrseg.formats.inputs import PageSource
from htrseg.imaging import portable_suffix
from htrseg.page import Page

OWN_FORMAT = "own"
"""That of the page's XML, which is known only once it is read."""
PACKAGES = ("escriptorium", "transkribus")

_ZIPPED = {"escriptorium": "page", "escriptorium-alto": "alto"}
_SCAN = "scan"


@dataclass(frozen=True)
class Formats:
    names: tuple[str, ...]
    package: str | None = None

    @classmethod
    def of(cls, names: str | Iterable[str], package: str | None = None) -> Self:
        names = tuple(dict.fromkeys([names] if isinstance(names, str) else names))
        for name in names:
            if name not in formats.FORMATS:
                raise InputError(f"no format {name!r}; choose from {', '.join(formats.FORMATS)}")
        if package not in (None, *PACKAGES):
            raise InputError(f"no package {package!r}; choose from {', '.join(PACKAGES)}")
        if package == "transkribus" and {"page2019", "alto"} & set(names):
            raise InputError("Transkribus imports PAGE 2013: leave out --format page2019 and alto")
        return cls(names, package)

    def outputs(self, source: PageSource) -> dict[str, str]:
        """The kind of each path: a format, or a part of a package."""
        if self.package == "transkribus":
            name = PurePosixPath(source.name)
            outputs = _paths(source, [format for format in self.names if format != "page"])
            if source.image:
                outputs[source.name + portable_suffix(source.image)] = _SCAN
            return outputs | {f"{name.parent / 'page' / name.name}.xml": "transkribus"}
        if not self.names and source.xml and not source.entry:
            suffix = ".json" if source.xml.suffix.lower() == ".json" else ".xml"
            outputs = {source.name + suffix: OWN_FORMAT}
        else:
            outputs = _paths(source, self.names or ["hiertext" if source.entry else "page"])
        if self.package:
            kind = "escriptorium-alto" if "alto" in self.names else "escriptorium"
            outputs[f"{parts_folder(kind)}/{source.name}.zip"] = kind
        return outputs


def serialize_all(page: Page, outputs: Mapping[str, str]) -> dict[str, bytes]:
    return {path: _serialize(page, PurePosixPath(path).stem, outputs[path]) for path in outputs}


def _paths(source: PageSource, names: Iterable[str]) -> dict[str, str]:
    """Formats with one suffix get a subfolder each."""
    suffixes = {name: formats.FORMATS[name].suffix for name in names}
    visible = [suffix for name, suffix in suffixes.items() if name not in MERGED_FILES]
    outputs = {}
    for name, suffix in suffixes.items():
        folder = f"{name}/" if visible.count(suffix) > 1 else ""
        if name in MERGED_FILES:
            folder = f"{parts_folder(name)}/"
        outputs[folder + source.name + suffix] = name
    return outputs


def _serialize(page: Page, stem: str, kind: str) -> bytes:
    if kind == _SCAN:
        return packages.packaged_image(page)
    if kind == "transkribus":
        return packages.transkribus_xml(page, stem)
    if kind in _ZIPPED:
        return packages.escriptorium_part(page, stem, _ZIPPED[kind])
    return formats.serialize(page, None if kind == OWN_FORMAT else kind)
