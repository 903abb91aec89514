"""HierText's JSON (Long et al., CVPR 2022): one file for many images, gzipped or not."""

import gzip
import json
import marshal
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np

from htrseg import zips
from htrseg.errors import InputError
from htrseg.formats.source import Source
from htrseg.formats.xml_geometry import outline, whole_numbers
from htrseg.page import Element, Line, Page, Region, Word

MAX_BYTES = 2_000_000_000
"""Unpacked."""

_STAND_IN = "stand_in"
"""Marks a word or line that is there only because the official evaluator demands one."""
_NOWHERE = [[0, 0]] * 3
_SIGNATURE = re.compile(r'"paragraphs"\s*:\s*\[')
_ROOTS = re.compile(r'"(annotations|image_id)"\s*:')
_SPACE = re.compile(r"\s*")
_HEAD = 2**16


@dataclass(frozen=True)
class Entry:
    """One image's annotation. It stays packed, since a million words as objects take gigabytes."""

    image_id: str
    packed: bytes = field(compare=False, repr=False)

    def unpacked(self) -> dict[str, Any]:
        return marshal.loads(zlib.decompress(self.packed))

    def page(self) -> Page:
        try:
            return _page(self.unpacked(), self.image_id)
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"image {self.image_id}: {error}") from error


def is_hiertext(path: Path) -> bool:
    """Reads only the start."""
    head = _unpacked(path, _HEAD)
    text = head.decode(json.detect_encoding(head), "replace")
    return bool(_SIGNATURE.search(text) and _ROOTS.search(text))


def read_entries(path: Path) -> list[Entry]:
    """Of one JSON document, as the published `.jsonl` files are, or of one a line."""
    entries: list[Entry] = []

    def take_images(values: dict[str, Any]) -> dict[str, Any] | None:
        if "paragraphs" not in values and "image_id" not in values:
            return values
        if type(name := values.get("image_id")) not in (str, int) or name == "":
            raise InputError(f'image number {len(entries) + 1} has no "image_id"')
        entries.append(Entry(str(name), zlib.compress(marshal.dumps(values), 1)))
        return None

    decoder, text, place = json.JSONDecoder(object_hook=take_images), _text(path), 0
    try:
        while (space := _SPACE.match(text, place)) and space.end() < len(text):
            place = decoder.raw_decode(text, space.end())[1]
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from error
    if not entries:
        raise InputError('not HierText, whose "annotations" have "image_id" and "paragraphs"')
    name, count = Counter(entry.image_id for entry in entries).most_common(1)[0]
    if count > 1:
        raise InputError(f"the image {name} is in it {count} times")
    return entries


def _text(path: Path) -> str:
    if zips.size_of(path) > MAX_BYTES or len(data := _unpacked(path, MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"it holds more than {MAX_BYTES // 10**9} GB; split it")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError as error:
        raise InputError("this is not UTF-8; save it as that") from error


def _unpacked(path: Path, most: int) -> bytes:
    """Its content tells whether it is packed: browsers unpack downloads and keep the name."""
    with zips.open_file(path) as file:
        packed = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        if not packed:
            return file.read(min(most, zips.size_of(path)))
        try:
            return gzip.GzipFile(fileobj=file).read(most)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"a damaged or cut-off gzip file ({error})") from error


def _page(values: dict[str, Any], name: str) -> Page:
    width, height = (_get(values, key, int, float) for key in ("image_width", "image_height"))
    if not all(0 <= (side or 0) < 2**31 for side in (width, height)):
        raise InputError(f"no image measures {width} x {height}")
    if "paragraphs" not in values:
        raise InputError('it has no "paragraphs"')
    source = Source(format="hiertext", stem=PureWindowsPath(name).name, exhaustive=True)
    page = Page(width=width or None, height=height or None, source=source)
    for paragraph in _parts(values, "paragraphs"):
        region = Region(**_shape(paragraph))
        for line in _parts(paragraph, "lines"):
            if any(w.get(_STAND_IN) and w.get("legible") for w in _parts(line, "words")):
                source.exhaustive = False
            if not line.get(_STAND_IN):
                region.lines.append(_line(line))
        page.regions.append(region)
    for element in (*page.lines, *page.regions):  # Predictions outline only their words.
        if len(element.polygon) < 3:
            element.polygon = outline(element, page)
    return page


