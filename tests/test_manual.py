"""The manual, against the program that it describes."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from htrseg.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "htrseg/weights/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
def test_every_command_has_the_options_that_it_is_given(page):
    commands = typer.main.get_command(app).commands
    scripts = "".join(re.findall(r"```sh(.*?)```", page.read_text("utf-8"), re.S))
    for call in re.findall(r"^htrseg (.*)", scripts.replace("\\\n", ""), re.M):
        name, *words = shlex.split(call, comments=True)
        known = {o for p in commands[name].params for o in (*p.opts, *p.secondary_opts)}
        assert {word for word in words if word.startswith("-")} <= known, call


@each_page
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
