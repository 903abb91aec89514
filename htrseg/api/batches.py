"""Many pages through the models, into an output folder."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from htrseg.api.loading import Crew
from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.api.steps import Steps
from htrseg.api.writing import Formats, serialize_all
from htrseg.batch.options import Options
from htrseg.batch.runner import Command, Job, Product, Report, run
from htrseg.errors import InputError
from htrseg.formats.inputs import find_pages, load_page
from htrseg.models.interfaces import Procedure
from htrseg.pipeline.confidence import page_confidence


def transcribe_all(
    inputs: Inputs,
    output: PathName,
    *,
    formats: str | Iterable[str] = (),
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
    options: Options | None = None,
) -> Report:
    """`htrseg transcribe`. Images are done afresh; XML given without its image is completed."""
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
    return _run(steps, inputs, output, formats, options or Options())


def segment_all(
    inputs: Inputs,
    output: PathName,
    *,
    formats: str | Iterable[str] = (),
    model: PathName = "lines",
    grouping: PathName | None = None,
    score: float | None = None,
    nms: float | None = None,
    base: PathName | None = None,
    protocol: Procedure = "default",
    options: Options | None = None,
) -> Report:
    """`htrseg segment`."""
    steps = Steps.of(model, score=score, nms=nms, grouping=grouping, base=base, protocol=protocol)
    return _run(steps, inputs, output, formats, options or Options())


def recognize_all(
    inputs: Inputs,
    output: PathName,
    *,
    formats: str | Iterable[str] = (),
    recognizer: PathName = "text",
    replace_text: bool = False,
    glyphs: bool = False,
    language_model: bool = True,
    options: Options | None = None,
) -> Report:
    """`htrseg recognize`."""
    steps = Steps.of(
        recognizer=recognizer,
        replace_text=replace_text,
        glyphs=glyphs,
        language_model=language_model,
    )
    return _run(steps, inputs, output, formats, options or Options())


def _run(
    steps: Steps, inputs: Inputs, output: PathName, formats: str | Iterable[str], options: Options
) -> Report:
    crew = Crew.of(steps.models, options)
    command = Command(
        task=partial(_start, steps, crew.threads),
        outputs=Formats.of(formats, options.package).outputs,
        settings=steps.settings(),
        models=[str(path) for path in steps.models],
    )
    segments = steps.model is not None
    sources = find_pages(
        as_paths(inputs), images=options.image_folder, exclude=Path(output), afresh=segments
    )
    if not segments and not any(source.xml for source in sources):
        raise InputError("no PAGE or ALTO file marks the lines of these images; use transcribe")
    return run(command, sources, Path(output), options, crew.workers)


def _start(steps: Steps, threads: int, device: str) -> Callable[[Job], Product]:
    loaded = steps.load(device, threads)

    def work(job: Job) -> Product:
        if job.source.xml is None and steps.model is None:
            raise InputError("no PAGE or ALTO file marks its lines")
        page, scan = load_page(job.source)
        keeps_text = steps.recognizer is not None and not steps.replace_text
        kept = sum(keeps_text and bool(line.text.strip()) for line in page.lines)
        warnings = loaded.apply(page, scan)
        tallies = {
            "Lines that kept their text (see --replace-text)": kept,
            "Pages without lines": int(not page.lines),
        }
        confidence = page_confidence(page, scan.grey)
        return Product(serialize_all(page, job.outputs), warnings, tallies, confidence)

    return work
