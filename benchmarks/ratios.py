"""Each speed target that is a ratio to plainer work on the same pages. It needs two idle cores."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from skimage.filters import threshold_sauvola
from timing import ONE_THREAD, time_htrseg

import htrseg as api
from htrseg.batch.machine import one_thread
from htrseg.formats.inputs import find_pages, read_page
from htrseg.imaging import Scan
from htrseg.models.registry import load_binarizer


def least(work: Callable[[], object], clock: Callable[[], float]) -> float:
    """The seconds of the quickest of three runs."""
    times = []
    for _ in range(3):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def images_in(folder: Path) -> list[Path]:
    return [page.image for page in find_pages([folder], afresh=True) if page.image]


def htrseg(*arguments: object) -> None:
    call = [sys.executable, "-m", "htrseg", *map(str, arguments), "--overwrite"]
    subprocess.run(call, env=ONE_THREAD, check=True, capture_output=True)


def ink(data: Path, _: Path) -> tuple[float, float]:
    scans, model = [Scan(image) for image in images_in(data / "binarization/val")], load_binarizer()
    with one_thread():
        ours = least(lambda: [model.ink(scan) for scan in scans], time.process_time)
        plain = least(
            lambda: [s.grey > threshold_sauvola(s.grey, 25) for s in scans], time.process_time
        )
    return ours, plain


def gridsearch(data: Path, scratch: Path) -> tuple[float, float]:
    ours, _ = time_htrseg("gridsearch", data / "corpus/val", "--table", scratch / "grid.csv")
    return ours, time_htrseg("segment", data / "corpus/val", "-o", scratch / "lines")[0]


def lmdb(data: Path, scratch: Path) -> tuple[float, float]:
    """By the clock, as the command uses every core and waits for the disk."""
    images = images_in(data / "corpus/train")
    ours = least(
        lambda: htrseg("lmdb", data / "corpus/train", "-o", scratch / "db"), time.monotonic
    )
    return ours, least(lambda: [bool(Image.open(i).convert("RGB")) for i in images], time.monotonic)


def nproc(data: Path, scratch: Path) -> tuple[float, float]:
    """Seconds a batch with two processes, and with one."""
    pages, seconds = data / "corpus/train/timeus", []
    for count in (2, 1):
        options = ("--minutes", 0.5, "--set", "validations=1", "--device", "cpu")
        htrseg("train", "--data", pages, "-o", scratch / "run", "--nproc", count, *options)
        last = json.loads((scratch / "run/log.jsonl").read_text().splitlines()[-1])
        seconds.append(last["seconds"] / (last["step"] * count))
    return seconds[0], seconds[1]


def align(data: Path, scratch: Path) -> tuple[float, float]:
    """From running text, which is the most work."""
    (scans := scratch / "scans").mkdir()
    for page in find_pages([data / "corpus/val"]):
        (scans / page.image.name).symlink_to(page.image)
        text = " ".join(read_page(page).text.split())
        (scans / page.image.name).with_suffix(".txt").write_text(text, "utf-8")
    ours, plain = (time_htrseg(c, scans, "-o", scratch / c)[0] for c in ("align", "transcribe"))
    return ours, plain


def ground(data: Path, _: Path) -> tuple[float, float]:
    """In Python, where no start-up hides the difference."""
    page = find_pages([data / "corpus/val/cremma-medieval"])[0]
    words = read_page(page).text.split()
    questions = [f"{kind} {word}" for word in words[:40] for kind in ("detect", "points out")]
    questions += [f"what text on point <loc_{n}><loc_{n}>" for n in range(300, 700, 20)]
    with one_thread():
        many = least(lambda: api.ground(page.image, questions), time.process_time)
        return many, least(lambda: api.ground(page.image, questions[0]), time.process_time)


TARGETS = {
    ink: ("Sauvola", 4),
    gridsearch: ("segment", 3),
    lmdb: ("decoding the pages", 3),
    align: ("transcribe", 1.5),
    ground: ("one question", 1.5),
    nproc: ("one process", 1 / 1.7),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with corpus/ and binarization/")
    parser.add_argument("only", nargs="*", help="the names of the targets to measure")
    arguments, missed = parser.parse_args(), False
    for measure, (plain_work, most) in TARGETS.items():
        if measure.__name__ in (arguments.only or [measure.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                ours, plain = measure(arguments.data, Path(scratch))
            ratio = f"{ours / plain:.2f} times the {plain:.3f} s of {plain_work}"
            print(f"{measure.__name__}: {ours:.3f} s, {ratio}; the target is {most:.2f} at most")
            missed |= ours > most * plain
    sys.exit(missed)


if __name__ == "__main__":
    main()
