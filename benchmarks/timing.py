"""Runs htrseg and its peers on one thread, and tells their CPU time."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from htrseg.formats.inputs import PageSource

ONE_THREAD = os.environ | dict.fromkeys(
    ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS"), "1"
)


def time_program(*call: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a whole program, from file to file."""
    process = subprocess.Popen(list(map(str, call)), env=ONE_THREAD, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, call[:4]))} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, peak_bytes / 1e6


def time_htrseg(*arguments: object) -> tuple[float, float]:
    return time_program(sys.executable, "-m", "htrseg", *arguments, "--workers", "1")


def peer_call(
    name: str, python: str, pages: Sequence[PageSource], output: Path, *options: str
) -> list[str]:
    call = [python, str(Path(__file__).with_name(f"peer_{name}.py")), *options]
    for page in pages:
        (xml := output / f"{page.name}.xml").parent.mkdir(parents=True, exist_ok=True)
        call += [str(page.image), str(xml)]
    return call


def time_peer(
    name: str, python: str, pages: Sequence[PageSource], output: Path, *options: str
) -> float:
    """CPU seconds without its start-up and its writing."""
    call = peer_call(name, python, pages, output, *options)
    return float(subprocess.check_output(call, env=ONE_THREAD).split()[-1])
