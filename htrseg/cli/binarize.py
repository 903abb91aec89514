from typing import Annotated, Literal

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish


def binarize(
    inputs: arg.Inputs,
    output: arg.Output,
    method: Annotated[
        Literal["fused", "model", "otsu"] | None,
        Option(help="By default fused where XML marks the lines, and else the model alone."),
    ] = None,
    polygons: Annotated[
        bool | None,
        Option(
            "--polygons/--no-polygons",
            help="Keep only the ink inside the XML's lines. By default only fused does.",
        ),
    ] = None,
    invert: Annotated[bool, Option("--invert", help="Write black ink on white.")] = False,
    model: Annotated[
        str, Option("--model", metavar="MODEL", help="The ink model: ink, or a file.")
    ] = "ink",
    base: arg.Base = None,
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    scheduler: arg.Scheduler = None,
    overwrite: arg.Overwrite = False,
) -> None:
    """Tell ink from paper, and write PNG masks with white ink on black.

    fused is the model's ink and Otsu's on the green channel, cut to the line polygons.
    """
    with arg.running(images, workers, shard, device, overwrite, scheduler=scheduler) as options:
        report = htrseg.binarize_all(
            inputs,
            output,
            method=method,
            polygons=polygons,
            invert=invert,
            model=model,
            base=base,
            options=options,
        )
    finish(report, output)
