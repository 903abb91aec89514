"""What an archive's run promises, each as a ratio. `workers` and `usage` need two idle cores."""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from ratios import htrseg, least
from timing import ONE_THREAD, time_htrseg

import htrseg as api
from htrseg.api.demo import DEMO_PAGE
from htrseg.geometry import box_outline
from htrseg.page import Line, Page, Region
from htrseg.pipeline.order import arrange

LINES = 300


def scans(folder: Path, count: int, box: tuple[int, int, int, int] | None = None) -> Path:
    """Links to the sample page, or to a part of it."""
    folder.mkdir()
    Image.open(DEMO_PAGE).crop(box).save(page := folder.with_suffix(".jpg"))
    for number in range(count):
        (folder / f"{number:05}.jpg").symlink_to(page)
    return folder


def memory(scratch: Path) -> tuple[float, float]:
    """Of the coordinator and its worker together, on pages of two short lines."""

    def peak(count: int) -> float:
        pages = scans(scratch / str(count), count, (140, 280, 400, 360))
        call = ["-m", "htrseg", "transcribe", pages, "-o", f"{pages}.out", "--workers", "1"]
        run, most = psutil.Popen([sys.executable, *call], env=ONE_THREAD), 0
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                most = max(most, sum(p.memory_info().rss for p in (run, *run.children())))
            time.sleep(0.2)
        if run.returncode:
            sys.exit("htrseg transcribe failed")
        return most / 1e6

    return peak(2000), peak(200)


def rerun(scratch: Path) -> tuple[float, float]:
    """Start-up is what the rerun of a single page takes."""
    many, one = (
        ("transcribe", scans(scratch / str(n), n), "-o", scratch / f"{n}.out") for n in (200, 1)
    )
    first, _ = time_htrseg(*many)[0], time_htrseg(*one)
    again, start_up = (min(time_htrseg(*call)[0] for _ in range(3)) for call in (many, one))
    return again - start_up, first - start_up


def workers(scratch: Path) -> tuple[float, float]:
    """By the clock, start-up included."""
    pages, seconds = scans(scratch / "scans", 400), []
    for count in (2, 1):
        began = time.monotonic()
        htrseg("transcribe", pages, "-o", scratch / str(count), "--workers", count)
        seconds.append(time.monotonic() - began)
    return seconds[0], seconds[1]


def usage(_: Path) -> tuple[float, float]:
    """`--help`, by the clock."""

    def seconds(*arguments: str) -> float:
        call = [sys.executable, *arguments]
        return least(
            lambda: subprocess.run(call, env=ONE_THREAD, check=True, capture_output=True),
            time.monotonic,
        )

    return seconds("-m", "htrseg", "--help"), seconds("-c", "import numpy")


def newspaper(count: int, seed: int) -> Page:
    """Columns of lines that overlap their neighbours. Some are missing, and some cut short."""
    random, rows, lines = np.random.default_rng(seed), math.isqrt(12 * count), []
    for number in np.flatnonzero(random.random(count) > 0.05):
        x, y = np.multiply(divmod(number, rows), (440, 30)) + random.uniform(0, 8, 2)
        right = x + (400 if random.random() > 0.1 else random.uniform(40, 400))
        outline, baseline = box_outline(x, y, right, y + 40), [[x, y + 30], [right, y + 30]]
        text = "".join(random.choice(list("aenr  "), 40))
        lines.append(Line(polygon=outline, baseline=np.array(baseline), text=text))
    return Page(width=10_000, height=10_000, regions=[Region(lines=lines)])


def tenfold(seconds: Callable[[int], float]) -> tuple[float, float]:
    """In Python, where no start-up hides the difference."""
    return seconds(10 * LINES), seconds(LINES)


def scoring(score: Callable[..., object], scratch: Path) -> tuple[float, float]:
    def seconds(count: int) -> float:
        for seed in (0, 1):
            api.write(newspaper(count, seed), scratch / f"{count}/{seed}/page.xml")
        truth, predicted = scratch / f"{count}/0", scratch / f"{count}/1"
        return least(lambda: score(truth, predicted=predicted), time.process_time)

    return tenfold(seconds)


def cer(scratch: Path) -> tuple[float, float]:
    return scoring(api.cer, scratch)


def evaluate(scratch: Path) -> tuple[float, float]:
    return scoring(api.evaluate, scratch)


def order(_: Path) -> tuple[float, float]:
    def seconds(count: int) -> float:
        # Other lines each time, or their shapes would be remembered.
        pages = [newspaper(count, shift).lines for shift in range(5)]
        return least(lambda: arrange(pages.pop()), time.process_time)

    return tenfold(seconds)


TARGETS = {
    memory: ("MB", "a tenth of the pages", 1.1),
    rerun: ("s", "the first run", 0.02),
    cer: ("s", "a tenth of the lines", 20),
    evaluate: ("s", "a tenth of the lines", 20),
    order: ("s", "a tenth of the lines", 20),
    workers: ("s", "one worker", 1 / 1.8),
    usage: ("s", "importing NumPy", 5),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="the names of the targets to measure")
    only, missed = parser.parse_args().only, False
    for measure, (unit, plain_work, most) in TARGETS.items():
        if measure.__name__ in (only or [measure.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                ours, plain = measure(Path(scratch))
            ratio = f"{ours / plain:.3f} times the {plain:.3f} {unit} of {plain_work}"
            print(f"{measure.__name__}: {ours:.3f} {unit}, {ratio}; the target is {most:.2f}")
            missed |= ours > most * plain
    sys.exit(missed)


if __name__ == "__main__":
    main()
