"""Exports lines and their texts as LMDB databases."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import get_args

import cv2

from htrseg import zips
from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.batch.options import Options
from htrseg.batch.pool import Failed, map_in_order
from htrseg.batch.runner import failure_of
from htrseg.crops import CropKind, cut_lines
from htrseg.errors import InputError
from htrseg.formats import line_database as database
from htrseg.formats.charset import CHARSET_FILE, serialize_charset
from htrseg.formats.inputs import PageSource, find_pages, find_splits, load_page
from htrseg.formats.journal import Failure, uncorrected
from htrseg.formats.line_database import DatabaseWriter, Keys, LineRecord
from htrseg.formats.model_file import fingerprint
from htrseg.formats.plain_text import read_plain_text
from htrseg.formats.status import with_status
from htrseg.imaging import is_pdf, load_image
from htrseg.places import split_page

_TEXT_SUFFIXES = (".gt.txt", ".txt", ".GT.TXT", ".TXT")
_OWN_FILES = {database.DATA_FILE, "lock.mdb", CHARSET_FILE}
_PAGES_A_WORKER = 30
# Scans shrink by only a third, which would take twice as long as decoding their pages.
_UNCOMPRESSED = [
    cv2.IMWRITE_PNG_COMPRESSION,
    0,
    cv2.IMWRITE_PNG_FILTER,
    cv2.IMWRITE_PNG_FILTER_NONE,
]


@dataclass
class Export:
    lines: dict[Path, int] = field(default_factory=dict)
    """How many each database holds."""
    skipped: Counter[str] = field(default_factory=Counter)
    """What was left out, by its reason."""
    failures: list[Failure] = field(default_factory=list)


@dataclass(frozen=True)
class _Cut:
    lines: list[LineRecord]
    skipped: Counter[str]
    fingerprint: str | None = None


def lmdb(
    data: Inputs,
    output: PathName,
    *,
    crop: CropKind | None = None,
    keys: Keys = "stem",
    options: Options | None = None,
) -> Export:
    """`htrseg lmdb`. Pages are `straightened` by default, and line images are taken for boxes."""
    options, export = options or Options(), Export()
    if crop not in (None, *get_args(CropKind)) or keys not in get_args(Keys):
        raise InputError("--crop is straightened, masked or box, and --keys is stem or index")
    plans = {}
    for folder, paths in _databases(as_paths(data), Path(output)).items():
        _claim(folder, options.overwrite)
        plans[folder] = _sources(paths, Path(output), options, export)
    for folder, sources in plans.items():
        kind = crop or ("straightened" if sources[0].xml else "box")
        with _replacing(folder) as draft, closing(DatabaseWriter(draft, kind, keys)) as writer:
            _fill(writer, sources, kind, options, export)
            if not writer.count:
                raise InputError(f"no line for {folder} has both an image and a text")
            writer.finish()
            (draft / CHARSET_FILE).write_bytes(serialize_charset(writer.characters))
        export.lines[folder] = writer.count
    return export


def _databases(paths: list[Path], output: Path) -> dict[Path, list[Path]]:
    """The inputs of each."""
    splits = [find_splits(path) for path in paths]
    if not any(splits):
        return {output: paths}
    if not all(splits):
        raise InputError("some of these folders have train/, val/ or test/ and some do not")
    names = dict.fromkeys(name for named in splits for name in named)
    return {output / name: [named[name] for named in splits if name in named] for name in names}


def _claim(folder: Path, overwrite: bool) -> None:
    if folder.exists() and (
        not folder.is_dir() or {f.name for f in folder.glob("[!.]*")} - _OWN_FILES
    ):
        raise InputError(f"{folder} holds other things than one database: choose another -o")
    if not overwrite and any((folder / name).exists() for name in _OWN_FILES):
        raise InputError(f"{folder} holds a database already: replace it with --overwrite")


def _sources(paths: list[Path], output: Path, options: Options, export: Export) -> list[PageSource]:
    """Pages with XML, or if there are none, line images with a text file."""
    found = find_pages(paths, images=options.image_folder, exclude=output)
    if pages := [source for source in found if source.xml]:
        export.skipped["images without XML"] += len(found) - len(pages)
        machine_made = uncorrected([page.xml for page in pages if page.xml])
        export.skipped["pages of our own output that nobody corrected"] += len(machine_made)
        pages = [page for page in pages if page.xml not in machine_made]
        if not pages:
            raise InputError("these pages are all our own output, which nobody has corrected")
        return with_status(pages, options.status, options.progress.tell)
    lines = [source for source in found if _text_file(source)]
    if not lines:
        raise InputError(f"no PAGE, ALTO or text files beside the images in {paths[0]}")
    export.skipped["line images without a text file"] += len(found) - len(lines)
    return lines


def _fill(
    writer: DatabaseWriter,
    sources: Sequence[PageSource],
    crop: CropKind,
    options: Options,
    export: Export,
) -> None:
    workers = options.worker_devices(["cpu"], len(sources) // _PAGES_A_WORKER)
    options.progress.begin(len(sources))
    with closing(map_in_order(partial(_start, crop), sources, workers)) as outcomes:
        for source, cut in outcomes:
            if isinstance(cut, Failed):
                export.failures.append(failure_of(source.files, cut.cause))
                options.progress.tell(str(export.failures[-1]))
            else:
                writer.add(source.name, cut.fingerprint, cut.lines)
                export.skipped.update(cut.skipped)
            options.progress.advance()


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """The database's one file takes its place in one step, or not at all."""
    existed = folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as draft:
            yield Path(draft)
            for name in (database.DATA_FILE, CHARSET_FILE):
                Path(draft, name).replace(folder / name)
    except BaseException as error:
        if not existed:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise InputError(f"{folder} cannot be written: {error}") from error
        raise


