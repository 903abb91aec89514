"""CPU time and accuracy of htrseg and its peers, on the same pages and on one thread."""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image
from timing import peer_call, time_htrseg, time_peer, time_program

import htrseg
from htrseg.formats.inputs import PageSource, find_pages

TARGETS = {
    "kraken": ("segment", 50),
    "PP-OCR's detector": ("segment", 3),
    "PP-OCR": ("transcribe", 5),
    "Tesseract": ("transcribe", 1),
    "PP-OCR, cold": ("transcribe, cold", 1),
}
"""For each peer, our command and how many times less time it must take, however accurate."""

Timed = Iterator[tuple[str, float]]


def ours(pages: Sequence[PageSource], scratch: Path) -> Timed:
    """From file to file, less the start-up, which some blank specks of pages show."""
    (specks := scratch / "specks").mkdir()
    for number in range(len(pages)):
        Image.new("L", (1, 1), 255).save(specks / f"{number}.png")
    for command in ("segment", "transcribe"):
        start, _ = time_htrseg(command, specks, "-o", specks / command, "--device", "cpu")
        images = (page.image for page in pages)
        seconds, _ = time_htrseg(command, *images, "-o", scratch / command, "--device", "cpu")
        yield command, (seconds - start) / len(pages)
    cold = time_htrseg("transcribe", pages[0].image, "-o", scratch / "cold", "--device", "cpu")
    yield "transcribe, cold", cold[0]


def peers(pages: Sequence[PageSource], scratch: Path, arguments: argparse.Namespace) -> Timed:
    if python := arguments.kraken:
        yield "kraken", time_peer("kraken", python, pages, scratch / "kraken") / len(pages)
    if python := arguments.ppocr:
        for name, *options in (["PP-OCR's detector"], ["PP-OCR", "--read"]):
            yield name, time_peer("ppocr", python, pages, scratch / name, *options) / len(pages)
        call = peer_call("ppocr", python, pages[:1], scratch / "cold", "--read")
        yield "PP-OCR, cold", time_program(*call)[0]
    if language := arguments.tesseract:
        (output := scratch / "Tesseract").mkdir()
        calls = ((page.image, output / page.image.stem, "-l", language, "alto") for page in pages)
        yield "Tesseract", sum(time_program("tesseract", *call)[0] for call in calls) / len(pages)


def accuracy(pages: Sequence[PageSource], output: Path, reads: bool) -> str:
    truth, alone = [page.xml for page in pages if page.xml], htrseg.Options(workers=1)
    if not truth or not output.is_dir():
        return ""
    f1 = f", line F1 {htrseg.evaluate(truth, output, options=alone).total.f1:.3f}"
    return f"{f1}, CER {htrseg.cer(truth, output, options=alone).total.cer:.3f}" if reads else f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every N-th page")
    parser.add_argument("--kraken", metavar="PYTHON", help="an interpreter that has kraken 7")
    parser.add_argument("--ppocr", metavar="PYTHON", help="one that has rapidocr")
    parser.add_argument("--tesseract", metavar="LANGUAGE", help="of the installed program")
    arguments, missed = parser.parse_args(), False
    pages = find_pages([arguments.pages])[:: arguments.every]
    print(f"{len(pages)} pages")
    with tempfile.TemporaryDirectory() as folder:
        times = dict(ours(pages, Path(folder)))
        for name, seconds in (*times.items(), *peers(pages, Path(folder), arguments)):
            command, least = TARGETS.get(name, (name, 0))
            scores = accuracy(pages, Path(folder, name), command == "transcribe")
            ratio = f"; {seconds / times[command]:.1f} times ours, for a target of {least}"
            print(f"{name}: {seconds:.3f} s a page{scores}{ratio if least else ''}")
            missed |= seconds < least * times[command]
    sys.exit(missed)


if __name__ == "__main__":
    main()
