"""A zip is read as a folder, where it lies: `export.zip/page/a.xml` is a path like any other.

Nothing is ever unpacked, so no member can land outside its place. Faults are raised as `OSError`,
as those of real files are.
"""

import errno
import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import IO

MAX_MEMBERS = 500_000
MAX_MEMBER_BYTES = 1_000_000_000

_LOCKED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, UnicodeDecodeError)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def zip_of(path: Path) -> Path | None:
    """The zip that this path is, or lies in."""
    if ".zip" not in str(path).lower():  # nearly always, and then the disk is not asked
        return None
    return next((p for p in (path, *path.parents) if is_zip(p) and p.is_file()), None)


def is_folder(path: Path) -> bool:
    """True of a damaged zip too, which then cannot be listed."""
    if (file := zip_of(path)) is None:
        return path.is_dir()
    with suppress(OSError):
        return file == path or path in _archive(file).folders
    return False


def is_file(path: Path) -> bool:
    if (file := zip_of(path)) is None:
        return path.is_file()
    with suppress(OSError):
        return path in _archive(file).members
    return False


def children(folder: Path) -> dict[str, bool]:
    """Each name in it, and whether that is a folder."""
    if (file := zip_of(folder)) is None:
        with os.scandir(folder) as entries:
            return {entry.name: entry.is_dir() for entry in entries}
    return _archive(file).folders.get(folder, {})


def size_of(path: Path) -> int:
    """Unpacked."""
    return _archive(file).member(path).file_size if (file := _holder(path)) else path.stat().st_size


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    if (file := _holder(path)) is None:
        with path.open("rb") as stream:
            yield stream
        return
    archive = _archive(file)
    member = archive.member(path)
    if member.flag_bits & _LOCKED:
        raise _fault("the zip is locked with a password")
    if member.file_size > MAX_MEMBER_BYTES:
        raise _fault(f"a file in a zip may have {MAX_MEMBER_BYTES // 10**9} GB; unpack it")
    # The other methods unpack without regard for the size that was declared.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise _fault("the zip is packed by another method than Deflate; unpack it")
    try:
        with archive.file.open(member) as packed:
            yield packed
    except _DAMAGE as error:
        raise _fault(f"the zip is damaged ({str(error) or 'cut off'})") from error


def read_bytes(path: Path) -> bytes:
    with open_file(path) as file:
        return file.read(size_of(path)) if _holder(path) else file.read()


def refuse_zip(path: Path) -> None:
    """Says why a zip is no single page."""
    if is_zip(path):
        if _holder(path):
            raise _fault("a zip within a zip is not read; unpack the outer one")
        _archive(path)
        raise _fault("this is a zip; name a file in it, as if it were a folder")


class _Archive:
    def __init__(self, path: Path) -> None:
        try:
            self.file = zipfile.ZipFile(path)
        except (*_DAMAGE, ValueError) as error:
            raise _fault("not a zip, or damaged or cut off") from error
        if len(self.file.infolist()) > MAX_MEMBERS:
            raise _fault(f"the zip has more than {MAX_MEMBERS:,} files")
        self.members: dict[Path, zipfile.ZipInfo] = {}
        self.folders: dict[Path, dict[str, bool]] = defaultdict(dict)
        for member in self.file.infolist():
            if member.filename.endswith(("/", "\\")):
                continue
            place, steps = path, _steps(member)
            for depth, step in enumerate(steps, 1):
                self.folders[place][step] = depth < len(steps)
                place /= step
            self.members[place] = member

    def member(self, path: Path) -> zipfile.ZipInfo:
        if path not in self.members:
            raise FileNotFoundError(errno.ENOENT, "the zip has no such file")
        return self.members[path]


def _steps(member: zipfile.ZipInfo) -> list[str]:
    """Outputs are named after these, so they must not lead upwards."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:  # macOS and Info-ZIP write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    path = PureWindowsPath(name)
    return ["_" if step == ".." else step for step in path.parts if step != path.anchor]


def _holder(path: Path) -> Path | None:
    return zip_of(path.parent)


def _archive(path: Path) -> _Archive:
    status = path.stat()
    return _opened(path, status.st_size, status.st_mtime_ns, os.getpid())


@lru_cache(maxsize=8)
def _opened(path: Path, _size: int, _modified: int, _process: int) -> _Archive:
    """Once for each process, since forked ones would share a position in the file."""
    return _Archive(path)


def _fault(cause: str) -> OSError:
    return OSError(errno.EINVAL, cause)
