import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from htrseg.cli import arguments as arg
from htrseg.cli.console import exit_status, say
from htrseg.errors import InputError

_USES = {
    "segmenter": "transcribe scans/ -o out/ --model",
    "recognizer": "transcribe scans/ -o out/ --recognizer",
    "binarizer": "binarize scans/ -o masks/ --model",
    "grouper": "transcribe scans/ -o out/ --grouping",
    "grounder": 'ground scan.jpg "detect TEXT" --model',
}


def train(
    recipe: Annotated[
        str | None,
        Argument(
            metavar="[RECIPE]",
            help="lines (the default), text, ink, hi-sam, mobile-hi-sam, mobile-sam, tga, crnn, "
            "yolo, rt-detr, grounding, or a YAML file.",
        ),
    ] = None,
    data: Annotated[
        list[Path] | None,
        Option("--data", metavar="DATA", help="Pages with their truth; can be repeated."),
    ] = None,
    val: Annotated[
        list[Path] | None,
        Option(metavar="DATA", help="Validation pages. By default a tenth of the data's pages."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="RUN", help="The folder of the run.")
    ] = None,
    start: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="The model to fine-tune. By default the bundled."),
    ] = None,
    scratch: Annotated[bool, Option("--scratch", help="Start from random weights.")] = False,
    base: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="SAM's weights for hi-sam; MobileSAM's or a timm backbone's for the mobile "
            "recipes. A file, or hf:OWNER/NAME.",
        ),
    ] = None,
    masks: Annotated[
        Path | None, Option(metavar="DIR", help="hi-sam: the pages' ink masks. Else they are made.")
    ] = None,
    ink_model: Annotated[
        str | None, Option(metavar="MODEL", help="hi-sam: the model to make the masks with.")
    ] = None,
    minutes: Annotated[
        float | None, Option(metavar="M", help="A time budget, which the schedule fits itself to.")
    ] = None,
    epochs: Annotated[
        float | None, Option(metavar="E", help="A fixed length instead, which can be reproduced.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="S", help="Decides every random choice.")] = None,
    nproc: Annotated[
        int | None, Option(metavar="N", help="Processes: a GPU each, or a share of the cores.")
    ] = None,
    shots: Annotated[int | None, Option(metavar="N", help="Train on only so many pages.")] = None,
    status: arg.Status = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change the recipe; can be repeated."),
    ] = None,
    print_recipe: Annotated[
        bool, Option("--print-recipe", help="Print the recipe as YAML, and do not train.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Continue the run in the folder.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the run in the folder.")
    ] = False,
    device: Annotated[
        str | None, Option("--device", metavar="DEVICE", help="cpu or cuda:N. By default a GPU.")
    ] = None,
) -> None:
    """Fine-tune a bundled model on your pages, or train a new one."""
    from htrseg.api import train as api
    from htrseg.cli.training_progress import ShownTraining

    if print_recipe:
        files = {"base": base, "masks": masks, "ink_model": ink_model}
        plain = {"seed": seed, "nproc": nproc, "shots": shots, "status": status}
        values = api.recipe_changes(start, scratch, minutes, epochs, changes or (), files, plain)
        print(api.recipe_text(recipe, values, output if resume else None), end="")
        return
    if output is None:
        raise InputError("say with -o where the run goes")
    with _telling_how_to_resume(output), closing(ShownTraining()) as observer:
        result = api.train(
            recipe,
            output=output,
            data=data or (),
            val=val or (),
            start=start,
            scratch=scratch,
            base=base,
            masks=masks,
            ink_model=ink_model,
            minutes=minutes,
            epochs=epochs,
            seed=seed,
            nproc=nproc,
            shots=shots,
            status=status or (),
            changes=changes or (),
            resume=resume,
            overwrite=overwrite,
            device=device,
            observer=observer,
        )
    if not api.speaks():
        return
    if not result.improved:
        say("Training did not improve on the starting weights, so the model file holds those.")
        say("More pages may help, above all pages that the starting model gets wrong.")
    before = "" if result.before is None else f" ({result.before:.4f} before)"
    print(f"Validation {result.metric} {result.best:.4f}{before}. Use the model with:")
    print(f"htrseg {_USES[result.role]} {shlex.quote(str(result.model))}")
    raise Exit(exit_status(result.failed_pages, 1))


@contextmanager
def _telling_how_to_resume(run: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if (run / "recipe.yaml").exists():
            say(f"Stopped. To continue: htrseg train --resume -o {shlex.quote(str(run))}")
        raise
