from typing import Annotated

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish
from htrseg.cli.segment import Grouping


def transcribe(
    inputs: arg.Inputs,
    output: arg.Output,
    formats: arg.Formats = None,
    package: arg.Package = None,
    model: Annotated[str, arg.MODEL] = "lines",
    recognizer: Annotated[str, arg.RECOGNIZER] = "text",
    grouping: Grouping = None,
    score: arg.Score = None,
    nms: arg.Nms = None,
    base: arg.Base = None,
    protocol: arg.Protocol = "default",
    replace_text: arg.ReplaceText = False,
    glyphs: arg.Glyphs = False,
    language_model: arg.LanguageModel = True,
    images: arg.Images = None,
    workers: arg.Workers = None,
    device: arg.Device = None,
    shard: arg.Shard = "1/1",
    scheduler: arg.Scheduler = None,
    overwrite: arg.Overwrite = False,
) -> None:
    """Find the lines of each page and read them.

    Images are done afresh, whatever XML lies beside them. XML that is given without its image
    keeps the lines and the text that it has, and gains what it lacks; --grouping regroups them.
    """
    with arg.running(
        images, workers, shard, device, overwrite, scheduler=scheduler, package=package
    ) as options:
        report = htrseg.transcribe_all(
            inputs,
            output,
            formats=formats or (),
            model=model,
            recognizer=recognizer,
            grouping=grouping,
            score=score,
            nms=nms,
            base=base,
            protocol=protocol,
            replace_text=replace_text,
            glyphs=glyphs,
            language_model=language_model,
            options=options,
        )
    finish(report, output)
