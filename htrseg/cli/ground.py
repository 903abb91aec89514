import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import exit_status
from htrseg.errors import InputError


def ground(
    image: Annotated[
        Path | None, Argument(metavar="IMAGE", help="A scan, or an XML file of one.")
    ] = None,
    asked: Annotated[
        list[str] | None,
        Argument(
            metavar="QUESTION",
            help='"detect TEXT", "points out TEXT" or "what text on point <loc_X><loc_Y>".',
        ),
    ] = None,
    text: Annotated[
        Path | None,
        Option(metavar="FILE", help="Answer from this transcription: plain text, PAGE or ALTO."),
    ] = None,
    loose: Annotated[
        bool, Option("--loose", help="Ignore case and accents; take u for v, and i for j.")
    ] = False,
    draw: Annotated[
        Path | None, Option(metavar="FILE", help="Save the scan with the answers marked.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print pixels and scores too.")] = False,
    questions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Answer a qa_samples.jsonl, and print it with the answers."),
    ] = None,
    model: Annotated[
        str, Option("--model", metavar="MODEL", help="The segmenter, or a generative grounder.")
    ] = "lines",
    recognizer: Annotated[str, arg.RECOGNIZER] = "text",
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the --draw file.")] = False,
) -> None:
    """Find text on a page, or name the character at a point. Prints one answer a line."""
    if questions:
        from htrseg.formats.questions import serialize_samples

        if image or text or draw or as_json:
            raise InputError("--questions takes no IMAGE, QUESTION, --text, --draw or --json")
        with arg.running(images, workers, shard, device) as options:
            answered = htrseg.ground_all(
                questions, loose=loose, model=model, recognizer=recognizer, options=options
            )
        sys.stdout.buffer.write(serialize_samples(answered.samples))
        raise Exit(exit_status(len(answered.failures), len(answered.samples)))
    if not image or not asked:
        raise InputError('give an image and a question, such as: scan.jpg "detect dominus"')
    answers = htrseg.ground(
        image,
        asked,
        text=text,
        loose=loose,
        draw=draw,
        model=model,
        recognizer=recognizer,
        images=images,
        device=device,
        overwrite=overwrite,
    )
    if as_json:
        print(json.dumps({"answers": [answer.as_dict() for answer in answers]}))
    else:
        print(*answers, sep="\n")
