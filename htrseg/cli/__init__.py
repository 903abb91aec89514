"""The `htrseg` program. A command's module imports the API only when the command runs."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from htrseg.cli import (
    align,
    binarize,
    cer,
    check,
    convert,
    demo,
    evaluate,
    gridsearch,
    ground,
    lmdb,
    models,
    recognize,
    segment,
    synth,
    train,
    transcribe,
    view,
)
from htrseg.cli.console import say
from htrseg.errors import InputError, RunError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            say(f"Error: {error}")
            raise typer.Exit(2) from error
        except RunError as error:
            say(f"Error: {error}")
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    demo.demo,
    transcribe.transcribe,
    segment.segment,
    recognize.recognize,
    view.view,
    align.align,
    ground.ground,
    binarize.binarize,
    check.check,
    train.train,
    gridsearch.gridsearch,
    synth.synth,
    lmdb.lmdb,
    convert.convert,
    cer.cer,
    evaluate.evaluate,
    models.models,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"htrseg {version('htrseg')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turns scans of historical documents into located text, and measures how well."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that it cannot encode
    app(prog_name="htrseg")
