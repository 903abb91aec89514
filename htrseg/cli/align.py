from pathlib import Path
from typing import Annotated

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish


def align(
    inputs: arg.Inputs,
    output: arg.Output,
    text: Annotated[
        Path | None,
        Option(metavar="PATH", help="A folder of NAME.txt files, or one file for every page."),
    ] = None,
    min_confidence: Annotated[
        float, Option(metavar="0..1", help="Leave lines that are less sure without text.")
    ] = 0.0,
    formats: arg.Formats = None,
    package: arg.Package = None,
    model: Annotated[str, arg.MODEL] = "lines",
    recognizer: Annotated[str, arg.RECOGNIZER] = "text",
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    scheduler: arg.Scheduler = None,
    overwrite: arg.Overwrite = False,
) -> None:
    """Place a known transcription on its page: lines, words and glyphs.

    The text is NAME.txt beside the image, with or without the page's line breaks, or else that of
    the XML's lines. What is not found on the page is listed in NAME.unplaced.
    """
    with arg.running(
        images, workers, shard, device, overwrite, scheduler=scheduler, package=package
    ) as options:
        report = htrseg.align_all(
            inputs,
            output,
            text=text,
            formats=formats or (),
            model=model,
            recognizer=recognizer,
            min_confidence=min_confidence,
            options=options,
        )
    finish(report, output)
