"""Opens reports in Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@contextmanager
def new_tab(width=1400, height=800):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET.split())
        yield browser.new_page(viewport={"width": width, "height": height}, offline=True)
        browser.close()


def visit(tab, folder):
    tab.goto((folder / "index.html").absolute().as_uri())
    tab.wait_for_selector("#name:not(:empty)")


def search(tab, query):
    tab.fill("#search", query)
    tab.wait_for_selector("#found:has-text('hit')")


def on_screen(tab, x, y):
    """Where a point of the page is in the window."""
    script = """([x, y]) => {
        const at = new DOMPoint(x, y).matrixTransform(byId("scan").firstChild.getScreenCTM());
        return [at.x, at.y];
    }"""
    return tab.evaluate(script, [x, y])
