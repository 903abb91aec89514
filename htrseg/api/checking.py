"""Counts ground truth and finds its faults, before hours are spent on it."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from htrseg.api.paths import Inputs, as_paths
from htrseg.batch.options import Options
from htrseg.batch.pool import Failed, map_in_order
from htrseg.errors import InputError
from htrseg.formats.inputs import PageSource, find_pages, fit_page, read_markup
from htrseg.formats.journal import uncorrected
from htrseg.formats.model_file import fingerprint
from htrseg.formats.status import status_of, with_status
from htrseg.imaging import load_image
from htrseg.metrics.faults import line_faults
from htrseg.page import Page, Word
from htrseg.ribbon import ribbons

RARE = 5
"""A character that occurs less often is hardly learned."""
_PAGES_A_WORKER = 30


@dataclass(frozen=True)
class Fault:
    kind: str
    file: str
    line: str | None
    detail: str
    fatal: bool = False
    """The page cannot be used."""


@dataclass
class Findings:
    pages: int = 0
    lines: int = 0
    characters: Counter[str] = field(default_factory=Counter)
    """In NFC."""
    first_seen: dict[str, str] = field(default_factory=dict)
    """The file and line of each character's first occurrence."""
    heights: list[float] = field(default_factory=list, repr=False)
    statuses: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)

    @property
    def rare(self) -> dict[str, int]:
        return {c: count for c, count in sorted(self.characters.items()) if count < RARE}

    def as_dict(self) -> dict[str, Any]:
        marks = (
            np.percentile(self.heights, (0, 5, 50, 95, 100)).round(1).tolist()
            if self.heights
            else [None] * 5
        )
        return {
            "pages": self.pages,
            "lines": self.lines,
            "characters": self.characters.total(),
            "alphabet": dict(sorted(self.characters.items())),
            "rare": {c: {"count": n, "first": self.first_seen[c]} for c, n in self.rare.items()},
            "line_heights": dict(zip(("min", "p5", "median", "p95", "max"), marks, strict=True)),
            "statuses": dict(self.statuses),
            "faults": [asdict(fault) for fault in self.faults],
        }

    def add(self, other: Findings) -> None:
        self.pages, self.lines = self.pages + other.pages, self.lines + other.lines
        self.characters += other.characters
        self.statuses += other.statuses
        self.first_seen = other.first_seen | self.first_seen
        self.heights += other.heights
        self.faults += other.faults


def check(data: Inputs, *, options: Options | None = None) -> Findings:
    """`htrseg check`. It decodes every image, so that a cut-off one shows now."""
    options, findings = options or Options(), Findings()
    found = find_pages(as_paths(data), images=options.image_folder)
    if not any(source.xml for source in found):
        raise InputError("these are images without PAGE or ALTO files")
    sources = options.share(with_status(found, options.status, options.progress.tell))
    machine_made = uncorrected([source.xml for source in sources if source.xml])
    workers = options.worker_devices(["cpu"], len(sources) // _PAGES_A_WORKER)
    images: dict[str, str] = {}
    options.progress.begin(len(sources))
    with closing(map_in_order(_start, sources, workers)) as outcomes:
        for source, outcome in outcomes:
            options.progress.advance()
            file = source.place
            if isinstance(outcome, Failed):
                cause = outcome.cause.removeprefix(f"{file}: ")
                findings.faults.append(Fault("unreadable", file, None, cause, fatal=True))
                continue
            findings.add(outcome[0])
            if outcome[1] and (twin := images.setdefault(outcome[1], file)) != file:
                findings.faults.append(Fault("duplicate", file, None, f"same image as {twin}"))
            if source.xml in machine_made:
                detail = "it is htrseg's own output, unchanged"
                findings.faults.append(Fault("uncorrected", file, None, detail))
    return findings


def _start(_device: str) -> Callable[[PageSource], tuple[Findings, str | None]]:
    return _check_page


def _check_page(source: PageSource) -> tuple[Findings, str | None]:
    """With its image's fingerprint."""
    file = source.place
    if source.xml is None:
        return Findings(faults=[Fault("no XML", file, None, "the image has no truth")]), None
    page = read_markup(source)
    status = status_of(page)
    findings = Findings(1, len(page.lines), statuses=Counter([status]))
    page, faults = _on_its_image(page, source)
    if not page.lines:
        faults.append(Fault("no lines", file, None, "nothing is marked on the page"))
    elif sign := _sign_of_a_machine(page, status):
        faults.append(Fault("uncorrected", file, None, sign))
    bands = ribbons(page.lines)
    findings.faults = faults + [
        Fault(k, file, line, what) for k, line, what in line_faults(page, bands)
    ]
    findings.heights = [band.height for band in bands if band] if page.unit == "pixel" else []
    for line in reversed(page.lines):
        text = unicodedata.normalize("NFC", line.text.strip())
        findings.characters.update(text)
        findings.first_seen |= dict.fromkeys(text, f"{file}, line {line.id}")
    return findings, fingerprint(source.image) if source.image else None


def _on_its_image(page: Page, source: PageSource) -> tuple[Page, list[Fault]]:
    file = source.place
    if source.image is None:
        detail = f"{page.image_name or 'it'} was not found; say where it is with --images"
        return page, [Fault("no image", file, None, detail, fatal=True)]
    height, width = load_image(source.image).shape
    stated = page.width, page.height
    try:
        fitted = fit_page(page, source.image)
    except InputError as error:
        return page, [Fault("wrong size", file, None, str(error), fatal=True)]
    if page.unit != "pixel" or not all(stated) or stated == (width, height):
        return fitted, []
    detail = "the XML is {:g} x {:g}, and is scaled to the image's {} x {}"
    return fitted, [Fault("wrong size", file, None, detail.format(*stated, width, height))]


def _sign_of_a_machine(page: Page, status: str) -> str | None:
    read = [line for line in page.lines if line.text.strip()]
    if read and status in ("NEW", "IN_PROGRESS"):
        return f"its Transkribus status is {status}"
    doubted = all(line.confidence is not None and line.confidence < 1 for line in read)
    aligned = all(word.glyphs for line in read for word in line.words or [Word()])
    if read and doubted and not aligned and status not in ("DONE", "FINAL", "GT"):
        return "every line still has a recognizer's confidence"
    return None
