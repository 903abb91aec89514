"""The files of one synthetic image, by their paths in the output folder."""

import io
import re
from collections.abc import Sequence
from typing import Any

from PIL import Image

from htrseg import formats
from htrseg.formats.folders import IMAGE_FOLDER
from htrseg.formats.inputs import PageSource, load_page
from htrseg.formats.journal import JOURNAL_FOLDER
from htrseg.formats.masks import serialize_mask
from htrseg.formats.packages import packaged_image
from htrseg.formats.questions import annotation_name, serialize_annotation, serialize_samples
from htrseg.imaging import Colour, image_size
from htrseg.page import Page
from htrseg.synth.asking import annotate, ask
from htrseg.synth.chance import Random
from htrseg.synth.fonts import Font
from htrseg.synth.layout import lay_out
from htrseg.synth.paper import on_paper, on_white
from htrseg.synth.scribe import Scribe
from htrseg.synth.settings import PageSettings, StringSettings
from htrseg.synth.strings import scatter
from htrseg.synth.texts import Text
from htrseg.synth.writing import paint

Families = Sequence[Sequence[Font]]
Files = dict[str, bytes]
"""By their kinds."""

_DATE = re.compile(rb"(<(?:Created|LastChange)>)[^<]*")


def paths_of(image: str, kinds: Sequence[str]) -> dict[str, str]:
    """The kind of each file by its path. `image` is the image's name below `images/`."""
    stem = image.rpartition(".")[0]
    paths = {
        "image": f"{IMAGE_FOLDER}/{image}",
        "truth": f"page/{stem}.xml",
        "ink": f"gt/{stem}.png",
        "annotation": annotation_name(image),
        "questions": f"{JOURNAL_FOLDER}/questions/{stem}.jsonl",
    }
    return {paths[kind]: kind for kind in kinds}


def page_files(
    image: str, random: Random, families: Families, text: Text, settings: PageSettings
) -> Files:
    sheet = lay_out(Scribe(families, text, settings, random), settings, random)
    sheet.page.image_name = image
    ink = paint(sheet.lines, sheet.width, sheet.height)
    scan = on_paper(ink, sheet.rules, sheet.figures, settings.damage, random)
    quality = int(random.integers(70, 95))
    return {"image": _encoded(scan, format="JPEG", quality=quality), **_truth(sheet.page, ink)}


def string_files(image: str, random: Random, families: Families, settings: StringSettings) -> Files:
    page, lines = scatter(families, settings, random)
    page.image_name, size = image, (settings.width, settings.height)
    ink = paint(lines, *size)
    return {
        "image": _encoded(on_white(ink), format="PNG", compress_level=3),
        **_truth(page, ink),
        **_questions(page, size, settings, random),
    }


def question_files(
    image: str, random: Random, source: PageSource, settings: StringSettings
) -> Files:
    """For a page of the user's."""
    page, _ = load_page(source)
    assert page.image_path
    page.image_name = image
    questions = _questions(page, image_size(page.image_path), settings, random)
    return {"image": packaged_image(page), **questions}


def _truth(page: Page, ink: Colour) -> Files:
    """The XML has a fixed date, so that the same seed gives the same bytes."""
    xml = _DATE.sub(rb"\g<1>2000-01-01T00:00:00+00:00", formats.serialize(page, "page"), 2)
    return {"truth": xml, "ink": serialize_mask(ink[..., 3] > 127)}


def _questions(
    page: Page, size: tuple[int, int], settings: StringSettings, random: Random
) -> Files:
    annotation = annotate(page)
    samples = ask(page, annotation, size, settings, random)
    return {"annotation": serialize_annotation(annotation), "questions": serialize_samples(samples)}


def _encoded(image: Colour, **how: Any) -> bytes:
    Image.fromarray(image).save(file := io.BytesIO(), **how)
    return file.getvalue()
