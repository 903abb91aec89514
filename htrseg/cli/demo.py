from pathlib import Path

from htrseg.cli import arguments as arg
from htrseg.cli.console import say


def demo(output: arg.Output = Path("htrseg-demo"), overwrite: arg.Overwrite = False) -> None:
    """Transcribe a sample page, and print its text."""
    from htrseg.api import demo as api

    print(api.demo(output, overwrite=overwrite).text)
    say(f"\nThe report, a picture of the lines and their order: {output / api.PICTURE}")
    say(f"The result as PAGE XML: {output / api.XML}")
    say("For your own pages: htrseg transcribe scans/ -o out/")
