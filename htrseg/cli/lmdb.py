from typing import Annotated, Literal

from typer import Exit, Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import counted, exit_status, say


def lmdb(
    data: arg.Data,
    output: arg.Output,
    crop: Annotated[
        Literal["straightened", "masked", "box"] | None,
        Option(help="How lines are cut. By default straightened; line images count as boxes."),
    ] = None,
    keys: Annotated[
        Literal["stem", "index"], Option(help="image-<stem>, or image-000000001.")
    ] = "stem",
    status: arg.Status = None,
    images: arg.Images = None,
    workers: arg.Workers = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the database.")] = False,
) -> None:
    """Export line images and their texts as an LMDB database, one for each split.

    DATA is pages with PAGE or ALTO, or line images with NAME.txt or NAME.gt.txt beside them.
    """
    with arg.running(images, workers, "1/1", None, overwrite, status) as options:
        export = htrseg.lmdb(data, output, crop=crop, keys=keys, options=options)
    for reason, number in (+export.skipped).items():
        say(f"Left out: {number:,} {reason}")
    if export.failures:
        say(f"Failed: {counted(len(export.failures), 'file')}")
    for folder, lines in export.lines.items():
        print(f"{counted(lines, 'line')} written to {folder}")
    raise Exit(exit_status(len(export.failures), 1))
