"""A file of the user's as text."""

import json
from pathlib import Path

from htrseg import zips
from htrseg.errors import InputError

MAX_BYTES = 100_000_000


def read_plain_text(path: Path, most_bytes: int = MAX_BYTES) -> str:
    """UTF-8 or UTF-16, without its byte order mark. Line ends stay as they are."""
    try:
        if zips.size_of(path) > most_bytes:
            raise InputError(f"{path}: the file is larger than {most_bytes // 10**6:,} MB")
        data = zips.read_bytes(path)
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text; save it as that") from error
