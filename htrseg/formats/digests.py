"""Hashes by which contents are known again."""

import hashlib
from functools import lru_cache
from pathlib import Path

from htrseg import zips
from htrseg.formats.pretrained import model_files
from htrseg.places import real_file, split_page


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str:
    """Also of a file in a zip, of a page of a PDF or TIFF, and of a model that is a folder."""
    if path.is_dir() and (files := model_files(path)):
        return digest(" ".join(map(file_digest, files)).encode())
    file, number = split_page(path)
    if number:
        return digest(
            f"{_volume_digest(file, real_file(file).stat().st_mtime_ns)}{number}".encode()
        )
    with zips.open_file(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


@lru_cache(maxsize=16)
def _volume_digest(file: Path, _modified: int) -> str:
    return file_digest(file)
