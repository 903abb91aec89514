"""Files appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Creates the folders on the way, too."""
    with draft_of(path) as draft:
        draft.write_bytes(data)
        draft.replace(path)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A hidden file beside it, which is gone afterwards unless it was renamed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def obstacle_to(folder: Path) -> Path | None:
    """The file or read-only folder that would stop a write there, to refuse it before the work."""
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    return None if nearest.is_dir() and os.access(nearest, os.W_OK) else nearest
