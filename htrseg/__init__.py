"""Turns scans of historical documents into located text, and measures how well that was done."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # For editors and type checkers.
    # ruff: noqa: F401
    from htrseg.api.alignment import align, align_all
    from htrseg.api.batches import recognize_all, segment_all, transcribe_all
    from htrseg.api.binarization import binarize, binarize_all
    from htrseg.api.checking import check
    from htrseg.api.conversion import convert
    from htrseg.api.demo import demo, sample_pages
    from htrseg.api.grounding import ground, ground_all
    from htrseg.api.line_export import lmdb
    from htrseg.api.models import describe_model, list_models
    from htrseg.api.pages import recognize, segment, transcribe
    from htrseg.api.scoring import cer, evaluate
    from htrseg.api.search import gridsearch
    from htrseg.api.synthesis import synthesize
    from htrseg.api.train import train
    from htrseg.api.viewing import view
    from htrseg.batch.options import Options, Progress
    from htrseg.errors import InputError, RunError
    from htrseg.formats import read, write
    from htrseg.page import Glyph, Line, Page, Region, Word
    from htrseg.training.observer import Observer

# A name's module is imported when the name is first used, so that starting up stays quick.
_NAMES = {
    "api.alignment": ("align", "align_all"),
    "api.batches": ("recognize_all", "segment_all", "transcribe_all"),
    "api.binarization": ("binarize", "binarize_all"),
    "api.checking": ("check",),
    "api.conversion": ("convert",),
    "api.demo": ("demo", "sample_pages"),
    "api.grounding": ("ground", "ground_all"),
    "api.line_export": ("lmdb",),
    "api.models": ("describe_model", "list_models"),
    "api.pages": ("recognize", "segment", "transcribe"),
    "api.scoring": ("cer", "evaluate"),
    "api.search": ("gridsearch",),
    "api.synthesis": ("synthesize",),
    "api.train": ("train",),
    "api.viewing": ("view",),
    "batch.options": ("Options", "Progress"),
    "errors": ("InputError", "RunError"),
    "formats": ("read", "write"),
    "page": ("Glyph", "Line", "Page", "Region", "Word"),
    "training.observer": ("Observer",),
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'htrseg' has no attribute {name!r}")
    return getattr(import_module(f"htrseg.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
