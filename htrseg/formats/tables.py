"""CSV files in which text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from htrseg.errors import InputError

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def serialize_table(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="backslashreplace")


def check_appendable(path: Path, columns: Sequence[str]) -> None:
    """Another table must not get our rows."""
    try:
        text = path.read_text("utf-8-sig") if path.exists() else ""
        if text.strip() and next(csv.reader(io.StringIO(text))) != list(columns):
            raise InputError(f"{path} is not a log of scores, or was saved with other columns")
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path} is not a readable UTF-8 CSV file: {error}") from error


def append_row(path: Path, row: Mapping[str, object]) -> None:
    """In one write, so that runs may share a file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            old = file.read()
            # The mark at the start tells spreadsheets that it is UTF-8.
            start = b"\xef\xbb\xbf" + serialize_table([list(row)]) if not old else b""
            gap = b"\r\n" if old and not old.endswith(b"\n") else b""
            file.write(start + gap + serialize_table([list(row.values())]))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_A_FORMULA) else cell
