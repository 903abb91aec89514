"""Calls the `htrseg` program."""

import subprocess
import sys

from typer.testing import CliRunner

from htrseg.cli import app


def call(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def imports_of(arguments):
    """The modules that a call imports, in a process of its own."""
    command = [sys.executable, "-X", "importtime", "-m", "htrseg", *arguments.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}
