"""A first run that needs no files of one's own."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PIL import Image

from htrseg.api.paths import PathName
from htrseg.api.steps import Steps
from htrseg.api.viewing import view
from htrseg.api.writing import serialize_all
from htrseg.batch.options import Options
from htrseg.batch.runner import Command, Job, Product, Report, run
from htrseg.errors import InputError
from htrseg.formats import fit_to_image, read, serialize
from htrseg.formats.inputs import PageSource, load_page
from htrseg.page import Page

DEMO_PAGE = Path(__file__).parents[1] / "sample" / "journal.jpg"
XML, TEXT, REPORT = "journal.xml", "journal.txt", "report"
_OUTPUTS = {XML: "page", TEXT: "txt"}
_SAMPLES = {"train/p1": 0.7, "train/p2": 0.9, "train/p3": 1.1, "val/p4": 0.8}


def demo(output: PathName = "htrseg-demo", *, overwrite: bool = False) -> Page:
    """Transcribes the sample page into a folder, with a report of it in `report/`."""
    steps = Steps.of("lines", "text", glyphs=True)
    command = Command(
        task=partial(_start, steps),
        outputs=lambda _: _OUTPUTS,
        settings=steps.settings(),
    )
    _make(command, Path(output), overwrite)
    xml = Path(output) / XML
    _check(view(xml, Path(output) / REPORT, options=Options(overwrite=overwrite)))
    return read(xml)


def sample_pages(output: PathName) -> Path:
    """The sample page at four sizes with its truth, in `train/` and `val/`, to try commands on."""
    outputs = {f"{name}.{suffix}": suffix for name in _SAMPLES for suffix in ("jpg", "xml")}
    command = Command(task=lambda _: _rescan, outputs=lambda _: outputs, settings=_SAMPLES)
    _make(command, Path(output), overwrite=False)
    return Path(output)


def _rescan(job: Job) -> Product:
    files: dict[str, bytes] = {}
    truth = read(DEMO_PAGE.with_suffix(".xml"))
    for name, scale in _SAMPLES.items():
        with Image.open(DEMO_PAGE) as scan:
            size, jpeg = (round(scan.width * scale), round(scan.height * scale)), io.BytesIO()
            scan.resize(size).save(jpeg, "JPEG")
        page = replace(fit_to_image(truth, *size), image_name=f"{Path(name).name}.jpg", source=None)
        files |= {f"{name}.jpg": jpeg.getvalue(), f"{name}.xml": serialize(page)}
    return Product({name: files[name] for name in job.outputs})


def _make(command: Command, output: Path, overwrite: bool) -> None:
    source = PageSource(name=DEMO_PAGE.stem, image=DEMO_PAGE)
    _check(run(command, [source], output, Options(overwrite=overwrite), lambda _: ["cpu"]))


def _check(report: Report) -> None:
    if report.failures:
        raise InputError(report.failures[0].cause)


def _start(steps: Steps, device: str) -> Callable[[Job], Product]:
    loaded = steps.load(device)

    def work(job: Job) -> Product:
        page, scan = load_page(job.source)
        loaded.apply(page, scan)
        return Product(serialize_all(page, job.outputs))

    return work
