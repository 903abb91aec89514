"""CPU time and peak memory of the commands, on one thread, beside kraken on the same pages.

htrseg is timed as a whole program, from file to file. kraken is spared its start-up and writing.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from htrseg.formats.inputs import find_pages

LEAST_RATIO_TO_KRAKEN = 50
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def measure(command: str, images: list[str]) -> tuple[float, float]:
    """CPU seconds a page, and peak megabytes."""
    with tempfile.TemporaryDirectory() as output:
        options = ["-o", output, "--workers", "1", "--device", "cpu"]
        call = [sys.executable, "-m", "htrseg", command, *images, *options]
        process = subprocess.Popen(call, env=ONE_THREAD, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"htrseg {command} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return (usage.ru_utime + usage.ru_stime) / len(images), peak_bytes / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every N-th page")
    parser.add_argument("--kraken", metavar="PYTHON", help="an interpreter that has kraken 7")
    arguments = parser.parse_args()
    pages = find_pages([arguments.pages], afresh=True)[:: arguments.every]
    images = [str(page.image) for page in pages]

    print(f"{len(images)} pages")
    results = {command: measure(command, images) for command in ("segment", "transcribe")}
    for command, (seconds, megabytes) in results.items():
        print(f"htrseg {command}: {seconds:.3f} s a page, {megabytes:.0f} MB")
    if arguments.kraken:
        call = [arguments.kraken, Path(__file__).with_name("kraken_segment.py"), *images]
        seconds = float(subprocess.check_output(call, env=ONE_THREAD).split()[-1]) / len(images)
        ratio = seconds / results["segment"][0]
        print(f"kraken segment: {seconds:.1f} s a page, {ratio:.0f} times ours")
        if ratio < LEAST_RATIO_TO_KRAKEN:
            sys.exit(f"the target is {LEAST_RATIO_TO_KRAKEN} times")


if __name__ == "__main__":
    main()
