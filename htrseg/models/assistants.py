"""Finished models that help to prepare training pages. Each process loads them once."""

from functools import cache

from htrseg.models.interfaces import Locator, locator
from htrseg.models.registry import load_recognizer, load_segmenter

segmenter = cache(load_segmenter)


@cache
def aligner(name: str) -> Locator:
    return locator(load_recognizer(name))
