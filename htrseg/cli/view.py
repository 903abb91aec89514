from pathlib import Path
from typing import Annotated

from typer import Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish, say


def view(
    inputs: arg.Inputs,
    output: arg.Output,
    truth: Annotated[
        list[Path] | None,
        Option("--truth", metavar="TRUTH", help="Show where the pages differ from these."),
    ] = None,
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    scheduler: arg.Scheduler = None,
    overwrite: arg.Overwrite = False,
) -> None:
    """Make a report to review pages in a browser, with no server."""
    from htrseg.report.site import START

    with arg.running(images, workers, shard, device, overwrite, scheduler=scheduler) as options:
        report = htrseg.view(inputs, output, truth=truth, options=options)
    if options.shard[1] == 1:
        say(f"Open it in a browser: {output / START}")
    finish(report, output)
