"""Ink masks, of one page or of many."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self, get_args

from htrseg.api.loading import Crew, cached
from htrseg.api.pages import only_page
from htrseg.api.paths import Inputs, PathName, as_paths
from htrseg.batch.options import Options
from htrseg.batch.runner import Command, Job, Product, Report, run
from htrseg.errors import InputError
from htrseg.formats.digests import file_digest
from htrseg.formats.inputs import PageSource, find_pages, load_page
from htrseg.formats.masks import Ink, serialize_mask
from htrseg.imaging import Mask
from htrseg.models.files import model_name, model_path
from htrseg.models.interfaces import InkModel, Use
from htrseg.models.registry import load_binarizer
from htrseg.pipeline import binarize as pipeline
from htrseg.pipeline.binarize import InkMethod

_NAMES = {"fused": "the model fused with Otsu", "model": "the model alone", "otsu": "Otsu alone"}


def binarize(
    source: PathName,
    *,
    method: InkMethod | None = None,
    polygons: bool | None = None,
    model: PathName = "ink",
    base: PathName | None = None,
    images: PathName | None = None,
    device: str | None = None,
) -> Mask:
    """True on ink. It is `fused` where XML marks the image's lines, and else the model's alone."""
    plan = _Plan.of(method, polygons, model, base)
    crew = Crew.of(plan.models, Options(workers=1, device=device))
    page = only_page(source, images, afresh=not plan.reads_lines)
    return plan.apply(page, plan.load(crew.threads, crew.devices[0]))[0]


def binarize_all(
    inputs: Inputs,
    output: PathName,
    *,
    method: InkMethod | None = None,
    polygons: bool | None = None,
    invert: bool = False,
    model: PathName = "ink",
    base: PathName | None = None,
    options: Options | None = None,
) -> Report:
    """`htrseg binarize`. The report's tallies say how many pages each method made."""
    plan, options = _Plan.of(method, polygons, model, base), options or Options()
    crew = Crew.of(plan.models, options)
    files = [*plan.models, *([model_path(base)] if base else [])]
    command = Command(
        task=partial(_start, plan, "black" if invert else "white", crew.threads),
        outputs=lambda source: {f"{source.name}.png": "mask"},
        settings={"mask": [method, polygons, invert], "models": list(map(file_digest, files))},
        models=list(map(str, plan.models)),
    )
    sources = find_pages(
        as_paths(inputs),
        images=options.image_folder,
        exclude=Path(output),
        afresh=not plan.reads_lines,
    )
    return run(command, sources, Path(output), options, crew.workers)


@dataclass(frozen=True)
class _Plan:
    method: InkMethod | None
    polygons: bool | None
    model: Path | None
    base: str | None

    @classmethod
    def of(
        cls, method: InkMethod | None, polygons: bool | None, model: PathName, base: PathName | None
    ) -> Self:
        if method not in (None, *get_args(InkMethod)):
            raise InputError(f"no method {method!r}; choose from {', '.join(_NAMES)}")
        if method == "otsu" and (model != "ink" or base):
            raise InputError("--method otsu uses no --model or --base")
        file = None if method == "otsu" else model_path(model).absolute()
        return cls(method, polygons, file, model_name(base) if base else None)

    @property
    def models(self) -> list[Path]:
        return [self.model] if self.model else []

    @property
    def reads_lines(self) -> bool:
        return self.method in (None, "fused") if self.polygons is None else self.polygons

    def load(self, threads: int, device: str) -> InkModel | None:
        return cached(load_binarizer, self.model, Use(device, threads, self.base))

    def apply(self, source: PageSource, model: InkModel | None) -> tuple[Mask, str]:
        """The mask, and how it was made."""
        page, scan = load_page(source)
        outlines = pipeline.line_outlines(page.lines) if self.reads_lines else []
        if self.reads_lines and not outlines and (self.polygons or self.method == "fused"):
            raise InputError(
                "no PAGE or ALTO file outlines its lines; --no-polygons does without them"
            )
        # Outside the lines, Otsu would add every stain.
        method = self.method or ("fused" if outlines else "model")
        mask = pipeline.binarize(scan, method, model, outlines or None)
        return mask, _NAMES[method] + (", inside the line polygons" if outlines else "")


def _start(plan: _Plan, ink: Ink, threads: int, device: str) -> Callable[[Job], Product]:
    model = plan.load(threads, device)

    def work(job: Job) -> Product:
        mask, how = plan.apply(job.source, model)
        files = dict.fromkeys(job.outputs, serialize_mask(mask, ink))
        return Product(files, tallies={f"Masks by {how}": 1})

    return work
