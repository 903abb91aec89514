"""LMDB databases of line images and their texts."""

import io
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from htrseg.crops import CropKind
from htrseg.errors import InputError
from htrseg.formats.digests import digest
from htrseg.formats.inputs import PageSource
from htrseg.geometry import box_outline
from htrseg.imaging import Grey, Scan, load_image
from htrseg.page import Line, Page, Region

Keys = Literal["stem", "index"]

FORMAT_VERSION = 1
DATA_FILE = "data.mdb"
_ABOUT = b"htrseg"
_FIRST_MAP = 2**24
_BYTES_A_TRANSACTION = 2**25
_LONGEST_STEM = 480  # in bytes, as a key has at most 511
_LINES_A_PAGE = 50


@dataclass(frozen=True)
class LineRecord:
    stem: str
    image: bytes
    text: str


@dataclass(frozen=True)
class _Group:
    """The lines of one page."""

    name: str
    fingerprint: str
    keys: list[str]


class DatabaseWriter:
    """Fills an empty folder."""

    def __init__(self, folder: Path, crop: CropKind, keys: Keys) -> None:
        import lmdb

        self._environment = lmdb.open(str(folder), _FIRST_MAP, sync=False, lock=False)
        self._crop, self._keys = crop, keys
        self._groups: list[_Group] = []
        self._waiting: list[tuple[bytes, bytes]] = []
        self._waiting_bytes = 0
        self._stems: set[str] = set()
        self.characters: set[str] = set()

    @property
    def count(self) -> int:
        return len(self._stems)

    def add(self, name: str, fingerprint: str | None, lines: Sequence[LineRecord]) -> None:
        """Lines of a page, or, without a fingerprint, of no known page."""
        keys = []
        for line in lines:
            keys.append(key := self._key(line.stem))
            self._put(f"image-{key}".encode(), line.image)
            self._put(f"label-{key}".encode(), line.text.encode())
            self.characters.update(line.text)
        if fingerprint and keys:
            self._groups.append(_Group(name, fingerprint, keys))
        if self._waiting_bytes > _BYTES_A_TRANSACTION:
            self._commit()

    def finish(self) -> None:
        pages = [asdict(group) for group in self._groups]
        about = {"format_version": FORMAT_VERSION, "crop": self._crop, "pages": pages}
        self._put(b"num-samples", str(self.count).encode())
        self._put(_ABOUT, json.dumps(about).encode())
        self._commit()
        self._environment.sync(True)

    def close(self) -> None:
        self._environment.close()

    def _key(self, stem: str) -> str:
        stem = stem.encode(errors="replace")[-_LONGEST_STEM:].decode(errors="ignore")
        key, copy = stem if self._keys == "stem" else f"{self.count + 1:09}", 1
        while key in self._stems:
            copy += 1
            key = f"{stem}~{copy}"
        self._stems.add(key)
        return key

    def _put(self, key: bytes, value: bytes) -> None:
        self._waiting.append((key, value))
        self._waiting_bytes += len(value)

    def _commit(self) -> None:
        import lmdb

        while self._waiting:
            try:
                with self._environment.begin(write=True) as transaction:
                    transaction.cursor().putmulti(self._waiting)
                self._waiting, self._waiting_bytes = [], 0
            except lmdb.MapFullError:
                size = self._environment.info()["map_size"]
                self._environment.set_mapsize(2 * size + 2 * _BYTES_A_TRANSACTION)
            except lmdb.Error as error:
                raise OSError(str(error)) from error


def is_database(path: Path) -> bool:
    return (path / DATA_FILE).is_file()


def crop_of(path: Path) -> CropKind:
    """Others' databases hold plain boxes, as the published ones do."""
    return _contents(path)[0]


def database_pages(path: Path) -> list[PageSource]:
    """Where the lines' pages are not known, each run of lines stands for one."""
    return [
        PageSource(name=group.name, database=path, number=number)
        for number, group in enumerate(_contents(path)[1], 1)
    ]


def fingerprint_of(source: PageSource) -> str:
    """That of the page which its lines were cut from, or else of the lines themselves."""
    if known := _group(source).fingerprint:
        return known
    return digest(b"".join(line.image for line in _records(source)))[:12]


def load_lines(source: PageSource) -> tuple[Page, Scan]:
    """One below the other, as a page whose lines' boxes are exactly their images."""
    records = _records(source)
    images = [_decoded(line) for line in records]
    sheet = np.zeros((sum(map(len, images)), max(image.shape[1] for image in images)), np.uint8)
    lines, top = [], 0
    for record, image in zip(records, images, strict=True):
        bottom, right = top + len(image), image.shape[1]
        sheet[top:bottom, :right] = image
        corners = box_outline(0, top, right, bottom)
        lines.append(
            Line(id=record.stem, polygon=corners, baseline=corners[:1:-1], text=record.text)
        )
        top = bottom
    return Page(regions=[Region(lines=lines)]), Scan(sheet)


def _decoded(line: LineRecord) -> Grey:
    try:
        return load_image(io.BytesIO(line.image))
    except InputError as error:
        raise InputError(f"image-{line.stem}: {str(error).partition(': ')[2]}") from error


def _group(source: PageSource) -> _Group:
    assert source.database and source.number
    groups = _contents(source.database)[1]
    if source.number > len(groups) or groups[source.number - 1].name != source.name:
        raise InputError(f"{source.database} no longer holds {source.name}")
    return groups[source.number - 1]


def _records(source: PageSource) -> list[LineRecord]:
    assert source.database
    keys = _group(source).keys
    with _reading(source.database) as transaction:
        values = [
            [transaction.get(f"{k}-{key}".encode()) for k in ("image", "label")] for key in keys
        ]
        return [
            LineRecord(key, image or b"", (label or b"").decode().strip())
            for key, (image, label) in zip(keys, values, strict=True)
        ]


def _contents(path: Path) -> tuple[CropKind, list[_Group]]:
    status = (path / DATA_FILE).stat()
    return _read_contents(path, status.st_ino, status.st_mtime_ns)


@lru_cache(maxsize=16)
def _read_contents(path: Path, *_version: int) -> tuple[CropKind, list[_Group]]:
    with _reading(path) as transaction:
        about = json.loads(transaction.get(_ABOUT, b"{}"))
        if about.get("format_version", 0) > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer htrseg: upgrade to open it")
        every = transaction.cursor().iternext(values=False)
        keys = [key[6:].decode() for key in every if key.startswith(b"image-")]
    if not keys:
        raise InputError(f"{path} holds no keys that begin with image-")
    groups = [_Group(**page) for page in about.get("pages", [])]
    grouped = {key for group in groups for key in group.keys}
    loose = [key for key in keys if key not in grouped]
    size = min(_LINES_A_PAGE, len(loose) // 10 + 1)
    for start in range(0, len(loose), size):
        groups.append(_Group(f"{loose[start]} and on", "", loose[start : start + size]))
    return about.get("crop", "box"), groups


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    import lmdb

    try:
        with lmdb.open(os.fspath(path), readonly=True, lock=False) as environment:
            # The file is mapped, so reading beyond the end of a cut-off one would crash.
            pages = environment.info()["last_pgno"] + 1
            if (path / DATA_FILE).stat().st_size < pages * environment.stat()["psize"]:
                raise InputError(f"{path}: the database is cut off")
            with environment.begin() as transaction:
                yield transaction
    except (lmdb.Error, UnicodeError) as error:
        raise InputError(f"{path}: not a readable database of lines ({error})") from error
