"""Runs htrseg and its peers on one thread, and tells their CPU time."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from htrseg.formats.inputs import PageSource

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def time_htrseg(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of the whole program, from file to file."""
    call = [sys.executable, "-m", "htrseg", *map(str, arguments), "--workers", "1"]
    process = subprocess.Popen(call, env=ONE_THREAD, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"htrseg {arguments[0]} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, peak_bytes / 1e6


def time_peer(name: str, python: str, pages: Sequence[PageSource], output: Path) -> float:
    """CPU seconds without its start-up and its writing."""
    call = [python, str(Path(__file__).with_name(f"{name}_segment.py"))]
    for page in pages:
        (xml := output / f"{page.name}.xml").parent.mkdir(parents=True, exist_ok=True)
        call += [str(page.image), str(xml)]
    return float(subprocess.check_output(call, env=ONE_THREAD).split()[-1])
