from typing import Annotated

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish

Grouping = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="What groups lines into paragraphs: a model (recipe tga), or none for the segmenter. "
        "By default the bundled one.",
    ),
]


def segment(
    inputs: arg.Inputs,
    output: arg.Output,
    formats: arg.Formats = None,
    package: arg.Package = None,
    model: Annotated[str, arg.MODEL] = "lines",
    grouping: Grouping = None,
    score: arg.Score = None,
    nms: arg.Nms = None,
    base: arg.Base = None,
    protocol: arg.Protocol = "default",
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    scheduler: arg.Scheduler = None,
    overwrite: arg.Overwrite = False,
) -> None:
    """Find the regions and lines of each page, in reading order."""
    with arg.running(
        images, workers, shard, device, overwrite, scheduler=scheduler, package=package
    ) as options:
        report = htrseg.segment_all(
            inputs,
            output,
            formats=formats or (),
            model=model,
            grouping=grouping,
            score=score,
            nms=nms,
            base=base,
            protocol=protocol,
            options=options,
        )
    finish(report, output)
