"""Synthetic training data."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np

from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.batch.options import Options
from htrseg.batch.outputs import OutputFolder
from htrseg.batch.pool import cause_of
from htrseg.batch.runner import Command, Job, Product, Report, run
from htrseg.errors import InputError
from htrseg.formats.configs import CONFIGS, checking, parse_changes, parse_yaml
from htrseg.formats.digests import digest, file_digest
from htrseg.formats.inputs import PageSource
from htrseg.formats.questions import SAMPLES_FILE
from htrseg.formats.truth import find_truth
from htrseg.imaging import portable_suffix
from htrseg.synth import files
from htrseg.synth.fonts import BUNDLED, Font, by_family, characters, find_fonts
from htrseg.synth.settings import PageSettings, StringSettings
from htrseg.synth.texts import BundledText, Text, read_text

Style = Literal["pages", "strings"]

MOST_IMAGES = 1_000_000
_IMAGES_A_WORKER = 10
_STYLES: dict[str, type[PageSettings | StringSettings]] = {
    "pages": PageSettings,
    "strings": StringSettings,
}


def synthesize(
    output: PathName,
    *,
    style: Style = "pages",
    count: int | None = None,
    seed: int = 0,
    fonts: Inputs = (),
    text: Inputs = (),
    data: Inputs = (),
    settings: PathName | None = None,
    changes: Sequence[str] | Mapping[str, Any] = (),
    options: Options | None = None,
) -> Report:
    """`htrseg synth`. `data` is its `--from`, and `changes` its `--set`.

    `count` is 100 by default, or all the pages of `data`.
    """
    folder, options = Path(output), options or Options()
    font_paths, text_paths, data_paths = map(as_paths, (fonts, text, data))
    chosen = synth_settings(style, settings, changes)
    if seed < 0 or not (count is None or 1 <= count <= MOST_IMAGES):
        raise InputError(f"--count is from 1 to {MOST_IMAGES:,}, and --seed is not negative")
    if data_paths and (style != "strings" or font_paths):
        raise InputError("--from goes with --style strings, and draws nothing with --fonts")
    if text_paths and style != "pages":
        raise InputError("--text goes with --style pages; strings have `--set alphabet=...`")

    if data_paths:
        plan = _Plan(chosen, seed)
        found = find_truth(data_paths, images=options.image_folder, exclude=folder)
        sources = found[:count]
    else:
        words = read_text(text_paths, folder) if text_paths else BundledText()
        plan = _Plan(chosen, seed, _usable_fonts(font_paths, chosen, options), words)
        stem = "page" if style == "pages" else "sample"
        sources = [_made_up(f"{stem}_{number:05}", style) for number in range(count or 100)]
    command = Command(task=plan.start, outputs=plan.outputs, settings=plan.fingerprint())

    def workers(due: int) -> list[str]:
        return options.worker_devices(["cpu"], due // _IMAGES_A_WORKER)

    if style == "pages":
        return run(command, sources, folder, options, workers)
    parts = [folder / path for source in sources for path in plan.questions(source)]
    # A file that is not ours to replace is refused before the work.
    OutputFolder(folder, (), options.overwrite).state(
        SAMPLES_FILE, _made_up(SAMPLES_FILE, style), digest(_joined(parts))
    )
    report = run(command, sources, folder, options, workers)
    _merge_questions(parts, folder, options)
    return report


def synth_settings(
    style: Style, file: PathName | None = None, changes: Sequence[str] | Mapping[str, Any] = ()
) -> PageSettings | StringSettings:
    """The style's bundled settings, with a file's over them, and `changes` over those."""
    if style not in _STYLES:
        raise InputError(f"no style {style!r}; choose from {', '.join(_STYLES)}")
    values: dict[str, Any] = {}
    for path in [_bundled(style), *([Path(file)] if file else [])]:
        if not path.is_file():
            raise InputError(f"{path}: no such file of settings")
        if not isinstance(read := parse_yaml(path.read_bytes(), str(path)), dict):
            raise InputError(f"{path}: it needs lines of `key: value`; see --print-settings")
        values |= read
    values |= changes if isinstance(changes, Mapping) else parse_changes(changes)
    with checking("a setting", "--print-settings"):
        return _STYLES[style].model_validate(values)


def _bundled(style: str) -> Path:
    return CONFIGS / "synth" / f"{style}.yaml"


def _made_up(name: str, style: str) -> PageSource:
    """The runner knows a page by a file. All that these have is their style's."""
    return PageSource(name=name, database=_bundled(style))


