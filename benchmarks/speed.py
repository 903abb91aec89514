"""CPU time and peak memory of the commands, on one thread, beside kraken on the same pages."""

import argparse
import sys
import tempfile
from pathlib import Path

from timing import time_htrseg, time_peer

from htrseg.formats.inputs import find_pages

LEAST_RATIO_TO_KRAKEN = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every N-th page")
    parser.add_argument("--kraken", metavar="PYTHON", help="an interpreter that has kraken 7")
    arguments = parser.parse_args()
    pages = find_pages([arguments.pages], afresh=True)[:: arguments.every]
    images, times = [page.image for page in pages], {}

    print(f"{len(pages)} pages")
    with tempfile.TemporaryDirectory() as folder:
        for command in ("segment", "transcribe", "binarize"):
            options = ("-o", Path(folder, command), "--device", "cpu")
            method = ("--method", "model") if command == "binarize" else ()
            times[command], megabytes = time_htrseg(command, *images, *options, *method)
            print(
                f"htrseg {command}: {times[command] / len(pages):.3f} s a page, {megabytes:.0f} MB"
            )
        if arguments.kraken:
            seconds = time_peer("kraken", arguments.kraken, pages, Path(folder, "kraken"))
            ratio = seconds / times["segment"]
            print(f"kraken segment: {seconds / len(pages):.1f} s a page, {ratio:.0f} times ours")
            if ratio < LEAST_RATIO_TO_KRAKEN:
                sys.exit(f"the target is {LEAST_RATIO_TO_KRAKEN} times")


if __name__ == "__main__":
    main()
