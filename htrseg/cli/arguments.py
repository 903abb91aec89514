"""The arguments and options that several commands share."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from htrseg.errors import InputError

if TYPE_CHECKING:
    from htrseg.batch.options import Options

Inputs = Annotated[
    list[Path],
    Argument(
        metavar="INPUT", help="Images, PDFs, PAGE or ALTO files, folders, zips, or @list.txt."
    ),
]
Truth = Annotated[
    list[Path],
    Argument(
        metavar="TRUTH", help="True PAGE, ALTO or HierText files, folders, zips, or @list.txt."
    ),
]
Data = Annotated[
    list[Path],
    Argument(metavar="DATA", help="Pages with their truth: files, folders, zips or @list.txt."),
]
Output = Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write to.")]
Formats = Annotated[
    list[str] | None,
    Option(
        "-f",
        "--format",
        metavar="FORMAT",
        help="page (PAGE 2013), page2019, alto, txt, json, tei, pdf, hiertext, hiertext-gz, boxes, "
        "yolo or yolo-seg; can be repeated. "
        "By default page for an image, and its own format for XML.",
    ),
]
MODEL = Option("--model", metavar="MODEL", help="The segmenter: a bundled name or a file.")
RECOGNIZER = Option(
    "--recognizer",
    metavar="MODEL",
    help="The reader: a bundled name, a file, a folder or hf:OWNER/NAME.",
)
Base = Annotated[
    str | None,
    Option(metavar="MODEL", help="SAM's own weights, for Hi-SAM: a .pth file, or hf:OWNER/NAME."),
]
Protocol = Annotated[
    Literal["default", "paper"], Option(help="paper follows the published procedure.")
]
Score = Annotated[
    float | None,
    Option(metavar="0..1", help="Keep lines that score this or more. By default the model's own."),
]
Nms = Annotated[
    float | None,
    Option(metavar="0..1", help="The threshold for overlapping lines. By default the model's own."),
]
ReplaceText = Annotated[
    bool, Option("--replace-text", help="Read lines again that already have text.")
]
Glyphs = Annotated[bool, Option("--glyphs", help="Locate every character too.")]
LanguageModel = Annotated[
    bool,
    Option(
        "--language-model/--no-language-model",
        help="Let the recognizer's language model decide between doubtful letters.",
    ),
]
Images = Annotated[
    Path | None, Option(metavar="PATH", help="Where else to look for the images of XML files.")
]
Workers = Annotated[
    int | None,
    Option(metavar="N", help="Processes, of one thread each. By default what the machine allows."),
]
Device = Annotated[
    str | None,
    Option("--device", metavar="DEVICE", help="cpu, cuda or cuda:N. By default every GPU, or cpu."),
]
Shard = Annotated[str, Option(metavar="I/N", help="Do only the I-th of N parts, counted from 1.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster of this scheduler.")
]
Package = Annotated[
    str | None,
    Option(metavar="NAME", help="Lay the result out for import: escriptorium or transkribus."),
]
Overwrite = Annotated[
    bool,
    Option("--overwrite", help="Do every page again, and replace even files that were corrected."),
]
Status = Annotated[
    list[str] | None,
    Option(
        "--status",
        metavar="STATUS",
        help="Take only Transkribus pages of this status, such as GT or DONE; can be repeated.",
    ),
]
Log = Annotated[
    Path | None, Option(metavar="FILE", help="Append the result to this CSV file, as one row.")
]
Note = Annotated[str, Option(metavar="TEXT", help="A remark for that row.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
PerPage = Annotated[bool, Option("--per-page", help="Show a table of the pages too.")]


@contextmanager
def running(
    images: Path | None,
    workers: int | None,
    shard: str,
    device: str | None = None,
    overwrite: bool = False,
    status: list[str] | None = None,
    scheduler: str | None = None,
    package: str | None = None,
) -> Iterator[Options]:
    """The options of a run that shows its progress."""
    from htrseg.batch.options import Options
    from htrseg.cli.progress import ShownProgress

    if not (parts := re.fullmatch(r"(\d+)/(\d+)", shard)):
        raise InputError(f"--shard {shard}: write it as I/N, such as 1/4")
    with closing(ShownProgress()) as progress:
        yield Options(
            workers=workers,
            device=device,
            shard=(int(parts[1]), int(parts[2])),
            overwrite=overwrite,
            images=images,
            status=status or (),
            scheduler=scheduler,
            package=package,
            progress=progress,
        )
