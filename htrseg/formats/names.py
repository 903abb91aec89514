"""A name of its own for every page, which its outputs take."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from htrseg.formats.folders import MARKUP_FOLDERS, Given, is_markup, without


def plan_names(pages: Sequence[tuple[Given, Path, int | None]]) -> list[str]:
    """Each page is the input that places it, the file that lends it a stem, and its number."""
    folders = _folders([given for given, _, _ in pages])
    places = [
        ((folder / file.stem).as_posix(), file.suffix, f"_{number:04}" if number else "")
        for folder, (_, file, number) in zip(folders, pages, strict=True)
    ]
    # Letter case does not tell files apart on every disk.
    uses = Counter((stem + number).lower() for stem, _, number in places)
    return unique_names(
        [
            stem + (suffix if uses[(stem + number).lower()] > 1 else "") + number
            for stem, suffix, number in places
        ]
    )


def unique_names(wishes: Sequence[str]) -> list[str]:
    taken: set[str] = set()
    names = []
    for name in wishes:
        unique, copy = name, 1
        while unique.lower() in taken:
            copy += 1
            unique = f"{name}~{copy}"
        taken.add(unique.lower())
        names.append(unique)
    return names


def _folders(inputs: Sequence[Given]) -> list[PurePosixPath]:
    bases = _bases_of_folders({given.root for given in inputs if given.root})
    common = _base_of_files([given.path for given in inputs if not given.root])
    folders = []
    for given in inputs:
        base = bases[given.root] if given.root else common or given.path.parent
        folder = PurePosixPath(*map(_unzipped, given.path.parent.parts[len(base.parts) :]))
        folders.append(without(MARKUP_FOLDERS, folder) if is_markup(given.path) else folder)
    return folders


def _unzipped(folder: str) -> str:
    """A name of dots alone would lead elsewhere."""
    return folder[:-4] if folder.lower().endswith(".zip") and folder[:-4].strip(".") else folder


def _bases_of_folders(roots: set[Path]) -> dict[Path, Path]:
    """Several folders keep their names, and as many of their parents' as tell them apart."""
    if len(roots) <= 1:
        return {root: root for root in roots}
    if len({root.name.lower() for root in roots}) == len(roots):
        return {root: root.parent for root in roots}
    return dict.fromkeys(roots, Path(os.path.commonpath(list(roots))))


def _base_of_files(files: Sequence[Path]) -> Path | None:
    """Files named one by one keep their folders only if a stem occurs in two of them."""
    stems = {file.stem.lower() for file in files}
    if len({(file.parent, file.stem.lower()) for file in files}) == len(stems):
        return None
    return Path(os.path.commonpath([file.parent for file in files]))
