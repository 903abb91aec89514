"""Pages as eScriptorium and Transkribus import them: each XML file with the image that it names."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from htrseg import formats, zips
from htrseg.errors import InputError
from htrseg.formats import xml_tree
from htrseg.formats.hiertext import image_ids
from htrseg.formats.names import unique_names
from htrseg.formats.source import Source
from htrseg.imaging import portable_image, portable_suffix
from htrseg.page import Page


def packaged_image(page: Page) -> bytes:
    assert page.image_path
    return portable_image(page.image_path, portable_suffix(page.image_path))


def transkribus_xml(page: Page, stem: str) -> bytes:
    """Its own files are patched, and so keep their tables and tags. Others are written afresh."""
    if formats.format_of(page) == "page" and page.source.scale == (1, 1):
        root = xml_tree.parse(page.source.xml)
        if root.prefix is None and xml_tree.SCHEMA_LOCATION in root.attrib:
            return formats.serialize(replace(page, image_name=_image_name(page, stem)), "page")
    return _fresh(page, stem, "page")


def escriptorium_part(page: Page, stem: str, format: str) -> bytes:
    """A zip of one page. Its XML is fresh, since eScriptorium loses lines in nested regions."""
    files = {_image_name(page, stem): packaged_image(page)} if page.image_path else {}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in (files | {f"{stem}.xml": _fresh(page, stem, format)}).items():
            _add(archive, name, data)
    return stream.getvalue()


def merge_parts(parts: Mapping[str, Path], stream: IO[bytes]) -> None:
    """One flat zip, each image before its XML. A stem gains its folders only where it clashes."""
    stems = unique_names([name.replace("/", "_") for name in image_ids([*parts])])
    with zipfile.ZipFile(stream, "w") as archive:
        for stem, (name, part) in zip(stems, parts.items(), strict=True):
            *images, xml = (part / member for member in zips.children(part))
            for image in images:
                _add(archive, stem + image.suffix, zips.read_bytes(image))
            if images and stem != PurePosixPath(name).name:
                page = formats.read(xml)
                data = formats.serialize(replace(page, image_name=stem + images[0].suffix))
            else:
                data = zips.read_bytes(xml)
            _add(archive, f"{stem}.xml", data)


def _add(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    """With no date, so that the same pages give the same zip. Scans are packed already."""
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o644 << 16
    archive.writestr(member, data, zipfile.ZIP_DEFLATED if name.endswith(".xml") else None)


def _fresh(page: Page, stem: str, format: str) -> bytes:
    if page.unit != "pixel":
        raise InputError(f"the page is in {page.unit}, and its image was not found")
    page = replace(page, image_name=_image_name(page, stem), source=Source(format="", stem=stem))
    return formats.serialize(page, format)


def _image_name(page: Page, stem: str) -> str:
    """Without the image, the name stays that of the one which the platform may have."""
    if page.image_path:
        return stem + portable_suffix(page.image_path)
    return PureWindowsPath(page.image_name).name
