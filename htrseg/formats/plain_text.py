"""A file of the user's as text."""

import json
from pathlib import Path

from htrseg.errors import InputError
from htrseg.formats.reading import MAX_BYTES


def read_plain_text(path: Path, most_bytes: int = MAX_BYTES) -> str:
    """UTF-8 or UTF-16, without its byte order mark. Line ends stay as they are."""
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path}: the file is larger than {most_bytes // 10**6:,} MB")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: this is not UTF-8 text; save it as that") from error
