"""One page at a time, in this process."""

import warnings
from pathlib import Path

from htrseg.api.loading import Crew
from htrseg.api.paths import PathName
from htrseg.api.steps import LoadedSteps, Steps
from htrseg.batch.options import Options
from htrseg.errors import InputError
from htrseg.formats.inputs import PageSource, find_pages, load_page
from htrseg.models.interfaces import Procedure
from htrseg.page import Page


def transcribe(
    source: PathName,
    *,
    model: PathName = "lines",
    recognizer: PathName = "text",
    grouping: PathName | None = None,
    score: float | None = None,
    nms: float | None = None,
    base: PathName | None = None,
    protocol: Procedure = "default",
    replace_text: bool = False,
    glyphs: bool = False,
    language_model: bool = True,
    images: PathName | None = None,
    device: str | None = None,
) -> Page:
    """Finds and reads the lines of an image. An XML file keeps the lines and text that it has."""
    steps = Steps.of(
        model,
        recognizer,
        score,
        nms,
        replace_text,
        glyphs=glyphs,
        language_model=language_model,
        grouping=grouping,
        base=base,
        protocol=protocol,
    )
    return _apply(steps, only_page(source, images, afresh=True), device)


def segment(
    source: PathName,
    *,
    model: PathName = "lines",
    grouping: PathName | None = None,
    score: float | None = None,
    nms: float | None = None,
    base: PathName | None = None,
    protocol: Procedure = "default",
    images: PathName | None = None,
    device: str | None = None,
) -> Page:
    """Finds the regions and lines of an image, or of an XML file's image, in reading order."""
    steps = Steps.of(model, score=score, nms=nms, grouping=grouping, base=base, protocol=protocol)
    return _apply(steps, only_page(source, images, afresh=True), device)


def recognize(
    source: PathName,
    *,
    recognizer: PathName = "text",
    replace_text: bool = False,
    glyphs: bool = False,
    language_model: bool = True,
    images: PathName | None = None,
    device: str | None = None,
) -> Page:
    """Reads the lines that an XML file marks. Lines with text keep it, unless `replace_text`."""
    page = only_page(source, images, afresh=False)
    if page.xml is None:
        raise InputError(f"{source}: no PAGE or ALTO file marks its lines; use transcribe")
    return _apply(
        Steps.of(
            recognizer=recognizer,
            replace_text=replace_text,
            glyphs=glyphs,
            language_model=language_model,
        ),
        page,
        device,
    )


def only_page(source: PathName, images: PathName | None, afresh: bool) -> PageSource:
    pages = find_pages([Path(source)], images=Path(images) if images else None, afresh=afresh)
    if len(pages) > 1:
        raise InputError(f"{source} holds {len(pages)} pages, but this takes one; name its file")
    return pages[0]


def loaded_here(steps: Steps, device: str | None) -> LoadedSteps:
    crew = Crew.of(steps.models, Options(workers=1, device=device))
    return steps.load(crew.devices[0], crew.threads)


def _apply(steps: Steps, source: PageSource, device: str | None) -> Page:
    page, scan = load_page(source)
    for warning in loaded_here(steps, device).apply(page, scan):
        warnings.warn(f"{source.name}: {warning}", stacklevel=3)
    return page