def _line(values: dict[str, Any]) -> Line:
    words = [
        Word(**(shape := _shape(word)), text=(shape["legible"] and _get(word, "text", str)) or "")
        for word in _parts(values, "words")
        if not word.get(_STAND_IN)
    ]
    line = Line(**_shape(values), words=words, score=_get(values, "score", int, float))
    if "legible" not in values:
        line.legible = all(word.legible for word in words)
    if line.legible:  # A part of its text would be taught and scored as the whole.
        text = _get(values, "text", str)
        line.text = " ".join(word.text for word in words if word.text) if text is None else text
    return line


def _shape(values: dict[str, Any]) -> dict[str, Any]:
    shape: dict[str, Any] = {"legible": _get(values, "legible", bool, int) in (None, True)}
    if (vertices := _get(values, "vertices", list)) and vertices != _NOWHERE:
        try:
            shape["polygon"] = np.array(vertices, float).reshape(len(vertices), 2)
        except ValueError, TypeError:
            shape["polygon"] = np.array(np.nan)
        if not np.isfinite(shape["polygon"]).all():
            raise InputError(f'"vertices" must be [x, y] pairs, not {json.dumps(vertices)[:60]}')
    return shape


def _parts(values: dict[str, Any], key: str) -> list[dict[str, Any]]:
    parts = _get(values, key, list) or []
    if not all(isinstance(part, dict) for part in parts):
        raise InputError(f'"{key}" must be a list of objects')
    return parts


def _get(values: dict[str, Any], key: str, *types: type) -> Any:
    if (value := values.get(key)) is not None and type(value) not in types:
        raise InputError(f'"{key}" cannot be {json.dumps(value)[:60]}')
    return value


def to_hiertext(page: Page, source: Source, packed: bool = False) -> bytes:
    """A file of one image, which serves as truth and as a prediction."""
    stem = PureWindowsPath(page.image_name or page.image_path or "").stem
    sides = {"image_width": page.width, "image_height": page.height}
    annotation = {
        "image_id": stem or source.stem,
        **{key: round(side) for key, side in sides.items() if side},
        "paragraphs": [_paragraph(r, page) for r in page.regions if r.lines or not r.legible],
    }
    return document([annotation], packed)


def _paragraph(region: Region, page: Page) -> dict[str, Any]:
    shape = _shape_values(region, page)
    lines = [_line_values(line, page) for line in region.lines]
    stand_in = shape | {"text": "", _STAND_IN: True}
    return shape | {"lines": lines or [stand_in | {"words": [stand_in]}]}


def _line_values(line: Line, page: Page) -> dict[str, Any]:
    values = _shape_values(line, page) | {"text": line.text}
    placed = (word for word in line.words if len(word.polygon) >= 3)
    words = [_shape_values(word, page) | {"text": word.text} for word in placed]
    score = {} if line.score is None else {"score": round(float(line.score), 4)}
    return values | score | {"words": words or [values | {_STAND_IN: True}]}


def _shape_values(element: Element, page: Page) -> dict[str, Any]:
    numbers = whole_numbers(outline(element, page))
    vertices = [numbers[n : n + 2] for n in range(0, len(numbers), 2)]
    return {"vertices": vertices or _NOWHERE, "legible": element.legible}


def document(annotations: Iterable[dict[str, Any]], packed: bool) -> bytes:
    """In ASCII, which the official evaluator reads in any locale, and with a row for each image."""
    rows = (json.dumps(annotation, separators=(",", ":")).encode() for annotation in annotations)
    data = b'{"annotations":[\n%b\n]}\n' % b",\n".join(rows)
    return gzip.compress(data, 6, mtime=0) if packed else data


def image_ids(names: Sequence[str]) -> list[str]:
    """For the names of pages: the stem, as HierText has it, and its folders only where needed."""
    stems = [PurePosixPath(name).name for name in names]
    uses = Counter(stems)
    return [stem if uses[stem] == 1 else name for name, stem in zip(names, stems, strict=True)]
