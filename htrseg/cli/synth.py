from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import htrseg
from htrseg.cli import arguments as arg
from htrseg.cli.console import finish
from htrseg.errors import InputError


def synth(
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="The folder to write to.")
    ] = None,
    style: Annotated[
        Literal["pages", "strings"],
        Option(help="Pages of books and letters, or random strings with questions about them."),
    ] = "pages",
    count: Annotated[
        int | None, Option(metavar="N", help="How many images; by default 100.")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same images.")] = 0,
    fonts: Annotated[
        list[Path] | None,
        Option(metavar="PATH...", help="Font files or folders, in place of the bundled fonts."),
    ] = None,
    more_fonts: Annotated[
        list[Path] | None, Argument(metavar="FONT", help="More fonts, after --fonts.")
    ] = None,
    text: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH", help="Text files or ground truth to fill pages with; can be repeated."
        ),
    ] = None,
    data: Annotated[
        list[Path] | None,
        Option(
            "--from", metavar="DATA", help="Draw no strings, but ask about these pages' glyphs."
        ),
    ] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="A YAML file of settings to change.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting; can be repeated."),
    ] = None,
    print_settings: Annotated[
        bool, Option("--print-settings", help="Show the style's settings and exit.")
    ] = False,
    images: arg.Images = None,
    workers: arg.Workers = None,
    shard: arg.Shard = "1/1",
    overwrite: arg.Overwrite = False,
) -> None:
    """Render training data with exact truth for paragraphs, lines, words, glyphs and ink."""
    if more_fonts and not fonts:
        raise InputError(f"{more_fonts[0]}: put --fonts, --text or --from before it")
    if print_settings:
        import yaml

        from htrseg.api.synthesis import synth_settings

        values = synth_settings(style, settings, changes or ()).model_dump(mode="json")
        print(
            yaml.safe_dump(values, sort_keys=False, allow_unicode=True, default_flow_style=None),
            end="",
        )
        return
    if output is None:
        raise InputError("say where to write with -o DIR")
    with arg.running(images, workers, shard, None, overwrite) as options:
        report = htrseg.synthesize(
            output,
            style=style,
            count=count,
            seed=seed,
            fonts=[*(fonts or ()), *(more_fonts or ())],
            text=text or (),
            data=data or (),
            settings=settings,
            changes=changes or (),
            options=options,
        )
    finish(report, output)
