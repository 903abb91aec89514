"""A first run that needs no files of one's own."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from htrseg.api.paths import PathName
from htrseg.api.steps import Steps
from htrseg.api.writing import serialize_all
from htrseg.batch.options import Options
from htrseg.batch.runner import Command, Job, Product, run
from htrseg.errors import InputError
from htrseg.formats import read
from htrseg.formats.inputs import PageSource, load_page
from htrseg.page import Page
from htrseg.report.overlay import draw_overlay

DEMO_PAGE = Path(__file__).parents[1] / "sample" / "journal.jpg"
XML, TEXT, PICTURE = "journal.xml", "journal.txt", "journal-layout.png"
_OUTPUTS = {XML: "page", TEXT: "txt"}


def demo(output: PathName = "htrseg-demo", *, overwrite: bool = False) -> Page:
    """Transcribes the sample page into a folder, with a picture of the lines that were found."""
    steps = Steps.of("lines", "text")
    command = Command(
        task=partial(_start, steps),
        outputs=lambda _: _OUTPUTS | {PICTURE: "picture"},
        settings=steps.settings(),
    )
    source = PageSource(name=DEMO_PAGE.stem, image=DEMO_PAGE)
    report = run(command, [source], Path(output), Options(overwrite=overwrite), lambda _: ["cpu"])
    if report.failures:
        raise InputError(report.failures[0].cause)
    return read(Path(output) / XML)


def _start(steps: Steps, device: str) -> Callable[[Job], Product]:
    loaded = steps.load(device)

    def work(job: Job) -> Product:
        page, scan = load_page(job.source)
        loaded.apply(page, scan)
        picture = io.BytesIO()
        Image.fromarray(draw_overlay(page, scan.grey)).save(picture, "PNG", compress_level=1)
        files = serialize_all(page, _OUTPUTS) | {PICTURE: picture.getvalue()}
        return Product({name: files[name] for name in job.outputs})

    return work
