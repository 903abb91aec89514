"""Times a report of many made-up pages: PYTHONPATH=tests python benchmarks/view.py [PAGES]"""

import random
import sys
import tempfile
from pathlib import Path

from browsing import new_tab, search, visit
from page_files import image, page_xml
from timing import time_htrseg

import htrseg

WORDS = (Path(htrseg.__file__).parent / "synth/prose/french.txt").read_text("utf-8").split()


def make_up(folder: Path, pages: int) -> None:
    """Each has 30 lines of 9 words, and a small blank scan."""
    chance = random.Random(0)
    for number in range(pages):
        texts = [" ".join(chance.choices(WORDS, k=9)) for _ in range(30)]
        lines = [((5, 3 * n, 195, 3 * n + 2), text) for n, text in enumerate(texts)]
        image(page_xml(folder / f"p{number}.xml", lines).with_suffix(".png"))


def time_browser(report: Path) -> None:
    with new_tab() as tab:
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable")
        steps = {
            "open": lambda: visit(tab, report),
            "go to the last page": lambda: tab.press("#list", "End"),
            "first search, which loads the text": lambda: search(tab, "e"),
            "next search": lambda: search(tab, WORDS[40]),
        }
        spent = 0.0
        for name, step in steps.items():
            step()
            tab.wait_for_timeout(1500)  # for the drawing
            metrics = {
                m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]
            }
            print(f"{name}: {metrics['ThreadTime'] - spent:.2f} s", tab.inner_text("#found"))
            spent = metrics["ThreadTime"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pages, report = Path(scratch, "pages"), Path(scratch, "report")
        make_up(pages, int(sys.argv[1]) if sys.argv[1:] else 5000)
        for name in ("build", "rerun"):
            print("{}: {:.1f} s, {:.0f} MB".format(name, *time_htrseg("view", pages, "-o", report)))
        time_browser(report)
