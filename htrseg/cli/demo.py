from pathlib import Path

from htrseg.cli import arguments as arg
from htrseg.cli.console import say


def demo(output: arg.Output = Path("htrseg-demo"), overwrite: arg.Overwrite = False) -> None:
    """Transcribe a sample page, and print its text."""
    from htrseg.api import demo as api
    from htrseg.report.site import START

    print(api.demo(output, overwrite=overwrite).text)
    say(f"\nThe report, to open in a browser: {output / api.REPORT / START}")
    say(f"The result as PAGE XML: {output / api.XML}")
    say("For your own pages: htrseg transcribe scans/ -o out/")
