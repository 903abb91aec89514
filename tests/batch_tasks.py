"""Tasks for the runner's tests, in a module that worker processes can import."""

import os
import signal
import time

import cv2
import numpy  # noqa: F401  (loads BLAS)
from threadpoolctl import threadpool_info

from htrseg.batch.runner import Product
from htrseg.errors import InputError


def shout(device):
    """Writes a file's text in capitals, unless the text asks for trouble."""

    def work(job):
        text = job.source.image.read_text()
        if text == "raise":
            raise InputError("it asked for it")
        if text == "bug":
            return 1 / 0
        if text == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if text == "hang":
            time.sleep(600)
        warnings = ["a line was lost"] if text == "warn" else []
        return Product(dict.fromkeys(job.outputs, text.upper().encode()), warnings)

    return work


def describe_worker(device):
    start = os.urandom(8)
    return lambda item: {
        "pid": os.getpid(),
        "start": start,
        "device": device,
        "threads": {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpool_info())},
    }


def keep_time(device):
    def work(item):
        began = time.monotonic()
        time.sleep(0.02)
        return began, time.monotonic()

    return work


def refuse_to_start(device):
    raise InputError("no such model")


def die_at_start(device):
    os._exit(3)