def _start(crop: CropKind, _device: str) -> Callable[[PageSource], _Cut]:
    return lambda source: _cut_page(source, crop) if source.xml else _read_line(source)


def _cut_page(source: PageSource, crop: CropKind) -> _Cut:
    page, scan = load_page(source)
    lines = {number: line for number, line in enumerate(page.lines, 1) if line.text.strip()}
    records, stem = [], Path(source.name).name
    for (number, line), image in zip(
        lines.items(), cut_lines(scan.grey, list(lines.values()), crop), strict=True
    ):
        if image is not None:
            png = cv2.imencode(".png", image, _UNCOMPRESSED)[1].tobytes()
            records.append(LineRecord(f"{stem}_{number:04}", png, _one_line(line.text)))
    skipped = {
        "lines without text": len(page.lines) - len(lines),
        "lines that mark no part of the image": len(lines) - len(records),
        "pages without lines": int(not page.lines),
    }
    return _Cut(
        records, Counter(skipped), fingerprint(page.image_path) if page.image_path else None
    )


def _read_line(source: PageSource) -> _Cut:
    file = _text_file(source)
    assert source.image and file
    text = read_plain_text(file).strip()
    if len(text.splitlines()) > 1:
        raise InputError(f"{file}: it holds several lines of text, for an image of one")
    if not text:
        return _Cut([], Counter({"lines without text": 1}))
    load_image(source.image)  # A broken image would only show in training.
    return _Cut([LineRecord(source.image.stem, zips.read_bytes(source.image), text)], Counter())


def _text_file(source: PageSource) -> Path | None:
    if source.image is None or is_pdf(source.image) or split_page(source.image)[1]:
        return None
    stem = re.sub(r"\.(bin|nrm)$", "", source.image.stem)  # as ocropy names its line images
    names = (name + suffix for name in (source.image.stem, stem) for suffix in _TEXT_SUFFIXES)
    return next(filter(zips.is_file, map(source.image.with_name, names)), None)


def _one_line(text: str) -> str:
    """`charset.txt` cannot hold a line break."""
    return " ".join(text.strip().splitlines())
