"""`charset.txt`: one character a line, the space among them."""

from collections.abc import Iterable
from pathlib import Path

from htrseg.errors import InputError

CHARSET_FILE = "charset.txt"


def serialize_charset(characters: Iterable[str]) -> bytes:
    return "".join(f"{character}\n" for character in sorted(characters)).encode()


def read_charset(path: Path) -> str:
    """In the file's order, without repeats."""
    try:
        rows = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"its alphabet, {path}, cannot be read as UTF-8: {error}") from error
    rows = [row.rstrip(" ") or row[:1] for row in rows]
    if long := [row for row in rows if len(row) > 1]:
        raise InputError(f"{path} has more than one character in the line {long[0]!r}")
    return "".join(dict.fromkeys(rows))
