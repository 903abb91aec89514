"""`htrseg align`: known transcriptions onto their pages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from htrseg.api.loading import Crew
from htrseg.api.pages import loaded_here, only_page
from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.api.steps import LoadedSteps, Steps
from htrseg.api.writing import Formats, serialize_all
from htrseg.batch.options import Options
from htrseg.batch.runner import Command, Job, Product, Report, run
from htrseg.errors import InputError
from htrseg.formats.inputs import find_pages, load_page
from htrseg.formats.transcriptions import Transcribed, read_transcription, with_transcriptions
from htrseg.imaging import Scan
from htrseg.page import Page
from htrseg.pipeline.align import align_lines, align_text, drop_unsure

_UNPLACED = "unplaced"


@dataclass(frozen=True)
class Aligned:
    page: Page
    unplaced: list[str]
    """The passages of the text that were not found on the page."""
    unsure: int = 0
    """How many lines lost their text to `min_confidence`."""
    warnings: Sequence[str] = ()


def align(
    source: PathName,
    text: str | Path | None = None,
    *,
    model: PathName = "lines",
    recognizer: PathName = "text",
    min_confidence: float = 0.0,
    images: PathName | None = None,
    device: str | None = None,
) -> Aligned:
    """Places a string, or a `Path`'s text; by default that of the XML or `NAME.txt` beside it."""
    _check(min_confidence)
    if not isinstance(text, str | Path | None):
        raise InputError(f"the text must be a string or a Path, not a {type(text).__name__}")
    file, string = (text, None) if isinstance(text, Path) else (None, text)
    (found,) = with_transcriptions([only_page(source, images, afresh=False)], file)
    return _align(loaded_here(Steps.of(model, recognizer), device), found, string, min_confidence)


def align_all(
    inputs: Inputs,
    output: PathName,
    *,
    text: PathName | None = None,
    formats: str | Iterable[str] = (),
    model: PathName = "lines",
    recognizer: PathName = "text",
    min_confidence: float = 0.0,
    options: Options | None = None,
) -> Report:
    """`htrseg align`. `text` is a folder of transcriptions, or one file for every page."""
    _check(min_confidence)
    steps, options = Steps.of(model, recognizer), options or Options()
    chosen = Formats.of(formats, options.package)
    crew = Crew.of(steps.models, options)
    pages = find_pages(as_paths(inputs), images=options.image_folder, exclude=Path(output))
    # It names no models, or `train` would take its output for theirs and leave it out.
    command = Command(
        task=partial(_start, steps, crew.threads, min_confidence),
        outputs=lambda source: chosen.outputs(source) | {f"{source.name}.{_UNPLACED}": _UNPLACED},
        settings=steps.settings() | {"align": min_confidence},
    )
    sources = with_transcriptions(pages, Path(text) if text else None)
    if text and not any(source.text for source in sources):
        raise InputError(
            f"{text} has no text that is named like a page, such as {pages[0].name}.txt"
        )
    return run(command, sources, Path(output), options, crew.workers)


def place(models: LoadedSteps, page: Page, scan: Scan, text: str | None) -> list[str]:
    """A text that only repeats the page's own leaves its lines as they are."""
    assert models.segmenter
    if text is None or (page.lines and text.split() == page.text.split()):
        return align_lines(page, scan, models.locator)
    return align_text(page, scan, text, models.segmenter, models.locator, models.grouper)


def _check(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise InputError(f"--min-confidence must be from 0 to 1, not {min_confidence}")


def _align(models: LoadedSteps, source: Transcribed, text: str | None, least: float) -> Aligned:
    page, scan = load_page(source)
    own, warnings = page.text.split(), []
    if text is None and source.text:
        text = read_transcription(source.text)
        if own and not source.replaces:
            if text.split() != own:
                warnings.append(f"its XML's text was used, not {source.text.name}; see --text")
            text = None
    if text is not None and not text.strip():
        raise InputError(f"{source.text or source.name}: the transcription is empty")
    if text is None and not own:
        name = source.paths[0].stem
        raise InputError(f"it has no transcription: neither {name}.txt, nor XML with text")
    unplaced = place(models, page, scan, text)
    if own and not page.text.strip():
        raise InputError("the text was not found on it, so it does not replace that of its XML")
    if not any(line.confidence for line in page.lines):
        warnings.append("its text was not found on it")
    return Aligned(page, unplaced, drop_unsure(page, least), warnings)


def _start(steps: Steps, threads: int, least: float, device: str) -> Callable[[Job], Product]:
    models = steps.load(device, threads)
    _ = models.locator  # the wrong kind of recognizer should fail once, not on each page

    def work(job: Job) -> Product:
        assert isinstance(job.source, Transcribed)
        aligned = _align(models, job.source, None, least)
        formats = {path: kind for path, kind in job.outputs.items() if kind != _UNPLACED}
        files = serialize_all(aligned.page, formats)
        report = "".join(f"{passage}\n" for passage in aligned.unplaced).encode()
        files |= dict.fromkeys(job.outputs.keys() - formats.keys(), report)
        words = [word for line in aligned.page.lines for word in line.words]
        tallies = {
            "Characters placed": sum(len(word.glyphs) for word in words),
            "Characters not placed (see NAME.unplaced)": len("".join(report.decode().split())),
            "Lines left without text, as unsure": aligned.unsure,
        }
        return Product(files, aligned.warnings, tallies)

    return work
