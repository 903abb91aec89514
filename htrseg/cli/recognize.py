from typing import Annotated

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish


def recognize(
    inputs: arg.Inputs,
    output: arg.Output,
    formats: arg.Formats = None,
    package: arg.Package = None,
    recognizer: Annotated[str, arg.RECOGNIZER] = "text",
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
    """Read the lines that PAGE or ALTO files mark.

    Lines that have text keep it, unless --replace-text is given.
    """
    with arg.running(
        images, workers, shard, device, overwrite, scheduler=scheduler, package=package
    ) as options:
        report = htrseg.recognize_all(
            inputs,
            output,
            formats=formats or (),
            recognizer=recognizer,
            replace_text=replace_text,
            glyphs=glyphs,
            language_model=language_model,
            options=options,
        )
    finish(report, output)
