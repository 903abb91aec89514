"""From one format to others, with no model."""

from collections.abc import Callable, Iterable
from pathlib import Path

from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.api.writing import OWN_FORMAT, Formats, serialize_all
from htrseg.batch.options import Options
from htrseg.batch.runner import Command, Job, Product, Report, run
from htrseg.errors import InputError
from htrseg.formats import format_of
from htrseg.formats.inputs import find_pages, fit_page, read_markup


def convert(
    inputs: Inputs,
    output: PathName,
    *,
    formats: str | Iterable[str] = (),
    options: Options | None = None,
) -> Report:
    """`htrseg convert`. Images without XML have nothing to convert, and are left out."""
    options = options or Options()
    command = Command(
        task=_start,
        outputs=Formats.of(formats, options.package).outputs,
        settings={"command": "convert"},
    )
    found = find_pages(as_paths(inputs), images=options.image_folder, exclude=Path(output))
    sources = [source for source in found if source.xml]
    if not sources:
        raise InputError("these are images without PAGE or ALTO files; use transcribe")
    if len(sources) < len(found):
        options.progress.tell(f"images without XML, left out: {len(found) - len(sources)}")
    return run(command, sources, Path(output), options, options.light_workers)


def _start(_device: str) -> Callable[[Job], Product]:
    return _convert_page


def _convert_page(job: Job) -> Product:
    page = read_markup(job.source)
    # In its own format a file stays as it is, in its own unit and size.
    own = () if job.source.entry else (OWN_FORMAT, format_of(page))
    files = serialize_all(page, {path: name for path, name in job.outputs.items() if name in own})
    others = {path: name for path, name in job.outputs.items() if name not in own}
    if others:
        files |= serialize_all(fit_page(page, job.source.image), others)
    return Product(files)