def _usable_fonts(
    paths: Sequence[Path], settings: PageSettings | StringSettings, options: Options
) -> list[Path]:
    """A file in a folder that is no use is passed over, and named."""
    usable = []
    for path in find_fonts(paths or [BUNDLED]):
        try:
            font = Font(path)
            if isinstance(settings, StringSettings):
                if not paths and font.handwritten:
                    continue
                if not any(map(font.draws, characters(settings.alphabet))):
                    raise InputError(f"{path}: it draws no character of the alphabet")
            usable.append(path)
        except (InputError, OSError) as error:
            options.progress.tell(f"Left out {cause_of(error)}")
    if not usable:
        raise InputError("none of the fonts can be used; name others with --fonts")
    return usable


@dataclass(frozen=True)
class _Plan:
    settings: PageSettings | StringSettings
    seed: int
    fonts: Sequence[Path] = ()
    """There are none where the images are the user's."""
    text: Text | None = None

    def fingerprint(self) -> dict[str, object]:
        return {
            "synth": [self.settings.model_dump(), self.seed],
            "fonts": [[path.parent.name, file_digest(path)] for path in self.fonts],
            "text": self.text and digest("\0".join(self.text.documents).encode()),
        }

    def image_name(self, source: PageSource) -> str:
        if not self.fonts:
            name = PurePosixPath(source.collection, PurePosixPath(source.name).name)
            return f"{name}{portable_suffix(source.image) if source.image else '.png'}"
        return source.name + (".jpg" if isinstance(self.settings, PageSettings) else ".png")

    def outputs(self, source: PageSource) -> dict[str, str]:
        kinds = ["image", *(("truth", "ink") if self.fonts else ())]
        if isinstance(self.settings, StringSettings):
            kinds += ["annotation", "questions"]
        return files.paths_of(self.image_name(source), kinds)

    def questions(self, source: PageSource) -> list[str]:
        return [*files.paths_of(self.image_name(source), ["questions"])]

    def start(self, _device: str) -> Callable[[Job], Product]:
        return partial(self._make, by_family(map(Font, self.fonts)))

    def _make(self, families: files.Families, job: Job) -> Product:
        image = self.image_name(job.source)
        # By name, so that an image depends on neither the count, the shard nor the workers.
        random = np.random.default_rng([self.seed, *job.source.name.encode(errors="replace")])
        try:
            if isinstance(self.settings, PageSettings):
                assert self.text
                made = files.page_files(image, random, families, self.text, self.settings)
            elif families:
                made = files.string_files(image, random, families, self.settings)
            else:
                made = files.question_files(image, random, job.source, self.settings)
        except InputError as error:
            if families:
                raise InputError(f"{image}: {error}") from error
            raise
        return Product({path: made[kind] for path, kind in job.outputs.items()})


def _joined(parts: Sequence[Path]) -> bytes:
    return b"".join(part.read_bytes() for part in parts if part.is_file())


def _merge_questions(parts: Sequence[Path], output: Path, options: Options) -> None:
    """Of all images so far. Whoever wrote last looks again, so shards lose none of them."""
    source, merged = _made_up(SAMPLES_FILE, "strings"), b""
    while (data := _joined(parts)) != merged:
        folder, merged = OutputFolder(output, (), options.overwrite), data
        with closing(folder.journal):
            folder.write({SAMPLES_FILE: data}, source, {SAMPLES_FILE: digest(data)}, ())
