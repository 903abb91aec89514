"""Plain text that belongs to a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from htrseg import zips
from htrseg.errors import InputError
from htrseg.formats.folders import absolute, is_markup, list_folder
from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import uncorrected
from htrseg.formats.plain_text import read_plain_text
from htrseg.formats.reading import read

_MOST_BYTES = 2_000_000


@dataclass(frozen=True, kw_only=True)
class Transcribed(PageSource):
    text: Path | None = None
    replaces: bool = False
    """The text of its XML gives way: the user named another, or it is only our own reading."""

    @property
    def paths(self) -> list[Path]:
        return super().paths + ([self.text] if self.text else [])


def read_transcription(path: Path) -> str:
    if is_markup(path):
        return read(path).text
    text = read_plain_text(path, _MOST_BYTES)
    if "\0" in text:
        raise InputError(f"{path}: this is not UTF-8 text; save it as that")
    return text


def with_transcriptions(sources: Sequence[PageSource], place: Path | None) -> list[Transcribed]:
    """Each page with its `NAME.txt`: beside its image, or in a folder. One file serves them all."""
    if place and not (zips.is_folder(place) or zips.is_file(place)):
        raise InputError(f"{place}: no such file or folder")
    if place and not zips.is_folder(place):
        return [
            Transcribed(**vars(source), text=absolute(place), replaces=True) for source in sources
        ]

    @cache
    def texts_in(folder: Path) -> dict[str, Path]:
        try:
            files = list_folder(folder)[1] if zips.is_folder(folder) else []
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}") from error
        texts = [file for file in files if file.suffix.lower() == ".txt"]
        return {file.stem.casefold(): file for file in texts} | {f.stem: f for f in texts}

    def text_of(source: PageSource) -> Path | None:
        file, name = source.image or source.paths[0], PurePosixPath(source.name)
        texts = texts_in(absolute(place) / name.parent if place else file.parent)
        stems = (name.name, file.name, file.stem, file.stem.casefold())
        return next((texts[stem] for stem in stems if stem in texts), None)

    ours = uncorrected([source.xml for source in sources if source.xml])
    return [
        Transcribed(
            **vars(source), text=text_of(source), replaces=bool(place) or source.xml in ours
        )
        for source in sources
    ]
